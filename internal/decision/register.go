package decision

import (
	"crypto/aes"
	"crypto/cipher"
	"errors"
	"fmt"
	"math"
	"slices"

	"example.com/paceline/internal/fault"
	"example.com/paceline/internal/spec"
)

// MaxOpenBytes bounds the memory of a session's open decisions: about four million of one pick.
const MaxOpenBytes = 1 << 30

var (
	// ErrDamaged marks stored rows that no release can have written.
	ErrDamaged = errors.New("stored session is damaged")
	errMisfit  = fmt.Errorf("%w: a decision does not fit it", ErrDamaged)
)

// Archive is where a register keeps what grows with a session's history. A read returns nil for what is not there.
type Archive interface {
	EncodeDecision(d *Decision) []byte
	DecodeDecision(row []byte) (*Decision, error)

	Settled(number int64) (*Decision, error)
	PutSettled(d *Decision)
	DropSettled(from, to int64)

	Answer(era int64, request string) (*KeptAnswer, error)
	PutAnswer(era int64, request string, answer *KeptAnswer)
	DropAnswers(era int64)

	ArmOrder(since int64) ([]int, error)
	PutArmOrder(since int64, arms []int)
	DropArmOrders(below int64)
}

// State is what a checkpoint keeps of a register, beside its open decisions.
type State struct {
	Key [16]byte
	// Count is of the decisions, and so numbers the next. LastTime is the time of the last.
	Count, LastTime int64
	// OrderSince is the first decision for which the arms have had their present order.
	OrderSince int64
	Retention  Retention
	// Retries are the eras of the answers that are kept by request id.
	Retries Eras
}

// Register numbers a session's decisions, and finds them again until their feedback window closes.
type Register struct {
	State
	catalog *spec.Catalog
	archive Archive
	open    openSet
	known   KnownEras
	cipher  cipher.Block
	block   [aes.BlockSize]byte
}

// NewRegister returns a register with no open decisions.
func NewRegister(key [16]byte, catalog *spec.Catalog, archive Archive) *Register {
	block, _ := aes.NewCipher(key[:]) // It fails only on a key of the wrong length.
	return &Register{State: State{Key: key}, catalog: catalog, archive: archive, cipher: block}
}

// Add numbers a choice. Like a decision that has been found, it must be saved once it has been changed.
func (r *Register) Add(choice *Choice, now int64) *Decision {
	r.markRetention(now)
	d := newDecision(choice)
	d.Number, d.Time, d.HoldUntil = r.Count, now, now+int64(r.catalog.HoldTimeout)
	if r.keepsOrders() {
		d.Order = r.OrderSince
	}
	r.Count, r.LastTime = r.Count+1, now
	return d
}

// Save keeps a decision in memory while it is open, and archives it once it is settled. It takes the decision over.
func (r *Register) Save(d *Decision) {
	if due := d.Due(); due != 0 {
		r.open.put(d, due)
		return
	}
	if entry := r.open.byNumber[d.Number]; entry != nil {
		r.open.remove(entry)
	}
	r.archive.PutSettled(d)
	spare.Put(d)
}

// ErrWindowClosed stands for the refusal of a report that came too late.
var ErrWindowClosed = errors.New("the feedback window has closed")

// Find returns the decision that an id names.
func (r *Register) Find(id string, now int64) (*Decision, error) {
	number, at, err := r.decodeID(id)
	if err != nil {
		return nil, err
	}
	if at < r.closedAt(now) || number < r.Retention.Floor {
		return nil, ErrWindowClosed
	}
	d, err := r.Get(number)
	if err == nil && (d == nil || d.Time != at) {
		return nil, errUnknownDecision
	}
	return d, err
}

// Get returns a decision by its number, or nil.
func (r *Register) Get(number int64) (d *Decision, err error) {
	entry := r.open.byNumber[number]
	switch {
	case entry == nil:
		d, err = r.archive.Settled(number)
	case entry.decision != nil:
		return entry.decision, nil
	default:
		d, err = r.archive.DecodeDecision(entry.row)
	}
	if d == nil || err != nil {
		return nil, err
	}
	d.Number = number
	if !d.Fits(r.catalog) {
		return nil, errMisfit
	}
	if entry != nil {
		r.open.put(d, entry.due) // It is about to be changed, and need not be decoded twice.
	}
	return d, nil
}

