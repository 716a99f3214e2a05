package manager_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/paceline/internal/fault"
	"example.com/paceline/internal/ledger"
	"example.com/paceline/internal/session"
	"example.com/paceline/internal/session/manager"
	"example.com/paceline/internal/store"
)

func TestADecisionThatOpensAgainLeavesNoStaleRow(t *testing.T) {
	r := newRig(t, cappedSpec(session.Allocation, 2))
	outcome := func(id, name string, o session.Outcome) session.Report {
		return session.Report{DecisionID: id, ID: name, Outcomes: []session.Outcome{o}}
	}
	settle := func(id string) session.Report {
		return session.Report{DecisionID: id, ID: "cost", Costs: []session.Cost{{Amount: inUSD(10)[0]}}}
	}
	// A reward that comes late teaches the session to keep decisions open for their outcomes.
	slow := r.decide(session.Request{}).ID
	require.NoError(t, r.report(settle(slow), outcome(slow, "shown", session.Outcome{Arm: "0"})))
	r.pass(time.Minute)
	require.NoError(t, r.report(outcome(slow, "click", session.Outcome{Arm: "0", Reward: 1})))

	id := r.decide(session.Request{}).ID
	require.NoError(t, r.report(settle(id), outcome(id, "lost", session.Outcome{Arm: "0", Lost: true}), outcome(id, "unused", session.Outcome{Arm: "0", Unused: true})))
	r.restart()
	require.NoError(t, r.report(settle(id)))
	r.pass(time.Hour)
	assert.Equal(t, ledger.Tally{Spent: 20}, r.money())
}

func TestARefusedAdjustmentHidesNoFailedRead(t *testing.T) {
	r := newRig(t, cappedSpec(session.Slate, 1))
	r.decide(session.Request{})
	r.pass(time.Hour)
	r.store.failReads.Store(true)
	require.Error(t, r.do(func(s *session.Session, now int64) error {
		_, err := s.Adjust(session.Adjustment{ID: "of nothing", Budget: "b"}, now)
		return err
	}))
	r.store.failReads.Store(false)
	assert.Equal(t, ledger.Tally{Assumed: 100}, r.money())
}

func TestAClosedWindowNeverOpensAgain(t *testing.T) {
	r := newRig(t, cappedSpec(session.Slate, 1))
	late := billFor(r.decide(session.Request{}), 30)
	require.NoError(t, r.report(late))
	late.ID = "late"
	r.pass(24*time.Hour + time.Second)
	require.Equal(t, fault.WindowClosed, fault.ReasonOf(r.report(late)))

	r.pass(-time.Hour)
	r.restart()
	assert.Equal(t, fault.WindowClosed, fault.ReasonOf(r.report(late)), "the clock stepped back")
	require.NoError(t, r.do(func(s *session.Session, now int64) error {
		spec := s.Spec()
		spec.FeedbackWindow *= 10
		return s.Update(spec, now)
	}))
	assert.Equal(t, fault.WindowClosed, fault.ReasonOf(r.report(late)), "the window grew")
}

// serve makes and settles decisions, a hundred to a commit.
func (r *rig) serve(decisions int) {
	r.Helper()
	for range decisions / 100 {
		require.NoError(r, r.do(func(s *session.Session, now int64) error {
			for i := range 100 {
				answer, err := s.Decide(&session.Request{ID: fmt.Sprint(now, i)}, now)
				require.NoError(r, err)
				report := billFor(answer, 1)
				if _, err := s.Feedback(&report, now); err != nil {
					return err
				}
			}
			return nil
		}))
		r.pass(time.Second)
	}
}

func TestStartUpReadsNoHistory(t *testing.T) {
	r := newRig(t, cappedSpec(session.Slate, 5))
	readAfter := func(decisions int) int64 {
		r.serve(decisions)
		r.store.bytesRead.Store(0)
		r.restart()
		return r.store.bytesRead.Load()
	}
	young, old := readAfter(200), readAfter(10_000)
	assert.Less(t, old, young+100, "only the counters may have grown")
	assert.Zero(t, r.status().OpenDecisions)
}

func TestARoundWritesOnlyWhatChanged(t *testing.T) {
	r := newRig(t, cappedSpec(session.Ranking, 10_000))
	answer := r.decide(session.Request{Restricted: true, Candidates: []session.Candidate{{Arm: "7", Score: 1, Scored: true}}})
	require.NoError(t, r.report(billFor(answer, 1)))
	assert.Less(t, r.store.bytesWritten.Load(), int64(2000))
}

func TestTheSweepTimesOutIdleHoldsAndClearsOldRows(t *testing.T) {
	r := newRig(t, cappedSpec(session.Slate, 1))
	r.serve(200)
	r.decide(session.Request{})
	r.pass(25 * time.Hour)
	swept := make(chan struct{})
	go func() { r.Sweep(t.Context()); close(swept) }()
	t.Cleanup(func() { <-swept })

	require.Eventually(t, func() bool {
		rows, err := r.store.Scan(t.Context(), "s", store.Range{From: "\x00", To: "\xff"}, math.MaxInt)
		return err == nil && len(rows) < 20
	}, time.Minute, 20*time.Millisecond)
	for _, status := range r.Statuses() {
		assert.Equal(t, ledger.Tally{Spent: 200, Assumed: 100}, status.Budgets[0].Tally)
	}
}

func TestADamagedSessionIsRefusedAtStartUp(t *testing.T) {
	r := newRig(t, cappedSpec(session.Slate, 1))
	epoch, err := r.store.Acquire(t.Context(), "s")
	require.NoError(t, err)
	require.NoError(t, r.store.Commit(t.Context(), []store.Change{{Session: "s", Epoch: epoch, Rows: []store.Row{{Key: "B", Value: []byte("noise")}}}})[0])
	_, err = manager.Open(t.Context(), r.store, manager.Options{})
	require.ErrorIs(t, err, session.ErrDamaged)
	assert.ErrorContains(t, err, `session "s"`)
}
