package learning

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"

	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/ledger"
	"example.com/paceline/internal/spec"
)

func TestWildRewardsDoNotSpoilLearning(t *testing.T) {
	const anyArm = -1
	rates := []float64{0.1, 0.2, 0.4}
	for name, slip := range map[string]struct{ arm, from, every, times int }{
		"the first report":        {anyArm, 0, 0, 1},
		"the first four reports":  {anyArm, 0, 0, 4},
		"once on the worst arm":   {0, 100, 0, 1},
		"once on the best arm":    {2, 100, 0, 1},
		"twice on the worst arm":  {0, 100, 300, 2},
		"five times, on any arms": {anyArm, 100, 1000, 5},
	} {
		for _, wild := range []float64{1e12, -1e12, 200, -200} {
			t.Run(fmt.Sprintf("%s/%g", name, wild), func(t *testing.T) {
				c := newCaller(t, slate(3, 1))
				value := c.meanOf(3, func() float64 {
					left, next := slip.times, slip.from
					return floats.Dot(rates, c.play(5000, func(round, arm int) float64 {
						if left > 0 && round >= next && (slip.arm == arm || slip.arm == anyArm) {
							left, next = left-1, round+slip.every
							return wild
						}
						return c.click(rates[arm])
					}))
				})
				assert.Greater(t, value/rates[2], 0.88)
			})
		}
	}
}

func TestAWildRewardThatComesLateDoesNotSpoilLearning(t *testing.T) {
	c, rates := newCaller(t, slate(2, 1)), []float64{0.1, 0.4}
	c.serve(200, rates)
	for arm, wild := range map[string]float64{"0": 1e12, "1": -1e12} {
		answer := c.decide(only(arm))
		c.report(answer, "view", 0, decision.Outcome{Arm: arm})
		c.report(answer, "click", 0, decision.Outcome{Arm: arm, Reward: wild})
	}
	assert.Greater(t, c.serve(4000, rates)[1], 0.9)
}

func TestAnArmThatPaysRarelyButWellIsFound(t *testing.T) {
	for _, prize := range []float64{100, 10_000} {
		t.Run(fmt.Sprint(prize), func(t *testing.T) {
			c, chances, sizes := newCaller(t, slate(3, 1)), []float64{0.5, 0.4, 0.02}, []float64{1, 1, prize}
			share := c.meanOf(8, func() float64 {
				return c.play(10_000, func(_, arm int) float64 { return sizes[arm] * c.click(chances[arm]) })[2]
			})
			assert.Greater(t, share, 0.7)
		})
	}
}

// Views earn a little from either arm, and more from the one that sells less.
func TestRarePurchasesOutweighFrequentViews(t *testing.T) {
	c, views, sales := newCaller(t, slate(2, 1)), []float64{0.002, 0.001}, []float64{0.005, 0.03}
	share := c.meanOf(20, func() float64 {
		return c.play(10_000, func(_, arm int) float64 { return views[arm] + 50*c.click(sales[arm]) })[1]
	})
	assert.Greater(t, share, 0.7)
}

func TestLossesFillSlotsUnlessAnArmGains(t *testing.T) {
	for name, want := range map[string]struct {
		slots         int
		means, shares []float64
	}{
		"all losses":            {1, []float64{-3, -1, -2}, []float64{0, 1, 0}},
		"all losses, two slots": {2, []float64{-30, -1, -10}, []float64{0, 1, 1}},
		"nothing or a loss":     {1, []float64{-3, 0, -2}, []float64{0, 1, 0}},
		"one gains":             {2, []float64{-3, 1, -2}, []float64{0, 1, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCaller(t, slate(3, want.slots))
			reward := func(_, arm int) float64 { return want.means[arm] + c.rng.NormFloat64()/2 }
			c.play(1000, reward)
			assert.InDeltaSlice(t, want.shares, c.play(2000, reward), 0.07)
		})
	}
}

