package backup

import (
	"context"
	"io"

	"golang.org/x/sync/errgroup"

	"example.com/paceline/internal/store"
)

// writers is how many small sessions are written at once, so that they share syncs.
const writers = 32

// Restore fills an empty store from a backup, and counts its sessions. One that fails or is killed
// leaves part of the backup there, so the caller must keep the store from use until it has returned nil.
func Restore(ctx context.Context, r io.Reader, s store.Store) (sessions int, err error) {
	small, going := errgroup.WithContext(ctx)
	small.SetLimit(writers)
	var epoch store.Epoch // of the large session that is being written
	sessions, err = Read(r, func(c Chunk) (err error) {
		switch {
		case going.Err() != nil:
			return context.Cause(going)
		case !c.first:
			return s.Commit(ctx, []store.Change{{Session: c.Session, Epoch: epoch, Rows: c.Rows}})[0]
		case !c.last || c.bytes > chunkBytes:
			epoch, err = s.Create(ctx, c.Session, c.Rows)
			return err
		}
		small.Go(func() error {
			_, err := s.Create(ctx, c.Session, c.Rows)
			return err
		})
		return nil
	})
	if err := small.Wait(); err != nil {
		return 0, err
	}
	return sessions, err
}
