// Package decision keeps track of a session's decisions: their ids, which are still open, the receipts that make
// a report apply once, and the answers that a retry gets. It checks requests and reports, and puts them in terms
// of the catalog's indices. It books no money and learns nothing.
package decision

import (
	"iter"
	"slices"
	"sync"
	"time"

	"example.com/paceline/internal/ledger"
	"example.com/paceline/internal/prefetch"
	"example.com/paceline/internal/spec"
)

// Choice is what a plan comes to. Its vectors are by position in Arms.
type Choice struct {
	// Arms are the picks or, for an allocation, all of the session's in order.
	Arms []int
	// Shares is the allocation, and Scores are the scores of picks that had them.
	Shares, Scores []float64
	// Prices are what clicks cost in an auction, or the bids at a first price.
	Prices []int64
	Holds  []Hold
	// Probed says that the caller was asked for a second gradient.
	Probed bool
	// User is the hash of the request's, if a frequency cap counts any of the picks.
	User uint64
	// Features are packed: the request's, and then each pick's as a candidate. It is empty in a round with none.
	Features []byte
}

// Hold is what a decision holds of one resource.
type Hold struct {
	Resource int
	Amounts  []int64
	// MaxCosts are the request's, for an allocation in which they replaced the arms' own.
	MaxCosts []int64
}

// Sum adds up the amounts.
func (h *Hold) Sum() (sum int64) {
	for _, amount := range h.Amounts {
		sum += amount
	}
	return sum
}

// AddHold adds an empty hold on a resource to a list, reusing what memory lies beyond its end.
func AddHold(holds *[]Hold, resource, positions int) *Hold {
	*holds = slices.Grow(*holds, 1)[:len(*holds)+1]
	h := &(*holds)[len(*holds)-1]
	*h = Hold{resource, append(h.Amounts[:0], make([]int64, positions)...), h.MaxCosts[:0]}
	return h
}

// FindHold returns the hold on a resource, or nil.
func FindHold(holds []Hold, resource int) *Hold {
	for i := range holds {
		if holds[i].Resource == resource {
			return &holds[i]
		}
	}
	return nil
}

// Decision is all that is needed to settle a choice on the terms on which it was made.
type Decision struct {
	Number int64 `record:"-"`
	Time   int64
	Day    ledger.Day
	// These are as in Choice, but the holds shrink as they are settled.
	Arms           []int
	Shares, Scores []float64
	Prices         []int64
	Holds          []Hold
	Probed         bool
	User           uint64
	Features       []byte

	Claims []Claim
	// HoldUntil is when the holds time out; zero once they have.
	HoldUntil int64
	// CountAt is when the outcomes that are still waiting will be learnt from; zero if none is.
	CountAt int64
	// Flags, Rewards and Withheld are empty until a position has one. Rewards are as they were learnt from, and
	// Withheld is the rest of what was reported.
	Flags    []Flags
	Rewards  []float64
	Withheld []float64
	Receipts []Receipt
	// Payments are the arms' costs that have not been refunded, by resource and then position.
	Payments []Payment
	// Valued says that a reward function or its gradient has been reported.
	Valued bool
	// Order names the order of the session's arms when a slate was drawn.
	Order int64
}

// Claim ties a budget to the positions that drew on it.
type Claim struct {
	Budget int
	// Positions is empty for all of them. It is never changed in place.
	Positions []int
	Limits    ledger.Limits
	// Release says that silence means that nothing was spent.
	Release bool
	// CapWindow is that of the budget's frequency cap, if it has one.
	CapWindow time.Duration
}

// Flags say what has become of one arm of a decision. Their values are stored.
type Flags uint32

// The flags.
const (
	// Reported: it has had an outcome.
	Reported Flags = 1 << iota
	// Shown: its impression has been booked.
	Shown
	// Counted: the learner has seen its outcome, or never will.
	Counted
	// Withdrawn: it no longer counts as an action taken.
	Withdrawn
	// Unused: nothing is learnt from it.
	Unused
	// Ineligible: the request for an allocation left it out.
	Ineligible
	// Piecemeal: its cost has come in more than one report.
	Piecemeal
	// Skipped: it was unused when it was counted, so the learner has not seen it.
	Skipped
	// Clicked: its price has been charged.
	Clicked
	// Fitted: the model of features has learnt its outcome.
	Fitted
	// BidWon, BidLost and BidUnreported say which of its arm's counts a bid is in.
	BidWon
	BidLost
	BidUnreported
	// Doubted: its score came in a burst of far larger ones, and so is not learnt from.
	Doubted
)

