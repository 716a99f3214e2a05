package optimizer

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"example.com/paceline/internal/optimizer/internal/numeric"
)

func (h *History) notePeak(arm int, reward float64) {
	r := &h.Rewards
	if r.Peaks == nil {
		numeric.Grow(&r.Peaks, len(r.ByArm))
		for _, earned := range r.ByArm {
			r.Absolute = append(r.Absolute, math.Abs(earned))
		}
	}
	if math.Abs(reward) > math.Abs(r.Peaks[arm]) {
		reward, r.Peaks[arm] = r.Peaks[arm], reward
	}
	r.Absolute[arm] += math.Abs(reward)
}

// credibleReward returns what an arm has earned, without one reward that outweighs all its others together. A slip
// would otherwise leave the arm rich, or owed everything, for good.
func (h *History) credibleReward(arm int) float64 {
	r := &h.Rewards
	if r.Peaks != nil && r.Absolute[arm] > 0 && math.Abs(r.Peaks[arm]) > r.Absolute[arm] {
		return r.screened(arm) - r.Peaks[arm]
	}
	return r.screened(arm)
}

// owed returns what fairness is owed on, and the size of one full share of it.
func (h *History) owed() (had []float64, unit float64) {
	if !h.overRewards {
		return h.Plays.Shares, 1
	}
	had = numeric.Zeroed(&h.credible, len(h.Rewards.ByArm))
	for arm := range had {
		had[arm] = h.credibleReward(arm)
	}
	return had, max(floats.Norm(had, 1)/max(floats.Sum(h.Plays.Shares), 1e-9), 1e-100)
}

// levels appends what each arm has had, in full shares. It counts sqrt(t) more rounds at the allocation x, which damps
// the swing between the weights of fairness and the shares that they move.
func (h *History) levels(dst []float64, arms []int, x []float64) []float64 {
	had, unit := h.owed()
	ahead := math.Sqrt(h.Rounds)
	for _, arm := range arms {
		level, coming := had[arm], ahead*x[arm]
		if h.overRewards {
			coming *= level / max(h.Plays.Shares[arm], 1e-9)
		}
		if len(h.Plays.Credit) > 0 {
			level += h.Plays.Credit[arm]
		}
		dst = append(dst, (level+coming)/unit)
	}
	return dst
}

// Admit lifts the arms that join to the lowest level among those that stay.
func (h *History) Admit(joining, staying []int) {
	if len(joining) == 0 || len(staying) == 0 {
		return
	}
	had, _ := h.owed()
	numeric.Grow(&h.Plays.Credit, len(had))
	least := math.Inf(1)
	for _, arm := range staying {
		least = min(least, had[arm]+h.Plays.Credit[arm])
	}
	for _, arm := range joining {
		h.Plays.Credit[arm] = max(h.Plays.Credit[arm], least-had[arm])
	}
}
