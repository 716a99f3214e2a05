package session_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/paceline/internal/optimizer"
	"example.com/paceline/internal/session"
	"example.com/paceline/internal/store"
)

type emptyReader struct{}

func (emptyReader) Get(string) ([]byte, error)                 { return nil, nil }
func (emptyReader) Scan(store.Range, int) ([]store.Row, error) { return nil, nil }

var benchTime = time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC).UnixNano()

// benchSession has max-min and a budget that binds; a ranking has a budget for each arm.
func benchSession(b testing.TB, action session.Action, arms, slots int, rng *rand.Rand) (*session.Session, []session.Arm) {
	const rounds = 1e9
	spec := session.Spec{
		ID: "bench", Action: action, Slots: slots, Rounds: rounds, OnSilence: session.AssumeSpent,
		Regularizer: session.Regularizer{Kind: session.MaxMin, Weight: 1},
	}
	budget := session.Budget{ID: "all", Resource: "usd", AllArms: true}
	budget.Limits.Total, budget.Limits.Daily = 250*rounds*int64(slots), 1<<63-1
	for i := range arms {
		id := strconv.Itoa(i)
		spec.Arms = append(spec.Arms, session.Arm{ID: id, MaxShare: 1, MaxCost: []session.Amount{{Resource: "usd", Amount: 200 + rng.Int64N(800)}}})
		if own := budget; action == session.Ranking {
			own.ID, own.Arms, own.AllArms, own.Limits.Total = id, []string{id}, false, 2*own.Limits.Total/int64(arms)
			spec.Budgets = append(spec.Budgets, own)
		} else if i == 0 {
			spec.Budgets = append(spec.Budgets, budget)
		}
	}
	s, err := session.New(spec, benchTime, session.Entropy{}, emptyReader{})
	require.NoError(b, err)
	return s, spec.Arms
}

func flushed(s *session.Session) (bytes int) {
	for _, row := range s.Flush().Rows {
		bytes += len(row.Key) + len(row.Value)
	}
	s.Committed()
	return bytes
}

// BenchmarkRound is a Decide and a Feedback, each with its rows encoded, without gRPC or a store.
func BenchmarkRound(b *testing.B) {
	for _, c := range []struct {
		name        string
		action      session.Action
		arms, slots int
	}{
		{"allocation", session.Allocation, 100, 20}, {"slate", session.Slate, 100, 1}, {"slate", session.Slate, 100, 20},
		{"ranking", session.Ranking, 100, 1}, {"ranking", session.Ranking, 10_000, 1},
	} {
		b.Run(fmt.Sprintf("%s/%d_of_%d", c.name, c.slots, c.arms), func(b *testing.B) {
			rng, written := rand.New(rand.NewPCG(1, 1)), 0
			s, arms := benchSession(b, c.action, c.arms, c.slots, rng)
			request := session.Request{Restricted: c.action == session.Ranking}
			rewards, prices := make([]float64, c.arms), make([]float64, c.arms)
			b.ReportAllocs()
			for b.Loop() {
				request.Candidates = request.Candidates[:0]
				for k := 0; request.Restricted && k < 20; k++ {
					request.Candidates = append(request.Candidates, session.Candidate{Arm: arms[k+20*rng.IntN(c.arms/20)].ID, Score: rng.Float64(), Scored: true})
				}
				answer, err := s.Decide(&request, benchTime)
				if written += flushed(s); err != nil || answer.ID == "" {
					require.NoError(b, err)
					continue
				}
				report, cost := session.Report{DecisionID: answer.ID}, 0.0
				for i, share := range answer.Allocation {
					rewards[i], prices[i] = float64(i)/100+rng.Float64(), float64(arms[i].MaxCost[0].Amount)*(1+rng.Float64())/2
					cost += share * prices[i]
				}
				if answer.Allocation != nil {
					report.Function = &optimizer.Function{Linear: rewards}
					report.Costs = []session.Cost{{Amount: session.Amount{Resource: "usd", Amount: int64(cost)}, Gradient: prices}}
				}
				for _, pick := range answer.Picks {
					i, _ := strconv.Atoi(pick.Arm)
					report.Outcomes = append(report.Outcomes, session.Outcome{Arm: pick.Arm, Reward: float64((rng.IntN(1000) + i%100) / 1000), Costs: arms[i].MaxCost})
				}
				if _, err := s.Feedback(&report, benchTime); err != nil {
					b.Fatal(err)
				}
				written += flushed(s)
			}
			b.ReportMetric(float64(written)/float64(b.N), "written-B/op")
		})
	}
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func BenchmarkOpenDecision(b *testing.B) {
	s, _ := benchSession(b, session.Slate, 2, 1, rand.New(rand.NewPCG(1, 1)))
	before := liveHeap()
	for b.Loop() {
		if _, err := s.Decide(&session.Request{}, benchTime); err != nil {
			b.Fatal(err)
		}
		flushed(s)
	}
	b.ReportMetric((liveHeap()-before)/float64(s.Status().OpenDecisions), "kept-B/decision")
}