// Has says whether a position has any of these flags.
func (d *Decision) Has(position int, f Flags) bool {
	return len(d.Flags) > 0 && d.Flags[position]&f != 0
}

// Set gives a position some flags.
func (d *Decision) Set(position int, f Flags) {
	if len(d.Flags) == 0 {
		d.Flags = append(d.Flags, make([]Flags, len(d.Arms))...)
	}
	d.Flags[position] |= f
}

// Clear takes flags off a position.
func (d *Decision) Clear(position int, f Flags) {
	if len(d.Flags) > 0 {
		d.Flags[position] &^= f
	}
}

// Share is how much of an arm was played: 1 for a pick.
func (d *Decision) Share(position int) float64 { return valueOr(d.Shares, position, 1) }

// Score is the caller's for a pick, or zero.
func (d *Decision) Score(position int) float64 { return valueOr(d.Scores, position, 0) }

// Reward is what an arm has earned so far.
func (d *Decision) Reward(position int) float64 { return valueOr(d.Rewards, position, 0) }

func valueOr(values []float64, i int, otherwise float64) float64 {
	if len(values) == 0 {
		return otherwise
	}
	return values[i]
}

// OutcomesSince is about how many have followed it, in a session that has made so many decisions.
func (d *Decision) OutcomesSince(decisions int64) float64 {
	return float64(decisions-d.Number) * float64(len(d.Arms))
}

// WithheldReward is the part of an arm's reward that was not learnt from.
func (d *Decision) WithheldReward(position int) float64 { return valueOr(d.Withheld, position, 0) }

// Withhold notes that some of an arm's reward was not learnt from.
func (d *Decision) Withhold(position int, amount float64) {
	if amount == 0 {
		return
	}
	if len(d.Withheld) == 0 {
		d.Withheld = make([]float64, len(d.Arms))
	}
	d.Withheld[position] += amount
}

// Offset cancels a correction against what was withheld of an arm's reward, and returns what is left of it.
func (d *Decision) Offset(position int, reward float64) float64 {
	withheld := d.WithheldReward(position)
	cancelled := min(max(-reward, min(withheld, 0)), max(withheld, 0))
	d.Withhold(position, -cancelled)
	return reward + cancelled
}

// AddReward adds to what an arm has earned.
func (d *Decision) AddReward(position int, reward float64) {
	if len(d.Rewards) == 0 {
		d.Rewards = append(d.Rewards, make([]float64, len(d.Arms))...)
	}
	d.Rewards[position] += reward
}

// Positions yields those that drew on a claim.
func (d *Decision) Positions(c *Claim) iter.Seq[int] {
	return func(yield func(int) bool) {
		for k := range max(len(c.Positions), 1) {
			first, end := 0, len(d.Arms)
			if len(c.Positions) > 0 {
				first, end = c.Positions[k], c.Positions[k]+1
			}
			for position := first; position < end; position++ {
				if !yield(position) {
					return
				}
			}
		}
	}
}

// Standing says where a claim's holds are counted now.
func (d *Decision) Standing(c *Claim) ledger.Standing {
	if d.HoldUntil != 0 {
		return ledger.Open
	}
	return c.AfterTimeout()
}

// AfterTimeout says where a claim's holds are counted once they have timed out.
func (c *Claim) AfterTimeout() ledger.Standing {
	if c.Release {
		return ledger.Released
	}
	return ledger.Assumed
}

// unsettled says that the holds have yet to time out, and that there is money in them or no report has come.
func (d *Decision) unsettled() bool {
	holdsMoney := func(h Hold) bool { return h.Sum() > 0 }
	return d.HoldUntil != 0 && (len(d.Receipts) == 0 || slices.ContainsFunc(d.Holds, holdsMoney))
}

// Due is when time alone will next change the decision; zero once it is settled.
func (d *Decision) Due() int64 {
	if d.unsettled() && (d.CountAt == 0 || d.HoldUntil <= d.CountAt) {
		return d.HoldUntil
	}
	return d.CountAt
}

