// Package storetest is the conformance suite that every store.Store must pass.
package storetest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/paceline/internal/store"
)

// Opener opens a store. Its first call finds no sessions, and each later one, which follows a
// Close, finds the same data again.
type Opener func() (store.Store, error)

// Run tests a kind of store. It calls open once a test, for a place of that test's own.
func Run(t *testing.T, open func(t *testing.T) Opener) {
	t.Helper()
	for _, c := range []struct {
		name string
		test func(*subject)
	}{
		{"Create", testCreate},
		{"Acquire", testAcquire},
		{"Delete", testDelete},
		{"EpochsNeverRepeat", testEpochsNeverRepeat},
		{"CommitAnswersEachChange", testCommitAnswersEachChange},
		{"ClearFollowsRows", testClearFollowsRows},
		{"Scan", testScan},
		{"Sessions", testSessions},
		{"RelatedIDsAndBinaryKeys", testRelatedIDsAndBinaryKeys},
		{"ValuesAreNotShared", testValuesAreNotShared},
		{"LargeWrites", testLargeWrites},
		{"ExportStopsAtAnError", testExportStopsAtAnError},
		{"Reopen", testReopen},
		{"OneCreatorWins", testOneCreatorWins},
		{"NoWriteLandsAfterAcquire", testNoWriteLandsAfterAcquire},
		{"CrossingCommits", testCrossingCommits},
		{"ExportIsOneInstant", testExportIsOneInstant},
		{"AgainstModel", testAgainstModel},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := &subject{t: t, opener: open(t)}
			s.open()
			t.Cleanup(func() { assert.NoError(t, s.Close()) })
			c.test(s)
		})
	}
}

// Contents is the value of each key of each session that has rows.
type Contents map[string]map[string]string

// Dump exports a store, and checks the order of its rows.
func Dump(t *testing.T, s store.Store) Contents {
	t.Helper()
	all := Contents{}
	last := ""
	require.NoError(t, s.Export(t.Context(), func(session string, row store.Row) error {
		at := session + "\x00" + row.Key
		require.Less(t, last, at)
		last = at
		if all[session] == nil {
			all[session] = map[string]string{}
		}
		all[session][row.Key] = string(row.Value)
		return nil
	}))
	return all
}

// Rows makes rows from keys and values in turn. An empty value makes a deletion.
func Rows(pairs ...string) []store.Row {
	var rows []store.Row
	for i := 0; i+1 < len(pairs); i += 2 {
		row := store.Row{Key: pairs[i]}
		if pairs[i+1] != "" {
			row.Value = []byte(pairs[i+1])
		}
		rows = append(rows, row)
	}
	return rows
}

// subject is the store under test. Its lower-case methods end the test at an error.
type subject struct {
	store.Store
	t      *testing.T
	opener Opener
}

var everyKey = store.Range{From: "", To: "\xff\xff\xff\xff"}

func (s *subject) open() {
	opened, err := s.opener()
	require.NoError(s.t, err)
	s.Store = opened
}

func (s *subject) reopen() {
	require.NoError(s.t, s.Close())
	s.open()
}

func (s *subject) create(session string, pairs ...string) store.Epoch {
	epoch, err := s.Create(s.t.Context(), session, Rows(pairs...))
	require.NoError(s.t, err)
	return epoch
}

func (s *subject) acquire(session string) store.Epoch {
	epoch, err := s.Acquire(s.t.Context(), session)
	require.NoError(s.t, err)
	return epoch
}

func (s *subject) tryPut(session string, epoch store.Epoch, pairs ...string) error {
	return s.Commit(s.t.Context(), []store.Change{{Session: session, Epoch: epoch, Rows: Rows(pairs...)}})[0]
}

func (s *subject) commit(changes ...store.Change) {
	require.Equal(s.t, make([]error, len(changes)), s.Commit(s.t.Context(), changes))
}

func (s *subject) get(session, key string) []byte {
	value, err := s.Get(s.t.Context(), session, key)
	require.NoError(s.t, err)
	return value
}

// scan returns keys and values in turn.
func (s *subject) scan(session string, keys store.Range, limit int) []string {
	rows, err := s.Scan(s.t.Context(), session, keys, limit)
	require.NoError(s.t, err)
	var pairs []string
	for _, row := range rows {
		pairs = append(pairs, row.Key, string(row.Value))
	}
	return pairs
}

func (s *subject) sessions(after string, limit int) []string {
	ids, err := s.Sessions(s.t.Context(), after, limit)
	require.NoError(s.t, err)
	return append([]string(nil), ids...)
}

func (s *subject) holds(want Contents) {
	s.t.Helper()
	require.Equal(s.t, want, Dump(s.t, s))
}
