package allocate

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/paceline/internal/optimizer/feasible"
)

// mostRoundsLeft stands for the rounds of a budget with no end.
const mostRoundsLeft = 1e6

// mustFill says that every arm loses and that there is no money to hold back. Rewards are then costs to be kept low,
// and the traffic still has to go somewhere. Where arms compete for slots, a budget that cannot bind, or that leaves
// some arm free, is only a safeguard.
func (l *Learner) mustFill(region *feasible.Region, round int64) bool {
	if !l.History.AllLose(l.setting.Region.Max) {
		return false
	}
	// Money that has been held back must not come to seem ample.
	unfilled := max(float64(round-1)-floats.Sum(l.History.Plays.Shares)/region.Slots, 0)
	binds := func(budget int) bool {
		left := min(l.roundsLeft(budget, &region.Constraints[budget], round), mostRoundsLeft)
		return float64(l.books.RoomWithoutHolds(budget)) < l.setting.WorstCosts[budget]*(unfilled+left)
	}
	free := func(arm int) bool {
		return region.Max[arm] > 0 && !slices.ContainsFunc(l.catalog.Arms.At(arm).Budgets(), binds)
	}
	competing := l.catalog.Slots < len(l.armIDs)
	return len(l.catalog.BudgetOrder()) == 0 || competing && slices.ContainsFunc(l.catalog.ArmOrder(), free)
}
