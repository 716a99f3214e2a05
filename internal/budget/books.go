package budget

import (
	"slices"

	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/ledger"
	"example.com/paceline/internal/pacing"
	"example.com/paceline/internal/spec"
	"example.com/paceline/internal/tracked"
)

// Archive is where the books keep what grows with a session's history.
type Archive interface {
	// FinalDay returns what a budget booked on a day that has left its account.
	FinalDay(budget string, day ledger.Day) (ledger.Tally, error)
	PutFinalDay(budget string, day ledger.DayTally)
	// Adjustment returns the one that was applied under an id, or nil.
	Adjustment(id string) (*Adjustment, error)
	// FormerBudgets returns those of some budgets that have been archived.
	FormerBudgets(ids []string) (map[string]Former, error)
	PutFormerBudget(id string, former *Former)
}

// Books are a session's accounts.
type Books struct {
	View
	archive Archive
	// closed is the time before which decisions take no more reports. Today lasts from midnight until tomorrow.
	closed, midnight, tomorrow int64
	spend                      map[SpendKey]Spend
	placedSpend                map[placedKey]Spend
	// allocationClaims are those of every allocation, until the next edit.
	allocationClaims []decision.Claim
	claimOf          []int32
	postings         postings
}

// NewBooks returns empty books. Reshape must follow each change of the catalog.
func NewBooks(catalog *spec.Catalog, archive Archive) *Books {
	return &Books{View: View{catalog: catalog}, archive: archive}
}

// Accounts returns the state for a checkpoint to write or restore.
func (b *Books) Accounts() *tracked.Slice[ledger.Account] { return &b.accounts }

// Restore works out what rests on accounts that were read back.
func (b *Books) Restore() {
	for budget := range b.accounts.Len() {
		b.noteOverrun(budget)
	}
}

func (b *Books) noteOverrun(budget int) {
	if b.HasOverrun(budget) {
		b.overrun.Add(budget)
	}
}

// Reshape follows the catalog, and sets the clock.
func (b *Books) Reshape(now, closed int64) {
	b.accounts.Grow(b.catalog.Budgets.Len())
	b.calendar, b.stretch, b.tomorrow = pacing.StoredCalendar(b.catalog.Zone()), pacing.Stretch{}, 0
	b.SetClock(now, closed)
	if !b.catalog.Action.Traits().Picks {
		b.allocationClaims = b.claims(nil, b.catalog.ArmOrder())
	}
}

// SetClock sets the present, and the time before which decisions take no more reports.
func (b *Books) SetClock(now, closed int64) {
	b.now, b.closed = now, closed
	if !b.stretch.Has(now) {
		b.stretch = b.calendar.StretchAt(now)
	}
	if now >= b.tomorrow || now < b.midnight {
		today := b.calendar.Day(now)
		b.today, b.midnight, b.tomorrow = ledger.Day(today), b.calendar.Midnight(today), b.calendar.Midnight(today+1)
	}
}

// FirstOpenDay is the first that reports can still change.
func (b *Books) FirstOpenDay() ledger.Day { return ledger.Day(b.calendar.Day(b.closed)) }

// Booked returns what a budget has spent or assumed.
func (b *Books) Booked(budget int) int64 { return b.Total(budget).Booked() }

// ReopensDay says whether a move to another time zone would open a day that may have been listed as final.
func (b *Books) ReopensDay(zone string) bool {
	hasSpend := slices.ContainsFunc(b.accounts.All(), func(a ledger.Account) bool { return a.Total.Booked() != 0 })
	return hasSpend && ledger.Day(pacing.StoredCalendar(zone).Day(b.closed)) < b.FirstOpenDay()
}

// archiveFinalDays keeps an account as small as its feedback window.
func (b *Books) archiveFinalDays(budget int) {
	account, firstOpen := b.accounts.Edit(budget), b.FirstOpenDay()
	for _, day := range account.Days {
		if day.Day < firstOpen {
			b.archive.PutFinalDay(b.catalog.Budgets.At(budget).ID, day)
		}
	}
	account.ForgetBefore(firstOpen)
}

// limits returns the limits in force. A budget that has been removed has none.
func (b *Books) limits(budget int) (limits ledger.Limits, inForce bool) {
	if entry := b.catalog.Budgets.At(budget); !entry.Removed {
		return entry.Limits, true
	}
	return ledger.Limits{Total: ledger.Unlimited, Daily: ledger.Unlimited}, false
}
