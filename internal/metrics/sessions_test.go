package metrics

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/require"

	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/ledger"
	"example.com/paceline/internal/session"
	"example.com/paceline/internal/session/manager"
	"example.com/paceline/internal/spec"
	"example.com/paceline/internal/status"
	"example.com/paceline/internal/store"
	"example.com/paceline/internal/store/pebblestore"
)

var churn = flag.Int("churn", 2000, "sessions to create and delete")

// fleet is a manager on a real store, with a clock of its own.
type fleet struct {
	testing.TB
	*manager.Manager
	store store.Store
	clock atomic.Int64
}

func newFleet(t testing.TB, options pebblestore.Options) *fleet {
	opened, err := pebblestore.Open(t.TempDir(), options)
	require.NoError(t, err)
	f := &fleet{TB: t, store: opened}
	f.clock.Store(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC).UnixNano())
	f.open(0)
	t.Cleanup(func() { f.Close(); require.NoError(t, opened.Close()) })
	return f
}

func (f *fleet) open(residentArms int64) {
	var err error
	f.Manager, err = manager.Open(f.Context(), f.store, manager.Options{
		ResidentArms: residentArms, Now: func() time.Time { return time.Unix(0, f.clock.Load()) },
	})
	require.NoError(f, err)
}

// add creates a session whose budgets each allow 1000 usd, and plays a round for each cost.
func (f *fleet) add(id string, budgets int, costs ...int64) {
	described := spec.Session{
		Settings: spec.Settings{ID: id, Action: spec.Slate, OnSilence: spec.Release},
		Arms:     []spec.Arm{{ID: "a", MinShare: 1, MaxShare: 1, MaxCost: []spec.Amount{{Resource: "usd", Amount: 1}}}},
	}
	for i := range budgets {
		described.Budgets = append(described.Budgets, spec.Budget{
			ID: fmt.Sprint("b", i), Resource: "usd", AllArms: true, Pacing: spec.ASAP,
			Limits: ledger.Limits{Total: int64(1000 + budgets - 1 - i), Daily: ledger.Unlimited},
		})
	}
	_, err := f.Create(described)
	require.NoError(f, err)
	for _, cost := range costs {
		require.NoError(f, f.Do(f.Context(), id, func(s *session.Session, now int64) error {
			answer, err := s.Decide(&decision.Request{}, now)
			if err == nil {
				_, err = s.Feedback(&decision.Report{
					DecisionID: answer.ID,
					Outcomes:   []decision.Outcome{{Arm: "a", Costs: []spec.Amount{{Resource: "usd", Amount: cost}}}},
				}, now)
			}
			return err
		}))
	}
}

// scrape returns the gauges, each under its name and its labels' values.
func (f *fleet) scrape(most int) map[string]float64 {
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(NewSessions(f.Manager, most))
	families, err := registry.Gather()
	require.NoError(f, err)
	values := map[string]float64{}
	for _, family := range families {
		for _, m := range family.GetMetric() {
			key := strings.TrimPrefix(family.GetName(), "paceline_")
			for _, label := range m.GetLabel() {
				key += " " + label.GetValue()
			}
			values[key] = m.GetGauge().GetValue()
		}
	}
	return values
}

func TestTheCapKeepsTheSessionsThatMatterMost(t *testing.T) {
	f := newFleet(t, pebblestore.Options{FS: vfs.NewMem()})
	f.add("old-overrun", 1, 1500)
	f.add("old-and-large", 1, 1, 1, 1, 1, 1, 1)
	f.clock.Add(int64(2 * activeFor))
	f.add("quiet", 1, 1)
	f.add("busy", 1, 1, 1, 1)
	f.add("overrun", 1, 1200)
	f.add("unused", 1)
	order := []string{"overrun", "busy", "quiet", "old-overrun", "old-and-large", "unused"}
	for most := 1; most <= len(order); most++ {
		values := f.scrape(most)
		for i, id := range order {
			_, shown := values["session_reward "+id]
			require.Equal(t, i < most, shown, "%s under a cap of %d", id, most)
		}
		require.EqualValues(t, len(order)-most, values["sessions_omitted"])
		require.EqualValues(t, 2, values["sessions_overrun"])
	}
}

func TestOverrunShowsWhileItsSessionRestsOnDisk(t *testing.T) {
	f := newFleet(t, pebblestore.Options{FS: vfs.NewMem()})
	f.add("overrun", 3, 1001)
	f.add("sound", 3, 1)
	f.Close()
	f.open(1)
	values := f.scrape(10)
	require.NotContains(t, values, "session_reward overrun")
	require.Equal(t, []float64{1, 1, 1},
		[]float64{values["budget_overrun b2 overrun"], values["sessions_overrun"], values["sessions_omitted"]})
}

