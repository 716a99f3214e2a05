package model

import (
	"math"
	"math/rand/v2"

	"example.com/paceline/internal/optimizer/dual"
	"example.com/paceline/internal/optimizer/objective"
	"example.com/paceline/internal/optimizer/spend"
	"example.com/paceline/internal/optimizer/yield"
	"example.com/paceline/internal/tracked"
)

// Appraisal is the model as one request finds it, with that request counted. It only reads the model, so a plan can be
// made and thrown away. Its zero value is ready, and its buffers are reused.
type Appraisal struct {
	arms   *Arms
	shared Shared
	round  int64
	ahead  float64
	survey Survey
	// rescaled says that the scale of scores has started again.
	rescaled bool
	bounded  []int

	fairness Fairness
	levels   []float64
	inSample tracked.Set
}

// Survey is what an appraised request adds to what is known of all arms together.
type Survey struct {
	// BestScore is its best score other than zero, and Sampled says that it counts in its candidates' records.
	BestScore float64
	Sampled   bool
	// Predicted says that the caller gave no score, so BestScore is the learner's own and cannot be a slip.
	Predicted bool
	// Threshold is the last one from Shares.
	Threshold float64
	// Fairness is nil unless the request worked it out again.
	Fairness *Fairness
}

// Fairness is how the weight of a max-min regularizer is spread over the arms' levels, until a round.
type Fairness struct {
	Softmin dual.Softmin
	Unit    float64
	Due     int64
}

// After the first fullSample rounds, one request in sampleEvery is counted in its candidates' records. Sampling more
// would sharpen the regret's benchmark, and store a record for every candidate more often.
const (
	fullSample  = 256
	sampleEvery = 64
)

// Appraise starts the appraisal of a request, whose offers have the caller's scores as their values. ahead is the
// traffic that is still to come, over that so far.
func (m *Arms) Appraise(dst *Appraisal, offers []Offer, round int64, ahead float64, rng *rand.Rand) {
	a := dst
	a.arms, a.shared, a.round, a.ahead, a.bounded = m, *m.Shared, round, ahead, a.bounded[:0]
	a.survey = Survey{Sampled: round <= fullSample || rng.IntN(sampleEvery) == 0}
	a.countScores(offers)
	if fair, ok := objective.Fairness(m.regularizer); ok && round >= a.shared.SoftminDue {
		a.refreshSoftmin(fair.Arms, offers)
	}
}

// CountPredictions takes the offers' values for the request's scores, unless the caller gave any.
func (a *Appraisal) CountPredictions(offers []Offer) {
	if a.survey.BestScore == 0 {
		a.survey.Predicted = true
		a.countScores(offers)
	}
}

func (a *Appraisal) countScores(offers []Offer) {
	best := &a.survey.BestScore
	for i := range offers {
		if score := offers[i].Value; score != 0 && (score > *best || *best == 0) {
			*best = score
		}
	}
	a.rescaled = a.shared.observeScore(&a.survey).Rescaled
}

// Survey returns what Commit takes. It is valid until the appraisal is used again.
func (a *Appraisal) Survey() Survey {
	a.survey.Threshold = a.shared.Threshold
	return a.survey
}

// Commit counts a request in what is known of all arms together.
func (m *Arms) Commit(survey *Survey) ScoreNews {
	s := m.Shared
	news := s.observeScore(survey)
	if news.Rescaled {
		for arm := range m.Records {
			if m.Records[arm].Offers > 0 {
				s.rescale(m.Edit(arm))
			}
		}
	}
	s.Threshold = survey.Threshold
	if f := survey.Fairness; f != nil {
		s.Softmin, s.SoftminUnit, s.SoftminDue = f.Softmin, f.Unit, f.Due
	}
	return news
}

// CountOffer counts one candidate of a request that is in the sample, after Commit.
func (m *Arms) CountOffer(arm int, score float64, round int64) {
	weight, record := 1.0, m.Edit(arm)
	if round > fullSample {
		weight = sampleEvery
	}
	record.Offers += weight
	record.OfferedScore += weight * m.Shared.Truncated(score)
	record.Seen = round
}

// Scale is Arms.Scale, with this request counted.
func (a *Appraisal) Scale() float64 { return a.shared.scale(a.arms.scored) }

// Silent is Arms.Silent.
func (a *Appraisal) Silent() bool { return a.shared.Pool.silent() }

// Losing says that the rewards so far have been losses on the whole.
func (a *Appraisal) Losing() bool { return a.shared.Pool.losing() }

// MeanCost is Arms.MeanCost.
func (a *Appraisal) MeanCost(arm, resource int, maxCost int64, all spend.Usage) float64 {
	return a.arms.MeanCost(arm, resource, maxCost, all)
}

// Correction is the part by which an arm's scores are to be raised at some time.
func (a *Appraisal) Correction(arm int, now int64) float64 {
	record := &a.arms.Records[arm]
	if record.Correction == 0 {
		return 0
	}
	return yield.Relaxed(record.Correction, now-record.Yield.At)
}

