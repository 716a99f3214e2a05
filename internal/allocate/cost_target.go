package allocate

import (
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/paceline/internal/budget"
	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/ledger"
	"example.com/paceline/internal/optimizer/feasible"
	"example.com/paceline/internal/optimizer/objective"
	"example.com/paceline/internal/optimizer/response"
	"example.com/paceline/internal/pacer"
)

// keepToCostTargets lowers the targets of the budgets that would spend more than their rewards pay for, and has the
// optimizer propose again. Money that one gives up may pass to another's arms, so several are looked at twice.
func (l *Learner) keepToCostTargets(p *plan, round int64) {
	var posteriors []response.Posterior
	if l.fromOutcomes() {
		posteriors = l.posteriors(l.Optimizer.EvenShares())
	}
	searches := make([]search, len(l.costTargets))
	for i, budget := range l.costTargets {
		c := &p.region.Constraints[budget]
		amount := min(c.Target, l.setting.WorstCosts[budget])
		searches[i] = search{
			Allowance:  l.pacer.Allowance(budget, amount, l.roundsLeft(budget, c, round), posteriors != nil),
			constraint: c, proposal: &p.proposal, posteriors: posteriors,
			propose: func(target float64) {
				whole, trial := &l.setting.Region.Constraints[budget], searches[i].Sparse && target <= searches[i].Least
				c.Target, c.Trial, whole.Target, whole.Trial = target, trial, target, trial
				l.Optimizer.Propose(&p.proposal, p.region, p.random.ForRound(l.catalog.Seed, round))
			},
		}
	}
	for range min(len(searches), 2) {
		for i := range searches {
			searches[i].run()
		}
	}
}

// roundsLeft counts a budget's rounds from this one on or, by the clock, guesses them from its target.
func (l *Learner) roundsLeft(budget int, c *feasible.Constraint, round int64) float64 {
	switch b := l.catalog.Budgets.At(budget); {
	case l.catalog.Rounds > 0:
		return float64(l.catalog.Rounds - round + 1)
	case b.Paced() && b.Limits.Daily == ledger.Unlimited && c.Target > 0:
		return float64(l.books.Room(budget)) / c.Target
	}
	return math.Inf(1)
}

// costTargetsOf yields the budgets with a cost target that cover a position of a decision.
func (l *Learner) costTargetsOf(d *decision.Decision, position int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; len(l.costTargets) > 0 && i < len(d.Claims); i++ {
			claim := &d.Claims[i]
			if l.pacer.HasTarget(claim.Budget) && claim.Covers(position) && !yield(claim.Budget) {
				return
			}
		}
	}
}

// awaitCost keeps a cost out of its budgets' balances until its outcome has had time to come.
func (l *Learner) awaitCost(d *decision.Decision, position, resource int, cost int64) {
	for budget := range l.costTargetsOf(d, position) {
		if l.resourceOf(budget) == resource && !d.Has(position, decision.Counted) {
			l.pacer.Splits(budget).Wait(float64(cost), 0)
		}
	}
}

// awaitCosts does so for a report's, as they were booked.
func (l *Learner) awaitCosts(d *decision.Decision, s *budget.Settlement) {
	for i := 0; len(l.costTargets) > 0 && i < len(s.Entries); i++ {
		e := &s.Entries[i]
		if e.Position != budget.WholeDecision && l.pacer.HasTarget(e.Claim.Budget) &&
			!d.Has(e.Position, decision.Counted) {
			l.pacer.Splits(e.Claim.Budget).Wait(float64(e.Settled.Cost), 0)
		}
	}
}

// earnForTargets counts an outcome's reward, which waits with its cost.
func (l *Learner) earnForTargets(d *decision.Decision, position int, reported, screened float64) {
	if len(l.costTargets) > 0 {
		// Its cost enters the balance when it is reported, even for a round from before the target. So does this.
		l.pacer.Earned(d.Arms[position], pacer.Earning{
			Reported: reported, Screened: screened, Part: 1, Picked: l.progress.Clock,
		})
	}
	for budget := range l.costTargetsOf(d, position) {
		l.pacer.Splits(budget).Rewards++
		if !d.Has(position, decision.Counted) {
			l.pacer.Splits(budget).Wait(0, screened)
		}
	}
}

// stopAwaiting lets an outcome into the balances.
func (l *Learner) stopAwaiting(d *decision.Decision, position int) {
	for budget := range l.costTargetsOf(d, position) {
		cost := 0.0
		if paid := d.Payment(position, l.resourceOf(budget)); paid != nil {
			cost = float64(paid.Amount)
		}
		l.pacer.Splits(budget).Wait(-cost, -d.Reward(position))
	}
}

// valueForTargets gives each budget its part of a function's or gradient's value. A factor makes it credible.
func (l *Learner) valueForTargets(d *decision.Decision, update *decision.Update, value, factor float64) {
	for _, budget := range l.costTargets {
		part := value
		if arms := l.catalog.Covered(budget); len(arms) < len(d.Arms) {
			part = partOf(update, objective.Scatter(d.Shares, d.Arms, l.catalog.Arms.Len()), arms, value)
		}
		l.pacer.Valued(budget, pacer.Earning{Reported: part, Screened: factor * part, Picked: d.Time}, !d.Valued)
	}
}

// partOf returns what some arms added to the value at x: by a function, what would be lost without them, and by a
// gradient, in proportion to their shares times their slopes.
func partOf(update *decision.Update, x []float64, arms []int, value float64) float64 {
	others := slices.Clone(x)
	for _, arm := range arms {
		others[arm] = 0
	}
	if update.Function != nil {
		return value - update.Function.Value(others)
	}
	if whole := floats.Dot(update.Gradient.AtAllocation, x); whole > 0 {
		return value * (1 - floats.Dot(update.Gradient.AtAllocation, others)/whole)
	}
	return 0
}
