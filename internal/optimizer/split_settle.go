package optimizer

import (
	"slices"

	"example.com/paceline/internal/optimizer/feasible"
)

// settlingSteps take a split to the optimum of fixed curves. Each may move a share by a factor of two or more.
const settlingSteps = 24

// Reconsider has the next proposal go all the way to the best split for the setting's curves, which have changed by
// more than a report's worth. It waits for a request, since only that has the targets. periods is how many have been
// learnt from without being played: they lessen exploration as reports do.
func (l *PacedLearner) Reconsider(periods float64) {
	if l.Split == nil {
		// The setting's targets are no state: a dry run moves them, and a restart loses them.
		unbudgeted := l.setting.Region
		unbudgeted.Constraints = make([]feasible.Constraint, len(unbudgeted.Constraints))
		l.Split = newSplit(l.Plain.X, &unbudgeted)
	}
	l.Split.Steps += periods
	l.Split.Unsettled = true
}

// settle steps a proposal's own copy of the split until it has all but stopped.
func (l *PacedLearner) settle(s *Split) {
	whole := &l.setting.Region
	s.Unsettled = false
	s.rescale(whole)
	curves := l.setting.Curves(s.Even)
	if curves == nil {
		return
	}
	work, steps := pacedUpdate{PacedLearner: &PacedLearner{Split: s, setting: l.setting}}, s.Steps
	s.Slopes = slices.Clone(s.Slopes)
	for range settlingSteps {
		s.solve(s.X, whole, 0, false)
		work.follow(curves)
		s.Steps = steps
	}
	for b, multiplier := range s.solve(s.X, whole, 0, false) {
		s.Prices[b] = multiplier * s.Unit
	}
}
