package budget

import (
	"cmp"
	"iter"
	"slices"

	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/fault"
	"example.com/paceline/internal/ledger"
	"example.com/paceline/internal/spec"
)

// IsRefund says that the adjustment names an arm of a decision, in place of a budget and amounts.
func (a *Adjustment) IsRefund() bool { return a.Decision != "" || a.Arm != "" || a.Resource != "" }

func (a *Adjustment) checkRefund() error {
	if a.Budget != "" || a.Day != "" || a.Spent != 0 || a.Assumed != 0 {
		return fault.Invalid("decision_id", "and arm_id must not be set together with budget_id, day, spent or assumed")
	}
	return cmp.Or(spec.CheckID("decision_id", a.Decision), spec.CheckID("arm_id", a.Arm))
}

// ErrRefundTooLate refuses to refund a decision that is no longer kept.
var ErrRefundTooLate = fault.New(fault.WindowClosed, "decision_id", "the decision has left the feedback window, "+
	"and its cost is no longer kept: refund each budget by budget_id, day and spent, or with the adjust command")

// Payers yields each budget that has paid for a pick, with what it paid.
func (b *Books) Payers(d *decision.Decision, position int) iter.Seq2[int, decision.Payment] {
	return func(yield func(int, decision.Payment) bool) {
		for _, paid := range d.Payments {
			for i := 0; paid.Position == position && i < len(d.Claims); i++ {
				claim := &d.Claims[i]
				counts := b.catalog.Budgets.At(claim.Budget).ResourceIndex() == paid.Resource
				if counts && claim.Covers(position) && !yield(claim.Budget, paid) {
					return
				}
			}
		}
	}
}

// PlanRefund returns the position of a pick whose cost can be given back.
func (b *Books) PlanRefund(d *decision.Decision, arm string) (position int, err error) {
	if !b.catalog.Action.Traits().Picks {
		return 0, fault.Invalid("decision_id", "is of an allocation: give the cost to restate")
	}
	position = slices.IndexFunc(d.Arms, func(index int) bool { return b.catalog.Arms.At(index).ID == arm })
	if position < 0 {
		return 0, fault.Invalid("arm_id", "%.80q was not picked in this decision", arm)
	}
	err = fault.Invalid("arm_id", "%.80q has no cost to refund: no budget has paid for it, or it has been refunded",
		arm)
	for budget, paid := range b.Payers(d, position) {
		if spent := b.accounts.At(budget).On(d.Day).Spent; spent < paid.Amount {
			return 0, fault.Invalid("arm_id",
				"%.80q cost %d, but after other refunds budget %q has only %d spent on %s",
				arm, paid.Amount, b.catalog.Budgets.At(budget).ID, spent, d.Day)
		}
		err = nil
	}
	return position, err
}

// Refund takes a pick's cost off every budget that paid it, on the day of its decision.
func (b *Books) Refund(d *decision.Decision, position int) {
	for budget, paid := range b.Payers(d, position) {
		b.giveBack(d, budget, paid)
	}
	d.Payments = slices.DeleteFunc(d.Payments, func(paid decision.Payment) bool { return paid.Position == position })
}

func (b *Books) giveBack(d *decision.Decision, budget int, paid decision.Payment) {
	account := b.accounts.Edit(budget)
	limits, _ := b.limits(budget)
	account.Forgive(paid.Amount, account.On(d.Day).Spent, limits)
	account.Add(d.Day, ledger.Tally{Spent: -paid.Amount})
	b.addSpend(budget, d.Day, d.Arms[paid.Position], Spend{Spent: -paid.Amount, Charges: -paid.Charges})
}

// notePayments keeps in a decision what its arms have just cost. An impression is no payment: it stays counted.
// A share that cost nothing has one, as that may be restated.
func (b *Books) notePayments(d *decision.Decision, s *Settlement) {
	if s.Sum != nil || b.catalog.BuiltIn(s.Hold.Resource) {
		return
	}
	for position, settled := range s.Arms {
		if settled.Cost > 0 || settled.Freed > 0 && len(d.Shares) > 0 {
			d.Pay(position, s.Hold.Resource, settled.Cost)
		}
	}
}
