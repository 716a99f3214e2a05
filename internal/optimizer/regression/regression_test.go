package regression

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/paceline/internal/feature"
)

var seed = flag.Uint64("seed", 1, "the seed of the outcomes")

// world has two arms, of which each suits half of the users. Their age raises both, and the rest is noise.
type world struct {
	*Model
	rng     *rand.Rand
	swapped bool
}

var (
	segment = feature.KeyOf(feature.OfRequest, "segment", false)
	age     = feature.KeyOf(feature.OfRequest, "age", true)
	visitor = feature.KeyOf(feature.OfRequest, "visitor", false)
	noise   = feature.KeyOf(feature.OfRequest, "noise", true)
	fixed   = feature.KeyOf(feature.OfRequest, "fixed", true)
	armID   = feature.KeyOf(feature.BuiltIn, "arm", false)
)

func newWorld() *world {
	w := &world{Model: new(Model), rng: rand.New(rand.NewPCG(*seed, 0))}
	for _, name := range []feature.Name{
		{Key: segment, Text: "segment"}, {Key: age, Text: "age"}, {Key: visitor, Text: "visitor"},
		{Key: noise, Text: "noise"}, {Key: fixed, Text: "fixed"}, {Key: armID, Text: "arm"}, ScoreName,
	} {
		w.Introduce(name)
	}
	return w
}

// draw returns a pick with no reward yet, and its chance of a click.
func (w *world) draw() (*Outcome, float64) {
	group, arm, years := w.rng.IntN(2), w.rng.IntN(2), w.rng.Float64()
	chance := 0.1 + 0.1*years
	if (group == arm) != w.swapped {
		chance *= 3
	}
	return &Outcome{
		Request: []feature.Feature{
			{Key: segment, Value: float64(group)}, {Key: age, Value: math.Exp(50 * years)}, {Key: fixed, Value: 7},
			{Key: visitor, Value: float64(w.rng.Uint32())}, {Key: noise, Value: w.rng.NormFloat64()},
		},
		Arm: []feature.Feature{{Key: armID, Value: float64(arm)}}, Picks: 1, Usual: 1, Rate: 0.3,
	}, chance
}

func (w *world) click(chance float64) float64 {
	if w.rng.Float64() < chance {
		return 1
	}
	return 0
}

func (w *world) learnClicks(outcomes int) {
	for range outcomes {
		o, chance := w.draw()
		o.Reward = w.click(chance)
		w.Learn(o)
	}
}

// missed returns the squared error of predictions, over the variance of the truth: 1 for a model with no features.
func (w *world) missed(mean func(chance float64) float64) float64 {
	var p Predictor
	var errors, variance float64
	for range 500 {
		o, chance := w.draw()
		p.Begin(w.Model, o.Request)
		predicted := p.Predict(o.Arm).Mean
		errors, variance = errors+square(predicted-mean(chance)), variance+square(mean(chance)-mean(0.3))
	}
	return errors / variance
}

func same(chance float64) float64 { return chance }

const lessons, mostMissed = 8000, 0.15

func TestRewardsOfAnyKindAreLearnt(t *testing.T) {
	for name, c := range map[string]struct {
		mean   func(chance float64) float64
		reward func(w *world, chance float64) float64
		usual  float64
	}{
		"clicks": {same, (*world).click, 1},
		"purchases": {
			func(chance float64) float64 { return 1e6 * chance },
			func(w *world, chance float64) float64 { return 1e6 * w.click(chance) * (0.5 + w.rng.Float64()) }, 1e6,
		},
		"latencies": {
			func(chance float64) float64 { return chance/1000 - 1 },
			func(w *world, chance float64) float64 { return (chance+w.rng.NormFloat64()/10)/1000 - 1 }, 1,
		},
		"gains and losses": {
			func(chance float64) float64 { return chance - 0.3 },
			func(w *world, chance float64) float64 { return chance - 0.3 + w.rng.NormFloat64()/8 }, 0.3,
		},
	} {
		w := newWorld()
		for range lessons {
			o, chance := w.draw()
			o.Reward, o.Usual = c.reward(w, chance), c.usual
			w.Learn(o)
		}
		assert.Less(t, w.missed(c.mean), mostMissed, name)
	}
}

func TestLateRewardsTeachAsMuch(t *testing.T) {
	w := newWorld()
	var late []*Outcome
	for i := range lessons {
		o, chance := w.draw()
		w.Learn(o)
		if o.Reward = w.click(chance); o.Reward > 0 {
			late = append(late, o)
		}
		if i%10 == 9 {
			for _, o := range late {
				w.Amend(o, 0)
			}
			late = nil
		}
	}
	assert.Less(t, w.missed(same), mostMissed)
}

func TestASlipInTheUnitDoesNoLastingHarm(t *testing.T) {
	for name, before := range map[string]int{"first": 0, "later": 500} {
		w := newWorld()
		w.learnClicks(before)
		for _, reward := range []float64{0, 1e9} {
			o, _ := w.draw()
			o.Reward = reward
			if before == 0 {
				o.Usual = 1e9
			}
			w.Learn(o)
		}
		w.learnClicks(lessons)
		assert.Less(t, w.missed(same), 2*mostMissed, name)
	}
}

