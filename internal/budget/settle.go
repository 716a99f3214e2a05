package budget

import (
	"iter"

	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/fault"
	"example.com/paceline/internal/ledger"
)

// CheckOverflow refuses an update that the accounts could not count. It is cautious: it takes each budget to
// bear all of the cost.
func (b *Books) CheckOverflow(d *decision.Decision, u *decision.Update) error {
	total := int64(len(u.Results))
	add := func(charges []decision.Charge) {
		for _, charge := range charges {
			total = min(total+charge.Amount, ledger.Ceiling+1)
		}
	}
	add(u.Sums)
	for i := range u.Results {
		add(u.Results[i].Charges)
	}
	for _, claim := range d.Claims {
		if total > 0 && !b.accounts.At(claim.Budget).Fits(total) {
			return fault.New(fault.AmountOverflow, "costs",
				"would take budget %q past %d", b.catalog.Budgets.At(claim.Budget).ID, int64(ledger.Ceiling))
		}
	}
	return nil
}

// Settle books an update's costs, and frees the holds that it settles. The result is valid until the next call.
func (b *Books) Settle(d *decision.Decision, u *decision.Update) []Settlement {
	b.postings.reset()
	for i := range d.Holds {
		s := b.postings.add(&d.Holds[i])
		s.Sum = decision.FindCharge(u.Sums, s.Hold.Resource)
		switch {
		case b.catalog.Sells(s.Hold.Resource):
			b.chargeClicks(d, u, s)
			continue
		case s.Sum != nil:
			freeInTurn(s, u.More)
		case !b.freeByArm(d, u, s):
			b.postings.dropLast()
			continue
		}
		b.notePayments(d, s)
		for claim := range b.claimsOn(d, s) {
			if s.Sum != nil {
				b.bookSum(d, claim, s)
			} else {
				b.bookByArm(d, claim, s)
			}
		}
	}
	return b.postings.settlements
}

// Overran says whether the last Settle booked cost beyond a limit.
func (b *Books) Overran() bool { return b.postings.overran }

// claimsOn yields a decision's claims on a settlement's resource, and notes whether they all release.
func (b *Books) claimsOn(d *decision.Decision, s *Settlement) iter.Seq[*decision.Claim] {
	return func(yield func(*decision.Claim) bool) {
		s.Released = true
		for i := range d.Claims {
			claim := &d.Claims[i]
			if b.catalog.Budgets.At(claim.Budget).ResourceIndex() != s.Hold.Resource {
				continue
			}
			s.Released = s.Released && claim.Release
			if !yield(claim) {
				return
			}
		}
	}
}

// freeInTurn sets a sum against each arm's hold until it is used up.
func freeInTurn(s *Settlement, more bool) {
	left := s.Sum.Amount
	for position := range s.Arms {
		s.Arms[position].Freed = ledger.Settle(&s.Hold.Amounts[position], left, more).Freed
		left -= min(left, s.Arms[position].Freed)
	}
}

// freeByArm sets each result against its arm's hold, and says whether any bears on the resource.
func (b *Books) freeByArm(d *decision.Decision, u *decision.Update, s *Settlement) (touched bool) {
	impressions := b.catalog.BuiltIn(s.Hold.Resource)
	for i := range u.Results {
		result, cost := &u.Results[i], int64(0)
		switch charge := decision.FindCharge(result.Charges, s.Hold.Resource); {
		case charge != nil:
			cost = charge.Amount
		case impressions && result.Shown() && !d.Has(result.Position, decision.Shown):
			cost = 1
		case result.Shown():
			continue // Its cost is still to come.
		}
		s.Arms[result.Position] = ledger.Settle(&s.Hold.Amounts[result.Position], cost, u.More && result.Shown())
		touched = true
	}
	return touched
}

func (b *Books) bookByArm(d *decision.Decision, claim *decision.Claim, s *Settlement) {
	for position := range d.Positions(claim) {
		if settled := s.Arms[position]; settled != (ledger.Settlement{}) {
			change := b.book(d, s, Entry{Claim: claim, Position: position, Settled: settled})
			b.addSpend(claim.Budget, d.Day, d.Arms[position], spendOf(settled, change))
		}
	}
}

// bookSum books a cost that has no arm. What was assumed is still taken back from the arms on which it stood.
func (b *Books) bookSum(d *decision.Decision, claim *decision.Claim, s *Settlement) {
	whole := ledger.Settlement{Cost: s.Sum.Amount}
	for _, settled := range s.Arms {
		whole.Freed += settled.Freed
	}
	corrected := -b.book(d, s, Entry{Claim: claim, Position: WholeDecision, Settled: whole}).Assumed
	for position := 0; corrected > 0 && position < len(s.Arms); position++ {
		taken := min(corrected, s.Arms[position].Freed)
		b.addSpend(claim.Budget, d.Day, d.Arms[position], Spend{Assumed: -taken})
		corrected -= taken
	}
	b.addSpend(claim.Budget, d.Day, noArm, spendOf(whole, ledger.Tally{Spent: whole.Cost}))
}

// book completes an entry, and returns its change to the account.
func (b *Books) book(d *decision.Decision, s *Settlement, entry Entry) ledger.Tally {
	account, limits := b.accounts.Edit(entry.Claim.Budget), entry.Claim.Limits
	if present, inForce := b.limits(entry.Claim.Budget); inForce {
		limits = limits.Looser(present)
	}
	overrun := account.Overrun
	entry.Change = account.Book(d.Day, entry.Settled, d.Standing(entry.Claim), limits)
	entry.After = account.Total
	b.postings.overran = b.postings.overran || account.Overrun > overrun
	b.noteOverrun(entry.Claim.Budget)
	s.Entries = append(s.Entries, entry)
	return entry.Change
}

// TimeOut ends a decision's holds. Their amounts stay in it, for a late report to correct. The result is valid
// until the next call.
func (b *Books) TimeOut(d *decision.Decision) []Settlement {
	b.postings.reset()
	for i := range d.Holds {
		s := b.postings.add(&d.Holds[i])
		s.TimedOut = true
		for position, amount := range s.Hold.Amounts {
			s.Arms[position].Freed = amount
		}
		for claim := range b.claimsOn(d, s) {
			for position := range d.Positions(claim) {
				if settled := s.Arms[position]; settled.Freed > 0 {
					account := b.accounts.Edit(claim.Budget)
					change := account.Lapse(d.Day, settled.Freed, claim.AfterTimeout())
					s.Entries = append(s.Entries, Entry{claim, position, settled, change, account.Total})
					b.addSpend(claim.Budget, d.Day, d.Arms[position], spendOf(settled, change))
				}
			}
		}
	}
	d.HoldUntil = 0
	return b.postings.settlements
}
