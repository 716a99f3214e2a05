package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"go.uber.org/zap"

	pb "example.com/paceline/gen/paceline/v1"
	"example.com/paceline/internal/server"
	"example.com/paceline/internal/store"
	"example.com/paceline/internal/store/pebblestore"
	"example.com/paceline/internal/store/pgstore"
)

// A run has one round for each storedGap of its duration, however long they take. So the checkpoint at its end is
// spread over as many rounds on any machine: by default 32,000, which is about how often a large session takes one.
const storedGap = 250 * time.Microsecond

// stored measures what a round of picks writes. One caller plays, so that no round shares a commit with another.
func (l *Lab) stored(ctx context.Context) error {
	slate := func(arms int) Work {
		return Work{Action: pb.Action_ACTION_SLATE, Arms: arms, Slots: 1, Sessions: 1, RequestIDs: true}
	}
	for _, c := range []struct {
		name string
		work Work
	}{{"slate_2000", slate(2000)}, {"slate_20000", slate(20_000)}, {"serving", servingWork}} {
		bytes, err := l.rowBytes(ctx, c.name, c.work)
		if err != nil {
			return err
		}
		l.note(c.name+"_stored_bytes", bytes, "under 600")
	}
	if l.Postgres == "" {
		return nil
	}
	for _, c := range []struct {
		name    string
		work    Work
		callers int
	}{{"serving", servingWork, 1}, {"busy", servingWork, l.Load.Callers}, {"busy_slate", slate(100), l.Load.Callers}} {
		bytes, err := l.logBytes(ctx, c.name, c.work, c.callers)
		if err != nil {
			return err
		}
		l.note(c.name+"_postgres_log_bytes", bytes, "under 1000")
	}
	return nil
}

// rowBytes returns the bytes of keys and values that a round gives a data folder.
func (l *Lab) rowBytes(ctx context.Context, name string, work Work) (_ float64, err error) {
	dir, err := os.MkdirTemp("", "loadgen-")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	var written atomic.Int64
	open := func() (store.Store, error) {
		folder, err := pebblestore.Open(dir, pebblestore.Options{})
		return countingStore{folder, &written}, err
	}
	return l.perRound(ctx, "stored: "+name, work, 1, open, func() (int64, error) { return written.Load(), nil })
}

// logBytes returns the bytes that a round adds to PostgreSQL's write-ahead log, with whatever else writes there.
func (l *Lab) logBytes(ctx context.Context, name string, work Work, callers int) (_ float64, err error) {
	conn, err := pgx.Connect(ctx, l.Postgres)
	if err != nil {
		return 0, fmt.Errorf("--postgres: %w", err)
	}
	defer func() { err = errors.Join(err, conn.Close(ctx)) }()
	open := func() (store.Store, error) { return pgstore.Open(ctx, l.Postgres, zap.NewNop()) }
	name = "stored in PostgreSQL: " + name
	return l.perRound(ctx, name, work, callers, open, func() (position int64, err error) {
		err = conn.QueryRow(ctx, `SELECT (pg_current_wal_insert_lsn() - '0/0')::bigint`).Scan(&position)
		return position, err
	})
}

// perRound returns how far a meter moves for each round. It is read once the server has stopped, so that what the
// server put off writing counts too. A second server then checks the ledger, and deletes the sessions.
func (l *Lab) perRound(
	ctx context.Context, name string, work Work, callers int,
	open func() (store.Store, error), meter func() (int64, error),
) (float64, error) {
	first, err := serveHere(ctx, open)
	if err != nil {
		return 0, err
	}
	f, err := launch(ctx, first, work)
	before, meterErr := meter()
	if err = errors.Join(err, meterErr); err == nil {
		_, err = l.record(ctx, f, name, Load{Callers: callers, Rounds: max(int64(l.Load.Duration/storedGap), 1)})
	}
	err = errors.Join(err, first.stop())
	after, meterErr := meter()

	second, startErr := serveHere(context.WithoutCancel(ctx), open)
	if startErr != nil {
		return 0, errors.Join(err, startErr)
	}
	f.Server = second
	err = errors.Join(err, meterErr, f.audit(ctx), f.remove(ctx), second.stop())
	return float64(after-before) / float64(f.books.rounds), err
}

// serveHere runs a server in this process, which suits any measure but that of time.
func serveHere(ctx context.Context, open func() (store.Store, error)) (*Server, error) {
	opened, err := open()
	if err != nil {
		return nil, err
	}
	running, err := server.Serve(ctx, server.Config{Listen: "127.0.0.1:0"}, opened, zap.NewNop())
	if err != nil {
		return nil, err
	}
	return connect(Addresses{GRPC: running.Address()}, running.Stop)
}

// countingStore adds up the keys and values of its commits.
type countingStore struct {
	store.Store
	bytes *atomic.Int64
}

func (s countingStore) Commit(ctx context.Context, changes []store.Change) []error {
	bytes := 0
	for _, change := range changes {
		for _, row := range change.Rows {
			bytes += len(row.Key) + len(row.Value)
		}
		for _, keys := range change.Clear {
			bytes += len(keys.From) + len(keys.To)
		}
	}
	s.bytes.Add(int64(bytes))
	return s.Store.Commit(ctx, changes)
}
