package manager

import (
	"context"
	"errors"
	"time"

	"example.com/paceline/internal/session"
)

// solveShare is the inverse of the part of one core that background regret solves may take.
const solveShare = 20

// SolveRegrets keeps the regret of changing sessions up to date, until the context ends.
func (m *Manager) SolveRegrets(ctx context.Context) {
	for pause(ctx, sweepInterval) {
		for _, e := range m.all() {
			e.mu.Lock()
			stale := e.session != nil && e.session.Version() != e.solved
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

// solveRegret copies the problem under the session's lock, and solves it outside.
func (m *Manager) solveRegret(ctx context.Context, id string) error {
	select {
	case m.solving <- struct{}{}:
		defer func() { <-m.solving }()
	case <-ctx.Done():
		return ctx.Err()
	}
	var (
		benchmark *session.Benchmark
		owner     *entry
		at        session.Version
	)
	err := m.start(id, func(e *entry) error {
		benchmark, owner, at = e.session.Benchmark(), e, e.session.Version()
		return nil
	}).Wait(ctx)
	if err != nil {
		return err
	}
	var regret session.Regret
	if err = contain(func() (err error) { regret, err = benchmark.Solve(ctx); return err }); errors.Is(err, session.ErrBug) {
		err = m.failed("solve the regret of session "+id, err)
	}
	if ctx.Err() == nil {
		owner.mu.Lock()
		owner.regret, owner.solved = regret, at
		owner.mu.Unlock()
	}
	return err
}
