package pick

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/optimizer/dual"
	"example.com/paceline/internal/optimizer/model"
	"example.com/paceline/internal/optimizer/objective"
	"example.com/paceline/internal/optimizer/spend"
	"example.com/paceline/internal/pacer"
)

// newArms returns a model that has learnt nothing.
func newArms(n int, scored bool) *model.Arms {
	arms := &model.Arms{Shared: new(model.Shared), Servable: func(int) bool { return true }}
	arms.Resize(n, nil)
	arms.Configure(objective.None{}, scored)
	return arms
}

// roundOf offers an arm for each value. Each may cost 100 of one budget, which has so much room.
func roundOf(slots int, room int64, values ...float64) *Round {
	r := &Round{Slots: slots, Rand: rand.New(rand.NewPCG(1, 1)), Quotes: []Quote{{Room: room, RoomWithoutHolds: room}}}
	for arm, value := range values {
		r.Candidates = append(r.Candidates, Candidate{
			Arm: arm, Active: true, MaxCosts: []int64{100}, Quotes: []int32{0},
		})
		r.Offers = append(r.Offers, model.Offer{Arm: arm, Value: value, Max: 1})
		r.count(&r.Candidates[arm])
	}
	return r.appraisedBy(newArms(len(values), true))
}

func (r *Round) appraisedBy(arms *model.Arms) *Round {
	arms.Appraise(&r.Appraisal, r.Offers, 1, 1, r.Rand)
	return r
}

func offersOf(choices []Choice) (offers []int) {
	for _, c := range choices {
		offers = append(offers, c.Offer)
	}
	return offers
}

func TestFiltersGiveTheirReasons(t *testing.T) {
	assert.Zero(t, Active(nil, &Candidate{Active: true}))
	assert.Equal(t, decision.Paused, Active(nil, &Candidate{}))

	open, held, spent := Quote{Room: 100, RoomWithoutHolds: 100}, Quote{Room: 99, RoomWithoutHolds: 100}, Quote{}
	for name, c := range map[string]struct {
		filter Filter
		quotes []Quote
		want   decision.EmptyReason
	}{
		"within its dates":    {Scheduled, []Quote{open, open}, 0},
		"one budget ended":    {Scheduled, []Quote{open, {Unscheduled: decision.Ended}}, decision.Ended},
		"just enough room":    {Affordable, []Quote{open, open}, 0},
		"room that is held":   {Affordable, []Quote{held, open}, decision.BudgetHeld},
		"spent outlasts held": {Affordable, []Quote{held, spent}, decision.BudgetExhausted},
		"a bid can shrink":    {Affordable, []Quote{open, {Divisible: true, Room: 1, RoomWithoutHolds: 1}}, 0},
		"but not to nothing":  {Affordable, []Quote{open, {Divisible: true}}, decision.BudgetExhausted},
		"one pick is left":    {UnderCap, []Quote{open, {Allowance: Allowance{capped: true, left: 1}}}, 0},
		"the user had enough": {UnderCap, []Quote{open, {Allowance: Allowance{capped: true}}},
			decision.FrequencyCapped},
	} {
		candidate := Candidate{MaxCosts: []int64{100}, Quotes: []int32{0, 1}}
		assert.Equal(t, c.want, c.filter(&Round{Quotes: c.quotes}, &candidate), name)
	}
}

func TestRatesValueEachArmByItsOutcomes(t *testing.T) {
	arms := newArms(3, false)
	for i := range 2000 {
		arms.Observe(0, float64(i%2))
		arms.Observe(1, float64(i%10/9))
	}
	r := roundOf(1, 1000, 0, 0, 0).appraisedBy(arms)
	Rates(r)
	assert.InDelta(t, 0.5, r.Offers[0].Value, 0.02)
	assert.InDelta(t, 0.1, r.Offers[1].Value, 0.02)
	assert.Greater(t, r.Offers[2].Variance, 10*r.Offers[0].Variance, "an arm with no outcome is in doubt")
}

func TestScoresKeepTheCallersValuesAndLiftAnArmBelowItsFloor(t *testing.T) {
	arms := newArms(2, true)
	for range 100 {
		arms.Records[1].Quota.Offer(0.5, 1) // And it was never picked.
	}
	r := roundOf(1, 1000, 3, 2)
	r.Offers[1].Min = 0.5
	Scores(r.appraisedBy(arms))
	assert.Equal(t, model.Offer{Value: 3, Max: 1}, r.Offers[0])
	assert.Equal(t, 2.0, r.Offers[1].Value)
	assert.Positive(t, r.Offers[1].Bonus)
}

