package optimizer

import (
	"math"
	"slices"

	"example.com/paceline/internal/optimizer/feasible"
	"example.com/paceline/internal/optimizer/internal/numeric"
	"example.com/paceline/internal/optimizer/objective"
	"example.com/paceline/internal/optimizer/response"
)

// Split is the allocation of a caller who gives only outcomes. Each report takes a damped Newton step towards
// the split that equalises marginal returns under the drawn curves. A step changes each share by a factor, so
// it does not matter how large an arm's max_cost is, and a few steps reach any optimum.
//
// The step is the maximum, over the region, of a quadratic model around Centre:
//
//	sum_i Slopes[i] (x_i - Centre[i]) - (x_i - Centre[i])^2 / (2 Metric[i])
//
// With s_i the arm's slope and b_i its elasticity, the power law's curvature gives
//
//	Metric[i] = x_i / (|s_i| (1 - b_i + damping) + the regularizer's curvature)
//
// The model is kept, and solved again for each request's targets.
type Split struct {
	X      []float64
	Centre []float64
	// Slopes are in units of Unit, a typical slope.
	Slopes []float64
	Unit   float64
	Metric []float64
	// Prices is the fading mean of each constraint's multiplier.
	Prices []float64
	Steps  float64
	// Priced says that Prices has counted the last step.
	Priced bool
	// Even is each arm's even share at the last request.
	Even []float64
	// Unsettled says that the curves have changed by more than a step can follow.
	Unsettled bool
}

// All were set by trial on the scenario tests.
const (
	// A step is damped as if each elasticity were lower by firstDamping + dampingGrowth sqrt(steps). More damping
	// steadies a split among linear arms, and follows a change more slowly.
	firstDamping  = 0.05
	dampingGrowth = 0.003
	// largestDrop is the factor by which one step may lower a share. A curve is a guess far from its evidence.
	largestDrop = 4
	// Every arm keeps exploration / sqrt(1 + steps) of an even share, so that bad luck is found out. More finds it
	// sooner, and spends more on poor arms.
	exploration = 0.1
	// leastOnTrial takes its place under a cost target that cannot be met.
	leastOnTrial = 0.75
	// dampingMemory, in steps, is where damping stops growing and the least share stops falling.
	dampingMemory = 10_000
	// spareReach is how far past its own part an arm may take up the share of those that a request leaves out.
	spareReach = 4
	// leap is the factor by which an even share must grow in one request to outrun what one step can follow.
	leap = 2
	// leastSlope, as a part of the typical slope, keeps the steps of an arm that earns nothing finite.
	leastSlope = 0.1
)

// newSplit starts from x. Until the first step, budgets scale all of its shares down alike.
func newSplit(x []float64, region *feasible.Region) *Split {
	s := &Split{X: slices.Clone(x), Centre: slices.Clone(x), Even: region.EvenShares(make([]float64, len(x)))}
	s.resize(nil, region)
	return s
}

// fork returns a copy that propose may write to.
func (s *Split) fork() *Split {
	fork := *s
	fork.X, fork.Even, fork.Prices = slices.Clone(s.X), slices.Clone(s.Even), slices.Clone(s.Prices)
	fork.Centre, fork.Metric = slices.Clone(s.Centre), slices.Clone(s.Metric)
	return &fork
}

// resize starts each fresh arm at an even share of the slots.
func (s *Split) resize(fresh []int, region *feasible.Region) {
	n := len(region.Max)
	renew(n, fresh, &s.X, &s.Centre, &s.Slopes, &s.Metric, &s.Even)
	numeric.Grow(&s.Prices, len(region.Constraints))
	for _, arm := range fresh {
		s.Centre[arm] = min(region.Slots/float64(n), 1)
		s.X[arm], s.Even[arm] = s.Centre[arm], s.Centre[arm]
	}
}

func (s *Split) fits(region *feasible.Region) bool {
	return sameLength(len(region.Max), s.X, s.Centre, s.Slopes, s.Metric, s.Even) &&
		len(s.Prices) == len(region.Constraints)
}

// least is the part of an even share that every arm keeps.
func (s *Split) least() float64 { return exploration / math.Sqrt(1+min(s.Steps, dampingMemory)) }

// leastAtFirst takes its place before any step. Where each arm has a slot, max_cost hints at a channel's size, and
// places half of the money. Where arms compete for slots it is only a price, and earns an arm no more of the money.
func leastAtFirst(region *feasible.Region) float64 {
	if region.Slots < float64(len(region.Max)) {
		return 1
	}
	return 0.5
}

// Explored returns the share that an arm keeps whatever it earns. A nil split explores nothing.
func (s *Split) Explored(arm int) float64 {
	if s == nil {
		return 0
	}
	return s.least() * s.Even[arm]
}

