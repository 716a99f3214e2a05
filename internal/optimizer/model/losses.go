package model

import "math"

// knownGain is the deviations, as narrowed for exploring, by which a mean must exceed zero. With fewer, an arm
// that earns nothing on average would leave slots empty by chance.
const knownGain = 4

// A trial of losers is paidTrials sqrt(t) picks in t rounds. More finds a rare sale sooner, and loses more.
const paidTrials = 10

// losing says that there have been losses, and that the rewards' sum is not two deviations above zero.
func (p *Pool) losing() bool { return p.Sum < p.Absolute && p.Sum < 2*math.Sqrt(p.Squares) }

// liftLosses makes an empty slot worth less than the worst offer, if no offer is known to gain. Rewards that are
// all losses, such as latencies, only rank the arms. Once an arm gains, an empty slot is better than a loss. A
// regularizer over rewards counts each loss again, in its offer's bonus.
func liftLosses(offers []Offer, scale float64, overRewards bool) {
	worst := 0.0
	for i := range offers {
		o := &offers[i]
		if o.Value > knownGain*math.Sqrt(o.Variance) {
			return
		}
		worst = min(worst, o.Value)
		if overRewards {
			worst = min(worst, o.Net())
		}
	}
	for i := range offers {
		offers[i].Bonus += scale - worst
	}
}
