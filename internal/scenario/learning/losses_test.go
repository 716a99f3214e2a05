package learning

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/spec"
)

func TestLossesAreServedWhereSomeArmIsFree(t *testing.T) {
	t.Parallel()
	for _, s := range shops {
		t.Run(s.name, func(t *testing.T) {
			described := s.described()
			described.Budgets[0].AllArms, described.Budgets[0].Arms = false, []string{"2"}
			late := steady(s, newCaller(t, described), spell{-1, 0, shopRounds, everyArm})
			assert.Greater(t, late.cost, 0.9*shopRounds/2*slices.Min(shopCosts))
		})
	}
}

func TestAnAllocationKeepsItsMoneyFromChannelsThatAllLose(t *testing.T) {
	t.Parallel()
	for _, s := range slices.DeleteFunc(slices.Clone(shops), func(s shop) bool { return s.tell == nil }) {
		t.Run(s.name, func(t *testing.T) {
			late := steady(s, newCaller(t, s.described()), spell{-1, 0, shopRounds, everyArm})
			assert.Less(t, late.cost, 0.1*shopRounds/2*slices.Max(shopCosts))
		})
	}
}

// Each pick loses 1, and a sale makes up for some of them.
func TestUnderABudgetASlateServesLossesAndARankingOnlyTriesThem(t *testing.T) {
	t.Parallel()
	const rounds = 10_000
	for name, want := range map[string]struct {
		action                    spec.Action
		chance, sale, least, most float64
	}{
		"latencies":        {spec.Slate, 0, 0, 1, 1},
		"a rare, big sale": {spec.Slate, 0.002, 1000, 0.9, 1},
		"no sale":          {spec.Ranking, 0, 0, 0.05, 0.15},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCaller(t, funded(want.action, 3, rounds, 1e12))
			served := c.medianOf(5, func() (picks float64) {
				for range rounds {
					request := only("0", "1", "2")
					request.Features = category("city", c.rng.IntN(2))
					answer := c.decide(request)
					for _, pick := range answer.Picks {
						picks++
						profit := want.sale*c.click(want.chance) - 1
						c.report(answer, "", 0, decision.Outcome{Arm: pick.Arm, Reward: profit, Costs: usd(1000)})
					}
				}
				return picks / rounds
			})
			assert.True(t, served >= want.least && served <= want.most, "it served %v", served)
		})
	}
}

func TestARankingWithNoScoresServesTheLeastBadArm(t *testing.T) {
	c := newCaller(t, spec.Session{Settings: spec.Settings{Action: spec.Ranking}, Arms: arms(3)})
	best := c.meanOf(30, func() (picks float64) {
		for range 1000 {
			request := only("0", "1", "2")
			request.Features = category("city", c.rng.IntN(2))
			answer := c.decide(request)
			for _, pick := range answer.Picks {
				latency := []float64{30, 10, 20}[number(pick.Arm)] * c.noise(0.2)
				c.report(answer, "", 0, decision.Outcome{Arm: pick.Arm, Reward: -latency})
				if pick.Arm == "1" {
					picks++
				}
			}
		}
		return picks
	})
	assert.Greater(t, best, 850.0)
}
