package pick

import (
	"math/rand/v2"

	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/ledger"
	"example.com/paceline/internal/optimizer/model"
	"example.com/paceline/internal/pacer"
	"example.com/paceline/internal/spec"
)

// Round is one request on its way through the stages. It has plain values, copied from the session, and the stages
// can reach nothing else.
type Round struct {
	Slots int
	// Candidates are those that have passed the filters, and Offers is what each is worth.
	Candidates []Candidate
	Offers     []model.Offer
	// Quotes has one for each budget that a candidate draws on.
	Quotes []Quote
	// Appraisal is the arms' model, as this request finds it.
	Appraisal model.Appraisal
	Rand      *rand.Rand
	// Auction is nil unless clicks are sold.
	Auction *spec.AuctionRules
	// Features is nil unless the round has any.
	Features *Features
	// Exchange and Wins are for bids.
	Exchange decision.Exchange
	Wins     *model.WinCurves
	Now      int64

	choices, bidders []Choice
	shares           []float64
	drawn, grouped   []int
}

// Candidate is an arm that a request allows.
type Candidate struct {
	Arm int
	// Group is equal for the arms of one group, and zero for an arm with none.
	Group int
	// Scored says that its offer's value began as the caller's score.
	Active, Scored bool
	// Verdict is zero until it has been judged.
	Verdict decision.Verdict
	// RankUnit turns its offer's worth into its rank: 1 or, in an auction, its bid.
	RankUnit float64
	// MaxCosts is by resource. BidsIn is the first resource that the arm names.
	MaxCosts []int64
	BidsIn   int
	// Quotes are the places of its budgets' quotes in the round.
	Quotes []int32
}

// Quote is one budget's terms for a round.
type Quote struct {
	Budget, Resource int
	// Impressions says that it counts those, and Divisible that a hold on it can shrink to fit, as a bid can.
	Impressions, Divisible bool
	// Sold says that it pays for clicks, of which nothing is held.
	Sold bool
	// Unscheduled says why its dates or hours rule out its arms, if they do.
	Unscheduled decision.EmptyReason
	Allowance   Allowance
	// Room is what a decision may still hold of it, and RoomWithoutHolds what it could if no hold were open.
	Room, RoomWithoutHolds int64

	// The rest is set once the filters are done. A budget that is only a cap has no price.
	pacer.Quote
	Priced bool
	// PerUnit is the reward given up for each unit of cost.
	PerUnit float64
	// Withheld is the part of any subsidy that its cost target denies its arms.
	Withheld float64
	// TrialBonus lifts all of its offers alike, so that a slate tries the one that comes nearest to its cost target.
	TrialBonus float64
	// Probed says that its price was lifted from an offer.
	Probed bool
	// sum and dearest are over the max_cost of its open offers, and firstCost is what its price was quoted for.
	sum, dearest, firstCost int64
}

// count adds an offer to those that draw on the budget.
func (q *Quote) count(maxCost int64) {
	q.sum, q.dearest = min(q.sum+maxCost, ledger.Ceiling+1), max(q.dearest, maxCost)
	q.Allowance.offers++
}

// Choice is an offer that is, or may be, picked.
type Choice struct {
	// Offer is its place in the round.
	Offer            int
	Gain, Propensity float64
	Bid, Price       int64
}

// hold returns what a choice holds of a budget.
func (r *Round) hold(c *Choice, q *Quote) int64 {
	switch {
	case q.Sold:
		return 0
	case c.Bid > 0 && !q.Impressions:
		return c.Bid
	}
	return r.Candidates[c.Offer].MaxCosts[q.Resource]
}

// leastRoom returns what a budget must have left for a candidate to take part.
func (q *Quote) leastRoom(c *Candidate) int64 {
	if q.Divisible {
		return min(c.MaxCosts[q.Resource], 1)
	}
	return c.MaxCosts[q.Resource]
}

// whyNone explains offers of which none was chosen. Pacing is to blame only if it stood in the way of one that was
// worth something: a max_share, say, also leaves requests empty.
func (r *Round) whyNone() decision.EmptyReason {
	for i := range r.Offers {
		if o := &r.Offers[i]; o.Value <= 0 && o.Value+o.Bonus <= 0 {
			continue
		}
		if r.Candidates[i].Verdict == decision.VerdictBidTooLow {
			continue
		}
		for _, place := range r.Candidates[i].Quotes {
			if q := &r.Quotes[place]; q.Ahead || q.PerUnit > 0 {
				return decision.HeldBackByPacing
			}
		}
	}
	return decision.NoCandidates
}