// step renews the model around X, where the curves have these slopes and the regularizer this pull.
func (s *Split) step(curves []response.Curve, slopes, pull []float64, r objective.Regularizer) {
	s.Steps++
	s.Priced = false
	even := s.Even
	// An arm's slope for an even share is what compares with the others'.
	typical, shares := 0.0, 0.0
	for arm := range s.X {
		s.Centre[arm] = max(s.X[arm], s.least()*even[arm])
		typical += s.Centre[arm] * (math.Abs(slopes[arm]) + math.Abs(pull[arm]))
		shares += s.Centre[arm] / even[arm]
	}
	s.Unit = max(typical/shares, 1e-200)
	damping := firstDamping + dampingGrowth*math.Sqrt(min(s.Steps, dampingMemory))
	bends := regularizerBends(r, s.Centre)
	for arm, share := range s.Centre {
		size := max((math.Abs(slopes[arm])+math.Abs(pull[arm]))/s.Unit, leastSlope/even[arm])
		s.Slopes[arm] = (slopes[arm] + pull[arm]) / s.Unit
		s.Metric[arm] = share / (size*(1-curves[arm].Elasticity+damping) + bends[arm]/s.Unit)
	}
}

// regularizerBends returns how far the regularizer's pull on each arm falls as all shares grow by their own
// size. It bounds the curvature. Max-min has none: its pull follows the past, not x.
func regularizerBends(r objective.Regularizer, x []float64) []float64 {
	const growth = 0.01
	bends := make([]float64, len(x))
	switch r.(type) {
	case objective.None, objective.MaxMin, objective.SantaClaus:
		return bends
	}
	grown, after := make([]float64, len(x)), make([]float64, len(x))
	for arm, share := range x {
		grown[arm] = (1 + growth) * share
	}
	r.AddGrad(bends, x)
	r.AddGrad(after, grown)
	for arm := range bends {
		bends[arm] = max(bends[arm]-after[arm], 0) / growth
	}
	return bends
}

// propose writes to x the allocation for a request, whose region may be narrower than the whole.
func (s *Split) propose(x []float64, whole, region *feasible.Region) {
	s.rescale(whole)
	multipliers := s.solve(s.X, whole, 0, false)
	if !s.Priced {
		for b, multiplier := range multipliers {
			s.Prices[b] += (multiplier*s.Unit - s.Prices[b]) / numeric.Clip(math.Sqrt(s.Steps), 1, priceMemory)
		}
	}
	s.Priced = true
	copy(x, s.X)
	if region == whole && !slices.ContainsFunc(whole.Constraints, func(c feasible.Constraint) bool { return c.Trial }) {
		return
	}
	missing := 0.0
	for arm, even := range s.Even {
		missing += max(s.X[arm]-region.Max[arm], 0) / even
	}
	s.solve(x, region, missing, true)
}

// rescale renews the even shares. While no step follows the money, or where it leaps, as at the start of a day or after
// a top-up, the model moves with them. It would otherwise leave the money unspent until more reports came.
func (s *Split) rescale(whole *feasible.Region) {
	before := slices.Clone(s.Even)
	whole.EvenShares(s.Even)
	for arm, even := range s.Even {
		factor := even / before[arm]
		if s.Metric[arm] > 0 && (s.Priced || factor >= leap) {
			s.Centre[arm] *= factor
			s.Metric[arm] *= factor
		}
	}
}

// spreadTrials gives every arm a part of the money that is spent to find out, or all would go to the one that is known.
func spreadTrials(region *feasible.Region, even []float64) {
	for b := range region.Constraints {
		if c := &region.Constraints[b]; c.Trial {
			for _, arm := range c.Arms {
				region.Min[arm] = max(region.Min[arm], min(leastOnTrial*even[arm], region.Max[arm]))
			}
		}
	}
}

// solve writes the model's maximum to x, and returns the constraints' multipliers. spare is how many even shares the
// arms that are left out have freed. Only what is played spreads a trial, so the split stays ready for more money.
func (s *Split) solve(x []float64, region *feasible.Region, spare float64, played bool) []float64 {
	even := s.Even
	y, metric := make([]float64, len(x)), make([]float64, len(x))
	bounded := *region
	bounded.Min = slices.Clone(region.Min)
	least := s.least()
	if s.Steps == 0 {
		least = leastAtFirst(region)
	}
	for arm, centre := range s.Centre {
		slope, floor := s.Slopes[arm], least*even[arm]
		if s.Metric[arm] == 0 {
			// The arm has had no step yet. It asks for all that it can have, and yields in proportion.
			slope = 1 / even[arm]
			metric[arm] = max(centre, floor) * even[arm]
		} else {
			metric[arm] = s.Metric[arm]
			floor = max(floor, centre/largestDrop)
		}
		metric[arm] += spareReach * spare * even[arm] / max(math.Abs(slope), leastSlope/even[arm])
		y[arm] = centre + metric[arm]*slope
		bounded.Min[arm] = max(region.Min[arm], min(floor, region.Max[arm]))
	}
	if played {
		spreadTrials(&bounded, even)
	}
	bounded.YieldFloors(region.Min)
	return feasible.ProjectScaled(x, y, metric, &bounded)
}
