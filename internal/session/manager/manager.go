// Package manager holds the sessions of one store. It locks a session for each call, commits its
// journal, and answers only once that is durable. It writes checkpoints, and reads the store, with no session locked.
package manager

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/fault"
	"example.com/paceline/internal/session"
	"example.com/paceline/internal/store"
)

// DefaultMaxSessions bounds the sessions of one server.
const DefaultMaxSessions = 1_000_000

// pageSize is how many ids are read at once.
const pageSize = 4096

// Options tune a Manager. All are optional.
type Options struct {
	Logger      *zap.Logger
	MaxSessions int
	// ResidentArms bounds the arms and budgets of the idle sessions that stay in memory.
	ResidentArms int64
	// LargeArms bounds the size of one large session, and of the idle ones together. Zero is no bound.
	LargeArms int64
	// Now and Entropy replace the real clock and the system's randomness.
	Now     func() time.Time
	Entropy io.Reader
	// OnCommit is told how long each write to the store took.
	OnCommit func(time.Duration)
	// CheckpointDue replaces the session's own rule, and OnCheckpoint is told when the write of one has ended.
	CheckpointDue func(*session.Session) bool
	OnCheckpoint  func()
	// Shared says that other nodes may use the store, and Owns which sessions are this one's to take.
	Shared bool
	Owns   func(id string) bool
	// Suspended says whether a session that has just been acquired must make no decisions.
	Suspended func(ctx context.Context, id string) (bool, error)
}

// Manager holds the sessions of one store, and answers for them only once their changes are
// durable. It is safe for concurrent use.
type Manager struct {
	store store.Store
	Options

	mu      sync.RWMutex
	entries map[string]*entry

	committer
	recent, users *decision.RecentIDs
}

// entry is a session's lock and its place in the commit protocol.
type entry struct {
	id string
	// A turn holds gate as well as mu, so a commit, which takes only mu, does not queue behind all the callers.
	gate, mu sync.Mutex
	// session is nil while it is not in memory: after a rest or a failed write it is read again.
	session *session.Session
	epoch   store.Epoch
	// pending is the commit that will hold the changes not yet flushed; inFlight is the one being written.
	pending, inFlight *commit
	// wanted is the checkpoint that the next commit is to take, and checkpoint the one under way.
	wanted     *commit
	checkpoint *checkpoint
	// loading is closed when the call that is reading the session is done.
	loading chan struct{}
	// solving admits one caller at a time to solve its regret.
	solving chan struct{}
	// gone says that the entry has left the manager, and must be looked up again.
	gone bool
	// guessed says that only a caller's word suggests that the session exists.
	guessed bool

	// due is when time alone will next change the session.
	due atomic.Int64
	// used is when a caller last asked for it, and size is zero while it rests.
	used, size atomic.Int64
	// surveyed says that the vitals in shown are up to date, and regretWanted that its regret is not.
	surveyed, regretWanted atomic.Bool
	onUnlock               atomic.Pointer[func()]
	shown                  shown
}

// Open reads every session of a store, so that damage is found before anything is served. In a shared
// store it only finds those that it owns, as to read a session is to take it from another node.
func Open(ctx context.Context, s store.Store, options Options) (_ *Manager, err error) {
	m := &Manager{
		store: s, Options: options.withDefaults(), entries: map[string]*entry{},
		recent: decision.NewRecentIDs(), users: decision.NewRecentIDs(),
	}
	if m.Shared {
		err = m.Adopt(ctx)
	} else {
		err = m.loadAll(ctx)
	}
	if err != nil {
		return nil, err
	}
	m.startCommitter()
	return m, nil
}

// eachStored visits the ids of the stored sessions, a page at a time.
func (m *Manager) eachStored(ctx context.Context, visit func(ids []string) error) error {
	for after := ""; ; {
		ids, err := m.store.Sessions(ctx, after, pageSize)
		if err == nil {
			err = visit(ids)
		}
		if err != nil || len(ids) < pageSize {
			return err
		}
		after = ids[len(ids)-1]
	}
}

func (m *Manager) loadAll(ctx context.Context) error {
	read := int64(0)
	err := m.eachStored(ctx, func(ids []string) error {
		for _, id := range ids {
			e := &entry{id: id}
			e.mu.Lock()
			err := m.load(e)
			e.mu.Unlock()
			if err != nil {
				return fmt.Errorf("session %q: %w", id, err)
			}
			m.entries[id], read = e, read+e.size.Load()
			if read >= m.readBetweenRests() {
				m.restIdle(m.all())
				read = 0
			}
		}
		return nil
	})
	m.restIdle(m.all())
	return err
}

func (o Options) withDefaults() Options {
	if o.Logger == nil {
		o.Logger = zap.NewNop()
	}
	if o.MaxSessions == 0 {
		o.MaxSessions = DefaultMaxSessions
	}
	if o.ResidentArms == 0 {
		o.ResidentArms = DefaultResidentArms
	}
	if o.Now == nil {
		o.Now = time.Now
	}
	if o.Entropy == nil {
		o.Entropy = rand.Reader
	}
	if o.Owns == nil {
		o.Owns = func(string) bool { return true }
	}
	if o.Suspended == nil {
		o.Suspended = func(context.Context, string) (bool, error) { return false, nil }
	}
	if o.CheckpointDue == nil {
		o.CheckpointDue = (*session.Session).CheckpointDue
	}
	if o.OnCheckpoint == nil {
		o.OnCheckpoint = func() {}
	}
	if o.OnCommit == nil {
		o.OnCommit = func(time.Duration) {}
	}
	return o
}

func (m *Manager) now() int64 { return m.Now().UnixNano() }

// storeTimeout bounds a call to the store. It is not the caller's deadline, as a call that is given
// up halfway costs the session a reload.
const storeTimeout = 30 * time.Second

func storeContext() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), storeTimeout)
}

// rowReader reads one session's rows.
type rowReader struct {
	store   store.Store
	session string
}

func (r rowReader) Get(key string) ([]byte, error) {
	ctx, cancel := storeContext()
	defer cancel()
	return r.store.Get(ctx, r.session, key)
}

func (r rowReader) Scan(keys store.Range, limit int) ([]store.Row, error) {
	ctx, cancel := storeContext()
	defer cancel()
	return r.store.Scan(ctx, r.session, keys, limit)
}

// admit gives a locked entry its session.
func (m *Manager) admit(e *entry, s *session.Session) {
	s.UseFilter(m.recent)
	s.UseUserFilter(m.users)
	e.session = s
	e.publish()
}

// publish copies out of a locked session what is read without its lock.
func (e *entry) publish() {
	e.due.Store(e.session.Due())
	e.size.Store(e.session.Size())
	e.surveyed.Store(false)
}

func (m *Manager) find(id string) *entry {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.entries[id]
}

// lock returns a session's entry, locked, or nil.
func (m *Manager) lock(id string) *entry {
	for {
		e := m.find(id)
		if e == nil {
			return nil
		}
		e.mu.Lock()
		if !e.gone {
			return e
		}
		e.mu.Unlock()
	}
}

// forget takes a locked entry out of the manager.
func (m *Manager) forget(e *entry) {
	if e.gone {
		return
	}
	e.gone = true
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.entries, e.id)
}

func errNoSession(id string) error {
	return fault.New(fault.SessionNotFound, "session_id", "there is no session %.80q", id)
}

func (m *Manager) all() []*entry {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return slices.AppendSeq(make([]*entry, 0, len(m.entries)), maps.Values(m.entries))
}

// Count returns how many sessions this node has.
func (m *Manager) Count() int {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return len(m.entries)
}
