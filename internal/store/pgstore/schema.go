package pgstore

import (
	"context"
	_ "embed"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"example.com/paceline/internal/store"
)

// ErrNewer refuses a database that a later release has written.
var ErrNewer = errors.New("the store has a newer format")

//go:embed schema.sql
var schema string

// migrations[v] takes a database from format v to the next.
var migrations = [store.FormatVersion]string{schema}

// migrate brings the schema up to date in one transaction. Nodes that start together take turns at a
// lock, whose number spells "paceline".
func (s *Store) migrate(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, `
		SET LOCAL idle_in_transaction_session_timeout = '10s';
		SELECT pg_advisory_xact_lock(x'706163656c696e65'::bigint);
		CREATE TABLE IF NOT EXISTS paceline_store AS SELECT gen_random_uuid() AS id, 0 AS format`)
	if err != nil {
		return err
	}
	var format int
	var syncs bool
	err = tx.QueryRow(ctx, `SELECT id::text, format, current_setting('fsync')::bool FROM paceline_store`).Scan(&s.id, &format, &syncs)
	switch {
	case err != nil:
		return err
	case !syncs:
		return errors.New("it runs with fsync off, so it could lose what was answered")
	case format > len(migrations):
		return fmt.Errorf("%w (%d, and this release reads up to %d)", ErrNewer, format, len(migrations))
	}
	for _, migration := range migrations[format:] {
		if _, err := tx.Exec(ctx, migration+"; UPDATE paceline_store SET format = format + 1"); err != nil {
			return err
		}
	}
	return nil
}

// configure prepares a connection. Every statement here is a walk of an index, and the planner is
// held to that: a plan that it made while a table was small would otherwise stay as the table grew.
func configure(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, `
		SELECT set_config('synchronous_commit', CASE current_setting('synchronous_commit') WHEN 'remote_apply' THEN 'remote_apply' ELSE 'on' END, false);
		SET default_transaction_isolation = 'read committed';
		SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 5;
		SET plan_cache_mode = force_generic_plan; SET jit = off; SET work_mem = '64MB';
		SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;
		SET enable_material = off; SET enable_memoize = off`)
	return err
}