// ValueByRates gives each offer the posterior of its arm's reward for a pick.
func (a *Appraisal) ValueByRates(offers []Offer) {
	width, prior := a.shared.Pool.Width(), a.shared.Pool.prior()
	ample := a.shared.Pool.ample(len(offers), a.ahead)
	for i := range offers {
		o := &offers[i]
		record := &a.arms.Records[o.Arm]
		o.Value, o.Variance = prior.posterior(&record.Belief)
		o.optimism = optimism(o.Value, o.Variance, a.neglect(record, ample, &prior))
		o.Variance *= width * width
	}
}

// AddOptimism gives offers that another model has valued the optimism that ValueByRates would. It takes the variances
// of what their arms earn on any request.
func (a *Appraisal) AddOptimism(offers []Offer, variances []float64) {
	ample, prior := a.shared.Pool.ample(len(offers), a.ahead), a.shared.Pool.prior()
	for i := range offers {
		o := &offers[i]
		o.optimism = optimism(o.Value, variances[i], a.neglect(&a.arms.Records[o.Arm], ample, &prior))
	}
}

// ApplyQuotas gives a bonus, or a penalty, to each offer with a floor or a ceiling. One that has reached its ceiling
// gets Max 0.
func (a *Appraisal) ApplyQuotas(offers []Offer) {
	for i := range offers {
		o := &offers[i]
		if o.Min == 0 && o.Max == 1 {
			continue
		}
		quota := a.arms.Records[o.Arm].Quota
		bonus, open := quota.Offer(o.Min, o.Max)
		o.Bonus, a.bounded = a.Scale()*bonus, append(a.bounded, o.Arm)
		if !open {
			o.Max = 0
		}
	}
}

// Bounded returns the arms whose quotas have yet to count the request.
func (a *Appraisal) Bounded() []int { return a.bounded }

// Regularize adds the regularizer's slope to each offer's bonus.
func (a *Appraisal) Regularize(offers []Offer) {
	if _, none := a.arms.regularizer.(objective.None); none {
		return
	}
	for i := range offers {
		offers[i].Bonus += a.regularizerSlope(&offers[i])
	}
}

// LiftLosses keeps slots from staying empty where all rewards are losses. Where the best offers always win, and all
// cost money, they get only a trial.
func (a *Appraisal) LiftLosses(offers []Offer, allCost bool) {
	pool := &a.shared.Pool
	tried := allCost && a.arms.scored && pool.Exposure >= paidTrials*math.Sqrt(float64(a.round))
	if pool.losing() && !tried {
		liftLosses(offers, a.Scale(), a.arms.overRewards)
	}
}

// regularizerSlope is one arm's part of grad r at the mean action.
func (a *Appraisal) regularizerSlope(o *Offer) float64 {
	p, rounds := a.arms, float64(a.round)
	switch r := p.regularizer.(type) {
	case objective.MaxMin:
		return r.Weight * a.shared.Softmin.Weight(a.level(o.Arm))
	case objective.SantaClaus:
		return r.Weight * a.shared.Softmin.Weight(a.level(o.Arm)) * o.Value
	case objective.TargetMix:
		return r.Slope(o.Arm, p.Records[o.Arm].Picks/rounds)
	case objective.Influence:
		slope := 0.0
		for _, m := range p.groups[o.Arm] {
			slope += m.hazard * math.Exp(-p.hazards[m.group]/rounds)
		}
		return r.Weight * slope
	}
	return 0
}

// level is what an arm has had, in the softmin's unit.
func (a *Appraisal) level(arm int) float64 {
	record := &a.arms.Records[arm]
	if a.rescaled && record.Offers > 0 {
		rescaled := *record
		a.shared.rescale(&rescaled)
		record = &rescaled
	}
	return a.arms.had(record) / a.shared.SoftminUnit
}

// refreshSoftmin visits every arm, but once in len(arms)/8 rounds, so that it costs a request a constant. Arms that
// are no longer offered are left out, or they would soak up the weight that the others need.
func (a *Appraisal) refreshSoftmin(arms []int, offers []Offer) {
	s := &a.shared
	s.SoftminDue, s.SoftminUnit = a.round+1+int64(len(arms)/8), 1
	if a.arms.overRewards {
		s.SoftminUnit = a.Scale()
	}
	for i := 0; a.survey.Sampled && i < len(offers); i++ {
		a.inSample.Add(offers[i].Arm)
	}
	longestAbsence := a.round/10 + min(a.round/2, 8*sampleEvery)
	a.levels = a.levels[:0]
	for _, arm := range arms {
		present := a.round-a.arms.Records[arm].Seen <= longestAbsence || a.inSample.Has(arm)
		if present && a.arms.Servable(arm) {
			a.levels = append(a.levels, a.level(arm))
		}
	}
	a.inSample.Drain()
	s.Softmin.Refresh(a.levels)
	a.fairness = Fairness{s.Softmin, s.SoftminUnit, s.SoftminDue}
	a.survey.Fairness = &a.fairness
}
