// Package pebblestore keeps a store.Store in one folder of a local disk, with Pebble.
//
// A Store holds the folder's lock and runs one engine at a time. The first disk error ends that
// engine, with all its epochs, and a later call starts another from what is on the disk.
package pebblestore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"
	"go.uber.org/zap"

	"example.com/paceline/internal/store"
)

// The reasons for which a folder is refused.
var (
	ErrInUse      = errors.New("another server has the folder open")
	ErrNewer      = errors.New("the store has a newer format")
	ErrDamaged    = errors.New("the store is damaged")
	ErrMoved      = errors.New("the store has moved to a database")
	ErrUnfinished = errors.New("a restore into the folder did not finish")
)

var errClosed = errors.New("the store is closed")

// Options are all optional.
type Options struct {
	// FS is the real disk if nil.
	FS     vfs.FS
	Logger *zap.Logger
	// MemoryBytes is shared by the cache and the write buffers: 256 MiB if zero, and at least 256 KiB.
	MemoryBytes int64
}

// Store is a store.Store in a folder.
type Store struct {
	folder folder
	opts   Options
	lock   io.Closer
	engine atomic.Pointer[engine]

	restarts atomic.Uint64 // attempts that have ended
	mu       sync.Mutex    // held to replace or close the engine
	refusal  error         // why the last attempt failed, or errClosed
}

var _ store.Store = (*Store)(nil)

// Open opens the store in dir, and creates it if the folder is missing or holds no trace of one.
func Open(dir string, opts Options) (*Store, error) {
	s, err := open(dir, opts, folder.prepare)
	if err != nil {
		return nil, fmt.Errorf("open the store in %s: %w", dir, err)
	}
	return s, nil
}

// open locks the folder, lets prepare accept or refuse it, and starts the first engine.
func open(dir string, opts Options, prepare func(folder) error) (*Store, error) {
	opts.FS = cmp.Or(opts.FS, vfs.Default)
	opts.Logger = cmp.Or(opts.Logger, zap.NewNop())
	opts.MemoryBytes = max(cmp.Or(opts.MemoryBytes, 256<<20), 256<<10)

	f := folder{opts.FS, dir}
	lock, err := f.lock()
	if err != nil {
		return nil, err
	}
	if err := prepare(f); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	e, err := startEngine(f, opts)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	s := &Store{folder: f, opts: opts, lock: lock}
	s.engine.Store(e)
	return s, nil
}

// Check returns why the store cannot take writes, or nil. After a failure it tries to recover, and
// returns nil only once a synced write has succeeded.
func (s *Store) Check(ctx context.Context) error {
	_, err := s.running(ctx)
	return err
}

// Retire marks the folder as copied elsewhere, so that Open refuses it from now on.
func (s *Store) Retire() error {
	return s.folder.put(movedName, []byte("This store has moved to a database.\n"))
}

// Close waits for the calls in progress, and unlocks the folder. Later calls fail.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if errors.Is(s.refusal, errClosed) {
		return nil
	}
	s.refusal = errClosed
	return errors.Join(s.engine.Load().stop(), s.lock.Close())
}

// use runs a call on a working engine.
func (s *Store) use(ctx context.Context, call func(*engine) error) error {
	e, err := s.running(ctx)
	if err != nil {
		return err
	}
	return e.use(call)
}

// running returns the engine, after replacing it if it has failed.
func (s *Store) running(ctx context.Context) (*engine, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if e := s.engine.Load(); e.disk.failure() == nil {
		return e, nil
	}
	seen := s.restarts.Load()
	s.mu.Lock()
	defer s.mu.Unlock()
	// Callers that waited through an attempt share its result.
	if seen == s.restarts.Load() && !errors.Is(s.refusal, errClosed) && !errors.Is(s.refusal, ErrDamaged) {
		s.refusal = s.restart()
		s.restarts.Add(1)
	}
	return s.engine.Load(), s.refusal
}

func (s *Store) restart() error {
	old := s.engine.Load()
	cause := old.disk.failure()
	if cause == nil {
		return nil
	}
	_ = old.stop() // It can only repeat the cause.
	if errors.Is(cause, ErrDamaged) {
		return cause
	}
	if err := s.folder.probe(); err != nil {
		return fmt.Errorf("%w; cannot recover yet: %w", cause, err)
	}
	e, err := startEngine(s.folder, s.opts)
	if err != nil {
		return fmt.Errorf("%w; cannot recover yet: %w", cause, err)
	}
	s.engine.Store(e)
	s.opts.Logger.Info("the store has recovered")
	return nil
}

func damaged(cause error) error {
	return fmt.Errorf("%w (%w): keep the folder as it is, and restore a backup into an empty one", ErrDamaged, cause)
}
