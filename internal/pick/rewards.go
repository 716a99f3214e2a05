package pick

import (
	"gonum.org/v1/gonum/floats"

	"example.com/paceline/internal/budget"
	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/optimizer/unit"
	"example.com/paceline/internal/outcome"
)

// Earn implements outcome.Learner.
func (l *Learner) Earn(d *decision.Decision, position int, reward outcome.Reward, amends bool) (credible float64) {
	arm, before := d.Arms[position], d.Reward(position)
	credible, restart := l.Arms.Screen(arm, unit.Reward{
		Amount: reward.Amount, Share: l.stake(d, position),
		Time: reward.Time, Age: reward.Age, OtherKind: reward.Follows,
	})
	if restart {
		l.restart()
	}
	if amends && !l.Arms.Outdated(d.Time) {
		l.followArms(l.Arms.Amend(arm, before, credible, d.OutcomesSince(l.progress.Decisions)))
		l.fit(d, position, before, before+forFeatures(credible, reward.Amount-credible))
	}
	l.Arms.Earn(arm, reward.Reported, credible)
	l.earned(d, position, reward.Reported, credible)
	return credible
}

// stake is what a pick's reward may grow with. One that the caller's score foretold is no slip, however large.
func (l *Learner) stake(d *decision.Decision, position int) float64 {
	if score := d.Score(position); l.catalog.Action.Traits().Scored && score > 0 {
		return score
	}
	return 1
}

// forFeatures lets a reward that was withheld count for up to three usual ones. A feature may explain it, such as a
// richer audience, and the arm must stay in favour there until its rewards are believed.
func forFeatures(credible, withheld float64) float64 {
	return credible + max(min(withheld, 2*credible), 0)
}

// restart forgets all that rests on the size of rewards. What an auction learns of its arms is their clicks.
func (l *Learner) restart() {
	if !l.catalog.Action.Traits().Sells {
		l.Arms.Restart()
		l.Regression.Restart()
	}
	l.recalibrate()
	l.pacer.RestartRewards()
}

// followArms has the model of features start again with the arms' evidence.
func (l *Learner) followArms(emptied bool) {
	if emptied {
		l.Regression.Restart()
	}
}

// Observe implements outcome.Learner.
func (l *Learner) Observe(d *decision.Decision, position int) {
	l.Arms.Edit(d.Arms[position]).Pending--
	if !d.Has(position, decision.Unused) && !l.Arms.Outdated(d.Time) {
		l.followArms(l.Arms.Observe(d.Arms[position], d.Reward(position)))
		l.fit(d, position, 0, forFeatures(d.Reward(position), d.WithheldReward(position)))
	}
}

// Reported takes in a slate's reward function or its gradient, and returns its value. At the slate's indicator, the
// gradient of f_t is each arm's marginal gain.
func (l *Learner) Reported(d *decision.Decision, update *decision.Update, _ []budget.Settlement) (value float64) {
	if !update.Valued() {
		return 0
	}
	x := make([]float64, l.catalog.Arms.Len())
	for position, arm := range d.Arms {
		if !d.Has(position, decision.Withdrawn) {
			x[arm] = 1
		}
		if !d.Has(position, decision.Counted) {
			d.Set(position, decision.Counted)
			l.Arms.Edit(arm).Pending--
		}
	}
	d.CountAt = 0
	gains, earned := make([]float64, len(x)), make([]float64, len(x))
	if f := update.Function; f == nil {
		value = update.Gradient.Value
		copy(gains, update.Gradient.AtAllocation)
		copy(earned, gains)
	} else {
		value = f.Value(x)
		f.AddGrad(gains, x)
		f.AddByArm(earned, x)
	}
	factor, restart := l.Arms.ScreenWhole(update.Size(), l.progress.Clock)
	if restart {
		l.restart()
	}
	for position, arm := range d.Arms {
		if update.Function != nil {
			l.Arms.Earn(arm, earned[arm], factor*earned[arm])
		}
		if earned[arm] != 0 {
			l.earned(d, position, earned[arm], factor*earned[arm])
		}
	}
	floats.Scale(factor, gains)
	for _, arm := range update.Described {
		l.Arms.Observe(arm, gains[arm])
	}
	l.fitGains(d, update.Described, gains)
	return value
}
