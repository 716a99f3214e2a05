package model

import "example.com/paceline/internal/optimizer/internal/numeric"

// Positions learns how much less likely a click is in each slot than in the top one, under the position-based model
// P(click) = rate(arm) × factor(slot). A slot's factor is its clicks over those expected of its picks, relative to the
// top slot's (Zhang and Jones's "clicks over expected clicks", 2007).
type Positions struct{ Slots []SlotClicks }

// SlotClicks are one slot's fading sums.
type SlotClicks struct{ Expected, Clicks float64 }

const (
	// Slots from mostPositions on share one factor.
	mostPositions = 32
	// priorClicks draw a slot's factor towards one over its rank, as in Joachims, Swaminathan and Schnabel (2017),
	// so that its first few clicks cannot set it.
	priorClicks = 5
	// positionMemory, in a slot's clicks, lets the factors follow a change of the page.
	positionMemory = 10_000
	// leastFactor bounds what one click can stand for.
	leastFactor = 0.05
)

func (p *Positions) ratio(position int) float64 {
	position = min(position, mostPositions-1)
	var slot SlotClicks
	if position < len(p.Slots) {
		slot = p.Slots[position]
	}
	return (slot.Clicks + priorClicks) / (slot.Expected + priorClicks*float64(position+1))
}

// Factor returns a slot's.
func (p *Positions) Factor(position int) float64 {
	return numeric.Clip(p.ratio(position)/p.ratio(0), leastFactor, 1/leastFactor)
}

// Observe adds the clicks that some picks would have been expected to get in the top slot, and those that they got.
func (p *Positions) Observe(position int, expected, clicks float64) {
	position = min(position, mostPositions-1)
	p.Slots = append(p.Slots, make([]SlotClicks, max(position+1-len(p.Slots), 0))...)
	slot, kept := &p.Slots[position], 1-min(clicks, 1)/positionMemory
	slot.Expected, slot.Clicks = kept*max(slot.Expected+expected, 0), kept*slot.Clicks+clicks
}

// ObserveClicks adds a pick's clicks, 0 or 1, in a slot with some factor. It says what Observe does.
func (m *Arms) ObserveClicks(arm int, factor, clicks float64) (emptied bool) {
	emptied = m.watchOutage(arm, factor, clicks)
	m.Shared.Pool.observe(&m.Edit(arm).Belief, factor, clicks)
	return emptied
}

// ClickRate returns the mean and the variance of an arm's chance of a click in the top slot, and the views that they
// rest on. Until the first click, the rate is by Laplace's rule of succession.
func (a *Appraisal) ClickRate(arm int) (mean, variance, views float64) {
	pool, belief := &a.shared.Pool, &a.arms.Records[arm].Belief
	if pool.silent() {
		mean = 1 / (2 + pool.Exposure + belief.Exposure)
		return mean, mean * mean, belief.Exposure + 1
	}
	prior := pool.prior()
	mean, variance = prior.posterior(belief)
	return min(mean, 1), variance, belief.Exposure + prior.exposure
}