// impressions is a budget for the first n arms, paced over the session's rounds.
func impressions(limit int64, n int) []spec.Budget {
	limits := ledger.Limits{Total: limit, Daily: ledger.Unlimited}
	budget := spec.Budget{ID: "b", Resource: "impressions", Limits: limits}
	for _, arm := range arms(n) {
		budget.Arms = append(budget.Arms, arm.ID)
	}
	return []spec.Budget{budget}
}

func TestLossesKeepToABudgetsPace(t *testing.T) {
	described := slate(3, 1)
	described.Rounds, described.Budgets = 6000, impressions(1800, 3)
	c, means := newCaller(t, described), []float64{-3, -1, -2}
	for range 3 {
		shares := c.play(2000, func(_, arm int) float64 { return means[arm] + c.rng.NormFloat64()/2 })
		assert.InDelta(t, 0.3, floats.Sum(shares), 0.03)
		assert.Greater(t, shares[1], 0.24)
	}
}

func TestScoresOfZeroOrLessAreNotShown(t *testing.T) {
	c := newCaller(t, spec.Session{Settings: spec.Settings{Action: spec.Ranking}, Arms: arms(2)})
	assert.Equal(t, decision.NoCandidates, c.decide(scored(0, -1)).Empty)
}

// With money for a fifth of the requests, the best are those that score over 0.8, for a mean of 0.9.
func TestWildScoresDoNotSpoilPrices(t *testing.T) {
	for _, at := range []int{0, 1000} {
		for _, wild := range []float64{1e12, -1e12} {
			t.Run(fmt.Sprintf("%g in round %d", wild, at), func(t *testing.T) {
				described := spec.Session{Settings: spec.Settings{Action: spec.Ranking, Rounds: 6000}, Arms: arms(1)}
				described.Budgets = impressions(1200, 1)
				c, earned := newCaller(t, described), 0.0
				for round := range 6000 {
					score := c.rng.Float64()
					request := scored(score)
					if round >= at && round < at+3 {
						request = scored(wild)
					}
					if answer := c.decide(request); len(answer.Picks) > 0 {
						earned += score
						c.report(answer, "", 0, decision.Outcome{Arm: "0"})
					}
				}
				assert.Greater(t, earned/1200, 0.86)
			})
		}
	}
}

// The arms are worth 1 and 0.5, so equal rewards give the second two thirds of the picks.
func TestAWildValueDoesNotSpoilSantaClaus(t *testing.T) {
	for kind, action := range map[string]spec.Action{"reward": spec.Slate, "score": spec.Ranking} {
		for _, at := range []int{0, 500} {
			for _, wild := range []float64{1e12, -1e12} {
				t.Run(fmt.Sprintf("%s of %g in round %d", kind, wild, at), func(t *testing.T) {
					fair := spec.Regularizer{Kind: spec.SantaClaus, Weight: 4}
					c := newCaller(t, spec.Session{
						Settings: spec.Settings{Action: action, Regularizer: fair}, Arms: arms(2),
					})
					for round := range 3000 {
						worth, request := []float64{1, 0.5}, decision.Request{}
						if round == at {
							worth = []float64{wild, wild}
						}
						if action == spec.Ranking {
							request = scored(worth...)
						}
						answer := c.decide(request)
						for _, pick := range answer.Picks {
							c.report(answer, "", 0, decision.Outcome{Arm: pick.Arm, Reward: worth[number(pick.Arm)]})
						}
					}
					assert.InDelta(t, 2.0/3, c.session.Status().Whole().Arms[1].MeanShare, 0.03)
				})
			}
		}
	}
}

func TestLossesAreServedUnderSantaClaus(t *testing.T) {
	described := slate(2, 1)
	described.Regularizer = spec.Regularizer{Kind: spec.SantaClaus, Weight: 4}
	c, served := newCaller(t, described), 0
	for range 1000 {
		answer := c.decide(decision.Request{})
		for _, pick := range answer.Picks {
			c.report(answer, "", 0, decision.Outcome{Arm: pick.Arm, Reward: -1 - float64(number(pick.Arm))})
			served++
		}
	}
	assert.Greater(t, served, 990)
}