// Recall returns the decision that a report is on: an open one, or else the settled one that came with the report.
func (r *Register) Recall(number int64, settled *Decision) (*Decision, error) {
	if settled == nil || r.IsOpen(number) {
		d, err := r.Get(number)
		if d == nil && err == nil {
			err = errMisfit
		}
		return d, err
	}
	settled.Number = number
	return settled, nil
}

// IsOpen says whether a decision is in memory.
func (r *Register) IsOpen(number int64) bool { return r.open.byNumber[number] != nil }

// Open counts the decisions in memory.
func (r *Register) Open() int { return len(r.open.queue) }

// Awaited counts the decisions that hold money or lack a report.
func (r *Register) Awaited() int { return r.open.awaited }

// NextDue returns the open decision that time will change first, and when.
func (r *Register) NextDue() (number, due int64) {
	if len(r.open.queue) == 0 {
		return 0, math.MaxInt64
	}
	return r.open.queue[0].number, r.open.queue[0].due
}

// NextBytes is about the size of that decision.
func (r *Register) NextBytes() int { return int(r.open.queue[0].entry.bytes) }

// CheckRoom refuses a new decision while the open ones fill their memory, unless some are due by now.
func (r *Register) CheckRoom(now int64) error {
	if _, due := r.NextDue(); r.open.bytes < MaxOpenBytes || due <= now {
		return nil
	}
	return fault.New(fault.CapacityReached, "", "the session has %d open decisions, which is all that fit: "+
		"report on them sooner, or shorten hold_timeout", r.Open())
}

// Changed counts the open decisions that a checkpoint would write or delete.
func (r *Register) Changed() int { return len(r.open.live) + len(r.open.closed) }

// TakeChanges gives write the row of each such decision, or nil for one that is to be deleted.
func (r *Register) TakeChanges(write func(number int64, row []byte)) {
	r.open.takeChanges(r.archive.EncodeDecision, write)
}

// Restore takes back an open decision from a checkpoint.
func (r *Register) Restore(number int64, row []byte) error {
	d, err := r.archive.DecodeDecision(row)
	if err != nil {
		return err
	}
	d.Number = number
	if number >= r.Count || !d.Fits(r.catalog) {
		return errMisfit
	}
	r.open.stored(r.open.put(d, d.Due()), row)
	return nil
}

// keepsOrders says that a report may hold vectors over all arms, in an order that its decision does not have.
func (r *Register) keepsOrders() bool {
	traits := r.catalog.Action.Traits()
	return traits.Picks && traits.Functions
}

// BeforeEdit keeps what the decisions made so far will need under their own terms.
func (r *Register) BeforeEdit(change *spec.Change, now int64) {
	old, next := &r.catalog.Settings, &change.Settings
	if wait := max(old.HoldTimeout, old.RewardWait); r.Open() > 0 && max(next.HoldTimeout, next.RewardWait) < wait {
		r.Retention.Grace = max(r.Retention.Grace, now+int64(wait))
	}
	moves := func(a spec.ArmEntry) bool {
		return a.Index >= r.catalog.Arms.Len() || a.Position != r.catalog.Arms.At(a.Index).Position
	}
	if r.Count > r.OrderSince && slices.ContainsFunc(change.Arms, moves) {
		if r.keepsOrders() {
			r.archive.PutArmOrder(r.OrderSince, r.denseOrder())
		}
		r.OrderSince = r.Count
	}
}

// denseOrder returns the present order of the arms, or none if there are too many for a vector.
func (r *Register) denseOrder() []int {
	if order := r.catalog.ArmOrder(); len(order) <= spec.MaxDense {
		return order
	}
	return []int{}
}

// vectorOrder returns the arms that the vectors in a report on a decision refer to.
func (r *Register) vectorOrder(d *Decision) ([]int, error) {
	switch {
	case !r.keepsOrders():
		return d.Arms, nil
	case d.Order == r.OrderSince:
		return r.denseOrder(), nil
	}
	arms, err := r.archive.ArmOrder(d.Order)
	if err == nil && (arms == nil || !distinctBelow(arms, r.catalog.Arms.Len())) {
		return nil, errMisfit
	}
	return arms, err
}
