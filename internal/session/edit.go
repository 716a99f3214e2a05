package session

import (
	"example.com/paceline/internal/budget"
	"example.com/paceline/internal/fact"
	"example.com/paceline/internal/spec"
)

// Edit is a change to a description.
type Edit struct {
	Draft func(*spec.Draft) error
	// Room is the size to which a large session may grow, or zero for any.
	Room int64
	// Describe, if set, returns the revision to keep. It is called once the change is certain, and before it is made.
	Describe func(*spec.Change) *spec.Revision
}

// Update is Revise for an edit that is only a draft.
func (s *Session) Update(draft func(*spec.Draft) error, now int64) error {
	return s.Revise(Edit{Draft: draft}, now)
}

// Revise changes the description as an edit says. Arms and budgets keep their money and what has been learnt, and
// open decisions settle under the terms on which they were made.
func (s *Session) Revise(edit Edit, now int64) error {
	draft := s.catalog.Draft()
	if err := edit.Draft(draft); err != nil {
		return err
	}
	formerArms, err := s.journal.FormerArms(draft.Added())
	if err != nil {
		return err
	}
	formerBudgets, err := s.journal.FormerBudgets(draft.UnknownBudgets())
	if err != nil {
		return err
	}
	if err := s.Tick(now); err != nil {
		return err
	}
	standing, removed := s.standing(), draft.Removed()
	standing.Room, standing.Returning, standing.Counted = edit.Room, formerArms, map[string]string{}
	for id, former := range formerBudgets {
		standing.Counted[id] = former.Resource
	}
	change, err := draft.Plan(standing)
	if err != nil {
		return err
	}
	s.journal.PutFormerArms(removed)
	if edit.Describe != nil {
		s.journal.PutRevision(edit.Describe(change))
	}
	return s.recordEdit(change, formerBudgets)
}

func (s *Session) standing() spec.Standing {
	return spec.Standing{
		Now: s.progress.Clock, Rounds: s.progress.Rounds,
		Decisions: s.register.Count, FirstKept: s.register.Retention.Floor,
		Booked: s.books.Booked, ReopensDay: s.books.ReopensDay,
	}
}

func (s *Session) recordEdit(change *spec.Change, formers map[string]budget.Former) error {
	return s.record(fact.Fact{Time: s.progress.Clock, Edited: change, Returned: budget.Returning(change, formers)})
}

// recall brings a budget's account back from disk, if it is there, so that money can be booked to it.
func (s *Session) recall(id string) error {
	if _, known := s.catalog.BudgetIndex(id); known {
		return nil
	}
	formers, err := s.journal.FormerBudgets([]string{id})
	if len(formers) == 0 {
		return err
	}
	change, err := s.catalog.Recall(id, formers[id].Resource, s.standing())
	if err != nil {
		return err
	}
	return s.recordEdit(change, formers)
}
