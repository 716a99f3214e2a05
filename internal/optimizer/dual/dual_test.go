package dual_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/paceline/internal/optimizer/dual"
)

// pace offers picks that cost 1 to a budget that spreads what it has left over the requests to come. It returns the
// part that was bought, and the mean price in the third quarter.
func pace(rate float64, goal bool, worth func(u float64) float64) (bought, price float64) {
	const requests = 20_000
	rng := rand.New(rand.NewPCG(1, 1))
	var p dual.Price
	since := dual.Progress{Goal: goal}
	for i := range requests {
		since.Left = rate*requests - bought
		since.Planned += since.Left / float64(requests-i)
		now, value := p, worth(rng.Float64())
		now.Advance(&since, 1)
		if i/(requests/4) == 2 {
			price += now.Relative() / (requests / 4)
		}
		if since.Left >= 1 && value > now.Relative() && !now.Ahead(&since) {
			now.Pick(1, value, &since)
			now.Pay(1)
			p, since = now, dual.Progress{Spent: 1, Goal: goal}
			bought++
		}
	}
	return bought / requests, price
}

// With worth spread evenly, a budget for a fifth of the picks clears at 0.8.
func TestAPriceClearsTheMarket(t *testing.T) {
	bought, price := pace(0.2, false, func(u float64) float64 { return u })
	assert.InEpsilon(t, 0.2, bought, 0.01)
	assert.InDelta(t, 0.8, price, 0.03)
}

func TestOnlyAGoalIsSubsidised(t *testing.T) {
	losing := func(u float64) float64 { return -u }
	bought, price := pace(0.2, false, losing)
	assert.Zero(t, bought)
	assert.Zero(t, price)
	bought, price = pace(0.2, true, losing)
	assert.InEpsilon(t, 0.2, bought, 0.01)
	assert.InDelta(t, -0.2, price, 0.03)
}

func TestAQuotaHoldsAnArmBetweenItsBounds(t *testing.T) {
	for _, c := range []struct{ lead, want float64 }{{-2, 0.1}, {2, 0.3}} {
		var quota dual.Quota
		picks := 0.0
		for range 10_000 {
			if bonus, open := quota.Offer(0.1, 0.3); open && c.lead+bonus > 0 {
				quota.Pick(1)
				picks++
			}
		}
		assert.InDelta(t, c.want, picks/10_000, 0.005, "an arm that leads by %v", c.lead)
	}
}

// At a least level of 15 the rate is 1.
func TestSoftminWeighsTheArmsThatAreBehind(t *testing.T) {
	var softmin dual.Softmin
	levels := []float64{15, 15 + math.Ln2, 15, 100}
	softmin.Refresh(levels)
	assert.InDeltaSlice(t, []float64{0.4, 0.2, 0.4, 0}, levels, 1e-12)
	assert.InDelta(t, 0.2, softmin.Weight(15+math.Ln2), 1e-12)
}

// The price moves only at picks, and a rationed budget has those only while its lead is within its allowance of 18.
func TestRationingDoesNotHideAStaleLevel(t *testing.T) {
	stale := dual.Price{Level: 0.3, Peak: 3.7, Squares: 2000, Paid: 2000, Size: 1, Worst: 1, Picks: 2000, Overspend: 11}
	rationed := dual.Progress{Spent: 1, Planned: 1, Left: 372}
	levelAfter := func(lead float64) float64 {
		p := stale
		p.Lead = lead
		p.Advance(&rationed, 1)
		return p.Level
	}
	assert.GreaterOrEqual(t, levelAfter(17.7), stale.Peak)
	assert.Less(t, levelAfter(13), 1.0)
}

// In a day's last moment the pace is boundless, and so is the plan since the last pick. Only one cost went unspent.
func TestAPickJustBeforeMidnightDoesNotSetTomorrowsPrice(t *testing.T) {
	settled := dual.Price{Level: 4, Squares: 1000, Paid: 1000, Size: 1, Worst: 1, Picks: 1000, Overspend: -100}
	p := settled
	p.Advance(&dual.Progress{Planned: 1e4, Left: 1}, 1)
	assert.Zero(t, p.Relative(), "what is left should go at any price")
	p.Advance(&dual.Progress{Left: 1000, NewPeriod: true}, 1)
	assert.InEpsilon(t, settled.Relative(), p.Relative(), 0.05)
}
