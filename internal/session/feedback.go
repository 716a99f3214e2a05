package session

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/fact"
)

// Effect is what a report did. It is zero for one that had been applied before.
type Effect struct {
	Fresh bool
	// Overran says that it booked cost beyond a limit.
	Overran bool
	// Time is the session's, and Lag the age of the decision.
	Time int64
	Lag  time.Duration
	// News is what was new in a report that partly repeated earlier ones, and nil if all of it was.
	News *decision.News
}

// Feedback applies what is new in a report.
func (s *Session) Feedback(report *decision.Report, now int64) (Effect, error) {
	now, err := s.catalog.TimeOf(report.Time, now, s.progress.Clock)
	if err = cmp.Or(err, report.Check(s.catalog.Action.Traits())); err != nil {
		return Effect{}, err
	}
	d, err := s.register.Find(report.DecisionID, now)
	if errors.Is(err, decision.ErrWindowClosed) {
		// The caller may now book the cost by hand. Were the clock to step back, a retry must not book it again.
		return Effect{}, cmp.Or(s.storeClock(now), report.TooLate())
	} else if err != nil {
		return Effect{}, err
	}
	d.Prefetch()
	s.learner.Prefetch(d.Arms)
	update, news, err := s.resolver.Update(d, report, s.register)
	if update == nil || err != nil {
		return Effect{}, err
	}
	if err := s.books.CheckOverflow(d, update); err != nil {
		return Effect{}, err
	}
	user, err := s.counter.Recount(d, update, now)
	if err != nil {
		return Effect{}, err
	}
	effect := Effect{Fresh: true, Time: now, Lag: time.Duration(now - d.Time)}
	if !news.All(report) {
		effect.News = &decision.News{Outcomes: slices.Clone(news.Outcomes), Whole: news.Whole}
	}
	if err = s.recordReport(d, update, now); err == nil {
		s.counter.Save(user, now)
	}
	effect.Overran = s.books.Overran()
	return effect, err
}

// recordReport lets time pass first, which may settle the decision.
func (s *Session) recordReport(d *decision.Decision, update *decision.Update, now int64) (err error) {
	reported := &s.reported
	*reported = fact.Reported{Number: d.Number, Update: *update}
	defer func() { *reported = fact.Reported{} }()
	wasOpen := s.register.IsOpen(d.Number)
	if err := s.passTime(now); err != nil {
		return err
	}
	switch {
	case !wasOpen:
		reported.Settled = d
	case !s.register.IsOpen(reported.Number):
		if reported.Settled, err = s.register.Get(reported.Number); err != nil {
			return err
		}
	}
	return s.record(fact.Fact{Time: now, Reported: reported})
}
