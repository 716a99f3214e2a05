package session

import (
	"iter"
	"slices"
)

// shortfallShare is the inverse of the part of a goal that may look lost before that is trouble.
const shortfallShare = 20

// Vitals is the little that is known of every session, even of one that rests on disk.
type Vitals struct {
	ID     string
	Rounds int64
	// Served is about when it last had a round or a report.
	Served int64
	// Troubled are its budgets that have overrun or are behind. They must not be changed.
	Troubled []BudgetStatus
	reports  int64
}

// Behind says whether over a twentieth of a goal looks set to go undelivered.
func (b *BudgetStatus) Behind() bool { return b.Shortfall > b.Limit/shortfallShare }

func (b *BudgetStatus) troubled() bool { return b.Overrun > 0 || b.Behind() }

// Survey yields the vitals of every session, in no order. It reads nothing from the store, and
// looks again only at sessions that have been called since the last time.
func (m *Manager) Survey() iter.Seq[Vitals] {
	return func(yield func(Vitals) bool) {
		for _, e := range m.all() {
			e.mu.Lock()
			e.takeVitals()
			vitals, gone := e.vitals, e.gone
			e.mu.Unlock()
			if vitals.ID = e.id; !gone && !yield(vitals) {
				return
			}
		}
	}
}

// takeVitals brings a locked entry's vitals up to date.
func (e *entry) takeVitals() {
	s, v := e.session, &e.vitals
	if s == nil || e.surveyed {
		return
	}
	if h := &s.header; h.Rounds != v.Rounds || h.Reports != v.reports {
		if v.Rounds, v.reports, v.Served = h.Rounds, h.Reports, e.used.Load(); !s.config.Spec.ReplayClock {
			v.Served = max(v.Served, h.LastDecided)
		}
	}
	e.surveyed, v.Troubled = true, nil
	for b := range s.liveBudgets() {
		if b.Account.Overrun == 0 && b.spec.Pacing != Goal {
			continue
		}
		if status := s.budgetStatus(b); status.troubled() {
			v.Troubled = append(v.Troubled, status)
		}
	}
}

// Summary is a Status without its arms, and with only some of its budgets.
type Summary struct {
	Status
	Decisions int64
	// Omitted counts the budgets left out.
	Omitted int
}

// Summary returns a session's totals and at most so many budgets, the troubled ones first. It says
// whether the session is in memory; if not, it gives troubled budgets alone. It solves nothing.
func (m *Manager) Summary(id string, budgets int) (_ Summary, resident bool) {
	e := m.lock(id)
	if e == nil {
		return Summary{}, false
	}
	defer e.mu.Unlock()
	e.takeVitals()
	shown := slices.Clone(e.vitals.Troubled[:min(budgets, len(e.vitals.Troubled))])
	s := e.session
	if s == nil {
		return Summary{Status: Status{Budgets: shown}, Omitted: len(e.vitals.Troubled) - len(shown)}, false
	}
	for b := range s.liveBudgets() {
		if len(shown) == budgets {
			break
		}
		if status := s.budgetStatus(b); !status.troubled() {
			shown = append(shown, status)
		}
	}
	status := s.totals()
	status.Regret, status.Budgets = e.regret, shown
	return Summary{status, s.header.Decisions, len(s.config.Spec.Budgets) - len(shown)}, true
}
