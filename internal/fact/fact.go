// Package fact has the things that happen to a session. Applying one is the only way in which its state changes,
// and its journal is the list of them since its last checkpoint.
//
// A fact says what happened, and never what to do. The books follow from facts by integer arithmetic, with no
// learner. A learner takes in the same facts, and can change no money.
package fact

import (
	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/feature"
	"example.com/paceline/internal/ledger"
	"example.com/paceline/internal/optimizer/model"
	"example.com/paceline/internal/spec"
	"example.com/paceline/internal/verdict"
)

// Fact is one of these at a time on the session's clock. With none, it says only that the time has come.
type Fact struct {
	Time     int64
	Decided  *Decided
	Reported *Reported
	Expired  *Expired
	Edited   *spec.Change
	Adjusted *Adjusted
	Refunded *Refunded
	Taught   *Taught
	// Returned goes with Edited.
	Returned []Returned
}

// Decided is a round: a request, and the choice that it got. The choice has no arms if nothing was served.
type Decided struct {
	Choice decision.Choice
	// Kept says that the answer is kept for a retry.
	Kept bool
	// Query is as much of the request as its learner takes in.
	Query decision.Query
	// Appraisal is for picks.
	Appraisal Appraisal
	Verdicts  verdict.Sample
	// Working is the memory that the round was planned in. It is nil in a fact from the journal.
	Working Working `record:"-"`
}

// Reset empties a round, and keeps its memory.
func (d *Decided) Reset(working Working) {
	c, q, a := &d.Choice, &d.Query, &d.Appraisal
	*c = decision.Choice{
		Arms: c.Arms[:0], Shares: c.Shares[:0], Scores: c.Scores[:0], Holds: c.Holds[:0],
		Prices: c.Prices[:0], Features: c.Features[:0],
	}
	*q = decision.Query{Arms: q.Arms[:0], Scores: q.Scores[:0], MaxCosts: q.MaxCosts[:0]}
	*a = Appraisal{Bounded: a.Bounded[:0], Offered: a.Offered[:0], Probed: a.Probed[:0], Draws: a.Draws[:0]}
	d.Kept, d.Working = false, working
}

// Working is a planner's own. It may hold results that spare its learner from working them out again.
type Working interface {
	// Release gives the memory back, and the fact with it.
	Release()
}

// Appraisal is what a learner of picks found while it planned, and keeps for the next round. With it, applying a
// round takes work for the picks alone, however many arms were eligible.
type Appraisal struct {
	// Appraised says that some candidate passed the filters, and so that there is a Survey. If that is Sampled and
	// the request lists its candidates, those are in the Query.
	Appraised bool
	Survey    model.Survey
	// Bounded are the arms with a min_share or a max_share that were eligible.
	Bounded []int
	// Offered are the budgets that had their first offer of the hour, and Probed those whose price was waived.
	Offered, Probed []int
	Draws           []Draw
	// Featured says that the request had features, and Names are those of the picks' that the model did not know.
	Featured bool
	Names    []feature.Name
}

// Draw is one pick's part in the price of one paced budget.
type Draw struct {
	Budget  int
	MaxCost int64
	// A budget's first pick ever also gives the dearest offer's max_cost, and its own worth in typical rewards.
	Dearest int64
	Worth   float64
}

// Reported is news of a decision.
type Reported struct {
	Number int64
	Update decision.Update
	// Settled is the decision as it stood, if it had left memory. So no fact needs the store to be applied.
	Settled *decision.Decision
}

// Expired says that one of a decision's waits has run out, or both.
type Expired struct {
	Number int64
	// Holds says that its holds have timed out, and Outcomes that no more reward is waited for.
	Holds, Outcomes bool
}

// Returned is the account of a budget that an edit brings back from disk.
type Returned struct {
	Budget  int
	Account ledger.Account
}

// Adjusted is money that was booked outside any decision.
type Adjusted struct {
	Budget int
	Day    ledger.Day
	Change ledger.Tally
	// Booked is what the day had before.
	Booked ledger.Tally
}

// Refunded says that one arm's cost was given back, or restated. Number and Settled are as in Reported.
type Refunded struct {
	Number   int64
	Position int
	Settled  *decision.Decision
	// Restated is what an arm of an allocation cost after all, in place of a refund.
	Restated *decision.Charge
}

// Taught is past results.
type Taught struct{ Examples []decision.Example }

// Progress counts a session's facts.
type Progress struct {
	// Clock is the latest time seen. It never goes back.
	Clock                      int64
	Rounds, Decisions, Reports int64
}

// Apply counts a fact.
func (p *Progress) Apply(f *Fact) {
	p.Clock = f.Time
	switch {
	case f.Decided != nil:
		p.Rounds++
		if len(f.Decided.Choice.Arms) > 0 {
			p.Decisions++
		}
	case f.Reported != nil:
		p.Reports++
	}
}
