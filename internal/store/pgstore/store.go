// Package pgstore keeps a store.Store in PostgreSQL 15 or later, where many nodes can share it.
// schema.sql has the tables, and the functions that check epochs.
package pgstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"go.uber.org/zap"

	"example.com/paceline/internal/store"
)

const (
	connectTimeout = 5 * time.Second
	checkTimeout   = 2 * time.Second
	readers        = 8
	writers        = 4
)

// Store is a store.Store in a database.
type Store struct {
	id string
	// The pools are apart so that commits never queue behind reads, nor Check behind either.
	reads, writes, checks *pgxpool.Pool

	mu sync.Mutex
	// reachable ends, and is replaced, when a Check fails.
	reachable context.Context
	giveUp    context.CancelFunc

	stopPruning context.CancelFunc
	pruning     sync.WaitGroup
}

var _ store.Store = (*Store)(nil)

// Open connects to a database, and makes or updates the tables in the first schema of its search path.
func Open(ctx context.Context, url string, logger *zap.Logger) (*Store, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The cause quotes the URL, and cannot be relied on to find the password in a malformed one.
		return nil, errors.New("the PostgreSQL URL is not valid, or names a file that cannot be read: it looks like postgres://USER:PASSWORD@HOST:5432/DATABASE?sslmode=verify-full")
	}
	config.AfterConnect = configure
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, connectTimeout)
	s := &Store{reads: newPool(config, readers), writes: newPool(config, writers), checks: newPool(config, 1)}
	s.reachable, s.giveUp = context.WithCancel(context.Background())
	pruning, stop := context.WithCancel(context.Background())
	s.stopPruning = stop
	if err := pgx.BeginFunc(ctx, s.writes, func(tx pgx.Tx) error { return s.migrate(ctx, tx) }); err != nil {
		return nil, errors.Join(fmt.Errorf("open the store in PostgreSQL: %w", err), s.Close())
	}
	s.pruning.Go(func() { s.prune(pruning, logger) })
	return s, nil
}

func newPool(config *pgxpool.Config, size int32) *pgxpool.Pool {
	config = config.Copy()
	config.MaxConns = size
	pool, _ := pgxpool.NewWithConfig(context.Background(), config) // It fails only for a size below one.
	return pool
}

// ID is drawn when the tables are made, and tells this store from all others.
func (s *Store) ID() string { return s.id }

// Check implements store.Store. A failure also ends the calls in progress, which on a dead
// connection would otherwise hold their sessions up long after the database was back.
func (s *Store) Check(ctx context.Context) error {
	patience, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	var readOnly bool
	err := s.checks.QueryRow(patience, `SELECT current_setting('transaction_read_only')::bool`).Scan(&readOnly)
	if readOnly {
		err = errors.New("PostgreSQL is read-only")
	}
	if err != nil && ctx.Err() == nil {
		s.disconnect()
	}
	return err
}

func (s *Store) disconnect() {
	s.mu.Lock()
	s.giveUp()
	s.reachable, s.giveUp = context.WithCancel(context.Background())
	s.mu.Unlock()
	for _, pool := range s.pools() {
		pool.Reset()
	}
}

func (s *Store) pools() []*pgxpool.Pool { return []*pgxpool.Pool{s.reads, s.writes, s.checks} }

// whileReachable returns a context that a failed Check ends.
func (s *Store) whileReachable(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	stop := context.AfterFunc(s.reachable, cancel)
	return ctx, func() { stop(); cancel() }
}

// one runs a statement that gives one value, and returns once its transaction has committed.
func one[T any](ctx context.Context, s *Store, pool *pgxpool.Pool, sql string, args ...any) (value T, err error) {
	ctx, done := s.whileReachable(ctx)
	defer done()
	err = pool.QueryRow(ctx, sql, args...).Scan(&value)
	return value, err
}

// Close waits for the calls in progress. Later calls fail.
func (s *Store) Close() error {
	s.stopPruning()
	s.pruning.Wait()
	for _, pool := range s.pools() {
		pool.Close()
	}
	return nil
}
