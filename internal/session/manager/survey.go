package manager

import (
	"iter"
	"slices"

	"example.com/paceline/internal/session"
)

// Vitals is the little that is known of every session, even of one that rests on disk.
type Vitals struct {
	ID     string
	Rounds int64
	// Served is about when it last had a round or a report.
	Served int64
	// Troubled are its budgets that have overrun or are behind. They must not be changed.
	Troubled []session.BudgetStatus
	reports  int64
}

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
	if at := s.Version(); at.Rounds != v.Rounds || at.Reports != v.reports {
		v.Rounds, v.reports, v.Served = at.Rounds, at.Reports, max(e.used.Load(), s.LastDecided())
	}
	e.surveyed, v.Troubled = true, s.Troubled()
}

// Summary returns a session's totals and at most so many budgets, the troubled ones first. It says
// whether the session is in memory; if not, it gives troubled budgets alone. It solves nothing.
func (m *Manager) Summary(id string, budgets int) (summary session.Summary, resident bool) {
	e := m.lock(id)
	if e == nil {
		return summary, false
	}
	defer e.mu.Unlock()
	e.takeVitals()
	shown := slices.Clone(e.vitals.Troubled[:min(budgets, len(e.vitals.Troubled))])
	if e.session == nil {
		summary.Budgets, summary.Omitted = shown, len(e.vitals.Troubled)-len(shown)
		return summary, false
	}
	summary = e.session.Summary(shown, budgets)
	summary.Regret = e.regret
	return summary, true
}
