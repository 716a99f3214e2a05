package optimizer_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"example.com/paceline/internal/optimizer"
)

// regRandom returns one of each regularizer, on some of n arms.
func regRandom(rng *rand.Rand, n int) []optimizer.Regularizer {
	weight, arms := 5*rng.Float64(), rng.Perm(n)[:1+rng.IntN(n)]
	return []optimizer.Regularizer{
		optimizer.None{},
		optimizer.MaxMin{Weight: weight, Arms: arms},
		optimizer.MaxMin{Weight: weight, Arms: arms, Rates: fnUniform(rng, n, -1, 3)},
		optimizer.TargetMix{Weight: weight, Arms: arms, Shares: fnPoint(rng, n)},
		optimizer.Influence{Weight: weight, Groups: []optimizer.Group{
			{Arms: arms, Hazards: fnUniform(rng, len(arms), 0, 2)},
			{Arms: rng.Perm(n), Hazards: fnUniform(rng, n, 0, 0.2)},
		}},
	}
}

func TestRegularizerValueByHand(t *testing.T) {
	x, arms := []float64{0.1, 0.5, 1}, []int{1, 2}
	reach := optimizer.Group{Arms: arms, Hazards: []float64{-math.Log(1 - 0.75), -math.Log(1 - 0.2)}}
	for name, tc := range map[string]struct {
		r    optimizer.Regularizer
		want float64
	}{
		"none":               {optimizer.None{}, 0},
		"max-min":            {optimizer.MaxMin{Weight: 4, Arms: arms}, 2},
		"max-min of no arms": {optimizer.MaxMin{Weight: 4}, 0},
		"Santa Claus":        {optimizer.MaxMin{Weight: 4, Arms: arms, Rates: []float64{0, 10, 3}}, 12},
		"target mix":         {optimizer.TargetMix{Weight: 4, Arms: arms, Shares: []float64{1, 0, 0}}, -5},
		"influence":          {optimizer.Influence{Weight: 10, Groups: []optimizer.Group{reach, {}}}, 6},
	} {
		assert.InDelta(t, tc.want, tc.r.Value(x), 1e-12, name)
	}
}

func TestRegularizerGradientMatchesFiniteDifferences(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for range 100 {
		n := 1 + rng.IntN(8)
		x := fnUniform(rng, n, 0, 1)
		for _, r := range regRandom(rng, n) {
			require.InDeltaSlice(t, fnDifferences(r.Value, x), fnAdded(r.AddGrad, x), 1e-6, "%#v at %v", r, x)
		}
	}
}

// Points on the box's faces tie, which is where max-min has no gradient to compare with.
func TestRegularizerLiesBelowItsTangents(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	for range 1000 {
		n := 1 + rng.IntN(8)
		x, y := fnPoint(rng, n), fnPoint(rng, n)
		for _, r := range regRandom(rng, n) {
			slope := fnAdded(r.AddGrad, x)
			tangent := r.Value(x) + floats.Dot(slope, y) - floats.Dot(slope, x)
			require.LessOrEqual(t, r.Value(y), tangent+1e-9, "%#v from %v to %v", r, x, y)
		}
	}
}

func TestRegularizerMaxMinSplitsTiesEvenly(t *testing.T) {
	for name, tc := range map[string]struct{ rates, x, want []float64 }{
		"at zero":           {nil, []float64{0, 0, 0, 0}, []float64{2, 2, 2, 0}},
		"two of three":      {nil, []float64{0.2, 0.7, 0.2, 0.1}, []float64{3, 0, 3, 0}},
		"up to float error": {nil, []float64{0.3, math.Nextafter(0.3, 1), 0.301, 0}, []float64{3, 3, 0, 0}},
		"by reward":         {[]float64{1, 2, 4, 1}, []float64{0.4, 0.2, 0.4, 0}, []float64{3, 6, 0, 0}},
		"below zero":        {[]float64{-1, -2, 4, 1}, []float64{0.4, 0.2, 0.4, 0}, []float64{-3, -6, 0, 0}},
	} {
		r := optimizer.MaxMin{Weight: 6, Arms: []int{0, 1, 2}, Rates: tc.rates}
		assert.InDeltaSlice(t, tc.want, fnAdded(r.AddGrad, tc.x), 1e-12, name)
	}
}
