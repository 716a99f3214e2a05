package pick

import (
	"slices"

	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/optimizer/model"
	"example.com/paceline/internal/optimizer/regression"
	"example.com/paceline/internal/optimizer/yield"
	"example.com/paceline/internal/pacer"
	"example.com/paceline/internal/spec"
)

// calibrate adds to each offer's bonus the part by which its arm's scores have proved too low. Only the arms are
// compared with one another, so scores may be in any unit, and nothing changes until rewards are reported.
func calibrate(r *Round) {
	for i := range r.Offers {
		if o := &r.Offers[i]; o.Value > 0 {
			o.Bonus += o.Value * r.Appraisal.Correction(o.Arm, r.Now)
		}
	}
}

// credibleScore bounds a pick's, where the caller may give any number.
func (l *Learner) credibleScore(d *decision.Decision, position int) float64 {
	switch {
	case !l.catalog.Action.Traits().Scored:
		return d.Score(position)
	case d.Has(position, decision.Doubted):
		return 0
	}
	return l.Shared.Truncated(d.Score(position))
}

// expect counts what a pick is predicted to earn or, with a count of -1, takes that back.
func (l *Learner) expect(d *decision.Decision, position int, count float64) {
	arm, traits := d.Arms[position], l.catalog.Action.Traits()
	entry := l.catalog.Arms.At(arm)
	var guess pacer.Guess
	switch {
	case traits.Scored:
		score := max(l.credibleScore(d, position), 0)
		guess.Reward = score * l.Positions.Factor(position)
		if !l.Regression.Ready() { // Features correct scores in its place.
			guess.Correction = l.Arms.Records[arm].Correction
		}
		change := yield.Prediction(l.progress.Clock-d.Time, l.pacer.RewardDelay())
		l.addYield(arm, change.Scaled(count*guess.Reward))
		l.learnPosition(position, count*score*(1+guess.Correction)*l.pacer.Rewards.Ratio(), 0)
	case !slices.ContainsFunc(entry.Budgets(), l.pacer.HasTarget):
		return
	case traits.Sells:
		guess.Cost = float64(entry.Costs()[spec.SoldResource]) * d.Score(position) * l.Positions.Factor(position)
	case l.Arms.Silent():
		guess.Cost = float64(max(slices.Max(entry.Costs()), 1))
	default:
		guess.Reward = max(l.Arms.Rate(arm), 0)
	}
	l.pacer.Expect(arm, guess, count, d.Time)
}

// earned compares a pick's reward with what was expected.
func (l *Learner) earned(d *decision.Decision, position int, reported, screened float64) {
	score, part := d.Score(position), 1.0
	if score > 0 {
		part = l.credibleScore(d, position) / score
	}
	credible := l.pacer.Earned(d.Arms[position], pacer.Earning{
		Reported: reported, Screened: screened, Score: score, Part: part, Picked: d.Time,
	})
	if l.catalog.Action.Traits().Scored && score > 0 {
		l.addYield(d.Arms[position], yield.Reward(part*credible, l.progress.Clock-d.Time))
		l.learnPosition(position, 0, max(part*credible, 0))
	}
}

// recalibrate starts afresh to compare scores with rewards, once either have proved to be in the wrong unit.
func (l *Learner) recalibrate() {
	l.Arms.ForgetYields()
	l.pacer.ForgetYields()
	l.Regression.Scores = regression.Scores{}
	if l.catalog.Action.Traits().Scored {
		l.Positions = model.Positions{}
	}
}

// addYield changes an arm's yield and the session's, and works out the arm's correction again.
func (l *Learner) addYield(arm int, change yield.Yield) {
	record, rewards, delay := l.Arms.Edit(arm), &l.pacer.Rewards, l.pacer.RewardDelay()
	for _, y := range [...]*yield.Yield{&record.Yield, &rewards.All} {
		*y = y.AsOf(l.progress.Clock, delay)
		y.Add(change)
	}
	record.Correction = rewards.Correction(&record.Yield)
}

// learnPosition keeps an arm that is mostly in low slots from being blamed for them.
func (l *Learner) learnPosition(position int, expected, earned float64) {
	if size := l.pacer.Rewards.Size(); size > 0 && l.catalog.Slots > 1 {
		l.Positions.Observe(position, expected/size, earned/size)
	}
}
