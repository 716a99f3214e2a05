// Package session is one session as a state machine. It only orders the calls between its parts: it plans without
// changing anything, records what came of the plan as a fact, and applies the fact. Its subpackage manager holds many.
package session

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"

	"example.com/paceline/internal/allocate"
	"example.com/paceline/internal/budget"
	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/fact"
	"example.com/paceline/internal/format"
	"example.com/paceline/internal/frequency"
	"example.com/paceline/internal/journal"
	"example.com/paceline/internal/outcome"
	"example.com/paceline/internal/pacer"
	"example.com/paceline/internal/pick"
	"example.com/paceline/internal/spec"
	"example.com/paceline/internal/status"
	"example.com/paceline/internal/verdict"
)

// ErrBug marks a fault of the program's own, as against one of a request or of the store.
var ErrBug = errors.New("internal fault")

// Session is one learner with its budgets. It is not safe for concurrent use, and never touches the store.
//
// A method that returns a refusal (a *fault.Error) has changed nothing. One that returns a *journal.Unread or
// ErrCatchingUp is to be called again. After any other error the Session must be dropped.
type Session struct {
	progress fact.Progress
	catalog  spec.Catalog
	books    *budget.Books
	register *decision.Register
	resolver *decision.Resolver
	pacer    *pacer.Pacer
	outcomes *outcome.Tracker
	counter  *frequency.Counter
	verdicts verdict.Tally
	learner  learner
	journal  *journal.Journal
	tables   format.Tables
	// fact and reported are room for the fact at hand, so that a round allocates none.
	fact     fact.Fact
	reported fact.Reported
	// suspended is no part of its state: the store says so each time that the session is read.
	suspended bool
}

// learner plans a session's rounds, and learns from its facts. It sees the books, but cannot change them.
type learner interface {
	// Plan chooses for a request, and fills in the answer's choice or why there is none. It changes nothing.
	Plan(query *decision.Query, answer *decision.Answer) *fact.Decided
	// Prefetch starts to load what a call that names some arms will read. It changes nothing.
	Prefetch(arms []int)
	// Decided takes in a round before its holds are booked. The decision is nil if nothing was served.
	Decided(round *fact.Decided, d *decision.Decision)
	// LearnCosts takes in what a decision's holds came to.
	LearnCosts(d *decision.Decision, settlements []budget.Settlement)
	// Reported takes in an update as a whole, and returns the value of its function or gradient.
	Reported(d *decision.Decision, update *decision.Update, settlements []budget.Settlement) float64
	// Taught takes in past results.
	Taught(examples []decision.Example)
	// Edited follows the catalog.
	Edited(diff *spec.Diff)
	// Restore works out what rests on state that was read back, or says why that does not fit the catalog.
	Restore() error
	// Work is about what it takes to learn from one fact, as the bytes that take as long to read.
	Work() int
	// Bytes is about the memory of what it has learnt, beside what follows its arms and budgets.
	Bytes() int

	outcome.Learner
	status.Learner
}

// assemble returns a session of some action and algorithm, with no description yet.
func assemble(settings *spec.Settings, key [16]byte, j *journal.Journal) *Session {
	s := &Session{journal: j}
	s.books = budget.NewBooks(&s.catalog, j)
	s.register = decision.NewRegister(key, &s.catalog, j)
	s.counter = frequency.NewCounter(key, &s.catalog, j)
	s.resolver = decision.NewResolver(&s.catalog)
	s.pacer = pacer.New(&s.catalog, &s.books.View, &s.progress)
	learnt := s.chooseLearner(settings)
	s.outcomes = outcome.NewTracker(&s.catalog, &s.progress, s.learner)
	s.tables = slices.Concat(
		format.SessionTables(&s.catalog, &s.progress, s.books, s.register, s.pacer, s.outcomes),
		learnt, format.Tables{format.CounterTable(s.counter)}, format.VerdictTables(&s.verdicts),
	)
	return s
}

// chooseLearner is the one place where an action becomes behaviour. It returns the tables of what is learnt.
func (s *Session) chooseLearner(settings *spec.Settings) (learnt format.Tables) {
	picks := func(model, byFeatures pick.Model, prices pick.Prices, mechanism pick.Mechanism) *pick.Learner {
		filters := []pick.Filter{pick.Active, pick.Scheduled, pick.Affordable, pick.UnderCap}
		stages := pick.Stages{
			Filters: filters, Model: model, ByFeatures: byFeatures, Prices: prices, Mechanism: mechanism,
		}
		learner := pick.New(stages, &s.catalog, &s.books.View, s.pacer, &s.progress)
		learnt = format.PickTables(&learner.State)
		return learner
	}
	switch settings.Action {
	case spec.Allocation:
		learner := allocate.New(settings.Algorithm, &s.catalog, &s.books.View, s.pacer, &s.progress)
		s.learner, learnt = learner, format.AllocationTables(&learner.State)
	case spec.Slate:
		s.learner = picks(pick.Rates, pick.RatesByFeatures, pick.ExpectedCosts{}, pick.Draw)
	case spec.Ranking:
		s.learner = picks(pick.Scores, pick.ScoresWithTrials, pick.ExpectedCosts{}, pick.Rank)
	case spec.Bid:
		s.learner = pick.Bidder{Learner: picks(pick.Scores, pick.ScoresByFeatures, pick.BidCosts{}, pick.Bid)}
	case spec.Auction:
		s.learner = pick.Auctioneer{
			Learner: picks(pick.Clicks, pick.ClicksByFeatures, pick.Multipliers{}, pick.Auction),
		}
	}
	return learnt
}

// Entropy is the randomness of one creation: the key of its decision ids, and a seed if it needs one.
type Entropy [24]byte

// New returns a session whose first checkpoint is ready to be taken.
func New(description spec.Session, now int64, entropy Entropy) (*Session, error) {
	description.Seed = cmp.Or(description.Seed, binary.LittleEndian.Uint64(entropy[16:])|1)
	change, err := description.PlanNew(now)
	if err != nil {
		return nil, err
	}
	if description.ReplayClock {
		now = 0
	}
	s := assemble(&change.Settings, [16]byte(entropy[:16]), new(journal.Journal))
	return s, s.apply(&fact.Fact{Time: now, Edited: change})
}

// Catalog returns the session's description, to be read.
func (s *Session) Catalog() *spec.Catalog { return &s.catalog }

// Status returns a reader of the session, which is valid until its next call.
func (s *Session) Status() status.Reader {
	return status.Reader{
		Catalog: &s.catalog, Books: &s.books.View, Pacer: s.pacer, Learner: s.learner, Verdicts: &s.verdicts,
		Progress: s.progress, Reward: s.outcomes.Reward, OpenDecisions: s.register.Awaited(),
	}
}

// UseFilter has a session that has just been made or read keep its request ids in a filter.
func (s *Session) UseFilter(filter *decision.RecentIDs) { s.register.UseFilter(filter) }

// UseUserFilter does the same for its users. They are kept for far longer, so request ids must not crowd them out.
func (s *Session) UseUserFilter(filter *decision.RecentIDs) { s.counter.UseFilter(filter) }
