package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"golang.org/x/sync/errgroup"

	"example.com/paceline/internal/store"
)

// writers is how many sessions are written at once, so that they share syncs.
const writers = 32

// Restore fills an empty store from a backup, and counts its sessions. No server may use the store
// meanwhile. A failed Restore deletes what it wrote, as far as the store lets it; a killed one
// cannot, so the caller must keep the store from use until Restore has returned nil.
func Restore(ctx context.Context, r io.Reader, s store.Store) (sessions int, err error) {
	ids, err := s.Sessions(ctx, "", 1)
	if err != nil {
		return 0, err
	}
	if len(ids) > 0 {
		return 0, fmt.Errorf("%w: it has the session %q", ErrNotEmpty, ids[0])
	}
	t := target{store: s, epochs: map[string]store.Epoch{}}
	if sessions, err = t.fill(ctx, r); err != nil {
		return 0, errors.Join(err, t.empty(context.WithoutCancel(ctx)))
	}
	return sessions, nil
}

type target struct {
	store  store.Store
	mu     sync.Mutex
	epochs map[string]store.Epoch
}

func (t *target) fill(ctx context.Context, r io.Reader) (int, error) {
	group, going := errgroup.WithContext(ctx)
	group.SetLimit(writers)
	sessions, err := read(r, func(c chunk) error {
		if going.Err() != nil {
			return context.Cause(going)
		}
		if !c.first || !c.last || c.bytes > chunkBytes {
			return t.write(ctx, c)
		}
		group.Go(func() error { return t.write(ctx, c) })
		return nil
	})
	if err := group.Wait(); err != nil {
		return 0, err
	}
	return sessions, err
}

func (t *target) write(ctx context.Context, c chunk) error {
	if !c.first {
		t.mu.Lock()
		change := store.Change{Session: c.session, Epoch: t.epochs[c.session], Rows: c.rows}
		t.mu.Unlock()
		return t.store.Commit(ctx, []store.Change{change})[0]
	}
	epoch, err := t.store.Create(ctx, c.session, c.rows)
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.epochs[c.session] = epoch
	return nil
}

func (t *target) empty(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(writers)
	for session, epoch := range t.epochs {
		group.Go(func() error { return t.store.Delete(ctx, session, epoch) })
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("part of the backup remains in the target: %w", err)
	}
	return nil
}
