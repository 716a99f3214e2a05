package manager

import (
	"context"
	"errors"

	"example.com/paceline/internal/fault"
	"example.com/paceline/internal/session"
	"example.com/paceline/internal/store"
)

// Ticket stands for the commit that an answer must wait for.
type Ticket struct {
	commit *commit
	err    error
}

// Wait returns once the call's effects, and all that it saw, are durable. It returns the call's
// refusal, or why that is not known.
func (t Ticket) Wait(ctx context.Context) error {
	if t.commit == nil {
		return t.err
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-t.commit.done:
	}
	if t.commit.err != nil {
		return t.commit.err
	}
	return t.err
}

// Call is work on one session, at a time.
type Call func(s *session.Session, now int64) error

// Start runs a call under its session's lock. What the call found may be shown to no one until the
// ticket has been waited for.
func (m *Manager) Start(id string, call Call) Ticket {
	return m.start(id, func(e *entry) error { return call(e.session, m.touch(e)) })
}

// touch notes that a session is in use, and returns the time.
func (m *Manager) touch(e *entry) int64 {
	now := m.now()
	e.used.Store(now)
	return now
}

// Do runs a call and waits until it is durable.
func (m *Manager) Do(ctx context.Context, id string, call Call) error {
	return m.Start(id, call).Wait(ctx)
}

func (m *Manager) start(id string, call func(*entry) error) (ticket Ticket) {
	if m.backlog.Load() >= MaxBacklog {
		return Ticket{err: fault.New(fault.Overloaded, "", "the store is too far behind: retry later")}
	}
	e, err := m.lockOwned(id)
	if err != nil {
		return Ticket{err: err}
	}
	defer e.mu.Unlock()
	err = contain(func() error {
		if e.session == nil {
			if err := m.load(e); err != nil {
				return err
			}
		}
		return call(e)
	})
	if e.session == nil && errors.Is(err, store.ErrNotFound) {
		m.forget(e)
		return Ticket{err: errNoSession(id)}
	}
	if err != nil && fault.ReasonOf(err) == "" {
		if e.guessed {
			m.forget(e)
		}
		return Ticket{err: m.drop(e, m.doubt(e, err))}
	}
	if e.gone {
		return Ticket{}
	}
	e.publish()
	return Ticket{commit: m.enqueue(e), err: err}
}

// Refused returns the ticket of a call that never reached its session.
func Refused(err error) Ticket { return Ticket{err: err} }

// lockOwned returns the entry of a session that may exist, locked. In a shared store, another node
// may have created it.
func (m *Manager) lockOwned(id string) (*entry, error) {
	e := m.lock(id)
	if e == nil && m.Shared && session.CheckID("", id) == nil {
		e, _ = m.lockOrAdd(id, true) // It refuses only new sessions.
	}
	if e == nil {
		return nil, errNoSession(id)
	}
	return e, m.checkOwned(e)
}

// checkOwned unlocks and refuses an entry that this node does not own. Since it looks under the lock,
// no change can follow a Release.
func (m *Manager) checkOwned(e *entry) error {
	if m.Owns(e.id) {
		return nil
	}
	if e.session == nil {
		m.forget(e)
	}
	e.mu.Unlock()
	return ErrNoOwner
}
