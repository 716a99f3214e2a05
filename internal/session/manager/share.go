package manager

import (
	"context"
	"errors"

	"example.com/paceline/internal/fault"
	"example.com/paceline/internal/session"
	"example.com/paceline/internal/store"
)

// ErrNoOwner refuses a call on a session that this node may not take.
var ErrNoOwner = fault.New(fault.NoOwner, "", "the session is between two nodes, and the call has changed nothing: retry it")

// Adopt finds the stored sessions that this node owns. Sweep then reads them, so that their holds
// time out and their metrics show even if no call comes.
func (m *Manager) Adopt(ctx context.Context) error {
	return m.eachStored(ctx, func(ids []string) error {
		m.mu.Lock()
		defer m.mu.Unlock()
		for _, id := range ids {
			if m.entries[id] == nil && m.Owns(id) {
				m.entries[id] = &entry{id: id}
			}
		}
		return nil
	})
}

// Release lets go of the sessions that this node no longer owns, each once its changes are durable.
func (m *Manager) Release(ctx context.Context) {
	for _, e := range m.all() {
		for last := m.release(e); last != nil; last = m.release(e) {
			select {
			case <-last.done:
			case <-ctx.Done():
				return
			}
		}
	}
}

// release forgets an entry that is not owned, or returns the commit to wait for first.
func (m *Manager) release(e *entry) *commit {
	if m.Owns(e.id) {
		return nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case e.pending != nil:
		return e.pending
	case e.flying == nil && !e.gone:
		e.session = nil
		m.forget(e)
	}
	return e.flying
}

// doubt tells damage from the rows of a newer owner, which need not fit what a former one remembers.
func (m *Manager) doubt(e *entry, cause error) error {
	if !m.Shared || !errors.Is(cause, session.ErrDamaged) {
		return cause
	}
	ctx, cancel := storeContext()
	defer cancel()
	if err := m.store.Commit(ctx, []store.Change{{Session: e.id, Epoch: e.epoch}})[0]; err != nil {
		return err
	}
	return cause
}

// Describe returns a session's spec. From a shared store it reads the row, so that any node can list
// the sessions of all.
func (m *Manager) Describe(ctx context.Context, id string) (spec session.Spec, err error) {
	if !m.Shared {
		err = m.Do(ctx, id, func(s *session.Session, _ int64) error { spec = s.Spec(); return nil })
		return spec, err
	}
	spec, found, err := session.ReadSpec(rowReader{m.store, id})
	if err != nil {
		return spec, m.failed("read session "+id, err)
	}
	if !found {
		return spec, errNoSession(id)
	}
	return spec, nil
}
