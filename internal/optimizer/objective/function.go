// Package objective has the two parts of what is maximised: a round's reward f, and the regularizer r.
package objective

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
)

// Function is a DR-submodular reward, as a sum of terms. Any of them may be absent.
type Function struct {
	// Linear gives sum_i Linear[i] x_i.
	Linear []float64
	// Pairwise gives sum_(i<j) theta_ij x_i x_j with theta <= 0: the upper triangle, row by row.
	Pairwise   []float64
	Coverage   []Coverage
	Saturation []Saturation
}

// Coverage is Weight (1 - prod_k (1 - Probabilities[k] x[Arms[k]])), over distinct arms.
type Coverage struct {
	Weight        float64
	Arms          []int
	Probabilities []float64
}

// Saturation is Scale log(1 + Rate x[Arm]).
type Saturation struct {
	Arm   int
	Scale float64
	Rate  float64
}

// Pairs is the length of Function.Pairwise for n arms.
func Pairs(n int) int { return n * (n - 1) / 2 }

// pairIndex is the place of theta_ij, i < j, in Function.Pairwise for n arms.
func pairIndex(n, i, j int) int { return Pairs(n) - Pairs(n-i) + j - i - 1 }

// Separable says whether f is a sum of one concave function for each arm.
func (f *Function) Separable() bool { return len(f.Pairwise) == 0 && len(f.Coverage) == 0 }

// Size sums the magnitudes of its terms at full shares, so that it scales with f and is the same at any x.
func (f *Function) Size() float64 {
	size := floats.Norm(f.Linear, 1) - floats.Sum(f.Pairwise)
	for _, c := range f.Coverage {
		size += c.Weight
	}
	for _, s := range f.Saturation {
		size += s.Scale * math.Log1p(s.Rate)
	}
	return size
}

// Value returns f(x).
func (f *Function) Value(x []float64) float64 {
	value := floats.Dot(f.Linear, x[:len(f.Linear)])
	for i, rest := 0, f.Pairwise; len(rest) > 0; i++ {
		later := x[i+1:]
		if x[i] != 0 {
			value += x[i] * floats.Dot(rest[:len(later)], later)
		}
		rest = rest[len(later):]
	}
	for _, c := range f.Coverage {
		missed := 1.0
		for k, arm := range c.Arms {
			missed *= 1 - c.Probabilities[k]*x[arm]
		}
		value += c.Weight * (1 - missed)
	}
	for _, s := range f.Saturation {
		value += s.Scale * math.Log1p(s.Rate*x[s.Arm])
	}
	return value
}

// AddByArm adds to dst what each arm earns from the separable terms at x.
func (f *Function) AddByArm(dst, x []float64) {
	for i, slope := range f.Linear {
		dst[i] += slope * x[i]
	}
	for _, s := range f.Saturation {
		dst[s.Arm] += s.Scale * math.Log1p(s.Rate*x[s.Arm])
	}
}

// AddGrad adds grad f(x) to dst.
func (f *Function) AddGrad(dst, x []float64) {
	floats.Add(dst[:len(f.Linear)], f.Linear)
	f.addPairwiseGrad(dst, x, 1)
	for _, c := range f.Coverage {
		c.addGrad(dst, x, 1, 1)
	}
	for _, s := range f.Saturation {
		dst[s.Arm] += s.Scale * s.Rate / (1 + s.Rate*x[s.Arm])
	}
}

// Boost is int_0^1 e^(z-1) dz, the factor by which grad F scales a linear term.
const Boost = 1 - 1/math.E

// AddBoostedGrad adds to dst the gradient of f's non-oblivious function (the paper's Lemma 2):
// grad F(x) = int_0^1 e^(z-1) grad f(zx) dz.
func (f *Function) AddBoostedGrad(dst, x []float64) {
	floats.AddScaled(dst[:len(f.Linear)], Boost, f.Linear)
	f.addPairwiseGrad(dst, x, 1/math.E)
	for _, c := range f.Coverage {
		c.addBoostedGrad(dst, x)
	}
	for _, s := range f.Saturation {
		dst[s.Arm] += s.boostedSlope(x[s.Arm])
	}
}

func (f *Function) addPairwiseGrad(dst, x []float64, factor float64) {
	for i, rest := 0, f.Pairwise; len(rest) > 0; i++ {
		later := x[i+1:]
		row := rest[:len(later)]
		dst[i] += factor * floats.Dot(row, later)
		if x[i] != 0 {
			floats.AddScaled(dst[i+1:], factor*x[i], row)
		}
		rest = rest[len(later):]
	}
}

// addGrad adds factor times the term's gradient at zx.
func (c Coverage) addGrad(dst, x []float64, z, factor float64) {
	// An arm that covers for certain cannot be divided out of the product, so it is kept apart.
	missed, certain := 1.0, 0
	for k, arm := range c.Arms {
		if miss := 1 - c.Probabilities[k]*z*x[arm]; miss > 0 {
			missed *= miss
		} else {
			certain++
		}
	}
	for k, arm := range c.Arms {
		slope := factor * c.Weight * c.Probabilities[k] * missed
		switch miss := 1 - c.Probabilities[k]*z*x[arm]; {
		case certain == 0:
			dst[arm] += slope / miss
		case certain == 1 && miss <= 0:
			dst[arm] += slope
		}
	}
}

// addBoostedGrad stops integrating where the term is as good as covered. The integrand falls like
// e^(-z sum p x), so for a wide term it would otherwise vanish before the rule's first nodes.
func (c Coverage) addBoostedGrad(dst, x []float64) {
	const covered = 20 // e^-20 is 2e-9.
	mass := 0.0
	for k, arm := range c.Arms {
		mass += c.Probabilities[k] * x[arm]
	}
	end := covered / max(mass, covered)
	for k, u := range rule.nodes {
		c.addGrad(dst, x, end*u, end*rule.weights[k]*math.Exp(end*u-1))
	}
}

// boostedSlope integrates over u = log(1 + rate z x) / log(1 + rate x), in which the integrand
// stays smooth however large the rate is.
func (s Saturation) boostedSlope(x float64) float64 {
	reach := s.Rate * x
	if reach < 1e-9 {
		return Boost * s.Scale * s.Rate
	}
	span, sum := math.Log1p(reach), 0.0
	for k, u := range rule.nodes {
		sum += rule.weights[k] * math.Exp(math.Expm1(u*span)/reach-1)
	}
	return s.Scale * span / x * sum
}

// rule is Gauss-Legendre quadrature on [0, 1]. Twelve nodes keep the steepest terms in the tests within 1e-4.
var rule = func() (r struct{ nodes, weights [12]float64 }) {
	quad.Legendre{}.FixedLocations(r.nodes[:], r.weights[:], 0, 1)
	return r
}()
