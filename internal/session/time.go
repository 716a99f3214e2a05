package session

import (
	"errors"
	"math"
	"time"

	"example.com/paceline/internal/fact"
)

// ErrCatchingUp stops a call after one step of timing out a backlog of decisions, so that the session's lock is
// given up and its commits stay small.
var ErrCatchingUp = errors.New("the session is timing out a backlog of holds")

// expiryStep is in bytes of open decisions: about two thousand picks, or a few milliseconds.
const expiryStep = 512 << 10

// Tick lets real time pass: holds time out, and old rows go.
func (s *Session) Tick(now int64) error {
	if s.catalog.ReplayClock {
		return nil
	}
	return s.passTime(max(now, s.progress.Clock))
}

// passTime moves the clock on. What expires does so at the time at which it fell due, so the result does not depend
// on how often the clock is moved. A move that changes nothing else is left out of the journal: the next fact has it.
func (s *Session) passTime(now int64) error {
	for work := 0; ; {
		number, due := s.register.NextDue()
		if due > now {
			break
		}
		if work >= expiryStep {
			return ErrCatchingUp
		}
		work += s.register.NextBytes()
		d, err := s.register.Get(number)
		if err != nil {
			return err
		}
		expired := fact.Expired{Number: number, Holds: d.HoldUntil == due, Outcomes: d.CountAt == due}
		if err := s.record(fact.Fact{Time: max(due, s.progress.Clock), Expired: &expired}); err != nil {
			return err
		}
	}
	switch {
	case s.rowsDue() <= now:
		return s.record(fact.Fact{Time: now})
	case s.progress.Clock < now:
		return s.apply(&fact.Fact{Time: now})
	}
	return nil
}

// storeClock lets real time pass, and makes sure that a restart cannot take it back.
func (s *Session) storeClock(now int64) error {
	if err := s.Tick(now); err != nil {
		return err
	}
	return s.record(fact.Fact{Time: s.progress.Clock})
}

// storeReplayClock keeps a time that only a caller can give again.
func (s *Session) storeReplayClock() {
	if s.catalog.ReplayClock {
		s.journal.Append(&fact.Fact{Time: s.progress.Clock}, 0)
	}
}

// goalWatch is how long a session with a goal is left alone. It falls behind fastest when no call comes, and its
// metrics must show that.
const goalWatch = int64(15 * time.Minute)

// Due returns when Tick will next have something to do.
func (s *Session) Due() int64 {
	c, clock := &s.catalog, s.progress.Clock
	switch {
	case c.ReplayClock:
		return math.MaxInt64
	case c.HasGoal() && c.Flight != nil && !c.Ended(clock, 0):
		return min(s.rowsDue(), clock+goalWatch)
	}
	return s.rowsDue()
}

// rowsDue returns when time alone will next change a decision, or drop some rows.
func (s *Session) rowsDue() int64 { return min(s.register.Due(), s.counter.Eras.Due()) }

// LastDecided returns the real time of the last decision; zero with a replay clock.
func (s *Session) LastDecided() int64 {
	if s.catalog.ReplayClock {
		return 0
	}
	return s.register.LastTime
}
