package session

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"example.com/paceline/internal/store"
)

// commit is one session's write, and the calls that wait for it.
type commit struct {
	done  chan struct{}
	err   error
	calls int64
}

// MaxBacklog bounds the calls whose changes are not yet durable.
const MaxBacklog = 100_000

// committer writes the changes of all sessions that have some, with one sync, while the next lot
// gathers. So a session has one commit in flight, and its lock is never held across a sync.
type committer struct {
	queueMu sync.Mutex
	queue   []*entry
	wake    chan struct{}
	stop    chan struct{}
	stopped chan struct{}
	backlog atomic.Int64
}

func (m *Manager) startCommitter() {
	m.wake, m.stop, m.stopped = make(chan struct{}, 1), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(m.stopped)
		for {
			select {
			case <-m.wake:
				m.gather()
				m.commitQueued()
			case <-m.stop:
				m.commitQueued()
				return
			}
		}
	}()
}

// maxGathering bounds how long a commit waits for calls that are ready to run.
const maxGathering = 2 * time.Millisecond

// gather yields for as long as that brings more calls. An idle server waits for nothing, and a busy
// one pays for fewer syncs, and writes a session's state once for several calls.
func (m *Manager) gather() {
	for began, seen := time.Now(), int64(0); seen != m.backlog.Load() && time.Since(began) < maxGathering; {
		seen = m.backlog.Load()
		runtime.Gosched()
	}
}

// Close writes what is queued. No call may be running, or follow. The store stays open.
func (m *Manager) Close() {
	close(m.stop)
	<-m.stopped
}

// enqueue returns the commit after which a locked session's present state is durable, or nil.
// In a shared store even a call that changed nothing needs one, whose epoch check shows that no other
// node has moved on: or else a former owner could refuse a report on its successor's decision.
func (m *Manager) enqueue(e *entry) *commit {
	if !e.session.Changed() && !m.Shared {
		return e.flying
	}
	if e.pending == nil {
		e.pending = &commit{done: make(chan struct{})}
		m.push(e)
	}
	e.pending.calls++
	m.backlog.Add(1)
	return e.pending
}

func (m *Manager) finish(c *commit, err error) {
	c.err = err
	m.backlog.Add(-c.calls)
	close(c.done)
}

type flight struct {
	entry  *entry
	commit *commit
}

func (m *Manager) commitQueued() {
	m.queueMu.Lock()
	queue := m.queue
	m.queue = nil
	m.queueMu.Unlock()

	flights, changes := make([]flight, 0, len(queue)), make([]store.Change, 0, len(queue))
	// A session that was dropped and read again may be queued twice, and has only one change to give.
	taken := make(map[string]bool, len(queue))
	for _, e := range queue {
		e.mu.Lock()
		if e.pending != nil && taken[e.id] {
			m.push(e)
		} else if e.pending != nil {
			var change store.Change
			if err := contain(func() error { change = e.session.Flush(); return nil }); err != nil {
				_ = m.drop(e, err)
			} else {
				change.Epoch, e.flying, e.pending, taken[e.id] = e.epoch, e.pending, nil, true
				flights, changes = append(flights, flight{e, e.flying}), append(changes, change)
			}
		}
		e.mu.Unlock()
	}
	if len(changes) == 0 {
		return
	}
	ctx, cancel := storeContext()
	defer cancel()
	began := time.Now()
	errs := m.store.Commit(ctx, changes)
	m.OnCommit(time.Since(began))
	for i, f := range flights {
		m.land(f, errs[i])
	}
}

func (m *Manager) push(e *entry) {
	m.queueMu.Lock()
	m.queue = append(m.queue, e)
	m.queueMu.Unlock()
	select {
	case m.wake <- struct{}{}:
	default:
	}
}

func (m *Manager) land(f flight, err error) {
	e := f.entry
	e.mu.Lock()
	switch {
	case e.flying != f.commit: // The session has been dropped since.
	case err != nil:
		_ = m.drop(e, err)
	default:
		e.flying = nil
		e.session.Committed()
	}
	e.mu.Unlock()
	if err != nil {
		err = errUnavailable
	}
	m.finish(f.commit, err)
}