func TestAGoalFallsBehindThoughNoCallComes(t *testing.T) {
	f := newFleet(t, pebblestore.Options{FS: vfs.NewMem()})
	_, err := f.Create(spec.Session{
		Settings: spec.Settings{
			ID: "s", Action: spec.Ranking, Flight: &spec.Flight{End: f.clock.Load() + int64(100*time.Hour)},
		},
		Arms: []spec.Arm{{ID: "a", MaxShare: 1}},
		Budgets: []spec.Budget{
			{
				ID: "goal", Resource: spec.Impressions, AllArms: true, Pacing: spec.Goal,
				Limits: ledger.Limits{Total: 1e6, Daily: ledger.Unlimited},
			},
		},
	})
	require.NoError(t, err)
	require.Zero(t, f.scrape(1)["sessions_behind"])
	var sweeping sync.WaitGroup
	t.Cleanup(sweeping.Wait)
	sweeping.Go(func() { f.Sweep(t.Context()) })
	f.clock.Add(int64(50 * time.Hour))
	require.Eventually(t, func() bool {
		return f.scrape(1)["sessions_behind"] == 1
	}, 30*time.Second, 20*time.Millisecond)
}

func TestAWideSessionLeavesRoomAndShowsItsTroubledBudget(t *testing.T) {
	f := newFleet(t, pebblestore.Options{FS: vfs.NewMem()})
	f.add("wide", 50, 1001)
	f.add("narrow", leastBudgets, 1)
	values := f.scrape(2)
	require.EqualValues(t, 1, values["budget_overrun b49 wide"])
	require.EqualValues(t, 1, values["budget_spent b3 narrow"])
	require.EqualValues(t, 50+leastBudgets-2*meanBudgets, values["budgets_omitted"])
}

func TestTheCensusChoosesAsAFullSortWould(t *testing.T) {
	rng, now := rand.New(rand.NewPCG(1, 2)), time.Now()
	var all []manager.Vitals
	var claims []candidate
	for i := range 500 {
		v := manager.Vitals{
			ID: fmt.Sprint(i), Rounds: rng.Int64N(50), Served: now.UnixNano() - rng.Int64N(int64(9*activeFor)),
			Troubled: make([]status.Budget, rng.IntN(2)),
		}
		all, claims = append(all, v), append(claims, claimOf(&v, now))
	}
	slices.SortFunc(claims, byClaim)
	for _, most := range []int{1, 7, 100, 250, 600} {
		require.Equal(t, claims[:min(most, len(claims))], takeCensus(slices.Values(all), most, now).chosen)
	}
}

func TestSeriesAndMemoryGoWithTheirSessions(t *testing.T) {
	// The count of live objects rises over about the first 1,500 sessions, and then levels off.
	const most, wave, warmUp = 20, 500, 2000
	f := newFleet(t, pebblestore.Options{})
	collector := NewSessions(f.Manager, most)
	var first int
	for done := -warmUp; done < *churn; done += wave {
		for i := range wave {
			f.add(fmt.Sprint("s", done+i), 1)
		}
		require.Equal(t, len(overallSeries)+most*(len(sessionSeries)+len(budgetSeries)),
			testutil.CollectAndCount(collector))
		for i := range wave {
			require.NoError(t, f.Delete(t.Context(), fmt.Sprint("s", done+i), false))
		}
		require.Equal(t, len(overallSeries), testutil.CollectAndCount(collector))
		if done < 0 {
			first = liveObjects()
		}
	}
	// Work in the background may hold objects for a while, but only a leak holds them for good.
	require.Eventually(t, func() bool { return liveObjects()-first < *churn/2 }, 30*time.Second, 100*time.Millisecond)
	t.Logf("live objects: %d before %d sessions, and %d after", first, *churn, liveObjects())
}

// liveObjects counts them, and not their bytes, since the store's few large buffers come and go.
func liveObjects() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapObjects)
}

func BenchmarkScrapeOf20000Sessions(b *testing.B) {
	f := newFleet(b, pebblestore.Options{FS: vfs.NewMem()})
	for i := range 20_000 {
		f.add(fmt.Sprint("s", i), 2)
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(NewSessions(f.Manager, DefaultSessions))
	for b.Loop() {
		_, err := registry.Gather()
		require.NoError(b, err)
	}
}
