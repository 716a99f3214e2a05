package learning

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/spec"
)

// With no scores, the model's own predictions stand in for them, and they jump to the rewards' unit as it starts.
func TestARankingWithNoScoresLearnsAsFastInAnyUnit(t *testing.T) {
	const cities, rounds = 6, 150
	c := newCaller(t, spec.Session{Settings: spec.Settings{Action: spec.Ranking}, Arms: arms(cities)})
	rightPicks := func(unit float64) float64 {
		return c.meanOf(300, func() (right float64) {
			for range rounds {
				city, request := c.rng.IntN(cities), only("0", "1", "2", "3", "4", "5")
				request.Features = category("city", city)
				answer := c.decide(request)
				outcome := decision.Outcome{Arm: answer.Picks[0].Arm}
				if number(outcome.Arm) == city {
					outcome.Reward, right = unit, right+1
				}
				c.report(answer, "", 0, outcome)
			}
			return right
		})
	}
	usual := rightPicks(1)
	for _, unit := range []float64{1e-6, 1e-3, 100, 1e6} {
		assert.Greater(t, rightPicks(unit), 0.93*usual, "with rewards of %g", unit)
	}
}