// awaited says whether an open decision still holds money, or lacks a report on one of its picks.
func (d *Decision) awaited() bool {
	if len(d.Receipts) == 0 || d.unsettled() {
		return true
	}
	for position := 0; len(d.Shares) == 0 && !d.Valued && position < len(d.Arms); position++ {
		if !d.Has(position, Reported|Counted) {
			return true
		}
	}
	return false
}

// Fits says whether a decision that was read back is whole, and refers only to what the catalog has.
func (d *Decision) Fits(c *spec.Catalog) bool {
	n, traits := len(d.Arms), c.Action.Traits()
	length := func(values int, wanted bool) bool { return values == 0 && !wanted || values == n && wanted }
	optional := func(values int) bool { return values == 0 || values == n }
	ok := n > 0 && distinctBelow(d.Arms, c.Arms.Len()) && optional(len(d.Flags)) && optional(len(d.Rewards)) &&
		optional(len(d.Withheld)) &&
		length(len(d.Shares), !traits.Picks) && length(len(d.Scores), traits.TakesScores()) &&
		length(len(d.Prices), traits.Sells || traits.Bids && len(d.Prices) > 0)
	for _, h := range d.Holds {
		ok = ok && h.Resource >= 0 && h.Resource < len(c.Resources) && len(h.Amounts) == n && optional(len(h.MaxCosts))
	}
	for _, claim := range d.Claims {
		ok = ok && claim.Budget >= 0 && claim.Budget < c.Budgets.Len() && below(claim.Positions, n) &&
			FindHold(d.Holds, c.Budgets.At(claim.Budget).ResourceIndex()) != nil
	}
	return ok
}

// Fits says the same of a choice. One with no arms fits any catalog.
func (c *Choice) Fits(catalog *spec.Catalog) bool {
	d := Decision{Arms: c.Arms, Shares: c.Shares, Scores: c.Scores, Prices: c.Prices, Holds: c.Holds}
	return len(c.Arms) == 0 || d.Fits(catalog)
}

func distinctBelow(indices []int, bound int) bool {
	distinct := len(indices) < 2 || len(slices.Compact(slices.Sorted(slices.Values(indices)))) == len(indices)
	return distinct && below(indices, bound)
}

func below(indices []int, bound int) bool {
	return !slices.ContainsFunc(indices, func(i int) bool { return i < 0 || i >= bound })
}

// spare holds decisions that have left memory, so that a round need not allocate.
var spare = sync.Pool{New: func() any { return new(Decision) }}

// newDecision returns a decision with its own copy of a choice.
func newDecision(c *Choice) *Decision {
	d := spare.Get().(*Decision)
	*d = Decision{
		Arms: append(d.Arms[:0], c.Arms...), Probed: c.Probed, User: c.User,
		Shares: append(d.Shares[:0], c.Shares...), Scores: append(d.Scores[:0], c.Scores...),
		Holds: d.Holds[:0], Claims: d.Claims[:0], Flags: d.Flags[:0], Rewards: d.Rewards[:0], Receipts: d.Receipts[:0],
		Payments: d.Payments[:0], Prices: append(d.Prices[:0], c.Prices...),
		Features: append(d.Features[:0], c.Features...),
	}
	for _, chosen := range c.Holds {
		h := AddHold(&d.Holds, chosen.Resource, 0)
		h.Amounts, h.MaxCosts = append(h.Amounts, chosen.Amounts...), append(h.MaxCosts, chosen.MaxCosts...)
	}
	return d
}

// Prefetch starts to load the lists that a report will read.
func (d *Decision) Prefetch() {
	prefetch.Slice(d.Arms)
	prefetch.Slice(d.Shares)
	prefetch.Slice(d.Scores)
	prefetch.Slice(d.Claims)
	for i := range d.Holds {
		prefetch.Slice(d.Holds[i].Amounts)
	}
}

// size is about the bytes that a decision takes in memory.
func (d *Decision) size() int {
	return 256 + 8*len(d.Arms)*(3+len(d.Holds)) + 64*(len(d.Holds)+len(d.Claims)) + 16*len(d.Receipts) +
		32*len(d.Payments) + len(d.Features)
}
