package learning

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/spec"
)

// These tests are of traffic that truly swings as far as a slip does.

// bid offers one impression at the second price, and returns what it cost, or zero if it was not won. Richer ones cost
// less for their value. One win in ten pays.
func (c *caller) bid(value float64) (cost float64) { return c.bidScored(value, 1) }

// bidScored is bid with a score that is some factor too large.
func (c *caller) bidScored(value, factor float64) (cost float64) {
	answer, price := c.decide(scored(factor*value)), math.Ceil(1000*math.Pow(value, 0.8)*c.noise(0.7))
	for _, pick := range answer.Picks {
		outcome := decision.Outcome{Arm: pick.Arm, Lost: true}
		if float64(pick.Bid) >= price {
			cost, outcome = price, decision.Outcome{Arm: pick.Arm, Reward: 10 * value * c.click(0.1), Costs: usd(price)}
		}
		c.report(answer, "", 0, outcome)
	}
	return cost
}

func TestRewardsThatScoresForetoldCountTowardsACostTarget(t *testing.T) {
	described := funded(spec.Bid, 1, 8000, 1e12)
	described.Budgets[0].MaxCostPerReward = 500
	c := newCaller(t, described)
	won := c.meanOf(5, func() (wins float64) {
		for range 4000 {
			c.bid(c.noise(0.5))
		}
		for range 1000 {
			wins += min(c.bid(50*c.noise(0.5)), 1)
		}
		return wins / 1000
	})
	assert.Greater(t, won, 0.8)
}

func TestACostTargetGoesOnOnceScoresInPercentAreCorrected(t *testing.T) {
	described := funded(spec.Bid, 1, 6000, 1e12)
	described.Budgets[0].MaxCostPerReward = 500
	c := newCaller(t, described)
	lateWins := func(factor float64) float64 {
		return c.meanOf(10, func() (wins float64) {
			for range 500 {
				c.bidScored(c.noise(0.5), factor)
			}
			for round := range 5500 {
				if c.bid(c.noise(0.5)) > 0 && round >= 2500 {
					wins++
				}
			}
			return wins
		})
	}
	assert.Greater(t, lateWins(100), 0.5*lateWins(1))
}

func TestABidderSavesItsMoneyForRichSpells(t *testing.T) {
	const rounds, limit = 9000, 9e6
	c := newCaller(t, funded(spec.Bid, 1, rounds, limit))
	poor := c.meanOf(5, func() (spent float64) {
		for round := range rounds {
			if round/1000%2 == 1 {
				c.bid(100 * c.noise(0.5))
			} else if cost := c.bid(c.noise(0.5)); round > 1000 {
				spent += cost
			}
		}
		return spent / limit
	})
	assert.Less(t, poor, 0.17)
}

// The first arm is worth half of the second, except to a new audience. It is the only candidate for the first of those.
func TestFeaturesKeepToAnArmThatIsFarRicherForOneAudience(t *testing.T) {
	c := newCaller(t, slate(2, 1))
	show := func(request decision.Request, audience int, worths ...float64) (arm int) {
		request.Features = category("audience", audience)
		answer := c.decide(request)
		arm = number(answer.Picks[0].Arm)
		c.report(answer, "", 0, decision.Outcome{Arm: answer.Picks[0].Arm, Reward: worths[arm] * c.noise(0.3)})
		return arm
	}
	share := c.meanOf(10, func() (picks float64) {
		for range 1000 {
			show(only("0", "1"), 0, 0.5, 1)
		}
		for range 10 {
			show(only("0"), 1, 50)
		}
		for range 200 {
			picks += float64(1 - show(only("0", "1"), 1, 50, 1))
		}
		return picks / 200
	})
	assert.Greater(t, share, 0.9)
}
