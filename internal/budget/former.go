package budget

import (
	"example.com/paceline/internal/fact"
	"example.com/paceline/internal/fault"
	"example.com/paceline/internal/ledger"
	"example.com/paceline/internal/spec"
)

// Former is what is kept on disk of a removed budget once its index has gone to another. If it comes back, it has
// spent what it had, in all and today.
type Former struct {
	Resource string
	Account  ledger.Account
}

// Resources returns what each of some budgets counts, whether the session has it or has had it.
func (b *Books) Resources(ids []string) (map[string]string, error) {
	resources := map[string]string{}
	var unknown []string
	for _, id := range ids {
		if budget, known := b.catalog.BudgetIndex(id); known {
			resources[id] = b.catalog.Budgets.At(budget).Resource
		} else if len(unknown) == 0 || unknown[len(unknown)-1] != id {
			unknown = append(unknown, id)
		}
	}
	formers, err := b.archive.FormerBudgets(unknown)
	if err != nil {
		return nil, err
	}
	for _, id := range unknown {
		former, found := formers[id]
		if !found {
			return nil, errNeverHad(id)
		}
		resources[id] = former.Resource
	}
	return resources, nil
}

func errNeverHad(id string) error {
	return fault.New(fault.BudgetNotFound, "budget_id", "the session has never had a budget %.80q", id)
}

// Returning returns the accounts that the budgets of a change bring back from disk.
func Returning(change *spec.Change, formers map[string]Former) (returned []fact.Returned) {
	for i := range change.Budgets {
		if former, found := formers[change.Budgets[i].ID]; found {
			returned = append(returned, fact.Returned{Budget: change.Budgets[i].Index, Account: former.Account})
		}
	}
	return returned
}

// BeforeEdit archives the accounts of the budgets whose indices a change gives to others, and opens those that return.
func (b *Books) BeforeEdit(change *spec.Change, returned []fact.Returned) {
	b.nameSpend()
	for i := range change.Budgets {
		entry := &change.Budgets[i]
		b.accounts.Grow(entry.Index + 1)
		if entry.Index < b.catalog.Budgets.Len() && b.catalog.Budgets.At(entry.Index).ID != entry.ID {
			old, account := b.catalog.Budgets.At(entry.Index), b.accounts.Edit(entry.Index)
			b.archive.PutFormerBudget(old.ID, &Former{old.Resource, *account})
			*account = ledger.Account{}
		}
	}
	for _, r := range returned {
		*b.accounts.Edit(r.Budget) = r.Account
		b.noteOverrun(r.Budget)
	}
}
