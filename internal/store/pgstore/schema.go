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
	err = tx.QueryRow(ctx, `SELECT id::text, format FROM paceline_store`).Scan(&s.id, &format)
	switch {
	case err != nil:
		return err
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
