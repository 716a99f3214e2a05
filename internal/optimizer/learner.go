package optimizer

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"example.com/paceline/internal/optimizer/feasible"
	"example.com/paceline/internal/optimizer/internal/numeric"
	"example.com/paceline/internal/optimizer/objective"
	"example.com/paceline/internal/optimizer/response"
)

// Algorithm names a learner.
type Algorithm uint8

// The learners. The numbers are stored.
const (
	Paced Algorithm = iota
	// DualAscent is the paper's Algorithm 1.
	DualAscent
	// FrankWolfe is the paper's Algorithm 2.
	FrankWolfe
	// GradientAscent is Algorithm 1 with plain gradients, the paper's baseline.
	GradientAscent
)

// Setting is the problem that a learner of allocations faces now. Its owner may change it between
// calls, and calls Learner.Resize after adding arms.
type Setting struct {
	// Region has one constraint for each budget, with its mean costs and its target for this round.
	// An arm that may not be served has Max 0.
	Region      feasible.Region
	Regularizer objective.Regularizer
	// Rounds is the horizon, and WorstCosts each budget's greatest cost in a round: the paper's T and unit.
	Rounds     int64
	WorstCosts []float64
	// History is what has been played and earned.
	History *History
	// Curves returns each arm's response as it is known now, given the even shares, or nil if nothing is.
	Curves func(even []float64) []response.Curve
	// Seasonal says that the curves move with the clock, and not only with reports.
	Seasonal bool
}

// EvenShares returns each arm's share if the slots and the budgets' targets were split equally.
func (s *Setting) EvenShares() []float64 {
	return s.Region.EvenShares(make([]float64, len(s.Region.Max)))
}

// Report is what became of one allocation. It may hold the reward, some costs, or both.
type Report struct {
	// Function is f_t, or else Gradient is its gradient at the allocation, or neither is known.
	Function *objective.Function
	Gradient []float64
	// Curves takes their place where the caller gives only outcomes: it is a draw of each arm's response.
	Curves []response.Curve
	// AtProbe is the gradient at the probe, where the decision had one.
	AtProbe []float64
	// Factor, unless it is zero, scales a function or gradient that is in the wrong unit, for the paced learner.
	Factor float64
	// Eligible marks the arms that the request allowed; nil means all.
	Eligible []bool
	Charges  []Charge
}

func (r *Report) rewarded() bool { return r.Function != nil || r.Gradient != nil || r.Curves != nil }

// addGrad adds the reward's gradient at x to dst or, where only the caller can tell it, the one given.
func (r *Report) addGrad(dst, x, given []float64) {
	switch {
	case r.Function != nil:
		r.Function.AddGrad(dst, x)
	case r.Curves != nil:
		for arm, curve := range r.Curves {
			dst[arm] += curve.Slope(x[arm])
		}
	default:
		floats.Add(dst, given)
	}
}

// dropIneligible zeroes the slopes of arms that were not offered: the caller knows nothing of them.
func (r *Report) dropIneligible(gradient []float64) {
	for arm, offered := range r.Eligible {
		if !offered {
			gradient[arm] = 0
		}
	}
}

// Charge is what a round cost one budget.
type Charge struct {
	// Constraint is the budget's place in the region.
	Constraint int
	Amount     float64
	// Slopes is the cost's dense gradient, or nil where it is not known.
	Slopes []float64
}

// Proposal is an allocation that has not been played yet. Its zero value is ready, and its buffers are reused.
type Proposal struct {
	X []float64
	// Probe is where the learner wants a second gradient, or nil.
	Probe []float64

	// paced is its learner, if that is the paced one, and the rest its state under the setting's targets.
	paced          *PacedLearner
	plain, boosted Track
	split          *Split
	narrowed       bool

	probe []float64
}

// reset makes room for n shares, with no probe.
func (p *Proposal) reset(n int) {
	numeric.Zeroed(&p.X, n)
	p.Probe, p.paced, p.split, p.narrowed = nil, nil, nil, false
}

// Commit stores in the learner what making the proposal worked out. No other write may come between the two. The
// paper's learners work nothing out: only reports move them.
func (p *Proposal) Commit() {
	if p.paced != nil {
		p.paced.commit(p)
	}
}

// Price returns a constraint's, as it would be once the learner had committed to a proposed split.
func (p *Proposal) Price(l Learner, constraint int) float64 {
	if p.split != nil {
		return p.split.Prices[constraint]
	}
	return Price(l, constraint)
}

// Explored returns the share that an arm would keep whatever it earned.
func (p *Proposal) Explored(arm int) float64 { return p.split.Explored(arm) }

// Learner chooses fractional allocations. Its stored fields are its whole state.
type Learner interface {
	// Propose writes the next allocation to dst, within the region for this request: a pointer to the setting's
	// own, or a narrower one. It only reads the learner.
	Propose(dst *Proposal, region *feasible.Region, rng *rand.Rand)
	// Update learns from a report.
	Update(report *Report)
	// Iterate is the allocation that it favours now. The caller must not change it.
	Iterate() []float64
	// EvenShares is each arm's share if slots and money were split equally. The caller must not change it.
	EvenShares() []float64
	// Resize makes room for n arms, and starts the fresh ones anew.
	Resize(n int, fresh []int)
	// Fits says whether state that was read back suits the setting.
	Fits() bool
}

// Price returns the reward that a learner gives up for each unit of a budget. Frank-Wolfe keeps no dual variable.
func Price(l Learner, constraint int) float64 {
	if dual, ok := l.(interface{ Price(constraint int) float64 }); ok {
		return dual.Price(constraint)
	}
	return 0
}

// NewLearner returns a learner with no arms yet. The paper's need a horizon in rounds, and Frank-Wolfe takes no
// floors, and only the influence regularizer or none.
func NewLearner(algorithm Algorithm, s *Setting) Learner {
	switch algorithm {
	case DualAscent, GradientAscent:
		return &DualAscentLearner{setting: s, boosted: algorithm == DualAscent}
	case FrankWolfe:
		return &FrankWolfeLearner{setting: s}
	}
	return &PacedLearner{setting: s}
}

// confine copies an iterate to x, without the arms that this request rules out.
func confine(x, iterate []float64, region *feasible.Region) {
	for i, share := range iterate {
		x[i] = min(share, region.Max[i])
	}
}

// renew grows each vector to n arms, and zeroes the fresh ones.
func renew(n int, fresh []int, vectors ...*[]float64) {
	for _, v := range vectors {
		numeric.Grow(v, n)
		for _, arm := range fresh {
			(*v)[arm] = 0
		}
	}
}

func sameLength(n int, vectors ...[]float64) bool {
	for _, v := range vectors {
		if len(v) != n {
			return false
		}
	}
	return true
}
