package optimizer

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"example.com/paceline/internal/optimizer/dual"
	"example.com/paceline/internal/optimizer/internal/numeric"
	"example.com/paceline/internal/optimizer/objective"
	"example.com/paceline/internal/optimizer/response"
)

// Memories, in reports. A longer one is steadier, and slower to follow a change. Both are round numbers, set by trial.
const (
	// leaderMemory is for what each track has earned, and slopeMemory for the slopes of arms that are left out.
	leaderMemory = 1000
	slopeMemory  = 1000
)

// pacedUpdate is one update at work.
type pacedUpdate struct {
	*PacedLearner
	gradient, pull, point, levels []float64
	servable                      []int
}

// Scratch is shared, as a session's own would have left the cache by its next call.
var pacedUpdates = sync.Pool{New: func() any { return new(pacedUpdate) }}

// Update steps the split for drawn curves, and the tracks for a function or a gradient.
func (l *PacedLearner) Update(report *Report) {
	if !report.rewarded() {
		return
	}
	work := pacedUpdates.Get().(*pacedUpdate)
	defer pacedUpdates.Put(work)
	work.PacedLearner = l
	if report.Curves != nil {
		work.follow(report.Curves)
		return
	}
	if l.Split != nil {
		copy(l.Plain.Y, l.Split.X)
		copy(l.Plain.X, l.Split.X)
		l.Split = nil
	}
	if report.Function != nil && !report.Function.Separable() && l.Boosted == nil {
		l.Boosted = &Track{}
		l.Boosted.set(&l.Plain)
		l.Boosted.Y = slices.Clone(l.Plain.Y)
		l.Boosted.Squares = l.Plain.Squares * objective.Boost * objective.Boost
	}
	work.climb(&l.Plain, report)
	if l.Boosted != nil {
		work.climb(l.Boosted, report)
	}
}

// follow moves the split towards the best one for these curves.
func (l *pacedUpdate) follow(curves []response.Curve) {
	if l.Split == nil {
		l.Split = newSplit(l.Plain.X, &l.setting.Region)
	}
	l.Slopes, l.Offers = nil, nil
	x := l.Split.X
	if floats.Sum(x) == 0 && l.Split.Steps > 0 {
		return // A step from the shares of a target of zero would be too small for any later one.
	}
	slopes := numeric.Zeroed(&l.gradient, len(x))
	for arm, curve := range curves {
		slopes[arm] = curve.Slope(x[arm])
	}
	pull, _ := l.regularize(x, slopes, 1)
	l.Split.step(curves, slopes, pull, l.setting.Regularizer)
}

// climb steps along grad f + grad r, or grad F + (1 - 1/e) grad r on the boosted track.
func (l *pacedUpdate) climb(t *Track, report *Report) {
	g, factor := numeric.Zeroed(&l.gradient, len(t.X)), 1.0
	if t == l.Boosted {
		factor = objective.Boost // Or F would give the regularizer 1.58 times its due.
	}
	switch f := report.Function; {
	case f == nil:
		floats.ScaleTo(g, factor, report.Gradient)
	case t == l.Boosted:
		f.AddBoostedGrad(g, l.offZero(t, f))
	default:
		f.AddGrad(g, l.offZero(t, f))
	}
	credible := cmp.Or(report.Factor, 1)
	credible *= t.truncation(credible * credible * floats.Dot(g, g))
	if credible != 1 {
		floats.Scale(credible, g)
	}
	pull, worth := l.regularize(t.X, g, factor)
	if l.Boosted != nil && report.Function != nil {
		t.Earned += credible*report.Function.Value(t.X) + worth - t.Earned/leaderMemory
	}
	floats.AddScaled(g, factor, pull)
	if l.Slopes != nil {
		l.fillIn(g, report.Eligible, factor, t == &l.Plain)
	}
	t.step(g, &l.setting.Region)
}

// offZero returns where to take the gradient. A saturating reward can be so steep at zero that one
// gradient there would shrink every later step; the offset vanishes as learning goes on.
func (l *pacedUpdate) offZero(t *Track, f *objective.Function) []float64 {
	if len(f.Saturation) == 0 {
		return t.X
	}
	least := floats.Sum(t.X) / float64(len(t.X)) / (4 * math.Sqrt(1+t.Steps))
	point := numeric.Zeroed(&l.point, len(t.X))
	for i, share := range t.X {
		point[i] = max(share, least)
	}
	return point
}

// regularize returns the regularizer's gradient, and what the iterate x is worth to it. Where requests leave arms
// out, x is not what is played, so the gradient is taken at the mean allocation. For fairness it is Weight times the
// softmin weights of the arms' levels and, for Santa Claus, times their marginal returns.
func (l *pacedUpdate) regularize(x, g []float64, factor float64) (pull []float64, worth float64) {
	s := l.setting
	pull = numeric.Zeroed(&l.pull, len(g))
	fair, isFair := objective.Fairness(s.Regularizer)
	if !isFair {
		at := x
		if l.Slopes != nil {
			at = s.History.MeanShares(numeric.Zeroed(&l.point, len(g)))
		}
		s.Regularizer.AddGrad(pull, at)
		return pull, s.Regularizer.Value(x)
	}
	l.servable = l.servable[:0]
	for _, arm := range fair.Arms {
		if s.Region.Max[arm] > 0 {
			l.servable = append(l.servable, arm)
		}
	}
	l.levels = s.History.levels(l.levels[:0], l.servable, l.Iterate())
	overRewards := objective.OverRewards(s.Regularizer)
	var softmin dual.Softmin
	softmin.Refresh(l.levels)
	for k, arm := range l.servable {
		pull[arm] = fair.Weight * l.levels[k]
		if overRewards {
			pull[arm] *= g[arm] / factor
		}
	}
	return pull, floats.Dot(pull, x)
}

// fillIn gives each arm that was not offered its mean slope, so that absence is no mark against it.
func (l *PacedLearner) fillIn(g []float64, eligible []bool, factor float64, learn bool) {
	for i := range g {
		if i < len(eligible) && !eligible[i] {
			g[i] = factor * l.Slopes[i]
		} else if learn {
			l.Offers[i] = min(l.Offers[i]+1, slopeMemory)
			l.Slopes[i] += (g[i] - l.Slopes[i]) / l.Offers[i]
		}
	}
}
