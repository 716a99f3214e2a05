package session

// shortfallShare is the inverse of the part of a goal that may look lost before that is trouble.
const shortfallShare = 20

// Behind says whether over a twentieth of a goal looks set to go undelivered.
func (b *BudgetStatus) Behind() bool { return b.Shortfall > b.Limit/shortfallShare }

func (b *BudgetStatus) troubled() bool { return b.Overrun > 0 || b.Behind() }

// Troubled returns the budgets that have overrun or are behind.
func (s *Session) Troubled() (troubled []BudgetStatus) {
	for b := range s.liveBudgets() {
		if b.Account.Overrun == 0 && b.spec.Pacing != Goal {
			continue
		}
		if status := s.budgetStatus(b); status.troubled() {
			troubled = append(troubled, status)
		}
	}
	return troubled
}

// Summary is a Status without its arms, and with only some of its budgets.
type Summary struct {
	Status
	Decisions int64
	// Omitted counts the budgets left out.
	Omitted int
}

// Summary returns the session's totals, and adds sound budgets to some troubled ones until there are so many.
func (s *Session) Summary(troubled []BudgetStatus, budgets int) Summary {
	status := s.totals()
	status.Budgets = troubled
	for b := range s.liveBudgets() {
		if len(status.Budgets) == budgets {
			break
		}
		if sound := s.budgetStatus(b); !sound.troubled() {
			status.Budgets = append(status.Budgets, sound)
		}
	}
	return Summary{status, s.header.Decisions, len(s.config.Spec.Budgets) - len(status.Budgets)}
}

// LastDecided returns the real time of the last decision; zero with a replay clock.
func (s *Session) LastDecided() int64 {
	if s.config.Spec.ReplayClock {
		return 0
	}
	return s.header.LastDecided
}
