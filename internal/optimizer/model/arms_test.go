package model_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"example.com/paceline/internal/optimizer/internal/testvec"
	"example.com/paceline/internal/optimizer/model"
	"example.com/paceline/internal/optimizer/objective"
)

func newArms(n int, r objective.Regularizer, scored bool) *model.Arms {
	arms := &model.Arms{Shared: &model.Shared{}, Records: make([]model.Record, n)}
	arms.Servable = func(int) bool { return true }
	arms.Configure(r, scored)
	return arms
}

func offersOf(scores ...float64) (offers []model.Offer) {
	for arm, score := range scores {
		offers = append(offers, model.Offer{Arm: arm, Value: score, Max: 1})
	}
	return offers
}

// clicked returns arms that have each been picked 2,000 times, with these rates of clicks exactly.
func clicked(rates ...float64) *model.Arms {
	arms := newArms(len(rates), objective.None{}, false)
	for pick := range 2000 {
		for arm, rate := range rates {
			arms.Observe(arm, math.Floor(float64(pick+1)*rate)-math.Floor(float64(pick)*rate))
		}
	}
	return arms
}

// shares returns a slate's shares, under these shadow costs.
func shares(arms *model.Arms, slots float64, costs ...float64) []float64 {
	var appraisal model.Appraisal
	x := make([]float64, len(arms.Records))
	offers := offersOf(x...)
	arms.Appraise(&appraisal, offers, 1, 1, nil)
	appraisal.ValueByRates(offers)
	appraisal.Regularize(offers)
	appraisal.LiftLosses(offers, false)
	for arm, cost := range costs {
		offers[arm].ShadowCost = cost
	}
	appraisal.Shares(x, offers, slots)
	return x
}

func TestEstimatesNearTheRatesOfClicks(t *testing.T) {
	rates := []float64{0.2, 0.1, 0.05}
	assert.InDeltaSlice(t, rates, clicked(rates...).Estimate().Linear, 0.002)
}

func TestSharesFillTheSlotsWithTheBestAndStillExplore(t *testing.T) {
	x := shares(clicked(0.2, 0.1, 0.1, 0.02), 2)
	assert.InDelta(t, 2, floats.Sum(x), 1e-9)
	assert.InDeltaSlice(t, []float64{1, 0.5, 0.5, 0}, x, 0.02)
	assert.Positive(t, x[3])
}

// Both have a third of the leader's rate, but two clicks in 30 picks may be the bad start of a better arm.
func TestAnArmThatWasDroppedOnLittleEvidenceIsTriedAgain(t *testing.T) {
	arms := newArms(10, objective.None{}, false)
	totals := []model.Total{{Arm: 0, Picks: 7000, Reward: 1400}, {Arm: 1, Picks: 30, Reward: 2}}
	for arm := 2; arm < 10; arm++ {
		totals = append(totals, model.Total{Arm: arm, Picks: 300, Reward: 20})
	}
	arms.ObserveTotals(totals, true)
	x := shares(arms, 1)
	assert.Greater(t, x[1], 0.02)
	assert.Less(t, x[2], 0.0001)
}

func TestAShadowCostAboveItsValueLeavesAnArmOut(t *testing.T) {
	assert.InDeltaSlice(t, []float64{0, 1}, shares(clicked(0.2, 0.1), 2, 0.4, 0), 0.01)
}

func TestAnOutlierIsBelievedOnlyOnceItRecurs(t *testing.T) {
	arms := clicked(0.1, 0.1)
	arms.Observe(0, 1e9)
	assert.Less(t, arms.Estimate().Linear[0], 0.2)
	assert.InDelta(t, 0.1, arms.Scale(), 0.01)
	for range 50 {
		arms.Observe(0, 1e9)
	}
	assert.Greater(t, arms.Estimate().Linear[0], 1e5)
}

func TestABidIsWorthOverPriceUpToItsLimit(t *testing.T) {
	offer := model.Offer{Value: 3, Bonus: 2, ShadowCost: 1}
	for price, want := range map[float64]int64{0: 100, 0.01: 100, 0.5: 8} {
		bid, _ := offer.Bid(price, 100)
		assert.Equal(t, want, bid, "at a price of %v", price)
	}
}

// The first score is an outlier, so the second request also starts the scale again.
func TestAppraisingChangesNothingUntilItIsCommitted(t *testing.T) {
	fair := objective.SantaClaus{MaxMin: objective.MaxMin{Weight: 1, Arms: []int{0, 1}}}
	arms, rng := newArms(2, fair, true), rand.New(rand.NewPCG(1, 1))
	stored := func() string { return testvec.Stored(t, arms.Shared) + testvec.Stored(t, arms.Records) }
	var appraisal model.Appraisal
	for round, score := range []float64{1e9, 2, 2} {
		offers, before := offersOf(score, 1), stored()
		offers[1].Min = 0.2
		arms.Appraise(&appraisal, offers, int64(round+1), 1, rng)
		appraisal.ApplyQuotas(offers)
		appraisal.Regularize(offers)
		appraisal.Shares(make([]float64, 2), offers, 1)
		require.Equal(t, before, stored())
		require.Zero(t, arms.Changed.Len())

		arms.Commit(new(appraisal.Survey()))
		for _, o := range offers {
			arms.CountOffer(o.Arm, o.Value, int64(round+1))
		}
		assert.Equal(t, score, arms.Scale())
		assert.Equal(t, []int{1}, appraisal.Bounded())
		arms.Count(0, 1, score, int64(round+1))
		assert.ElementsMatch(t, []int{0, 1}, arms.Changed.Drain())
	}
	assert.Less(t, arms.Records[0].Scored, 100.0)
}
