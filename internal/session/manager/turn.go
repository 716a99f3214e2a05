package manager

import (
	"context"
	"errors"
	"sync"
	"time"

	"example.com/paceline/internal/fault"
	"example.com/paceline/internal/journal"
	"example.com/paceline/internal/session"
)

// Turn starts calls one after another, and keeps a session's lock from one to the next. Otherwise the batches on a
// busy session would pass the lock, and the session's memory with it, from core to core at every call.
//
// Its owner must do nothing slow between two calls, and must call End before it waits for any.
type Turn struct {
	manager *Manager
	held    *entry
	gate    *sync.Mutex
	// kept is when the lock was first kept for a further call.
	kept time.Time
}

// longestTurn is how long a turn may keep others from a session, beyond the calls at its two ends.
const longestTurn = 2 * time.Millisecond

// Turn returns one that holds no lock yet.
func (m *Manager) Turn() Turn { return Turn{manager: m} }

// Start is like the Manager's.
func (t *Turn) Start(id string, call Call) Ticket {
	return t.start(id, func(e *entry) error { return call(e.session, t.manager.touch(e)) })
}

// End gives up the lock. The turn may be used again.
func (t *Turn) End() {
	if e := t.held; e != nil {
		t.held, t.kept = nil, time.Time{}
		e.unlock()
	}
	// Where callers have long been waiting, this gives the next one the processor too. So it comes last.
	if gate := t.gate; gate != nil {
		t.gate = nil
		gate.Unlock()
	}
}

// lock makes a session the one that is held.
func (t *Turn) lock(id string) error {
	if e := t.held; e != nil && e.id == id && e.session != nil {
		if t.kept.IsZero() {
			t.kept = time.Now()
		}
		if time.Since(t.kept) < longestTurn {
			return nil
		}
	}
	t.End()
	if e := t.manager.find(id); e != nil {
		t.gate = &e.gate
		t.gate.Lock()
	}
	e, err := t.manager.lockLoaded(id)
	if err != nil {
		t.End()
		return err
	}
	t.held = e
	return nil
}

// mostCatchUps bounds the steps of a backlog that one call works through: about half a million holds.
const mostCatchUps = 256

var (
	errStoreBehind = fault.New(fault.Overloaded, "", "the store is too far behind: retry later")
	errCatchingUp  = fault.New(fault.Overloaded, "", "%v: retry shortly", session.ErrCatchingUp)
)

// start runs a call until it is done. Between its tries, with no lock, it reads the rows that the call needs or
// waits for a step of a backlog to be written.
func (t *Turn) start(id string, call func(*entry) error) Ticket {
	m := t.manager
	if m.backlog.Load() >= MaxBacklog {
		return Refused(errStoreBehind)
	}
	var reads []*journal.Unread
	for steps := 0; ; {
		if err := t.lock(id); err != nil {
			return Refused(err)
		}
		ticket := m.try(t.held, call, reads)
		if ticket.err == nil {
			return ticket
		}
		t.End()
		switch unread := journal.AsUnread(ticket.err); {
		case unread != nil:
			reads = append(reads, unread)
			unread.Fetch(rowReader{m.store, id})
		case !errors.Is(ticket.err, session.ErrCatchingUp):
			return ticket
		default:
			reads, steps = nil, steps+1
			if err := (Ticket{commit: ticket.commit}).Wait(context.Background()); err != nil {
				return Refused(err)
			}
			if steps == mostCatchUps {
				return Refused(errCatchingUp)
			}
		}
	}
}
