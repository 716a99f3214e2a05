package unit_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/paceline/internal/optimizer/unit"
)

// drops returns the places at which a watch tells of one, to a caller who keeps a mean and then starts it again.
func drops(sizes ...[]float64) (places []int) {
	var w unit.Watch
	sum, count := 0.0, 0.0
	for place, size := range slices.Concat(sizes...) {
		if mean, drop := w.Dropped(size, sum/max(count, 1)); drop == unit.SteepDrop {
			places, sum, count = append(places, place), mean, 1
		}
		sum, count = sum+size, count+1
	}
	return places
}

func times(n int, size float64) []float64 { return slices.Repeat([]float64{size}, n) }

func TestTheEndOfABurstIsToldAfterARun(t *testing.T) {
	assert.Equal(t, []int{500 + 30 + 63}, drops(times(500, 1), times(30, 1e4), times(500, 1)))
	assert.Equal(t, []int{3 + 63}, drops(times(2, 1), times(1, 1e4), times(500, 1)), "one of the first three")
}

func TestABurstIsDoubtedUntilItLastsOrHasRecurred(t *testing.T) {
	var w unit.Watch
	doubted := func(burst int) (count int) {
		for _, size := range slices.Concat(times(3000, 1), times(burst, 100)) {
			if w.Doubts(size) {
				count++
			}
		}
		return count
	}
	assert.Equal(t, []int{29, 48, 0}, []int{doubted(30), doubted(300), doubted(30)})
}

func TestRarePrizesAreNoBurst(t *testing.T) {
	rng, sizes := rand.New(rand.NewPCG(1, 1)), times(100_000, 0.002)
	for i := 3; i < len(sizes); i++ {
		if rng.IntN(200) == 0 {
			sizes[i] = 50
		}
	}
	assert.Empty(t, drops(sizes))
}

func TestTrafficThatTrulySwingsIsSoonLeftAlone(t *testing.T) {
	days := slices.Repeat([][]float64{times(500, 1000), times(500, 1)}, 30)
	assert.Len(t, drops(days...), 2)
	assert.Empty(t, drops(times(500, 1), times(500, 100), times(500, 1)), "a swing of a hundredfold")
}
