package optimizer

import "example.com/paceline/internal/packed"

// costMemory is how many reports an estimate of cost rests on.
const costMemory = 10_000

// CostModel predicts what allocations cost in one resource, as fractions of each arm's worst case.
type CostModel struct {
	// Fractions is the mean of the cost's gradient over max_cost; nil until one is reported.
	Fractions packed.Floats `cbor:"1,keyasint,omitzero"`
	Reports   float64       `cbor:"2,keyasint,omitempty"`
	// Level compares amounts with what the gradients predicted. They differ where cost is convex,
	// or no gradient is given.
	Level Usage `cbor:"3,keyasint"`
	// Holds compares amounts with their holds.
	Holds Usage `cbor:"4,keyasint"`
}

// Fraction returns the part of an arm's worst cost that its slope is expected to be.
func (m *CostModel) Fraction(arm int) float64 {
	if arm < len(m.Fractions) {
		return m.Fractions[arm]
	}
	return 1
}

// Resize makes room for n arms, and expects the worst of the fresh ones.
func (m *CostModel) Resize(n int, fresh []int) {
	if m.Fractions == nil {
		return
	}
	m.Fractions.Grow(n)
	for _, arm := range fresh {
		m.Fractions[arm] = 1
	}
}

// ObserveSlopes learns from a cost's gradient. An arm with no worst cost teaches nothing.
func (m *CostModel) ObserveSlopes(slopes, worst []float64) {
	for len(m.Fractions) < len(slopes) {
		m.Fractions = append(m.Fractions, 1)
	}
	m.Reports = min(m.Reports+1, costMemory)
	for arm, slope := range slopes {
		if worst[arm] > 0 {
			m.Fractions[arm] += (slope/worst[arm] - m.Fractions[arm]) / m.Reports
		}
	}
}

// Usage learns what part of a worst case comes true.
type Usage struct {
	Worst  float64 `cbor:"1,keyasint,omitempty"`
	Actual float64 `cbor:"2,keyasint,omitempty"`
}

// Observe adds a settlement. A correction to an earlier one has no worst case of its own.
func (u *Usage) Observe(worst, actual float64) {
	if worst > 0 {
		u.Worst *= 1 - 1.0/costMemory
		u.Actual *= 1 - 1.0/costMemory
	}
	u.Worst, u.Actual = u.Worst+worst, max(u.Actual+actual, 0)
}

// Ratio returns actual over worst, drawn towards a prior by as much evidence as one cost of that size.
func (u Usage) Ratio(prior, size float64) float64 {
	size = max(size, 1)
	return (u.Actual + size) / (u.Worst + size/prior)
}