func TestATypicalPickCostsItsPriceInTypicalRewards(t *testing.T) {
	const scale = 3
	q := pacer.Quote{Price: dual.Price{Level: 4, Worst: 100, Size: 20}, Expected: 0.25}
	want := scale * q.Price.Relative()
	assert.InEpsilon(t, want, ExpectedCosts{}.PerUnit(&q, scale)*100*0.25, 1e-12)
	assert.InEpsilon(t, want, BidCosts{}.PerUnit(&q, scale)*20, 1e-12)
}

func TestExpectedCostsChargeWhatHoldsComeTo(t *testing.T) {
	r := roundOf(1, 1000, 1)
	r.Quotes[0].PerUnit, r.Quotes[0].Holds = 0.01, spend.Usage{Worst: 4e9, Actual: 1e9}
	ExpectedCosts{}.Charge(r)
	assert.InDelta(t, 0.01*100/4, r.Offers[0].ShadowCost, 1e-6)
}

func TestBidCostsChargeOnlyForTheImpression(t *testing.T) {
	r := roundOf(1, 1000, 1)
	r.Quotes = []Quote{{PerUnit: 0.01}, {Impressions: true, PerUnit: 0.2}}
	r.Candidates[0].Quotes = []int32{0, 1}
	BidCosts{}.Charge(r)
	assert.Equal(t, 0.2, r.Offers[0].ShadowCost)
}

func TestABudgetThatHearsOfNoWinBidsAtNoPriceUnlessItIsAhead(t *testing.T) {
	for ahead, want := range map[bool]float64{false: 0, true: 0.01} {
		r := roundOf(1, 1000, 1)
		q := &r.Quotes[0]
		q.PerUnit, q.WantsProbe, q.Ahead = 0.01, true, ahead
		BidCosts{}.Charge(r)
		assert.Equal(t, want, q.PerUnit)
		assert.Equal(t, !ahead, q.Probed)
	}
}

func TestABudgetAheadOfItsPlanServesOnlyWhatIsFree(t *testing.T) {
	r := roundOf(2, 1000, 2, 1)
	r.Quotes[0].Ahead, r.Candidates[1].MaxCosts = true, []int64{0}
	ration(r)
	assert.Equal(t, []int{1}, offersOf(Rank(r)))
}

func TestRankTakesTheBestThatGainAndFit(t *testing.T) {
	assert.Equal(t, []int{1, 2}, offersOf(Rank(roundOf(2, 1000, 1, 3, 2))), "slots")
	assert.Equal(t, []int{1}, offersOf(Rank(roundOf(2, 199, 1, 3, 2))), "room")
	r := roundOf(3, 1000, 1, 3, 2)
	r.Offers[1].ShadowCost = 3
	assert.Equal(t, []int{2, 0}, offersOf(Rank(r)), "shadow cost")
}

func TestBidShadesItsWorthByThePriceOfMoney(t *testing.T) {
	r := roundOf(3, 200, 20, 100, 5)
	r.Quotes[0].PerUnit = 0.25
	var bids []int64
	for _, c := range Bid(r) {
		bids = append(bids, c.Bid)
	}
	assert.Equal(t, []int64{100, 80, 20}, bids, "the max_cost, and then worth over price")

	r = roundOf(2, 130, 100, 90)
	chosen := Bid(r)
	require.Len(t, chosen, 2)
	assert.EqualValues(t, 30, chosen[1].Bid, "what is left")
}

// An estimate weighted by 1 / propensity is fair only if each pick's weights average 1 over all rounds.
func TestPropensitiesAreTrueAndChoicesFit(t *testing.T) {
	const rounds = 10_000
	for name, c := range map[string]struct {
		mechanism Mechanism
		room      int64
		values    []float64
	}{
		"rank with ties":         {Rank, 1000, []float64{2, 1, 1, 1}},
		"bid with ties":          {Bid, 1000, []float64{1, 1, 1, 1}},
		"draw":                   {Draw, 1000, []float64{1.2, 1.1, 1, 1}},
		"draw with room for one": {Draw, 150, []float64{1, 1, 1, 1}},
	} {
		rng, weights := rand.New(rand.NewPCG(2, 2)), make([]float64, len(c.values))
		for range rounds {
			r := roundOf(2, c.room, c.values...)
			r.Rand = rng
			for i := range r.Offers {
				r.Offers[i].Variance = 1
			}
			chosen := c.mechanism(r)
			require.Len(t, chosen, min(2, int(c.room/100)), name)
			for _, choice := range chosen {
				weights[choice.Offer] += 1 / choice.Propensity / rounds
			}
		}
		assert.InDeltaSlice(t, []float64{1, 1, 1, 1}, weights, 0.08, name)
	}
}
