// Package ledger keeps a budget's money: holds, settlement, expiry and days, in integers only.
// Fields with a msg tag are stored: their numbers and meanings are a file format.
package ledger

import (
	"cmp"
	"math"
	"slices"
)

const (
	// MaxAmount bounds one cost or max_cost. A float64 holds it exactly.
	MaxAmount = 1_000_000_000_000_000
	// Ceiling bounds all that one account may count, so that no sum here can overflow.
	Ceiling = 4_000_000_000_000_000_000
	// Unlimited stands for a limit that is not set.
	Unlimited = math.MaxInt64
)

// Day is a calendar day, counted from 1970-01-01.
type Day int32

// Tally is what counts against a limit.
type Tally struct {
	Spent int64 `msg:"1,omitempty"`
	// Assumed is holds that timed out, and count as spent until reported.
	Assumed int64 `msg:"2,omitempty"`
	Held    int64 `msg:"3,omitempty"`
}

// Booked is what is gone, as far as is known.
func (t Tally) Booked() int64 { return t.Spent + t.Assumed }

// Committed is what may be gone, at worst.
func (t Tally) Committed() int64 { return t.Booked() + t.Held }

// Add adds a change.
func (t *Tally) Add(change Tally) {
	t.Spent += change.Spent
	t.Assumed += change.Assumed
	t.Held += change.Held
}

// Limits are a budget's caps.
type Limits struct {
	Total int64 `msg:"1"`
	Daily int64 `msg:"2"`
	// Overdraft is how far holds may pass either limit.
	Overdraft int64 `msg:"3,omitempty"`
}

// Account is one budget's money.
type Account struct {
	Total Tally `msg:"1"`
	// Overrun is cost beyond the limits in force.
	Overrun int64 `msg:"2,omitempty"`
	// Unheld is cost that no hold covered.
	Unheld int64 `msg:"3,omitempty"`
	// Days are those that can still change, in order.
	Days []DayTally `msg:"4,omitempty"`
}

// DayTally is the money of the decisions made on one day.
type DayTally struct {
	Day   Day   `msg:"1"`
	Tally Tally `msg:"2"`
}

func (a *Account) find(day Day) (int, bool) {
	return slices.BinarySearchFunc(a.Days, day, func(d DayTally, day Day) int { return cmp.Compare(d.Day, day) })
}

// On returns a day's tally.
func (a *Account) On(day Day) Tally {
	if i, found := a.find(day); found {
		return a.Days[i].Tally
	}
	return Tally{}
}

// Add changes the total and a day's tally together.
func (a *Account) Add(day Day, change Tally) {
	i, found := a.find(day)
	if !found {
		a.Days = slices.Insert(a.Days, i, DayTally{Day: day})
	}
	a.Days[i].Tally.Add(change)
	a.Total.Add(change)
}

// ForgetBefore drops the tallies of earlier days. Their money stays in the total.
func (a *Account) ForgetBefore(day Day) {
	i, _ := a.find(day)
	a.Days = slices.Delete(a.Days, 0, i)
}

// Room is the most that a decision may hold today.
func (a *Account) Room(limits Limits, today Day) int64 {
	return max(0, min(room(a.Total, limits.Total, limits.Overdraft), room(a.On(today), limits.Daily, limits.Overdraft)))
}

// RoomWithoutHolds is what Room would be if every open hold were freed.
func (a *Account) RoomWithoutHolds(limits Limits, today Day) int64 {
	total, day := a.Total, a.On(today)
	total.Held, day.Held = 0, 0
	return max(0, min(room(total, limits.Total, limits.Overdraft), room(day, limits.Daily, limits.Overdraft)))
}

func room(t Tally, limit, overdraft int64) int64 {
	if t.Booked() >= limit {
		return 0
	}
	return min(min(limit, Ceiling)+min(overdraft, Ceiling), Ceiling) - t.Committed()
}

// Fits says whether that much more can be counted without overflow.
func (a *Account) Fits(amount int64) bool { return amount <= Ceiling-a.Total.Committed() }
