package optimizer

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/paceline/internal/optimizer/internal/numeric"
	"example.com/paceline/internal/optimizer/objective"
	"example.com/paceline/internal/optimizer/spend"
)

// History sums what a session of allocations has played and been told. It feeds the regularizer,
// and the solver of the regret's benchmark. Its parts change at different times and are stored apart.
type History struct {
	Plays    Plays
	Rewards  Rewards
	Pairwise Pairwise
	Terms    objective.Terms
	// Rounds counts the decisions. It is set by the owner before each update or proposal, and is not stored.
	Rounds float64

	// overRewards says that fairness is owed on rewards, for which Peaks are kept.
	overRewards      bool
	earned, credible []float64
}

// Pairwise sums the pairwise terms.
type Pairwise struct {
	Sums []float64
}

// Plays sums the allocations.
type Plays struct {
	Shares []float64
	// Credit lifts an arm that joined late to the level of the one furthest behind, so that
	// fairness does not owe it the past. It is nil until one has.
	Credit []float64
	// CostScreens is by resource.
	CostScreens []spend.Screen
}

// Rewards sums the reported rewards.
type Rewards struct {
	// Rounds counts the rounds with a function or gradient, and Tangents the gradients among them.
	Rounds   float64
	Tangents float64
	// Linear and Offset sum the linear terms and the tangent planes.
	Linear []float64
	Offset float64
	// ByArm sums what each arm has earned, where that can be told. Excluded is the part that was in the wrong unit,
	// and nil until some was.
	ByArm    []float64
	Excluded []float64
	// Peaks is the largest that each arm has earned in one report, and Absolute the sizes of all its other rewards.
	Peaks    []float64
	Absolute []float64
}

// Configure sets the regularizer that the sums are for.
func (h *History) Configure(r objective.Regularizer) { h.overRewards = objective.OverRewards(r) }

// Resize makes room for n arms, and forgets the fresh ones' past.
func (h *History) Resize(n int, fresh []int) {
	if len(h.Pairwise.Sums) > 0 && len(fresh) > 0 {
		h.Pairwise.Sums = resizePairs(h.Pairwise.Sums, len(h.Plays.Shares), n, fresh)
	}
	h.Terms.Forget(fresh)
	renew(n, fresh, &h.Plays.Shares, &h.Rewards.Linear, &h.Rewards.ByArm)
	if h.Rewards.Peaks != nil {
		renew(n, fresh, &h.Rewards.Peaks, &h.Rewards.Absolute)
	}
	if h.Rewards.Excluded != nil {
		renew(n, fresh, &h.Rewards.Excluded)
	}
	if h.Plays.Credit != nil {
		renew(n, fresh, &h.Plays.Credit)
	}
}

func resizePairs(pairs []float64, before, n int, fresh []int) []float64 {
	if n > objective.MaxPairwiseArms {
		return nil
	}
	kept := make([]int, before)
	for arm := range kept {
		kept[arm] = arm
		if slices.Contains(fresh, arm) {
			kept[arm] = -1
		}
	}
	return objective.Function{Pairwise: pairs}.Scatter(kept, n).Pairwise
}

// Fits says whether sums that were read back suit n arms.
func (h *History) Fits(n int) bool {
	return sameLength(n, h.Plays.Shares, h.Rewards.Linear, h.Rewards.ByArm) &&
		(len(h.Plays.Credit) == 0 || len(h.Plays.Credit) == n) &&
		(h.Rewards.Excluded == nil || len(h.Rewards.Excluded) == n) &&
		(h.Rewards.Peaks == nil || sameLength(n, h.Rewards.Peaks, h.Rewards.Absolute)) &&
		(len(h.Pairwise.Sums) == 0 || len(h.Pairwise.Sums) == objective.Pairs(n)) && h.Terms.Fits(n)
}

// MeanShares writes the mean allocation to dst.
func (h *History) MeanShares(dst []float64) []float64 {
	return floats.ScaleTo(dst, 1/max(h.Rounds, 1), h.Plays.Shares)
}

// rate returns what a full share of an arm has earned on average.
func (h *History) rate(arm int) float64 {
	return h.credibleReward(arm) / max(h.Plays.Shares[arm], 1e-9)
}

// Earn credits a reward to an arm. Only what is credible of it is learnt from.
func (h *History) Earn(arm int, reward, credible float64) {
	r := &h.Rewards
	if h.overRewards {
		h.notePeak(arm, credible)
	}
	r.ByArm[arm] += reward
	if credible != reward {
		numeric.Grow(&r.Excluded, len(r.ByArm))
		r.Excluded[arm] += reward - credible
	}
}

// Restart excludes all that has been earned.
func (h *History) Restart() {
	r, n := &h.Rewards, len(h.Rewards.ByArm)
	r.Excluded = slices.Clone(r.ByArm)
	if h.overRewards {
		r.Peaks, r.Absolute, h.Plays.Credit = make([]float64, n), make([]float64, n), nil
	}
}

// screened returns what an arm has earned in the right unit.
func (r *Rewards) screened(arm int) float64 {
	if r.Excluded == nil {
		return r.ByArm[arm]
	}
	return r.ByArm[arm] - r.Excluded[arm]
}

// AddFunction adds a reported reward, earned at x. A factor makes it credible.
func (h *History) AddFunction(f *objective.Function, x []float64, factor float64) {
	floats.Add(h.Rewards.Linear[:len(f.Linear)], f.Linear)
	if len(f.Pairwise) > 0 {
		numeric.Grow(&h.Pairwise.Sums, len(f.Pairwise))
		floats.Add(h.Pairwise.Sums, f.Pairwise)
	}
	h.Terms.Add(f)
	if !h.overRewards {
		f.AddByArm(h.Rewards.ByArm, x)
		return
	}
	f.AddByArm(numeric.Zeroed(&h.earned, len(x)), x)
	for arm, reward := range h.earned {
		h.Earn(arm, reward, factor*reward)
	}
}

// AddTangent adds the plane that touches a reward at x.
func (h *History) AddTangent(value float64, gradient, x []float64) {
	h.Rewards.Tangents++
	h.Rewards.Offset += value - floats.Dot(gradient, x)
	floats.Add(h.Rewards.Linear, gradient)
}

// MeanRound returns a copy of the mean reported reward, and the constant to add to its values.
func (h *History) MeanRound() (mean *objective.Function, offset float64) {
	each := 1 / max(h.Rewards.Rounds, 1)
	mean = h.Terms.Scaled(each)
	mean.Linear = floats.ScaleTo(make([]float64, len(h.Rewards.Linear)), each, h.Rewards.Linear)
	mean.Pairwise = floats.ScaleTo(make([]float64, len(h.Pairwise.Sums)), each, h.Pairwise.Sums)
	return mean, each * h.Rewards.Offset
}

// AllLose says that some arm with a ceiling above zero has lost, and that none has gained.
func (h *History) AllLose(ceilings []float64) (lost bool) {
	r := &h.Rewards
	if len(h.Terms.List) > 0 || r.Offset > 1e-9*floats.Norm(r.Linear, 1) {
		return false // Some reward is not linear, and its first shares may gain.
	}
	for arm, sum := range r.Linear {
		if r.Rounds == 0 {
			sum = r.screened(arm)
		}
		if ceilings[arm] > 0 && sum > 0 {
			return false
		}
		lost = lost || ceilings[arm] > 0 && sum < 0
	}
	return lost
}
