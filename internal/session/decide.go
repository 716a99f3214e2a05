package session

import (
	"cmp"

	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/fact"
	"example.com/paceline/internal/fault"
	"example.com/paceline/internal/frequency"
)

// Decide makes a decision and holds the most that it can cost. A retry gets the answer that it had before.
func (s *Session) Decide(request *decision.Request, now int64) (*decision.Answer, error) {
	if s.suspended {
		return nil, errSuspended
	}
	now, err := s.catalog.TimeOf(request.Time, now, s.progress.Clock)
	if err = cmp.Or(err, request.Check(&s.catalog.Settings)); err != nil {
		return nil, err
	}
	defer s.resolver.Release()
	if request.DryRun {
		return s.preview(request, now)
	}
	if earlier, err := s.register.EarlierAnswer(request.ID, now); earlier != nil || err != nil {
		return earlier, err
	}
	query, unknown, err := s.resolver.Query(request)
	if err = cmp.Or(err, s.register.CheckRoom(now)); err != nil {
		return nil, err
	}
	s.learner.Prefetch(query.Arms)
	s.verdicts.Prefetch(query.Arms)
	user, err := s.counter.Lookup(request.UserID, query, now)
	if err != nil {
		return nil, err
	}
	if err := s.passTime(now); err != nil {
		return nil, err
	}
	answer := &decision.Answer{Revision: s.catalog.Revision, UnknownArms: unknown, Time: now, Empty: s.notServing()}
	if answer.Empty == 0 {
		err = s.playRound(request.ID, query, user, answer)
	} else {
		answer.Round = s.progress.Rounds
		answer.Describe(&decision.Choice{}, &s.catalog)
		s.storeReplayClock()
	}
	return answer, err
}

// notServing says why a call does not count as a round, if it does not.
func (s *Session) notServing() decision.EmptyReason {
	switch {
	case s.catalog.Paused:
		return decision.Paused
	case s.progress.Clock < s.catalog.Dates().Start:
		return decision.NotStarted
	case s.catalog.Ended(s.progress.Clock, s.progress.Rounds):
		return decision.Ended
	}
	return 0
}

func (s *Session) playRound(
	requestID string, query *decision.Query, user *frequency.Row, answer *decision.Answer,
) error {
	round := s.learner.Plan(query, answer)
	defer round.Working.Release()
	round.Kept = requestID != "" && answer.Empty == 0
	round.Choice.User = s.counter.UserOf(query, round.Choice.Arms)
	if err := s.record(fact.Fact{Time: s.progress.Clock, Decided: round}); err != nil {
		return err
	}
	answer.Round = s.progress.Rounds
	answer.Describe(&round.Choice, &s.catalog)
	if answer.Empty == 0 {
		answer.ID = s.register.LastID()
	}
	if round.Kept {
		s.register.KeepAnswer(requestID, answer)
	}
	if round.Choice.User == 0 {
		return nil
	}
	d, err := s.register.Get(s.register.Count - 1)
	if err == nil {
		s.counter.Count(user, d)
	}
	return err
}

var errSuspended = fault.New(fault.StoreRolledBack, "", "the database has lost writes that it had confirmed, "+
	"so the session may have spent more than its books show: book the difference, and run paceline-server reconcile")

// Suspend refuses every later decision. Reports, adjustments and edits go on, so that the books can be put right.
func (s *Session) Suspend() { s.suspended = true }
