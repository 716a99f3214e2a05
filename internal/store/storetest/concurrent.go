package storetest

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"example.com/paceline/internal/store"
)

func testOneCreatorWins(s *subject) {
	for round := range 20 {
		session := strconv.Itoa(round)
		var group errgroup.Group
		var winners atomic.Int32
		for creator := range 8 {
			group.Go(func() error {
				_, err := s.Create(s.t.Context(), session, Rows(strconv.Itoa(creator), "1"))
				if err == nil {
					winners.Add(1)
				} else if !errors.Is(err, store.ErrExists) {
					return err
				}
				return nil
			})
		}
		require.NoError(s.t, group.Wait())
		require.EqualValues(s.t, 1, winners.Load())
		require.Len(s.t, s.scan(session, everyKey, 10), 2, "one key and its value")
	}
}

func testNoWriteLandsAfterAcquire(s *subject) {
	epoch := s.create("a")
	for range 50 {
		old, acknowledged := epoch, ""
		writing, ended := make(chan struct{}, 1), make(chan error, 1)
		go func() {
			defer close(writing)
			for n := 0; ; n++ {
				value := fmt.Sprint(old, "/", n)
				if err := s.tryPut("a", old, "k", value); err != nil {
					ended <- err
					return
				}
				acknowledged = value
				if n == 0 {
					writing <- struct{}{}
				}
			}
		}()
		<-writing
		epoch = s.acquire("a")
		seen := string(s.get("a", "k"))
		require.ErrorIs(s.t, <-ended, store.ErrFenced)
		require.Equal(s.t, acknowledged, seen)
		require.Equal(s.t, seen, string(s.get("a", "k")))
	}
}

// Commits that name the same sessions in opposite orders must not wait for each other for ever.
func testCrossingCommits(s *subject) {
	ids := []string{"a", "b", "c", "d"}
	want, epochs := Contents{}, map[string]store.Epoch{}
	for _, id := range ids {
		epochs[id] = s.create(id)
		want[id] = map[string]string{"0": "49", "1": "49", "2": "49", "3": "49"}
	}
	var group errgroup.Group
	for writer := range 4 {
		slices.Reverse(ids)
		order := slices.Clone(ids)
		group.Go(func() error {
			for n := range 50 {
				if err := s.putInAll(order, epochs, strconv.Itoa(writer), strconv.Itoa(n)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	require.NoError(s.t, group.Wait())
	s.holds(want)
}

func (s *subject) putInAll(ids []string, epochs map[string]store.Epoch, pairs ...string) error {
	var changes []store.Change
	for _, id := range ids {
		changes = append(changes, store.Change{Session: id, Epoch: epochs[id], Rows: Rows(pairs...)})
	}
	return errors.Join(s.Commit(s.t.Context(), changes)...)
}

// Each pass of the writer stamps the first and last rows of a, then those of b. Megabytes lie
// between them, so that an Export that read in pages without a snapshot would mix passes.
func testExportIsOneInstant(s *subject) {
	pairs := []string{"first", "0", "last", "0"}
	for i := range 32 {
		pairs = append(pairs, fmt.Sprint("k", i), strings.Repeat("x", 64<<10))
	}
	a, b := s.create("a", pairs...), s.create("b", pairs...)
	passes, done := make(chan struct{}), make(chan struct{})
	var writer errgroup.Group
	writer.Go(func() error {
		defer close(passes)
		for n := 1; ; n++ {
			stamp := []string{"first", strconv.Itoa(n), "last", strconv.Itoa(n)}
			if err := errors.Join(s.tryPut("a", a, stamp...), s.tryPut("b", b, stamp...)); err != nil {
				return err
			}
			select {
			case <-done:
				return nil
			case passes <- struct{}{}:
			default:
			}
		}
	})
	defer func() {
		close(done)
		require.NoError(s.t, writer.Wait())
	}()

	for range 5 {
		stamps := map[string]int{}
		require.NoError(s.t, s.Export(s.t.Context(), func(session string, row store.Row) (err error) {
			if !strings.HasPrefix(row.Key, "k") {
				<-passes
				stamps[session+"/"+row.Key], err = strconv.Atoi(string(row.Value))
			}
			return err
		}))
		require.Len(s.t, stamps, 4)
		require.Equal(s.t, stamps["a/first"], stamps["a/last"])
		require.Equal(s.t, stamps["b/first"], stamps["b/last"])
		require.Contains(s.t, []int{0, 1}, stamps["a/first"]-stamps["b/first"])
	}
}
