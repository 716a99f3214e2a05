package optimizer

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"example.com/paceline/internal/optimizer/feasible"
	"example.com/paceline/internal/optimizer/internal/numeric"
)

// Track is one iterate of projected gradient ascent, with a step that no choice of units changes:
//
//	y_(t+1) = x_t + overhang_t + eta_t g_t,   eta_t = 2 sqrt(max(sum x_t, 1) / sum_s |g_s|^2)
//	x_(t+1) = Proj(y_(t+1))
//
// That is the adaptive step of online gradient descent, a diameter over the root of the squared gradients so far. The
// factor 2 was set by trial: a larger one follows a change sooner, and is noisier. At a fixed point, a budget's price
// is its multiplier in the projection over eta.
type Track struct {
	// X is the projection of Y. Y moves on from X only when a report comes, so that a dip in a
	// target between reports is not kept.
	X          []float64
	Y          []float64
	Projection feasible.Projection
	// Squares is the fading sum of |g|^2, and StepSum that of the etas between X and Y.
	Squares float64
	StepSum float64
	// Projected says that X has caught up with Y.
	Projected bool
	// Earned is the fading sum of f + r at X, kept while there are two tracks.
	Earned float64
	// Prices is the fading mean of each budget's multiplier over StepSum.
	Prices []float64
	Steps  float64
}

// All were set by trial on the scenario tests.
const (
	// overhang is how far past a bound an arm's gradients may carry it. With more, an arm that keeps losing stays
	// at zero through a luckier report, and one that has improved takes more steps to return.
	overhang = 0.25
	// stepMemory, in reports, keeps the step from vanishing in a session that never ends.
	stepMemory = 100_000
	// priceMemory, in reports, smooths the price that status shows. It moves no decision.
	priceMemory = 50

	// One huge gradient in Squares would shrink every later step. So a gradient's square is cut to mostOfSquares of
	// the sum of all before it or, if that is more, to mostMeans times their mean. More is quicker to believe a prize.
	mostOfSquares, mostMeans = 0.125, 32
	// Within the first earlySteps, a sum that is earlyRatio times a gradient's square came from an outlier.
	earlySteps, earlyRatio = 4, 1e4
)

// set makes t a copy of another track. They share only Y, which a projection does not write.
func (t *Track) set(from *Track) {
	t.X = append(t.X[:0], from.X...)
	t.Prices = append(t.Prices[:0], from.Prices...)
	t.Projection.Multipliers = append(t.Projection.Multipliers[:0], from.Projection.Multipliers...)
	own := *t
	*t = *from
	t.X, t.Prices, t.Projection.Multipliers = own.X, own.Prices, own.Projection.Multipliers
}

func (t *Track) project(region *feasible.Region) {
	t.Projection.Project(t.X, t.Y, region)
	if !t.Projected && t.StepSum > 0 {
		memory := numeric.Clip(t.Steps, 1, priceMemory)
		for b := range t.Prices {
			t.Prices[b] += (t.Projection.Multipliers[b]/t.StepSum - t.Prices[b]) / memory
		}
	}
	t.Projected = true
}

// truncation returns the factor that cuts a gradient with this square down to size. It forgets first ones that were
// outliers.
func (t *Track) truncation(square float64) float64 {
	if t.Steps <= earlySteps && square > 0 && t.Squares > earlyRatio*square {
		t.restart()
	}
	most := t.Squares * max(mostOfSquares, mostMeans/max(t.Steps, 1))
	if t.Squares <= 1e-200 || square <= most {
		return 1
	}
	return math.Sqrt(most / square)
}

func (t *Track) restart() { t.Squares, t.Earned, t.Steps = 0, 0, min(t.Steps, 1) }

func (t *Track) step(g []float64, region *feasible.Region) {
	if t.Projected {
		t.Projection.Shift(t.Y, region)
		for i, z := range t.Y {
			past := z - numeric.ClipBranchless(z, region.Min[i], region.Max[i])
			t.Y[i] = t.X[i] + numeric.ClipBranchless(past, -overhang, overhang)
		}
		t.StepSum, t.Projected = 0, false
	}
	for i, ceiling := range region.Max {
		if ceiling == 0 {
			g[i] = 0
		}
	}
	t.Steps++
	t.Squares += floats.Dot(g, g) - t.Squares/stepMemory
	if t.Squares > 1e-200 {
		eta := 2 * math.Sqrt(max(floats.Sum(t.X), 1)/t.Squares)
		floats.AddScaled(t.Y, eta, g)
		t.StepSum += eta
	}
}
