package session

import (
	"fmt"

	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/fact"
	"example.com/paceline/internal/outcome"
	"example.com/paceline/internal/spec"
)

// record adds a fact to the journal, and applies it.
func (s *Session) record(f fact.Fact) error {
	s.fact = f
	s.journal.Append(&s.fact, s.learner.Work())
	err := s.apply(&s.fact)
	s.fact = fact.Fact{}
	return err
}

// apply is the only way in which a session's state changes, whether a fact is new or comes from the journal.
func (s *Session) apply(f *fact.Fact) error {
	s.progress.Apply(f)
	if f.Edited != nil && s.catalog.Revision == 0 {
		s.applyEdit(f.Edited, nil) // A new session has no calendar until then.
		return nil
	}
	s.moveClock()
	switch {
	case f.Decided != nil:
		return s.applyRound(f.Decided)
	case f.Reported != nil:
		return s.applyReport(f.Reported)
	case f.Expired != nil:
		return s.applyExpiry(f.Expired)
	case f.Edited != nil:
		s.applyEdit(f.Edited, f.Returned)
	case f.Taught != nil:
		s.learner.Taught(f.Taught.Examples)
	case f.Adjusted != nil:
		s.pacer.CatchUp(f.Adjusted.Budget)
		s.books.Adjust(f.Adjusted)
		s.pacer.Replan(f.Adjusted.Budget)
	case f.Refunded != nil:
		return s.applyRefund(f.Refunded)
	}
	return nil
}

func (s *Session) moveClock() {
	s.register.Advance(s.progress.Clock)
	s.books.SetClock(s.progress.Clock, s.register.Retention.Closed)
	s.counter.Advance(s.progress.Clock)
	s.pacer.Move()
}

func (s *Session) applyRound(round *fact.Decided) error {
	defer s.pacer.Arrive()
	s.verdicts.Decided(&round.Verdicts, &round.Choice, s.books.Day())
	if len(round.Choice.Arms) == 0 {
		s.learner.Decided(round, nil)
		return nil
	}
	d := s.register.Add(&round.Choice, s.progress.Clock)
	s.learner.Decided(round, d)
	if err := s.books.Reserve(d); err != nil {
		return fmt.Errorf("%w: %w", ErrBug, err)
	}
	s.counter.Keep(d, s.progress.Clock)
	if round.Kept {
		s.register.ExtendEra()
	}
	s.register.Save(d)
	return nil
}

func (s *Session) applyReport(report *fact.Reported) error {
	d, err := s.register.Recall(report.Number, report.Settled)
	if err != nil {
		return err
	}
	update := &report.Update
	outcome.MarkUnused(d, update)
	settlements := s.pacer.Settled(d, s.books.Settle(d, update))
	s.learner.LearnCosts(d, settlements)
	s.outcomes.Reported(d, update)
	if !update.OnlyUnused() {
		s.outcomes.Reward += s.learner.Reported(d, update, settlements)
	}
	d.Record(update)
	s.counter.Keep(d, s.progress.Clock)
	s.register.Save(d)
	return nil
}

func (s *Session) applyExpiry(expiry *fact.Expired) error {
	// A later release may have learnt from a decision sooner, and closed it.
	if !s.register.IsOpen(expiry.Number) {
		return nil
	}
	d, err := s.register.Get(expiry.Number)
	if err != nil {
		return err
	}
	s.timeOut(d, expiry)
	s.register.Save(d)
	return nil
}

func (s *Session) timeOut(d *decision.Decision, expiry *fact.Expired) {
	if expiry.Holds && d.HoldUntil != 0 {
		s.learner.LearnCosts(d, s.pacer.Settled(d, s.books.TimeOut(d)))
	}
	if expiry.Outcomes {
		s.outcomes.StopWaiting(d)
	}
}

func (s *Session) applyEdit(change *spec.Change, returned []fact.Returned) {
	s.books.BeforeEdit(change, returned)
	s.register.BeforeEdit(change, s.progress.Clock)
	diff := s.catalog.Apply(change)
	s.register.Advance(s.progress.Clock)
	s.books.Reshape(s.progress.Clock, s.register.Retention.Closed)
	s.verdicts.Resize(s.catalog.Arms.Len(), diff.New)
	s.pacer.Edited(&diff)
	s.learner.Edited(&diff)
}
