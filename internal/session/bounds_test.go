package session_test

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/paceline/internal/fault"
	"example.com/paceline/internal/session"
)

var large = flag.Bool("large", false, "also run the tests that need gigabytes of memory")

const someTime = int64(20_000 * 24 * time.Hour)

func TestRemovedBudgetsAreBounded(t *testing.T) {
	spec := cappedSpec(session.Slate, 1)
	s, err := session.New(spec, someTime, session.Entropy{}, sortedRows{})
	require.NoError(t, err)
	budget := spec.Budgets[0]
	for named := 1; named < session.MaxEntries; {
		for spec.Budgets = nil; len(spec.Budgets) < session.MaxBudgets && named < session.MaxEntries; named++ {
			budget.ID = fmt.Sprint(named)
			spec.Budgets = append(spec.Budgets, budget)
		}
		require.NoError(t, s.Update(spec, someTime))
	}
	budget.ID = "one more"
	spec.Budgets = []session.Budget{budget}
	require.Equal(t, fault.LimitExceeded, fault.ReasonOf(s.Update(spec, someTime)))
}

func TestOpenDecisionsAreBounded(t *testing.T) {
	if !*large {
		t.Skip("needs -large")
	}
	spec := cappedSpec(session.Allocation, session.MaxArms)
	s, err := session.New(spec, someTime, session.Entropy{}, sortedRows{})
	require.NoError(t, err)
	first, err := s.Decide(&session.Request{}, someTime)
	for made := 1; err == nil; made++ {
		require.LessOrEqual(t, made*8*session.MaxArms, session.MaxOpenBytes)
		err = decideOnce(s, someTime)
	}
	require.Equal(t, fault.CapacityReached, fault.ReasonOf(err))

	_, err = s.Feedback(&session.Report{DecisionID: first.ID, Unused: true}, someTime)
	require.NoError(t, err)
	require.NoError(t, decideOnce(s, someTime), "a report makes room")
}
