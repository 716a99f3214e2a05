package session

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/paceline/internal/fault"
	"example.com/paceline/internal/ledger"
)

var large = flag.Bool("large", false, "also run the tests that need gigabytes of memory")

func TestRemovedBudgetsAreBounded(t *testing.T) {
	spec := cappedSpec(Slate, 1)
	s, err := New(spec, someTime, Entropy{}, newMemory())
	require.NoError(t, err)
	budget := spec.Budgets[0]
	for named := 1; named < MaxEntries; {
		for spec.Budgets = nil; len(spec.Budgets) < MaxBudgets && named < MaxEntries; named++ {
			budget.ID = fmt.Sprint(named)
			spec.Budgets = append(spec.Budgets, budget)
		}
		require.NoError(t, s.Update(spec, someTime))
	}
	budget.ID = "one more"
	spec.Budgets = []Budget{budget}
	require.Equal(t, fault.LimitExceeded, fault.ReasonOf(s.Update(spec, someTime)))
}

func TestOpenDecisionsAreBounded(t *testing.T) {
	if !*large {
		t.Skip("needs -large")
	}
	spec := cappedSpec(Allocation, MaxArms)
	s, err := New(spec, someTime, Entropy{}, newMemory())
	require.NoError(t, err)
	first, err := s.Decide(&Request{}, someTime)
	for made := 1; err == nil; made++ {
		require.LessOrEqual(t, made*8*MaxArms, MaxOpenBytes)
		_, err = s.Decide(&Request{}, someTime)
	}
	require.Equal(t, fault.CapacityReached, fault.ReasonOf(err))

	_, err = s.Feedback(&Report{DecisionID: first.ID, Unused: true}, someTime)
	require.NoError(t, err)
	_, err = s.Decide(&Request{}, someTime)
	require.NoError(t, err, "a report makes room")
}

func TestABacklogOfHoldsTimesOutOverSeveralCommits(t *testing.T) {
	defer func(was int) { maxExpiring = was }(maxExpiring)
	maxExpiring = 10_000
	rows, later := newMemory(), someTime+int64(48*time.Hour)
	s, err := New(cappedSpec(Slate, 1), someTime, Entropy{}, rows)
	require.NoError(t, err)
	for range 500 {
		_, err := s.Decide(&Request{}, someTime)
		require.NoError(t, err)
	}
	commits := 0
	for caughtUp := false; !caughtUp; commits++ {
		rows.commit(s)
		s, err = Load(rows)
		require.NoError(t, err)
		_, err := s.Decide(&Request{}, later)
		caughtUp = err == nil
		require.True(t, caughtUp || fault.ReasonOf(err) == fault.Overloaded && commits < 500, err)
	}
	assert.Greater(t, commits, 5)
	assert.Equal(t, ledger.Tally{Assumed: 500 * 100, Held: 100}, s.Status().Budgets[0].Tally)
}
