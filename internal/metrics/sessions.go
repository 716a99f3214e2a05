// Package metrics shows sessions and calls to Prometheus. It reads snapshots when it is scraped, so
// the domain code knows nothing of it.
package metrics

import (
	"iter"

	"github.com/prometheus/client_golang/prometheus"

	"example.com/paceline/internal/session"
)

// The most sessions, and budgets in all, that get series of their own.
const (
	MaxSessions = 1000
	MaxBudgets  = 10_000
)

// Source is where the snapshots come from, most important first.
type Source interface {
	Count() int
	Statuses() iter.Seq2[string, session.Status]
}

type gauge[T any] struct {
	desc  *prometheus.Desc
	value func(*T) float64
}

func sessionGauge(name, help string, value func(*session.Status) float64) gauge[session.Status] {
	return gauge[session.Status]{prometheus.NewDesc("paceline_session_"+name, help, []string{"session"}, nil), value}
}

func budgetGauge[V int64 | float64](name, help string, value func(*session.BudgetStatus) V) gauge[session.BudgetStatus] {
	desc := prometheus.NewDesc("paceline_budget_"+name, help, []string{"session", "budget"}, nil)
	return gauge[session.BudgetStatus]{desc, func(b *session.BudgetStatus) float64 { return float64(value(b)) }}
}

var (
	regretGauge = sessionGauge("regret", "The objective of the best fixed allocation in hindsight, less the session's.",
		func(s *session.Status) float64 { return s.Regret.Value })
	sessionGauges = []gauge[session.Status]{
		sessionGauge("reward", "The reward reported so far.", func(s *session.Status) float64 { return s.Reward }),
		sessionGauge("objective", "The reward plus the regularizer's worth.", func(s *session.Status) float64 { return s.Objective }),
	}
	budgetGauges = []gauge[session.BudgetStatus]{
		budgetGauge("limit", "The total limit or, with none, the daily one.", func(b *session.BudgetStatus) int64 { return b.Limit }),
		budgetGauge("spent", "The cost reported so far.", func(b *session.BudgetStatus) int64 { return b.Spent }),
		budgetGauge("held", "What open decisions hold.", func(b *session.BudgetStatus) int64 { return b.Held }),
		budgetGauge("assumed", "Holds that timed out, and count as spent.", func(b *session.BudgetStatus) int64 { return b.Assumed }),
		budgetGauge("remaining", "What is left of the limit.", func(b *session.BudgetStatus) int64 { return b.Remaining }),
		budgetGauge("planned", "What the plan would have spent by now.", func(b *session.BudgetStatus) int64 { return b.Planned }),
		budgetGauge("price", "The reward given up for each unit of the budget.", func(b *session.BudgetStatus) float64 { return b.Price }),
	}
	sessionCount = prometheus.NewDesc("paceline_sessions", "The sessions that this server holds.", nil, nil)
)

type sessions struct{ source Source }

// NewSessions returns the collector of the session and budget gauges.
func NewSessions(source Source) prometheus.Collector { return sessions{source} }

func (sessions) Describe(descs chan<- *prometheus.Desc) {
	descs <- sessionCount
	descs <- regretGauge.desc
	for _, g := range sessionGauges {
		descs <- g.desc
	}
	for _, g := range budgetGauges {
		descs <- g.desc
	}
}

func (g gauge[T]) metric(of *T, labels ...string) prometheus.Metric {
	return prometheus.MustNewConstMetric(g.desc, prometheus.GaugeValue, g.value(of), labels...)
}

func (c sessions) Collect(out chan<- prometheus.Metric) {
	out <- prometheus.MustNewConstMetric(sessionCount, prometheus.GaugeValue, float64(c.source.Count()))
	shown, budgets := 0, 0
	for id, status := range c.source.Statuses() {
		if status.Regret.Basis != 0 {
			out <- regretGauge.metric(&status, id)
		}
		for _, g := range sessionGauges {
			out <- g.metric(&status, id)
		}
		for i := 0; i < len(status.Budgets) && budgets < MaxBudgets; i, budgets = i+1, budgets+1 {
			for _, g := range budgetGauges {
				out <- g.metric(&status.Budgets[i], id, status.Budgets[i].ID)
			}
		}
		if shown++; shown == MaxSessions {
			return
		}
	}
}
