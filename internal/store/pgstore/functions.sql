-- Each write is one statement, so a node that freezes or is cut off leaves no transaction open, and
-- no lock for the next owner to wait on.

-- paceline_write writes everything, or else nothing and returns the sessions whose epochs are stale.
CREATE OR REPLACE FUNCTION paceline_write(
    ids bytea[], epochs bigint[],
    row_sessions bytea[], row_keys bytea[], row_values bytea[],
    clear_sessions bytea[], lows bytea[], highs bytea[]
) RETURNS bytea[] LANGUAGE plpgsql AS $$
DECLARE
    fenced bytea[];
    this   bigint;
BEGIN
    -- The locks keep the epochs as they are until the transaction ends. The ids come sorted.
    SELECT array_agg(claim.id) INTO fenced
    FROM unnest(ids, epochs) claim (id, epoch)
    WHERE claim.epoch IS DISTINCT FROM (SELECT s.epoch FROM paceline_epochs s WHERE s.id = claim.id FOR UPDATE);
    IF fenced IS NOT NULL THEN
        RETURN fenced;
    END IF;

    this := nextval('paceline_counter');
    MERGE INTO paceline_rows r
    USING unnest(row_sessions, row_keys, row_values) w (session, key, value) ON r.session = w.session AND r.key = w.key
    WHEN MATCHED AND w.value IS NULL THEN DELETE
    WHEN MATCHED THEN UPDATE SET stamp = this, value = w.value
    WHEN NOT MATCHED AND w.value IS NOT NULL THEN INSERT VALUES (this, w.session, w.key, w.value);
    INSERT INTO paceline_cleared SELECT this, * FROM unnest(clear_sessions, lows, highs);
    RETURN NULL;
END $$;

-- paceline_insert returns the first epoch, or null if the session exists.
CREATE OR REPLACE FUNCTION paceline_insert(new_id bytea, row_sessions bytea[], row_keys bytea[], row_values bytea[])
RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    given bigint;
BEGIN
    INSERT INTO paceline_epochs VALUES (new_id, nextval('paceline_counter'))
    ON CONFLICT DO NOTHING RETURNING epoch INTO given;
    IF FOUND THEN
        PERFORM paceline_write(ARRAY[new_id], ARRAY[given], row_sessions, row_keys, row_values, NULL, NULL, NULL);
    END IF;
    RETURN given;
END $$;

-- paceline_prune deletes about quota hidden rows, and says whether there may be more. Where it meets
-- a commit's lock it gives up, long before PostgreSQL would look for a deadlock and end the commit.
CREATE OR REPLACE FUNCTION paceline_prune(quota int)
RETURNS boolean LANGUAGE plpgsql SET lock_timeout = '50ms' AS $$
DECLARE
    c       record;
    edge    bytea;
    deleted int;
BEGIN
    FOR c IN SELECT ctid, * FROM paceline_cleared LIMIT 100 FOR UPDATE SKIP LOCKED LOOP
        SELECT key INTO edge FROM paceline_rows
        WHERE session = c.session AND key >= c.low AND key < c.high ORDER BY key OFFSET quota LIMIT 1;
        DELETE FROM paceline_rows
        WHERE session = c.session AND key >= c.low AND key < coalesce(edge, c.high) AND stamp <= c.stamp;
        GET DIAGNOSTICS deleted = ROW_COUNT;
        IF edge IS NULL THEN
            DELETE FROM paceline_cleared WHERE ctid = c.ctid;
        ELSE
            UPDATE paceline_cleared SET low = edge WHERE ctid = c.ctid;
        END IF;
        quota := quota - deleted;
        EXIT WHEN quota <= 0;
    END LOOP;
    RETURN FOUND;
END $$;

-- paceline_mark counts a write of a connection, and returns the count.
CREATE OR REPLACE FUNCTION paceline_mark(own text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    counted bigint;
BEGIN
    -- An upsert alone would also log a lock on the row, at every write.
    UPDATE paceline_marks SET writes = writes + 1, written = now() WHERE writer = own RETURNING writes INTO counted;
    IF NOT FOUND THEN
        INSERT INTO paceline_marks AS m VALUES (own, 1)
        ON CONFLICT (writer) DO UPDATE SET writes = m.writes + 1, written = now() RETURNING writes INTO counted;
    END IF;
    RETURN counted;
END $$;

-- paceline_audit says whether a count is below one that was confirmed. If so it suspends every session, since no
-- trace is left of which ones the lost writes changed. It raises the count too, so that a loss is found only once.
CREATE OR REPLACE FUNCTION paceline_audit(writers text[], counts bigint[]) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO paceline_marks AS m
    SELECT k.writer, max(k.writes) FROM unnest(writers, counts) k (writer, writes)
    WHERE k.writes > coalesce((SELECT s.writes FROM paceline_marks s WHERE s.writer = k.writer), 0)
    GROUP BY k.writer ORDER BY k.writer
    ON CONFLICT (writer) DO UPDATE SET writes = excluded.writes, written = now() WHERE m.writes < excluded.writes;
    IF NOT FOUND THEN
        RETURN false;
    END IF;

    -- The sequence has gone back too, and nodes still hold the epochs that it would give again.
    PERFORM setval('paceline_counter', nextval('paceline_counter') + (1::bigint << 40));
    WITH locked AS (SELECT id FROM paceline_epochs ORDER BY id FOR UPDATE)
    UPDATE paceline_epochs e SET suspended = true, epoch = nextval('paceline_counter')
    FROM locked WHERE e.id = locked.id;
    RETURN true;
END $$;
