package session

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"
)

// sweepInterval is how late an idle session's holds may be in timing out. Any call on the session
// sees them timed out exactly.
const sweepInterval = time.Second

// solveShare is the inverse of the part of one core that background regret solves may take.
const solveShare = 20

// Sweep lets time pass for idle sessions, and lets them rest, until the context ends.
func (m *Manager) Sweep(ctx context.Context) {
	for pause(ctx, sweepInterval) {
		now, entries, ticked := m.now(), m.all(), 0
		for _, e := range entries {
			if e.due.Load() > now || ctx.Err() != nil {
				continue
			}
			m.start(e.id, func(e *entry) error { return e.session.Tick(m.now()) })
			if ticked++; ticked%scanPage == 0 {
				m.restIdle(entries)
			}
		}
		m.restIdle(entries)
	}
}

// SolveRegrets keeps the regret of changing sessions up to date, until the context ends.
func (m *Manager) SolveRegrets(ctx context.Context) {
	for pause(ctx, sweepInterval) {
		for _, e := range m.all() {
			e.mu.Lock()
			stale := e.session != nil && e.session.version() != e.solved
			e.mu.Unlock()
			if !stale {
				continue
			}
			began := time.Now()
			_ = m.solveRegret(ctx, e.id) // It fails only if the session has gone or cannot be read.
			if !pause(ctx, time.Since(began)*(solveShare-1)) {
				return
			}
		}
	}
}

func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

func (m *Manager) all() []*entry {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return slices.AppendSeq(make([]*entry, 0, len(m.entries)), maps.Values(m.entries))
}

// version changes whenever the regret may.
type version struct{ rounds, reports, revision int64 }

func (s *Session) version() version {
	if s.header.Rounds == 0 {
		return version{}
	}
	return version{s.header.Rounds, s.header.Reports, s.config.Spec.Revision}
}

// solveRegret copies the problem under the session's lock, and solves it outside.
func (m *Manager) solveRegret(ctx context.Context, id string) error {
	select {
	case m.solving <- struct{}{}:
		defer func() { <-m.solving }()
	case <-ctx.Done():
		return ctx.Err()
	}
	var (
		benchmark *Benchmark
		owner     *entry
		at        version
	)
	err := m.start(id, func(e *entry) error {
		benchmark, owner, at = e.session.Benchmark(), e, e.session.version()
		return nil
	}).Wait(ctx)
	if err != nil {
		return err
	}
	var regret Regret
	if err = contain(func() (err error) { regret, err = benchmark.Solve(ctx); return err }); errors.Is(err, errBug) {
		err = m.failed("solve the regret of session "+id, err)
	}
	if ctx.Err() == nil {
		owner.mu.Lock()
		owner.regret, owner.solved = regret, at
		owner.mu.Unlock()
	}
	return err
}

// Count returns how many sessions this node has.
func (m *Manager) Count() int {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return len(m.entries)
}
