package session

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/paceline/internal/store"
	"example.com/paceline/internal/store/pebblestore"
)

type countedReads struct {
	store.Store
	gets int
}

func (c *countedReads) Get(ctx context.Context, id, key string) ([]byte, error) {
	c.gets++
	return c.Store.Get(ctx, id, key)
}

// The small filter forgets ids that are still in force, and the session is read again now and then.
func TestRetriesAreRecognisedWhateverTheFilterKnows(t *testing.T) {
	const calls, holdTimeout = 3000, 100 * time.Second
	for words, mostGets := range map[int]int{8: 2 * calls, 1024: calls / 2} {
		opened, err := pebblestore.Open("data", pebblestore.Options{FS: vfs.NewMem()})
		require.NoError(t, err)
		reads, now, random := &countedReads{Store: opened}, time.Unix(1e9, 0), rand.New(rand.NewPCG(1, 2))
		m, err := Open(t.Context(), reads, Options{Shared: true, Now: func() time.Time { return now }})
		require.NoError(t, err)
		m.recent = newRecentIDs(words)
		_, err = m.Create(Spec{ID: "s", Action: Slate, Arms: []Arm{{ID: "ad", MaxShare: 1}}, HoldTimeout: holdTimeout})
		require.NoError(t, err)
		decide := func(n int) (id string) {
			require.NoError(t, m.Do(t.Context(), "s", func(s *Session, now int64) error {
				answer, err := s.Decide(&Request{ID: fmt.Sprint(n)}, now)
				id = answer.ID
				return err
			}))
			return id
		}
		var ids []string
		for n := range calls {
			if ids = append(ids, decide(n)); n%10 == 9 {
				earlier := n - random.IntN(min(n, 99))
				require.NotEmpty(t, ids[earlier])
				require.Equal(t, ids[earlier], decide(earlier))
			}
			if now = now.Add(time.Second); n%1000 == 500 {
				m.entries["s"].session = nil
			}
		}
		assert.Less(t, reads.gets, mostGets)
		m.Close()
		require.NoError(t, opened.Close())
	}
}
