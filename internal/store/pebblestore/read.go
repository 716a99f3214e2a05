package pebblestore

import (
	"bytes"
	"context"

	"github.com/cockroachdb/pebble/v2"

	"example.com/paceline/internal/store"
)

// exportPageBytes is about how much Export reads before it lets go of the engine and visits.
const exportPageBytes = 256 << 10

// Get implements store.Store.
func (s *Store) Get(ctx context.Context, session, key string) ([]byte, error) {
	var value []byte
	err := s.use(ctx, func(e *engine) (err error) {
		value, err = get(e.db, rowKey(session, key))
		return err
	})
	if err != nil {
		return nil, err
	}
	return value, nil
}

// Scan implements store.Store.
func (s *Store) Scan(ctx context.Context, session string, keys store.Range, limit int) ([]store.Row, error) {
	var rows []store.Row
	err := s.use(ctx, func(e *engine) error {
		return walk(e.db, rowsIn(session, keys), func() bool { return len(rows) < limit }, func(encoded, value []byte) {
			_, key := splitRowKey(encoded)
			rows = append(rows, store.Row{Key: key, Value: bytes.Clone(value)})
		})
	})
	if err != nil {
		return nil, err
	}
	return rows, nil
}

// Sessions implements store.Store.
func (s *Store) Sessions(ctx context.Context, after string, limit int) ([]string, error) {
	var ids []string
	above := span{sessionKey(after + "\x00"), sessionsEnd}
	err := s.use(ctx, func(e *engine) error {
		return walk(e.db, above, func() bool { return len(ids) < limit }, func(key, _ []byte) {
			ids = append(ids, string(key[1:]))
		})
	})
	if err != nil {
		return nil, err
	}
	return ids, nil
}

// Export implements store.Store. It visits from outside the engine, so that a slow visitor holds up
// neither a recovery nor Close.
func (s *Store) Export(ctx context.Context, visit func(session string, row store.Row) error) error {
	e, err := s.running(ctx)
	if err != nil {
		return err
	}
	var snapshot *pebble.Snapshot
	if err := e.use(func(e *engine) error { snapshot = e.db.NewSnapshot(); return nil }); err != nil {
		return err
	}
	defer e.use(func(*engine) error { return snapshot.Close() }) //nolint:errcheck // A stopped engine has none left.

	for rest := allRows; ctx.Err() == nil; {
		page, err := e.readPage(snapshot, rest)
		if err != nil || len(page) == 0 {
			return err
		}
		for _, r := range page {
			if err := visit(r.session, r.Row); err != nil {
				return err
			}
		}
		last := page[len(page)-1]
		rest.lower = rowKey(last.session, last.Key+"\x00")
	}
	return ctx.Err()
}

type sessionRow struct {
	session string
	store.Row
}

func (e *engine) readPage(snapshot *pebble.Snapshot, keys span) ([]sessionRow, error) {
	var page []sessionRow
	size := 0
	err := e.use(func(*engine) error {
		return walk(snapshot, keys, func() bool { return size < exportPageBytes }, func(encoded, value []byte) {
			session, key := splitRowKey(encoded)
			page = append(page, sessionRow{session, store.Row{Key: key, Value: bytes.Clone(value)}})
			size += len(encoded) + len(value)
		})
	})
	return page, err
}

// get goes through an iterator because DB.Get skips the Bloom filters of the last level, where most
// rows live, and many reads are for keys that are absent.
func get(db *pebble.DB, key []byte) ([]byte, error) {
	it, err := db.NewIter(&pebble.IterOptions{UseL6Filters: true})
	if err != nil {
		return nil, err
	}
	var value []byte
	if it.SeekPrefixGE(key) { // The prefix is the whole key.
		value = bytes.Clone(it.Value())
	}
	return value, it.Close()
}

// walk lends each key and value of a span to take, for as long as more holds.
func walk(r pebble.Reader, keys span, more func() bool, take func(key, value []byte)) error {
	if !more() || bytes.Compare(keys.lower, keys.upper) >= 0 {
		return nil
	}
	it, err := r.NewIter(&pebble.IterOptions{LowerBound: keys.lower, UpperBound: keys.upper})
	if err != nil {
		return err
	}
	for ok := it.First(); ok; ok = more() && it.Next() {
		take(it.Key(), it.Value())
	}
	return it.Close()
}
