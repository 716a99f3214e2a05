package model

import (
	"math"

	"example.com/paceline/internal/optimizer/internal/numeric"
)

// A value far larger than the rest is either a slip, such as a wrong unit or a click bot, or a prize that is rare
// and real. Only recurrence tells them apart, so it is truncated until it has recurred (compare the truncated mean
// of Bubeck, Cesa-Bianchi and Lugosi, "Bandits with heavy tail", 2013). The constants were set by trial on the
// scenario tests.
const (
	// outlierRatio is the multiple of the usual size past which a value is an outlier. A lower one would truncate
	// ordinary skewed revenue, and a higher one lets a slip weigh more.
	outlierRatio = 8
	// sharedRepeats is the fewest repeats that make outliers usual for all arms, and not for one alone. Fewer
	// would let a handful of slips set every arm's prior and the scale of prices.
	sharedRepeats = 10
	// trial is the multiple of the mean rate that a first prize may add to its arm's. It buys the picks in which
	// a real prize would recur, and those are what a slip costs.
	trial = 3
	// A prize that needs more than trialRepeats to be believed is likelier a slip, and gets less of a trial.
	trialRepeats = 8
	// The first values have nothing to be compared with. They prove to be outliers if, among the first youth
	// values, most are smaller by dwarfRatio. Later, small values more likely mean that the traffic has changed.
	youth      = 64
	dwarfRatio = 64
	// mostRestarts keeps rewards that truly span many magnitudes from being forgotten again and again.
	mostRestarts = 2
)

// repeats is how many outliers it takes to believe one of this multiple of the usual size: 2 for a hundred times,
// 8 for ten thousand, and 72 for 10^12.
func repeats(ratio float64) float64 {
	digits := math.Log10(ratio)
	return max(digits*digits/2, 2) - 0.5 // Counts fade, so they fall a little short of whole numbers.
}

// usual is the size of a reward that is not zero: 1 for clicks. It is infinite until there is one.
func (p *Pool) usual() float64 {
	if p.silent() {
		return math.Inf(1)
	}
	return p.Squares / p.Absolute
}

// events is the effective number of rewards: the clicks, or about 1 if a single reward dwarfs the rest.
func (p *Pool) events() float64 {
	return p.Absolute * p.Absolute / p.Squares
}

func (p *Pool) isOutlier(reward float64) bool {
	return reward != 0 && math.Abs(reward) > outlierRatio*p.usual()
}

// believed returns how much of a reward counts for its arm, and how much for the pool. An outlying gain counts for
// more than an outlying loss, and is believed sooner: an overrated arm is played and so corrected, and an underrated
// one is not.
func (p *Pool) believed(b *Belief, reward float64) (own, pooled float64) {
	if !p.isOutlier(reward) {
		return reward, reward
	}
	usual := p.usual()
	needed := repeats(math.Abs(reward) / usual)
	pooled = math.Copysign(usual, reward)
	switch {
	case p.Outliers >= max(needed, sharedRepeats):
		return reward, reward
	case reward < 0:
		return pooled, pooled
	case b.Outliers >= needed:
		return reward, pooled
	}
	most := trial * min(b.Exposure*p.Scale(), usual*math.Sqrt(p.events()))
	most *= min(trialRepeats/needed, 1)
	return min(reward, max(most, outlierRatio*usual)), pooled
}

// count notes that an outcome's reward has gone from before to after.
func (p *Pool) count(b *Belief, before, after float64) {
	if before == 0 && after != 0 && p.Rewards < youth {
		p.Rewards++
	}
	if after != 0 && !p.silent() && math.Abs(after/p.usual()-1) > 0.01 {
		p.Amounts = true
	}
	if p.isOutlier(after) && !p.isOutlier(before) {
		p.Outliers++
		if after > 0 {
			b.Outliers++
		}
	}
}

// misled says that the pool took its usual size from first rewards which this one, like most since, shows to have
// been outliers.
func (p *Pool) misled(reward float64) bool {
	if reward == 0 || p.Rewards >= youth || p.Restarts >= mostRestarts || p.silent() {
		return false
	}
	return p.Rewards > 3*p.events() && dwarfRatio*math.Abs(reward) < p.usual()
}

// Observe adds the outcome of a pick. It says whether all before it has been forgotten, as an outage or as outliers.
func (m *Arms) Observe(arm int, reward float64) (emptied bool) {
	m.correctGuess(reward)
	emptied = m.watchOutage(arm, 1, reward)
	emptied = m.restartIfMisled(reward) || emptied
	m.Shared.Pool.observe(&m.Edit(arm).Belief, 1, reward)
	return emptied
}

// Amend adds a late reward to an outcome that was observed with less, so many outcomes ago. It says what Observe does.
func (m *Arms) Amend(arm int, before, reward, since float64) (emptied bool) {
	m.correctGuess(reward)
	m.Shared.Outage.amended(since)
	emptied = m.restartIfMisled(before + reward)
	m.Shared.Pool.amend(&m.Edit(arm).Belief, before, reward)
	return emptied
}

func (m *Arms) restartIfMisled(reward float64) bool {
	misled := m.Shared.Pool.misled(reward)
	if misled {
		m.Restart()
	}
	return misled
}

// Earn adds to the reward of a picked arm. Fairness counts what is credible of it, up to an outlier's bound, and
// nothing of a reward that has nothing to be compared with.
func (m *Arms) Earn(arm int, reward, credible float64) {
	record, most := m.Edit(arm), 0.0
	if pool := &m.Shared.Pool; !pool.silent() {
		most = outlierRatio * pool.usual()
	}
	record.Reward += reward
	record.Excluded += reward - numeric.Clip(credible, -most, most)
}
