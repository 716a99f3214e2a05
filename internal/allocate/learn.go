package allocate

import (
	"slices"

	"example.com/paceline/internal/budget"
	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/fact"
	"example.com/paceline/internal/optimizer"
	"example.com/paceline/internal/optimizer/objective"
	"example.com/paceline/internal/optimizer/response"
	"example.com/paceline/internal/optimizer/unit"
	"example.com/paceline/internal/outcome"
)

// notRun are the flags of an arm that did not run at its share, and so teaches nothing.
const notRun = decision.Unused | decision.Ineligible

// fromOutcomes says that the caller has never given f_t, so outcomes are all there is to learn from.
func (l *Learner) fromOutcomes() bool { return l.History.Rewards.Rounds == 0 }

// Take implements outcome.Learner.
func (l *Learner) Take(d *decision.Decision, position int, count float64) {
	l.History.Plays.Shares[d.Arms[position]] += count * d.Shares[position]
}

// Earn implements outcome.Learner.
func (l *Learner) Earn(d *decision.Decision, position int, reward outcome.Reward, amends bool) (credible float64) {
	arm, share, before := d.Arms[position], d.Shares[position], d.Reward(position)
	credible = reward.Amount
	truncated := credible
	if credible != 0 && l.teaches(d, position) {
		l.Arms.Resize(l.catalog.Arms.Len(), nil)
		season := l.season(arm, d.Time)
		credible = l.screenReward(arm, reward, share, season)
		truncated = season * l.Arms.Records[arm].Sizes.Truncated(credible/season, share)
		if amends && !l.Arms.Outdated(d.Time) {
			since := d.OutcomesSince(l.progress.Decisions)
			l.Arms.AmendShare(arm, share, before/season, (before+credible)/season, since)
		}
	}
	l.History.Earn(arm, reward.Reported, truncated)
	l.earnForTargets(d, position, reward.Reported, credible)
	return credible
}

// teaches says whether an arm's outcome tells of its curve.
func (l *Learner) teaches(d *decision.Decision, position int) bool {
	return d.Shares[position] > 0 && l.fromOutcomes() && !d.Has(position, notRun)
}

// screenReward returns what is credible of the reward for a share, in a season with some factor.
func (l *Learner) screenReward(arm int, reward outcome.Reward, share, season float64) float64 {
	adjusted := reward.Amount / season
	credible, restart := l.Arms.Screen(arm, unit.Reward{
		Amount: adjusted, Share: share, Time: reward.Time, Age: reward.Age, OtherKind: reward.Follows, Alone: true,
	})
	if restart {
		l.restart()
	}
	if credible == adjusted {
		return reward.Amount
	}
	return credible * season
}

// restart forgets all that rests on the size of rewards.
func (l *Learner) restart() {
	l.Arms.Restart()
	l.History.Restart()
	l.pacer.RestartRewards()
	if paced, ok := l.Optimizer.(*optimizer.PacedLearner); ok {
		paced.Restart()
	}
}

// Observe implements outcome.Learner.
func (l *Learner) Observe(d *decision.Decision, position int) {
	l.stopAwaiting(d, position)
	if l.teaches(d, position) && !l.Arms.Outdated(d.Time) {
		l.Arms.Resize(l.catalog.Arms.Len(), nil)
		arm := d.Arms[position]
		l.Arms.ObserveShare(arm, d.Shares[position], d.Reward(position)/l.season(arm, d.Time))
	}
}

// Reported has the optimizer take a step, and returns the value of the update's function or gradient.
func (l *Learner) Reported(d *decision.Decision, update *decision.Update, costs []budget.Settlement) (value float64) {
	l.refreshRegion()
	report := optimizer.Report{Function: update.Function, Charges: l.charges(d, costs)}
	if g := update.Gradient; g != nil {
		report.Gradient, report.AtProbe = g.AtAllocation, g.AtProbe
	}
	if update.Valued() {
		factor, restart := l.Arms.ScreenWhole(update.Size(), l.progress.Clock)
		if restart {
			l.restart()
		}
		value, report.Eligible, report.Factor = l.remember(d, update, factor), l.eligible(d), factor
		l.valueForTargets(d, update, value, factor)
	} else if len(update.Results) > 0 && l.fromOutcomes() {
		report.Curves = l.drawCurves()
	}
	l.History.Rounds = float64(l.progress.Rounds)
	l.Optimizer.Update(&report)
	return value
}

// eligible marks the arms that a decision's request allowed, or returns nil if it allowed all.
func (l *Learner) eligible(d *decision.Decision) []bool {
	if !slices.ContainsFunc(d.Flags, func(f decision.Flags) bool { return f&decision.Ineligible != 0 }) {
		return nil
	}
	eligible := make([]bool, l.catalog.Arms.Len())
	for position, arm := range d.Arms {
		eligible[arm] = !d.Has(position, decision.Ineligible)
	}
	return eligible
}

// curves returns a draw of each arm's response, or nil while no arm has earned anything.
func (l *Learner) curves(even []float64) (curves []response.Curve) {
	random := new(fact.Random).ForReport(l.catalog.Seed, l.progress.Reports)
	for _, posterior := range l.posteriors(even) {
		curves = append(curves, posterior.Draw(random))
	}
	return curves
}

// drawCurves returns the curves to step by, or nil if there is nothing to move by.
func (l *Learner) drawCurves() []response.Curve {
	n := l.catalog.Arms.Len()
	l.Arms.Resize(n, nil)
	curves := l.curves(l.Optimizer.EvenShares())
	if curves == nil && !l.isPaced() {
		// The paper's learners start from zero, where no outcome will ever show a reward.
		return slices.Repeat([]response.Curve{{Share: 1, Return: 1, Elasticity: 1}}, n)
	}
	return curves
}

// remember adds a reported f_t to the history, and returns what it earned. A factor makes it credible.
func (l *Learner) remember(d *decision.Decision, update *decision.Update, factor float64) float64 {
	x := objective.Scatter(d.Shares, d.Arms, l.catalog.Arms.Len())
	if !d.Valued {
		l.History.Rewards.Rounds++
	}
	if g := update.Gradient; g != nil {
		l.History.AddTangent(g.Value, g.AtAllocation, x)
		return g.Value
	}
	l.History.AddFunction(update.Function, x, factor)
	return update.Function.Value(x)
}

// charges returns what a report cost each paced budget, for the paper's duals.
func (l *Learner) charges(d *decision.Decision, costs []budget.Settlement) (charges []optimizer.Charge) {
	for i := 0; !l.isPaced() && i < len(d.Claims); i++ {
		claim := &d.Claims[i]
		b := l.catalog.Budgets.At(claim.Budget)
		for _, s := range costs {
			if s.Hold.Resource != b.ResourceIndex() || b.Removed || !b.Paced() {
				continue
			}
			charge, amount := optimizer.Charge{Constraint: claim.Budget}, int64(0)
			if s.Sum != nil {
				amount, charge.Slopes = s.Sum.Amount, s.Sum.Gradient
			}
			for position := range d.Positions(claim) {
				amount += s.Arms[position].Cost
			}
			charge.Amount = float64(amount)
			charges = append(charges, charge)
		}
	}
	return charges
}
