package budget

import (
	"slices"

	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/ledger"
)

// chargeClicks charges each pick that is clicked for the first time. Every budget that covers it pays the same: its
// price, or as much as the tightest has left on the decision's day. The rest is waived.
func (b *Books) chargeClicks(d *decision.Decision, u *decision.Update, s *Settlement) {
	for i := range u.Results {
		if result := &u.Results[i]; result.Clicked && !d.Has(result.Position, decision.Clicked) {
			d.Set(result.Position, decision.Clicked)
			s.Clicks = append(s.Clicks, result.Position)
		}
	}
	slices.Sort(s.Clicks) // The top slot pays first, however the report lists them.
	for _, position := range s.Clicks {
		cost := d.Prices[position]
		for claim := range b.claimsOn(d, s) {
			if claim.Covers(position) {
				cost = min(cost, b.accounts.At(claim.Budget).Room(b.billingLimits(claim), d.Day))
			}
		}
		s.Arms[position] = ledger.Settlement{Cost: cost, Waived: d.Prices[position] - cost}
		for claim := range b.claimsOn(d, s) {
			if claim.Covers(position) && d.Prices[position] > 0 {
				change := b.accounts.Edit(claim.Budget).Bill(d.Day, s.Arms[position])
				b.addSpend(claim.Budget, d.Day, d.Arms[position], spendOf(s.Arms[position], change))
			}
		}
	}
	b.notePayments(d, s)
}

// billingLimits are a budget's present ones or, once it has been removed, those that it had at the decision.
func (b *Books) billingLimits(claim *decision.Claim) ledger.Limits {
	if limits, inForce := b.limits(claim.Budget); inForce {
		return limits
	}
	return claim.Limits
}
