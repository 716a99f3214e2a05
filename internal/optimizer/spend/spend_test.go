package spend_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/paceline/internal/optimizer/feasible"
	"example.com/paceline/internal/optimizer/spend"
)

func TestUsageMovesFromItsPriorToWhatIsSeen(t *testing.T) {
	var usage spend.Usage
	assert.InDelta(t, 0.8, usage.Ratio(0.8, 100), 1e-12)
	usage.Observe(100, 20)
	assert.InDelta(t, (20.0+100)/(100+100), usage.Ratio(1, 100), 1e-12)
	for range 1000 {
		usage.Observe(100, 20)
	}
	assert.InDelta(t, 0.2, usage.Ratio(1, 100), 0.001)
}

func TestAModelExpectsTheMeanSlopeAndTheWorstOfAFreshArm(t *testing.T) {
	var costs spend.Model
	costs.ObserveSlopes([]float64{2, 10}, []float64{10, 10})
	costs.ObserveSlopes([]float64{4, 0}, []float64{10, 10})
	costs.Resize(3, []int{2})
	budget := feasible.Constraint{Arms: []int{2, 1, 0}, Costs: make([]float64, 3)}
	costs.Expect(&budget, []float64{10, 20, 30})
	assert.InDeltaSlice(t, []float64{30, 10, 3}, budget.Costs, 1e-12)
}

func TestAScreenSetsOddCostsAsideUntilTheyKeepComing(t *testing.T) {
	for actual, want := range map[float64]int{0: 8, 50: 3, 90: 0, 300: 0, 1000: 2} {
		var screen spend.Screen
		count := 0
		for decision := range int64(20) {
			if screen.Judge(decision, 100, 100, actual) {
				count++
			}
		}
		assert.Equal(t, want, count, "a cost of %v where 100 was expected", actual)
	}
}

func TestALateCostThatWasAwaitedIsNoNews(t *testing.T) {
	var screen spend.Screen
	presumed := screen.Await(100)
	news := screen.Arrive(130)
	assert.Equal(t, []float64{100, 30}, []float64{presumed, news})
}

// One hold in ten has a cost, so 20 costs are due after 200 silent holds.
func TestSilenceNoticesThatCostsHaveStopped(t *testing.T) {
	var silence spend.Silence
	var decision int64
	settle := func(holds int, cost float64) {
		for range holds {
			decision++
			silence = silence.After(spend.Settled{Decision: decision, Amount: 10, Cost: cost, Released: cost == 0})
		}
	}
	for range 100 {
		settle(9, 0)
		settle(1, 10)
	}
	settle(190, 0)
	assert.False(t, silence.Stopped())
	settle(20, 0)
	assert.True(t, silence.Stopped())
	assert.InEpsilon(t, 210, silence.Missing(), 0.01)
	settle(1, 10)
	assert.False(t, silence.Stopped())
}

func TestHoldSizesSeeThatOpenHoldsHaveGrown(t *testing.T) {
	var holds spend.HoldSizes
	holds.Hold(10)
	holds.Free(10, 0)
	holds.Hold(30)
	assert.InDelta(t, 3, holds.Growth(30), 1e-12)
}
