package pick

import "example.com/paceline/internal/prefetch"

// mostPrefetched is how many arms' state fits the processor's cache with room to spare.
const mostPrefetched = 256

// Up to fewBudgets are shared by most arms, and are not worth asking for with each.
const fewBudgets = 8

// Prefetch starts to load what a round or a report will read of some arms and their budgets. Each loop follows the
// pointers in what the one before has asked for.
func (l *Learner) Prefetch(arms []int) {
	arms = arms[:min(len(arms), mostPrefetched)]
	whole := len(arms) <= l.catalog.Slots || !l.catalog.Action.Traits().Scored || l.catalog.Regularizer.Kind != 0
	for _, arm := range arms {
		if record := &l.Arms.Records[arm]; whole {
			prefetch.Value(l.catalog.Arms.At(arm))
			prefetch.Value(record)
		} else {
			prefetch.Value(&record.Usage)
			prefetch.Value(&record.Correction)
		}
	}
	for _, arm := range arms {
		prefetch.Slice(l.catalog.Arms.At(arm).Costs())
		prefetch.Slice(l.catalog.Arms.At(arm).Budgets())
		prefetch.Slice(l.Arms.Records[arm].Usage)
	}
	if l.catalog.Budgets.Len() <= fewBudgets {
		return
	}
	for _, arm := range arms {
		for _, budget := range l.catalog.Arms.At(arm).Budgets() {
			prefetch.Value(l.catalog.Budgets.At(budget))
			prefetch.Value(l.pacer.Budgets.At(budget))
			l.books.PrefetchAccount(budget)
		}
	}
	for _, arm := range arms {
		for _, budget := range l.catalog.Arms.At(arm).Budgets() {
			l.books.PrefetchDays(budget)
		}
	}
}
