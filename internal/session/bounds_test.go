package session

import (
	"flag"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/paceline/internal/fault"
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
