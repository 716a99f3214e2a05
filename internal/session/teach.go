package session

import (
	"example.com/paceline/internal/allocate"
	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/fact"
	"example.com/paceline/internal/fault"
)

// Teach has the learner take in past results once, and says whether it had before. It books no money and uses no round.
func (s *Session) Teach(teaching *decision.Teaching, now int64) (duplicate bool, err error) {
	if err := teaching.Check(); err != nil {
		return false, err
	}
	receipt := teaching.Receipt()
	switch earlier, err := s.journal.Teaching(teaching.ID); {
	case err != nil:
		return false, err
	case earlier != nil && *earlier != receipt:
		return false, fault.New(fault.TeachConflict, "teach_id", "%q was applied with other content", teaching.ID)
	case earlier != nil:
		return true, nil
	}
	examples, err := s.resolver.Examples(teaching)
	if err != nil {
		return false, err
	}
	if split, ok := s.learner.(*allocate.Learner); ok {
		if err := split.Teachable(); err != nil {
			return false, err
		}
	}
	if err := s.Tick(now); err != nil {
		return false, err
	}
	s.journal.PutTeaching(teaching.ID, receipt)
	return false, s.record(fact.Fact{Time: s.progress.Clock, Taught: &fact.Taught{Examples: examples}})
}