func TestAChangeIsFollowed(t *testing.T) {
	w := newWorld()
	w.learnClicks(3 * lessons)
	w.swapped = true
	w.learnClicks(lessons / 2)
	assert.Less(t, w.missed(same), 2*mostMissed)
}

func TestAnArmIsNotBlamedForItsSlot(t *testing.T) {
	w := newWorld()
	for range 2 * lessons {
		o, chance := w.draw()
		if w.rng.Float64() < 0.1+0.7*o.Arm[0].Value {
			o.Slot, chance = 1, chance/4
		}
		o.Reward = w.click(chance)
		w.Learn(o)
	}
	assert.Less(t, w.missed(same), 2*mostMissed)
}

func TestAScoreInAnyUnitIsCorrected(t *testing.T) {
	w := newWorld()
	scored := func() (o *Outcome, score, chance float64) {
		o, chance = w.draw()
		known := 0.5 + w.rng.Float64()
		o.Arm = append(o.Arm, feature.Feature{Key: ScoreName.Key, Value: 300 * known})
		return o, 300 * known, chance * known
	}
	for range lessons {
		o, _, chance := scored()
		o.Reward = w.click(chance)
		w.Learn(o)
	}
	var p Predictor
	var before, after float64
	for range 500 {
		o, score, chance := scored()
		p.Begin(w.Model, o.Request)
		correction, _ := p.Correct(o.Arm)
		before, after = before+square(score-1000*chance), after+square(score+correction-1000*chance)
	}
	assert.Less(t, after/before, 2*mostMissed)
}

func TestFeaturesLeaveARightScoreAlone(t *testing.T) {
	const sessions, outcomes = 10, 1000
	var p Predictor
	var moved float64
	for range sessions {
		w := newWorld()
		for range outcomes {
			o, chance := w.draw()
			o.Arm = append(o.Arm, feature.Feature{Key: ScoreName.Key, Value: chance / 5})
			if w.Ready() {
				p.Begin(w.Model, o.Request)
				correction, _ := p.Correct(o.Arm)
				moved += math.Abs(correction) / (chance / 5) / (sessions * outcomes)
			}
			o.Reward = w.click(chance / 5)
			w.Learn(o)
		}
	}
	assert.Less(t, moved, 0.1)
}

func TestTheReportNamesWhatMatters(t *testing.T) {
	w := newWorld()
	w.learnClicks(lessons)
	report, shares := w.Report(), map[string]float64{}
	for _, importance := range report.Importances {
		shares[importance.Name] = importance.Share
	}
	assert.Less(t, report.Error, 0.93*report.PlainError)
	assert.Greater(t, shares["segment"], 0.2)
	assert.Less(t, shares["noise"]+shares["visitor"]+shares["fixed"], 0.05)
}

func TestMemoryIsCappedAndKeepsWhatIsKnownBest(t *testing.T) {
	w := newWorld()
	w.learnClicks(lessons)
	for key := range uint32(3 * MaxWeights) {
		w.Weights.makeRoom()
		w.Weights.put(mix(key, 1), evidenceOf(0.01, 0))
	}
	assert.Less(t, w.missed(same), mostMissed)
	for i := range 2 * MaxFields {
		w.Introduce(feature.Name{Key: feature.KeyOf(feature.OfRequest, strconv.Itoa(i), true)})
	}
	assert.Equal(t, 14.5*(1<<20), float64(w.Bytes()))
}

func TestAnOutcomeChangesFewPages(t *testing.T) {
	w := newWorld()
	w.learnClicks(lessons)
	w.Weights.Changed.Drain()
	w.learnClicks(1)
	require.Positive(t, w.Weights.Changed.Len())
	assert.Less(t, w.Weights.Changed.Len(), w.Weights.Pages()/2)
}

func TestBelowAgreesWithABinarySearch(t *testing.T) {
	var sorted []float64
	for n := range 40 {
		for value := -1.0; value < 21; value += 0.5 {
			want, _ := slices.BinarySearch(sorted, value)
			require.Equal(t, want, below(sorted, value))
		}
		sorted = append(sorted, float64(n/2))
	}
}

// The rate rises as a learner finds the better arms, so that clicks keep beating their predictions.
func TestManyUselessFeaturesFadeWhileTheRateRises(t *testing.T) {
	w := newWorld()
	var keys []feature.Key
	for i := range 20 {
		name := "useless" + strconv.Itoa(i)
		keys = append(keys, feature.KeyOf(feature.OfRequest, name, i%2 == 0))
		w.Introduce(feature.Name{Key: keys[i], Text: name})
	}
	o := &Outcome{Picks: 1, Usual: 1, Rate: 0.1}
	for outcome := range 2 * lessons {
		o.Request = o.Request[:0]
		for _, key := range keys {
			o.Request = append(o.Request, feature.Feature{Key: key, Value: float64(w.rng.IntN(50))})
		}
		o.Arm = []feature.Feature{{Key: armID, Value: float64(w.rng.IntN(20))}}
		o.Reward = w.click(0.02 + 0.2*min(float64(outcome)/1000, 1))
		w.Learn(o)
	}
	assert.Less(t, w.All.Factor*w.Crossed.Factor, 0.5)
	assert.Less(t, w.Pairs.Factor, 1.0)
}
