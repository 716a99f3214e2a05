// Package spend predicts what holds will come to, and notices costs that are missing or beyond belief.
package spend

import (
	"example.com/paceline/internal/optimizer/feasible"
	"example.com/paceline/internal/optimizer/internal/numeric"
)

// costMemory is how many reports an estimate of cost rests on: enough for about 1%, and more would be slower to
// follow a change of prices.
const costMemory = 10_000

// Model predicts what allocations cost in one resource, as fractions of each arm's worst case.
type Model struct {
	// Fractions is the mean of the cost's gradient over max_cost; nil until one is reported.
	Fractions []float64
	Reports   float64
	// Level compares amounts with what the gradients predicted. They differ where cost is convex,
	// or no gradient is given.
	Level Usage
	// Holds compares amounts with their holds.
	Holds Usage
	// Silence watches the reports on all holds that are released when they time out.
	Silence Silence
	// Notices is for such holds that are bids.
	Notices Notices
}

// mostCredible is how many times its worst case a cost may count for in learning. A higher value
// follows a max_cost that is too low sooner, and lets a cost in the wrong unit teach more.
const mostCredible = 4

// Credible returns the largest cost to learn from, for a worst case. It rises where costs keep
// passing their worst cases.
func (m *Model) Credible(worst float64) float64 {
	worst = max(worst, 1)
	return mostCredible * worst * max(m.Holds.Ratio(1, worst), 1)
}

// Fraction returns the part of an arm's worst cost that its slope is expected to be.
func (m *Model) Fraction(arm int) float64 {
	if arm < len(m.Fractions) {
		return m.Fractions[arm]
	}
	return 1
}

// Expect sets a constraint's mean costs from the arms' worst ones.
func (m *Model) Expect(constraint *feasible.Constraint, worst []float64) {
	level := m.Level.Ratio(1, 1)
	for k, arm := range constraint.Arms {
		constraint.Costs[k] = level * m.Fraction(arm) * worst[arm]
	}
}

// Resize makes room for n arms, and expects the worst of the fresh ones.
func (m *Model) Resize(n int, fresh []int) {
	if m.Fractions == nil {
		return
	}
	numeric.Grow(&m.Fractions, n)
	for _, arm := range fresh {
		m.Fractions[arm] = 1
	}
}

// ObserveSlopes learns from a cost's gradient. An arm with no worst cost teaches nothing.
func (m *Model) ObserveSlopes(slopes, worst []float64) {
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

// Forget lets the next reports outweigh all that came before.
func (m *Model) Forget() { m.Reports, m.Level = min(m.Reports, 1), Usage{} }

// Usage learns what part of a worst case comes true.
type Usage struct {
	Worst  float64
	Actual float64
}

// Observe adds a settlement. A correction to an earlier one has no worst case of its own.
func (u *Usage) Observe(worst, actual float64) {
	if worst > 0 {
		u.Worst *= 1 - 1.0/costMemory
		u.Actual *= 1 - 1.0/costMemory
	}
	u.Worst, u.Actual = u.Worst+worst, max(u.Actual+actual, 0)
}

// Ratio returns actual over worst, drawn towards a prior by as much evidence as one cost of that size:
//
//	(Actual + size) / (Worst + size / prior)
func (u Usage) Ratio(prior, size float64) float64 {
	if size < 1 {
		size = 1
	}
	return prior * (u.Actual + size) / (prior*u.Worst + size)
}
