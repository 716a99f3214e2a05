package session

import (
	"iter"
	"math"

	"example.com/paceline/internal/ledger"
)

// Status is a snapshot of a session. It mirrors the API's Status.
type Status struct {
	Rounds, Reports, OpenDecisions int64
	Reward, Objective              float64
	Regret                         Regret
	Budgets                        []BudgetStatus
	Arms                           []ArmStatus
}

// BudgetStatus is one budget's money and pace.
type BudgetStatus struct {
	ID string
	// Limit and Remaining are the total's or, where there is only a daily limit, today's.
	Limit, Remaining int64
	ledger.Tally
	Overrun, Unheld, SpentToday, Planned, Shortfall int64
	Price                                           float64
}

// ArmStatus is one arm's shares and reward.
type ArmStatus struct {
	ID                       string
	Share, MeanShare, Reward float64
}

// Status returns a snapshot, without the regret.
func (s *Session) Status() Status {
	status := s.totals()
	for _, slot := range s.order {
		share, shares, reward := s.policy.standing(slot)
		if s.dormant(slot) {
			share = 0
		}
		status.Arms = append(status.Arms, ArmStatus{s.config.Arms[slot].ID, share, max(shares, 0) / float64(max(s.header.Rounds, 1)), reward})
	}
	for b := range s.liveBudgets() {
		status.Budgets = append(status.Budgets, s.budgetStatus(b))
	}
	return status
}

func (s *Session) totals() Status {
	return Status{
		Rounds: s.header.Rounds, Reports: s.header.Reports, OpenDecisions: int64(s.open.Len()),
		Reward: s.header.Reward, Objective: s.objective(),
	}
}

// liveBudgets yields the budgets that have not been removed, in the spec's order.
func (s *Session) liveBudgets() iter.Seq[*budget] {
	return func(yield func(*budget) bool) {
		for i := range s.config.Spec.Budgets {
			if !yield(&s.budgets[s.budgetSlots[s.config.Spec.Budgets[i].ID]]) {
				return
			}
		}
	}
}

func (s *Session) budgetStatus(b *budget) BudgetStatus {
	account, today := &b.Account, b.Account.On(s.today())
	status := BudgetStatus{ID: b.spec.ID, Tally: account.Total, Overrun: account.Overrun, Unheld: account.Unheld, SpentToday: today.Spent}
	limits, counted := b.spec.Limits, account.Total
	if status.Limit = limits.Total; limits.Total == ledger.Unlimited && limits.Daily != ledger.Unlimited {
		status.Limit, counted = limits.Daily, today
	}
	status.Remaining = max(status.Limit-counted.Committed(), 0)
	status.Planned = wholeAmount(s.planned(b))
	price, filled := s.policy.price(b)
	if s.outOfDates(b) == 0 {
		status.Price = price
	}
	if b.spec.Pacing == Goal && b.paced() {
		if s.starved(b) {
			filled = 0
		}
		status.Shortfall = wholeAmount(s.horizon.Undelivered(s.plan(b), filled))
	}
	return status
}

func wholeAmount(amount float64) int64 { return int64(math.Round(min(max(amount, 0), ledger.Ceiling))) }

// planned is what the plan would have spent by now. A budget that is only a cap may spend it all.
func (s *Session) planned(b *budget) float64 {
	plan := s.plan(b)
	switch {
	case !b.paced():
		return min(plan.Total, plan.Used-plan.UsedToday+plan.Daily)
	case !b.running:
		return b.Anchor.Used
	}
	return s.horizon.Planned(plan, b.Anchor)
}

// objective is the reward plus rounds times r at the mean action.
func (s *Session) objective() float64 {
	if s.header.Rounds == 0 || s.config.Spec.Regularizer.Kind == 0 {
		return s.header.Reward
	}
	rounds, mean := float64(s.header.Rounds), make([]float64, len(s.arms))
	for slot := range mean {
		_, shares, reward := s.policy.standing(slot)
		if mean[slot] = shares / rounds; s.config.Spec.Regularizer.Kind == SantaClaus {
			mean[slot] = reward / rounds
		}
	}
	return s.header.Reward + rounds*s.regularizer.Value(mean)
}
