package optimizer

import "math"

// Regularizer is r, a function of the mean shares.
type Regularizer interface {
	Value(x []float64) float64
	// AddGrad adds a supergradient at x to dst.
	AddGrad(dst, x []float64)
}

// None is r = 0.
type None struct{}

// Value returns zero.
func (None) Value([]float64) float64 { return 0 }

// AddGrad adds nothing.
func (None) AddGrad(_, _ []float64) {}

// MaxMin is Weight times the smallest Rates[i] x_i among Arms. With no Rates that is the smallest
// share; with each arm's reward for a full share, it is the Santa Claus regularizer.
type MaxMin struct {
	Weight float64
	Arms   []int
	// Rates is nil, or dense like x.
	Rates []float64
}

// Rate returns what a full share of the arm counts for.
func (r MaxMin) Rate(arm int) float64 {
	if r.Rates == nil {
		return 1
	}
	return r.Rates[arm]
}

func (r MaxMin) least(x []float64) float64 {
	least := math.Inf(1)
	for _, arm := range r.Arms {
		least = min(least, r.Rate(arm)*x[arm])
	}
	return least
}

// Value returns r(x).
func (r MaxMin) Value(x []float64) float64 {
	if len(r.Arms) == 0 {
		return 0
	}
	return r.Weight * r.least(x)
}

// AddGrad splits the weight evenly among tied arms: giving it to the first would starve the last.
func (r MaxMin) AddGrad(dst, x []float64) {
	tie, tied := r.least(x), 0.0
	tie += 1e-12 * math.Abs(tie)
	for _, arm := range r.Arms {
		if r.Rate(arm)*x[arm] <= tie {
			tied++
		}
	}
	for _, arm := range r.Arms {
		if r.Rate(arm)*x[arm] <= tie {
			dst[arm] += r.Weight * r.Rate(arm) / tied
		}
	}
}

// TargetMix is -Weight sum_i (x_i - Shares[i])^2 over Arms.
type TargetMix struct {
	Weight float64
	Arms   []int
	// Shares is dense like x.
	Shares []float64
}

// Value returns r(x).
func (r TargetMix) Value(x []float64) float64 {
	distance := 0.0
	for _, arm := range r.Arms {
		gap := x[arm] - r.Shares[arm]
		distance += gap * gap
	}
	return -r.Weight * distance
}

// AddGrad adds grad r(x) to dst.
func (r TargetMix) AddGrad(dst, x []float64) {
	for _, arm := range r.Arms {
		dst[arm] += r.slope(arm, x[arm])
	}
}

func (r TargetMix) slope(arm int, share float64) float64 {
	return 2 * r.Weight * (r.Shares[arm] - share)
}

// Influence is Weight times the sum over groups of 1 - prod_s (1 - reach_s)^x_s.
type Influence struct {
	Weight float64
	Groups []Group
}

// Group is an audience. Hazards[k] is -log(1 - reach) for Arms[k].
type Group struct {
	Arms    []int
	Hazards []float64
}

func (g Group) unreached(x []float64) float64 {
	hazard := 0.0
	for k, arm := range g.Arms {
		hazard += g.Hazards[k] * x[arm]
	}
	return math.Exp(-hazard)
}

// Value returns r(x).
func (r Influence) Value(x []float64) float64 {
	reached := 0.0
	for _, g := range r.Groups {
		reached += 1 - g.unreached(x)
	}
	return r.Weight * reached
}

// AddGrad adds grad r(x) to dst.
func (r Influence) AddGrad(dst, x []float64) {
	for _, g := range r.Groups {
		worth := r.Weight * g.unreached(x)
		for k, arm := range g.Arms {
			dst[arm] += worth * g.Hazards[k]
		}
	}
}
