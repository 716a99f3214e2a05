package budget

import "example.com/paceline/internal/ledger"

// SpendKey names one row of a budget's spend. A budget's rows add up to its account. It has ids, as an index may go
// to another budget or arm before the row is written.
type SpendKey struct {
	Budget string
	Day    ledger.Day
	// CorrectedOn is the day on which an adjustment was made, if Day was final by then. Such money has rows of its
	// own, as those of a final day must not change.
	CorrectedOn ledger.Day
	// Arm is empty for adjustments, and for cost that came as one sum.
	Arm string
}

// Spend is the money in a row, or a change to it.
type Spend struct {
	Spent, Assumed int64
	// Charges counts the reported costs above zero in Spent, and Waived is cost that was not billed.
	Charges, Waived int64
}

// Add adds a change.
func (s *Spend) Add(change Spend) {
	s.Spent += change.Spent
	s.Assumed += change.Assumed
	s.Charges += change.Charges
	s.Waived = min(s.Waived+change.Waived, ledger.Ceiling)
}

// spendOf returns what a settlement adds to its row, given its change to the account.
func spendOf(settled ledger.Settlement, change ledger.Tally) Spend {
	return Spend{Spent: change.Spent, Assumed: change.Assumed, Charges: min(settled.Cost, 1), Waived: settled.Waived}
}

// placedKey is a SpendKey of indices, which is quicker to look up. It holds until the next edit.
type placedKey struct {
	budget, arm int32
	day         ledger.Day
}

// noArm is the arm of cost that came as one sum.
const noArm = -1

func (b *Books) addSpend(budget int, day ledger.Day, arm int, change Spend) {
	addTo(&b.placedSpend, placedKey{int32(budget), int32(arm), day}, change)
}

func addTo[Key comparable](rows *map[Key]Spend, key Key, change Spend) {
	if change == (Spend{}) {
		return
	}
	if *rows == nil {
		*rows = map[Key]Spend{}
	}
	sum := (*rows)[key]
	sum.Add(change)
	(*rows)[key] = sum
}

// nameSpend moves the spend that is kept by indices to its ids.
func (b *Books) nameSpend() {
	if b.spend == nil && len(b.placedSpend) > 0 {
		b.spend = make(map[SpendKey]Spend, len(b.placedSpend))
	}
	for placed, added := range b.placedSpend {
		key := SpendKey{Budget: b.catalog.Budgets.At(int(placed.budget)).ID, Day: placed.day}
		if placed.arm != noArm {
			key.Arm = b.catalog.Arms.At(int(placed.arm)).ID
		}
		addTo(&b.spend, key, added)
	}
	b.placedSpend = nil
}

// SpendChanged counts the rows that TakeSpend would return, and may count some twice.
func (b *Books) SpendChanged() int { return len(b.spend) + len(b.placedSpend) }

// TakeSpend returns what has been added to each row since it was last called. The books keep no row's sum, so
// that booking a cost never waits for the store.
func (b *Books) TakeSpend() map[SpendKey]Spend {
	b.nameSpend()
	added := b.spend
	b.spend = nil
	return added
}
