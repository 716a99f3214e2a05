package optimizer_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"example.com/paceline/internal/optimizer"
)

func everyArm(n int) []int {
	arms := make([]int, n)
	for i := range arms {
		arms[i] = i
	}
	return arms
}

func repeated(n int, v float64) []float64 { return slices.Repeat([]float64{v}, n) }

func box(n int, slots float64, cuts ...optimizer.Cut) optimizer.Region {
	return optimizer.Region{Min: repeated(n, 0), Max: repeated(n, 1), Slots: slots, Cuts: cuts}
}

// randomRegion has floors that its cuts can pay for.
func randomRegion(rng *rand.Rand, n, cuts int) optimizer.Region {
	region := optimizer.Region{Min: fnUniform(rng, n, 0, 0.5/float64(n)), Max: fnUniform(rng, n, 0.5, 1), Slots: float64(1 + rng.IntN(n))}
	for range cuts {
		arms := rng.Perm(n)[:1+rng.IntN(n)]
		cut := optimizer.Cut{Arms: arms, Costs: fnUniform(rng, len(arms), 0, 1000)}
		cut.Target = cut.Cost(region.Min) + rng.Float64()*cut.Cost(region.Max)/2
		region.Cuts = append(region.Cuts, cut)
	}
	return region
}

// dykstra projects onto the box and each half-space in turn, which is slow and plainly right.
func dykstra(y []float64, region *optimizer.Region) []float64 {
	n := len(y)
	cuts := append([]optimizer.Cut{{Arms: everyArm(n), Costs: repeated(n, 1), Target: region.Slots}}, region.Cuts...)
	x, was, owed := slices.Clone(y), make([]float64, n), make([][]float64, len(cuts)+1)
	for k := range owed {
		owed[k] = make([]float64, n)
	}
	for moved := 1.0; moved > 1e-11; {
		moved = 0
		for k := range owed {
			copy(was, x)
			floats.Add(x, owed[k])
			copy(owed[k], x)
			if k == len(cuts) {
				for i := range x {
					x[i] = min(max(x[i], region.Min[i]), region.Max[i])
				}
			} else if excess := cuts[k].Cost(x) - cuts[k].Target; excess > 0 {
				for j, arm := range cuts[k].Arms {
					x[arm] -= excess * cuts[k].Costs[j] / floats.Dot(cuts[k].Costs, cuts[k].Costs)
				}
			}
			floats.Sub(owed[k], x)
			moved += floats.Distance(was, x, 1)
		}
	}
	return x
}

func requireWithin(t *testing.T, x []float64, region *optimizer.Region) {
	t.Helper()
	for i, share := range x {
		require.True(t, share >= region.Min[i]-1e-12 && share <= region.Max[i], "x[%d] = %v", i, share)
	}
	require.LessOrEqual(t, floats.Sum(x), region.Slots*(1+1e-12))
	for _, cut := range region.Cuts {
		require.LessOrEqual(t, cut.Cost(x), cut.Target*(1+1e-12))
	}
}

func TestProjectionMatchesANaiveSolver(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for trial := range 400 {
		n := 2 + rng.IntN(10)
		region := randomRegion(rng, n, trial%4)
		// One projection serves both points, so that the second starts warm.
		var projection optimizer.Projection
		for range 2 {
			y, x := fnUniform(rng, n, -0.5, 1.5), make([]float64, n)
			projection.Project(x, y, &region)
			requireWithin(t, x, &region)
			assert.InDeltaSlice(t, dykstra(y, &region), x, 1e-6, "trial %d", trial)
		}
	}
}

func TestProjectionEdges(t *testing.T) {
	both := []int{0, 1}
	for name, c := range map[string]struct {
		y, floors []float64
		cut       optimizer.Cut
		want      []float64
	}{
		"a zero budget leaves the free arm":     {[]float64{0.9, 0.9}, []float64{0, 0}, optimizer.Cut{Arms: both, Costs: []float64{5, 0}}, []float64{0, 0.9}},
		"a budget comes before floors":          {[]float64{1, 0}, []float64{0.4, 0.2}, optimizer.Cut{Arms: both, Costs: []float64{10, 10}, Target: 3}, []float64{0.2, 0.1}},
		"an infinite target binds nothing":      {[]float64{1, 0.5}, []float64{0, 0}, optimizer.Cut{Arms: both, Costs: []float64{1, 1}, Target: math.Inf(1)}, []float64{0.75, 0.25}},
		"a goal lifts its arm":                  {[]float64{1, -1}, []float64{0, 0}, optimizer.Cut{Arms: both[1:], Costs: []float64{10}, Target: 3, Goal: true}, []float64{0.7, 0.3}},
		"a goal out of reach takes what it can": {[]float64{1, -1}, []float64{0, 0}, optimizer.Cut{Arms: both[1:], Costs: []float64{10}, Target: 30, Goal: true}, []float64{0, 1}},
	} {
		region, x := box(2, 1, c.cut), make([]float64, 2)
		region.Min = c.floors
		new(optimizer.Projection).Project(x, c.y, &region)
		assert.InDeltaSlice(t, c.want, x, 1e-6, name)
	}
}
