package model

import (
	"cmp"
	"iter"
	"math"
)

// Total is the reward of some past picks of one arm.
type Total struct {
	Arm           int
	Picks, Reward float64
}

// ObserveTotals adds past outcomes, oldest first. A total does not say how its reward was spread over its picks, so
// it is taken to have come in rewards of one size. clicks says that this is known to be 1.
func (m *Arms) ObserveTotals(totals []Total, clicks bool) {
	pool := &m.Shared.Pool
	size := pool.usual()
	if pool.silent() {
		size = rewardSize(totals)
	}
	if size == 0 && !clicks {
		size = guessSize(totals)
		pool.Guessed = size > 0
	}
	size = cmp.Or(size, 1)
	for _, t := range totals {
		if t.Picks == 1 {
			m.Observe(t.Arm, t.Reward)
		} else {
			m.Shared.Outage.dismiss()
			pool.observeTotal(&m.Edit(t.Arm).Belief, t, size)
		}
	}
}

// rewardSize estimates the size of a reward that is not zero. Where an arm has several totals, their scatter shows
// it: n picks with rewards of size s and a mean of m have a variance of n m (s - m). Whole numbers with no more
// scatter than counts have are counts. It is zero where there is nothing to compare.
func rewardSize(totals []Total) float64 {
	sums := map[int]Total{}
	for _, t := range totals {
		sum := sums[t.Arm]
		sums[t.Arm] = Total{Picks: sum.Picks + t.Picks, Reward: sum.Reward + t.Reward}
	}
	scatter, freedom, whole, seen := 0.0, 0.0, true, map[int]bool{}
	for _, t := range totals {
		mean := sums[t.Arm].Reward / sums[t.Arm].Picks
		if math.Abs(mean) < 1e-100 {
			continue
		}
		gap := t.Reward - t.Picks*mean
		scatter += gap * gap / (t.Picks * math.Abs(mean))
		if seen[t.Arm] {
			freedom++
		}
		seen[t.Arm], whole = true, whole && t.Reward == math.Trunc(t.Reward)
	}
	switch {
	case freedom == 0:
		return 0
	case whole && scatter < outlierRatio*freedom:
		return 1
	}
	return scatter / freedom
}

// observeTotal adds a total to the sums. The arm's windows stay as they are, so live outcomes that contradict
// the past raise their alarm as after any change.
func (p *Pool) observeTotal(b *Belief, t Total, size float64) {
	absolute := math.Abs(t.Reward)
	size = max(min(size, absolute), absolute/t.Picks)
	events := absolute / max(size, 1e-100)
	p.age(b)
	b.Exposure, b.Sum, b.Squares = b.Exposure+t.Picks, b.Sum+t.Reward, b.Squares+absolute*size
	p.Exposure, p.Sum, p.Squares = p.Exposure+t.Picks, p.Sum+t.Reward, p.Squares+absolute*size
	p.Absolute, p.Rewards = p.Absolute+absolute, min(p.Rewards+math.Ceil(events), youth)
	if !p.silent() {
		event := p.prior().exposure
		b.fade(min(beliefMemory*event/b.Exposure, 1))
		p.fade(min(poolMemory*event/p.Exposure, 1))
	}
}

// Totals yields what is believed of each arm that has had outcomes.
func (m *Arms) Totals() iter.Seq[Total] {
	return func(yield func(Total) bool) {
		for arm := range m.Records {
			if b := &m.Records[arm].Belief; b.Exposure >= 1 && !yield(Total{arm, b.Exposure, b.Sum}) {
				return
			}
		}
	}
}

// Usual is the size of a reward that is not zero, with no outliers: 1 for clicks. It is infinite until there is one.
func (m *Arms) Usual() float64 { return m.Shared.Pool.usual() }
