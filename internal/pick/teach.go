package pick

import (
	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/optimizer/model"
)

// Taught takes in past picks. They inform estimates, and count towards no arm's share, floor or fairness.
func (l *Learner) Taught(examples []decision.Example) {
	totals := make([]model.Total, len(examples))
	for i := range examples {
		e := &examples[i]
		totals[i] = model.Total{Arm: e.Arm, Picks: e.Picks, Reward: e.Reward}
		l.teachCosts(e)
	}
	featured := l.beginTeaching(examples)
	l.Arms.ObserveTotals(totals, l.catalog.Action.Traits().Sells)
	if featured {
		l.fitExamples(examples)
	}
}

// costWeight is the most picks that one example's cost counts for. Prices move, so the first live costs should soon
// outweigh it.
const costWeight = 100

// teachCosts takes each pick to have held its max_cost. A bid holds itself instead, and the past's are not known, so
// its budgets learn only the size of a cost, which is where their first bids start.
func (l *Learner) teachCosts(e *decision.Example) {
	for _, charge := range e.Charges {
		most := float64(l.catalog.Arms.At(e.Arm).Costs()[charge.Resource])
		if most == 0 || !l.catalog.Limited(e.Arm, charge.Resource) {
			continue
		}
		if l.catalog.Action.Traits().Bids {
			l.pacer.TeachCost(e.Arm, charge.Resource, min(float64(charge.Amount)/e.Picks, most), e.Picks)
			continue
		}
		picks := min(e.Picks, costWeight)
		l.Arms.ObserveCost(e.Arm, charge.Resource, picks*most, picks*min(float64(charge.Amount)/e.Picks, most))
	}
}
