package session

import (
	"cmp"
	"slices"
	"time"
)

const (
	// DefaultResidentArms is about half a gigabyte: ten thousand sessions of a hundred arms.
	DefaultResidentArms = 1_250_000
	// sessionSize is a session's own memory, in arms.
	sessionSize = 20
	// leastIdle keeps a session that is in use from being read again for every call.
	leastIdle = int64(2 * time.Second)
)

// size is a session's memory, in arms. A budget takes about as much as an arm.
func (s *Session) size() int64 { return int64(sessionSize + len(s.arms) + len(s.budgets)) }

// restIdle lets go of the sessions that have been idle longest, while more than ResidentArms are in
// memory. The next call on one reads it back, as after a restart.
func (m *Manager) restIdle(entries []*entry) {
	excess := -m.ResidentArms
	for _, e := range entries {
		excess += e.size.Load()
	}
	if excess <= 0 {
		return
	}
	type candidate struct {
		*entry
		since int64
	}
	var idle []candidate
	now := m.now()
	for _, e := range entries {
		if used := e.used.Load(); e.size.Load() > 0 && now-used >= leastIdle {
			idle = append(idle, candidate{e, used})
		}
	}
	slices.SortFunc(idle, func(a, b candidate) int { return cmp.Compare(a.since, b.since) })
	for ; excess > 0 && len(idle) > 0; idle = idle[1:] {
		excess -= idle[0].rest()
	}
}

// rest takes a session out of memory, and returns the size freed. It keeps one with changes that are
// not yet durable, or with so many open decisions that reading it back would be slow.
func (e *entry) rest() int64 {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.session == nil || e.pending != nil || e.flying != nil || int64(e.session.open.Len()) > e.session.size() {
		return 0
	}
	e.takeVitals()
	e.session = nil
	return e.size.Swap(0)
}
