package budget

import (
	"cmp"
	"slices"

	"example.com/paceline/internal/fact"
	"example.com/paceline/internal/fault"
	"example.com/paceline/internal/ledger"
	"example.com/paceline/internal/spec"
)

// MaxReasonBytes bounds an adjustment's reason.
const MaxReasonBytes = 1024

// Adjustment books money outside any decision. It is stored for as long as its session.
type Adjustment struct {
	ID     string `record:"-"`
	Budget string
	// Day is YYYY-MM-DD, or empty for today.
	Day            string
	Spent, Assumed int64
	Reason         string
	// Decision and Arm name a pick to refund.
	Decision, Arm string
	// Resource and Cost restate what that arm of an allocation cost.
	Resource string
	Cost     int64
}

// Check refuses what is wrong whatever the books hold.
func (a *Adjustment) Check() error {
	size := func(field string, amount int64) error {
		if most := int64(ledger.Ceiling / 2); amount < -most || amount > most {
			return fault.New(fault.AmountOverflow, field, "is %d, and the limit is %d either way", amount, most)
		}
		return nil
	}
	switch {
	case len(a.Reason) > MaxReasonBytes:
		return fault.New(fault.LimitExceeded, "reason",
			"has %d bytes, and the limit is %d", len(a.Reason), MaxReasonBytes)
	case a.IsRefund():
		return cmp.Or(spec.CheckID("adjustment_id", a.ID), a.checkRefund())
	case a.Spent == 0 && a.Assumed == 0:
		return fault.Invalid("spent", "or assumed must be other than zero")
	}
	return cmp.Or(spec.CheckID("adjustment_id", a.ID), size("spent", a.Spent), size("assumed", a.Assumed))
}

// Find returns the index of a budget, which may have been removed.
func (v *View) Find(id string) (int, error) {
	budget, known := v.catalog.BudgetIndex(id)
	if !known {
		return 0, errNeverHad(id)
	}
	return budget, nil
}

// Applied says whether an adjustment has been applied before.
func (b *Books) Applied(a *Adjustment) (bool, error) {
	earlier, err := b.archive.Adjustment(a.ID)
	switch {
	case earlier == nil || err != nil:
		return false, err
	case *earlier != *a:
		return false, fault.New(fault.AdjustmentConflict, "adjustment_id", "%q was applied with other content", a.ID)
	}
	return true, nil
}

// PlanAdjustment returns an adjustment to one budget as a fact.
func (b *Books) PlanAdjustment(a *Adjustment) (*fact.Adjusted, error) {
	budget, err := b.Find(a.Budget)
	if err != nil {
		return nil, err
	}
	day, err := b.dayOf(a, budget)
	if err != nil {
		return nil, err
	}
	booked, err := b.bookedOn(budget, day)
	switch {
	case err != nil:
		return nil, err
	case !b.accounts.At(budget).Fits(max(a.Spent, 0) + max(a.Assumed, 0)):
		return nil, fault.New(fault.AmountOverflow, "spent", "would take the budget past %d", int64(ledger.Ceiling))
	case a.Spent < 0 && booked.Spent+a.Spent < 0:
		return nil, fault.Invalid("spent", "would refund more than the %d spent on %s", booked.Spent, day)
	case a.Assumed < 0 && booked.Assumed+a.Assumed < 0:
		return nil, fault.Invalid("assumed", "would write off more than the %d assumed on %s", booked.Assumed, day)
	}
	change := ledger.Tally{Spent: a.Spent, Assumed: a.Assumed}
	return &fact.Adjusted{Budget: budget, Day: day, Change: change, Booked: booked}, nil
}

// dayOf reads an adjustment's day. Before a flight begins, its first day counts as today.
func (b *Books) dayOf(a *Adjustment, budget int) (ledger.Day, error) {
	today := max(b.today, ledger.Day(b.calendar.Day(b.catalog.Dates().Start)))
	if a.Day == "" {
		return today, b.checkDayless(a, budget, today)
	}
	day, err := ledger.ParseDay(a.Day)
	switch {
	case err != nil:
		return 0, fault.Invalid("day", "%v", err)
	case day > today:
		return 0, fault.Invalid("day", "is in the future: the session's day is %s", today)
	}
	return day, nil
}

// checkDayless refuses a refund that names no day and may be another day's, as it would let today pass a daily limit.
// A budget that has been removed may come back with one.
func (b *Books) checkDayless(a *Adjustment, budget int, today ledger.Day) error {
	if limits, inForce := b.limits(budget); inForce && limits.Daily == ledger.Unlimited {
		return nil
	}
	total, todays := b.Total(budget), b.accounts.At(budget).On(today)
	if a.Spent < 0 && total.Spent != todays.Spent || a.Assumed < 0 && total.Assumed != todays.Assumed {
		return fault.Invalid("day", "is required, as a refund gives room back under that day's daily_limit: "+
			"name the day of the cost (today is %s)", today)
	}
	return nil
}

// archived says that a day has left a budget's account, if it was ever in it.
func (b *Books) archived(budget int, day ledger.Day) bool {
	isDay := func(d ledger.DayTally) bool { return d.Day == day }
	return day < b.FirstOpenDay() && !slices.ContainsFunc(b.accounts.At(budget).Days, isDay)
}

func (b *Books) bookedOn(budget int, day ledger.Day) (ledger.Tally, error) {
	if b.archived(budget, day) {
		return b.archive.FinalDay(b.catalog.Budgets.At(budget).ID, day)
	}
	return b.accounts.At(budget).On(day), nil
}

// Adjust books an adjustment.
func (b *Books) Adjust(a *fact.Adjusted) {
	account, row := b.accounts.Edit(a.Budget), SpendKey{Budget: b.catalog.Budgets.At(a.Budget).ID, Day: a.Day}
	if b.archived(a.Budget, a.Day) {
		account.Recall(ledger.DayTally{Day: a.Day, Tally: a.Booked})
	}
	if a.Change.Spent < 0 {
		limits, _ := b.limits(a.Budget)
		account.Forgive(-a.Change.Spent, a.Booked.Spent, limits)
	}
	account.Add(a.Day, a.Change)
	b.archiveFinalDays(a.Budget)
	if a.Day < b.FirstOpenDay() {
		row.CorrectedOn = b.today
	}
	addTo(&b.spend, row, Spend{Spent: a.Change.Spent, Assumed: a.Change.Assumed})
}
