package session

import "time"

// Effect is what a Decide or a Feedback did, beyond its answer. It is zero for a call that was
// refused, or that repeated an earlier one.
type Effect struct {
	// Fresh says that the call was not a repeat. Time is then the session's.
	Fresh bool
	// Overran says that a report booked cost beyond a limit.
	Overran bool
	Action  Action
	Time    int64
	// Lag is the age of a report's decision.
	Lag time.Duration
	// Arms are those of a Decide, in the order of its vectors.
	Arms    []Arm
	applied *report
}

// TakeEffect returns the effect of the call that has just been made.
func (s *Session) TakeEffect() Effect {
	effect := s.effect
	s.effect, effect.Action = Effect{}, s.config.Spec.Action
	return effect
}

// Applied says what was new in a fresh report: the places of its new outcomes, and whether the rest was.
func (e *Effect) Applied() (outcomes []int, whole bool) {
	for i := 0; !e.applied.Unused && i < len(e.applied.outcomes); i++ {
		outcomes = append(outcomes, e.applied.outcomes[i].index)
	}
	return outcomes, e.applied.whole()
}
