package pick

import "slices"

// Rates values each offer at its arm's mean reward for a pick, as learnt from outcomes.
func Rates(r *Round) {
	r.Appraisal.ValueByRates(r.Offers)
	r.Appraisal.Regularize(r.Offers)
	r.liftLosses()
}

// Scores takes the caller's word for each offer's value until rewards prove it wrong, and steers arms towards their
// min_share and max_share.
func Scores(r *Round) {
	r.Appraisal.ApplyQuotas(r.Offers)
	calibrate(r)
	r.Appraisal.Regularize(r.Offers)
}

func (r *Round) liftLosses() {
	if !r.Appraisal.Losing() {
		return
	}
	free := func(c Candidate) bool {
		return !slices.ContainsFunc(c.Quotes, func(place int32) bool { return !r.Quotes[place].Impressions })
	}
	r.Appraisal.LiftLosses(r.Offers, !slices.ContainsFunc(r.Candidates, free))
}
