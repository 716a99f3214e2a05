package pick

import (
	"math"
	"slices"

	"example.com/paceline/internal/feature"
	"example.com/paceline/internal/optimizer/regression"
	"example.com/paceline/internal/optimizer/yield"
)

// Features are a round's, with the model that values them.
type Features struct {
	model     *regression.Model
	predictor regression.Predictor
	request   []feature.Feature
	// offered has each offer's in turn, up to its end. given are their sets as candidates, which may be nil.
	offered []feature.Feature
	ends    []int
	given   []*feature.Set
	// corrections are what the features add to values that stay the caller's scores.
	corrections  []float64
	armVariances []float64
}

func (f *Features) of(offer int) []feature.Feature {
	if offer == 0 {
		return f.offered[:f.ends[0]]
	}
	return f.offered[f.ends[offer-1]:f.ends[offer]]
}

// begin readies the predictor, and says whether the model has anything to predict from.
func (f *Features) begin() bool {
	if f.model.Ready() {
		f.predictor.Begin(f.model, f.request)
		f.predictor.Prefetch(f.offered)
	}
	return f.model.Ready()
}

// RatesByFeatures values each offer at the reward that its features predict.
func RatesByFeatures(r *Round) {
	if !r.Features.begin() {
		Rates(r)
		return
	}
	f := r.Features
	f.armVariances = f.armVariances[:0]
	for i := range r.Offers {
		predicted := f.predictor.Predict(f.of(i))
		r.Offers[i].Value, r.Offers[i].Variance = predicted.Mean, predicted.Variance
		f.armVariances = append(f.armVariances, predicted.ArmVariance)
	}
	r.Appraisal.AddOptimism(r.Offers, f.armVariances)
	r.Appraisal.Regularize(r.Offers)
	r.liftLosses()
}

// Where the best offers always win, only a bonus explores. It is rankedOptimism of an offer's explored deviations.
const rankedOptimism = 3

// ScoresByFeatures adds to each offer's bonus what its features say of its score. Scores may be in any unit. An offer
// with none is valued at its predicted reward, in that unit.
func ScoresByFeatures(r *Round) {
	f := r.Features
	ready := f.begin()
	for i := range r.Offers {
		switch o := &r.Offers[i]; {
		case r.Candidates[i].Scored && ready && (o.Value > 0 || f.model.Range.Low < 0):
			f.corrections[i], o.Variance = f.predictor.Correct(f.of(i))
			if o.Value > 0 && r.Appraisal.Losing() { // Or nothing would be shown, and so nothing learnt, ever again.
				f.corrections[i] = max(f.corrections[i], (yield.LeastFactor-1)*o.Value)
			}
		case r.Candidates[i].Scored:
		case ready:
			predicted, worth := f.predictor.Predict(f.of(i)), f.model.ScoreWorth()
			o.Value, o.Variance = predicted.Mean/worth, predicted.Variance/(worth*worth)
		default:
			o.Value, o.Variance, _ = r.Appraisal.ClickRate(o.Arm)
		}
	}
	r.Appraisal.CountPredictions(r.Offers)
	r.Appraisal.ApplyQuotas(r.Offers)
	r.Appraisal.Regularize(r.Offers)
	if !slices.ContainsFunc(r.Candidates, func(c Candidate) bool { return c.Scored }) {
		r.liftLosses()
	}
	for i := range r.Offers {
		o := &r.Offers[i]
		o.Bonus += f.corrections[i]
		if !r.Candidates[i].Scored {
			o.Bonus += rankedOptimism * math.Sqrt(o.Variance)
		}
	}
}

// ScoresWithTrials is ScoresByFeatures for a ranking, which has no floors. It puts an offer with no score first while
// its arm is due a trial, since no prediction is above the best reward so far.
func ScoresWithTrials(r *Round) {
	ScoresByFeatures(r)
	best := 0.0
	for i := range r.Offers {
		best = max(best, r.Offers[i].Net())
	}
	for i := range r.Offers {
		if o := &r.Offers[i]; !r.Candidates[i].Scored && r.Appraisal.DueTrial(o.Arm, len(r.Offers)) {
			o.Bonus += best + r.Appraisal.Scale() - o.Net()
		}
	}
}

// ClicksByFeatures values each offer at the chance of a click that its features predict, starting from its score if
// it has one. A score of zero stays.
func ClicksByFeatures(r *Round) {
	if !r.Features.begin() {
		Clicks(r)
		return
	}
	for i := range r.Offers {
		switch o := &r.Offers[i]; {
		case !r.Candidates[i].Scored:
			predicted := r.Features.predictor.Predict(r.Features.of(i))
			o.Value, o.Variance = predicted.Mean, predicted.Variance
			o.Bonus = rankedOptimism * math.Sqrt(o.Variance)
		case o.Value > 0:
			correction, variance := r.Features.predictor.Correct(r.Features.of(i))
			o.Value, o.Variance = min(max(o.Value+correction, 0), 1), variance
		}
	}
}
