package optimizer

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"example.com/paceline/internal/optimizer/feasible"
	"example.com/paceline/internal/optimizer/internal/numeric"
	"example.com/paceline/internal/optimizer/objective"
)

// PacedLearner is projected gradient ascent with the budgets inside the projection, so that each request spends its
// target. Track has the step. Once a reward is not concave, a second track climbs the non-oblivious function, which
// escapes poor local optima but misses exact ones, and whichever has earned more is played.
type PacedLearner struct {
	Plain   Track
	Boosted *Track
	// Slopes is each arm's mean gradient over the requests that offered it. It is kept once some
	// request has left arms out.
	Slopes []float64
	Offers []float64
	// Split plays in place of the tracks while the caller gives only outcomes.
	Split *Split

	setting *Setting
}

// Resize starts each fresh arm at an even share of the slots.
func (l *PacedLearner) Resize(n int, fresh []int) {
	for _, t := range []*Track{&l.Plain, l.Boosted} {
		if t == nil {
			continue
		}
		renew(n, fresh, &t.X, &t.Y)
		numeric.Grow(&t.Prices, len(l.setting.Region.Constraints))
		for _, arm := range fresh {
			t.X[arm] = min(l.setting.Region.Slots/float64(n), 1)
			t.Y[arm] = t.X[arm]
		}
	}
	if l.Slopes != nil {
		renew(n, fresh, &l.Slopes, &l.Offers)
	}
	if l.Split != nil {
		l.Split.resize(fresh, &l.setting.Region)
	}
}

// Restart follows a change in the unit of rewards: steps are as large, and exploration as wide, as at first.
func (l *PacedLearner) Restart() {
	l.Plain.restart()
	if l.Boosted != nil {
		l.Boosted.restart()
	}
	clear(l.Slopes)
	clear(l.Offers)
	if l.Split != nil {
		l.Split.Steps = 0
	}
}

// Fits implements Learner.
func (l *PacedLearner) Fits() bool {
	n := len(l.setting.Region.Max)
	fits := func(t *Track) bool {
		return t == nil || sameLength(n, t.X, t.Y) && len(t.Prices) == len(l.setting.Region.Constraints)
	}
	return fits(&l.Plain) && fits(l.Boosted) && (l.Slopes == nil || sameLength(n, l.Slopes, l.Offers)) &&
		(l.Split == nil || l.Split.fits(&l.setting.Region))
}

func (l *PacedLearner) leader() *Track {
	if l.Boosted != nil && l.Boosted.Earned > l.Plain.Earned {
		return l.Boosted
	}
	return &l.Plain
}

// Iterate returns the split, or else the leading track.
func (l *PacedLearner) Iterate() []float64 {
	if l.Split != nil {
		return l.Split.X
	}
	return l.leader().X
}

// EvenShares follows the targets of the last request, which the setting loses when it is read back.
func (l *PacedLearner) EvenShares() []float64 {
	if l.Split != nil {
		return l.Split.Even
	}
	return l.setting.EvenShares()
}

// Price is in units of f. The boosted track's own is in units of F, whose slopes are smaller.
func (l *PacedLearner) Price(constraint int) float64 {
	if l.Split != nil {
		return l.Split.Prices[constraint]
	}
	if l.leader() == l.Boosted {
		return l.Boosted.Prices[constraint] / objective.Boost
	}
	return l.Plain.Prices[constraint]
}

// Propose projects onto this request's targets.
func (l *PacedLearner) Propose(dst *Proposal, region *feasible.Region, _ *rand.Rand) {
	whole := &l.setting.Region
	dst.reset(len(l.Plain.X))
	dst.paced = l
	switch {
	case l.Split != nil:
		dst.split = l.Split.fork()
	case l.Plain.Steps == 0:
		dst.split = newSplit(l.Plain.Y, whole)
	}
	if dst.split != nil {
		if dst.split.Unsettled || l.setting.Seasonal {
			l.settle(dst.split)
		}
		dst.split.propose(dst.X, whole, region)
		return
	}
	dst.plain.set(&l.Plain)
	dst.plain.project(whole)
	leader := &dst.plain
	if l.Boosted != nil {
		dst.boosted.set(l.Boosted)
		dst.boosted.project(whole)
	}
	if l.leader() == l.Boosted {
		leader = &dst.boosted
	}
	copy(dst.X, leader.X)
	dst.narrowed = region != whole
	if dst.narrowed {
		l.narrow(dst.X, region)
	}
}

// commit stores the projections, with their multipliers and prices.
func (l *PacedLearner) commit(p *Proposal) {
	if p.split != nil {
		l.Split = p.split
		return
	}
	l.Plain.set(&p.plain)
	if l.Boosted != nil {
		l.Boosted.set(&p.boosted)
	}
	if p.narrowed && l.Slopes == nil {
		renew(len(l.Plain.X), nil, &l.Slopes, &l.Offers)
	}
}

// narrowingReach is how many shares the steepest arm is lifted for each one that is missing. It is large, so that the
// freed share goes to the next best arms and is not spread over all.
const narrowingReach = 8

// narrow hands the share of the arms that a request leaves out to the next best. At an optimum the
// gradient is normal to the region, so adding it changes nothing unless arms are missing.
func (l *PacedLearner) narrow(x []float64, region *feasible.Region) {
	missing := 0.0
	for i := range x {
		missing += max(x[i]-region.Max[i], 0)
	}
	if steepest := floats.Norm(l.Slopes, math.Inf(1)); steepest > 1e-100 {
		floats.AddScaled(x, narrowingReach*min(missing, 1)/steepest, l.Slopes)
	}
	var projection feasible.Projection
	projection.Project(x, x, region)
}
