package learning

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/paceline/internal/session"
)

// Two arms are worth 1 and 0.5 a share, so each regularizer's optimum can be found by hand.
func TestEveryActionMeetsEveryRegularizersOptimum(t *testing.T) {
	for name, c := range map[string]struct {
		regularizer session.Regularizer
		worse       float64
	}{
		"none":              {session.Regularizer{}, 0},
		"max-min too light": {session.Regularizer{Kind: session.MaxMin, Weight: 0.3}, 0},
		"max-min":           {session.Regularizer{Kind: session.MaxMin, Weight: 2}, 0.5},
		// Equal rewards: 1 - x = x / 2.
		"santa claus": {session.Regularizer{Kind: session.SantaClaus, Weight: 4}, 2.0 / 3},
		// The pull of 4 weight (0.6 - x) meets the loss of 0.5.
		"target mix": {session.Regularizer{Kind: session.TargetMix, Weight: 1.25, Shares: map[string]float64{"0": 0.4, "1": 0.6}}, 0.5},
		// The pull of 2 weight e^(-2x) meets it.
		"influence": {session.Regularizer{Kind: session.Influence, Weight: 0.5, Groups: []map[string]float64{{"1": 1 - math.Exp(-2)}}}, math.Ln2 / 2},
	} {
		for kind, action := range map[string]session.Action{"allocation": session.Allocation, "slate": session.Slate, "ranking": session.Ranking} {
			t.Run(name+"/"+kind, func(t *testing.T) {
				caller := newCaller(t, session.Spec{Action: action, Arms: arms(2), Slots: 1, Regularizer: c.regularizer})
				worth, request := []float64{1, 0.5}, session.Request{}
				if action == session.Ranking {
					request = session.Request{Restricted: true, Candidates: []session.Candidate{{Arm: "0", Score: 1, Scored: true}, {Arm: "1", Score: 0.5, Scored: true}}}
				}
				for range 2000 {
					answer := caller.decide(request)
					var outcomes []session.Outcome
					for i, share := range answer.Allocation {
						outcomes = append(outcomes, session.Outcome{Arm: arms(2)[i].ID, Reward: share * worth[i]})
					}
					for _, pick := range answer.Picks {
						outcomes = append(outcomes, session.Outcome{Arm: pick.Arm, Reward: worth[number(pick.Arm)]})
					}
					caller.report(answer, "", 0, outcomes...)
				}
				assert.InDelta(t, c.worse, caller.session.Status().Arms[1].MeanShare, 0.03)
			})
		}
	}
}
