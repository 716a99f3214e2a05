package allocate

import (
	"slices"

	"example.com/paceline/internal/optimizer/feasible"
)

// mustFill says that every arm loses and that there is no money to hold back. Rewards are then costs to be kept low,
// and the traffic still has to go somewhere. Where all arms cost money, they may as well be profits that never came.
func (l *Learner) mustFill(region *feasible.Region) bool {
	free := func(arm int) bool { return region.Max[arm] > 0 && len(l.catalog.Arms.At(arm).Budgets()) == 0 }
	competing := l.catalog.Slots < len(l.armIDs)
	return l.History.AllLose(l.setting.Region.Max) &&
		(len(l.catalog.BudgetOrder()) == 0 || competing && slices.ContainsFunc(l.catalog.ArmOrder(), free))
}
