package pick

import (
	"math"

	"example.com/paceline/internal/budget"
	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/fact"
	"example.com/paceline/internal/outcome"
	"example.com/paceline/internal/status"
)

// Clicks values each offer at its chance of a click: the caller's score or, with none, what has been learnt of its
// arm in the top slot. That gets an upper confidence bound, in place of a draw, so that a price can be explained:
//
//	bonus = sqrt(variance (1 + 2 log(the most views of any offer / its own views)))
//
// The logarithm, after Audibert and Bubeck's MOSS (2009), brings back an arm that began with bad luck.
func Clicks(r *Round) {
	mostViews, bestScore := 0.0, 0.0
	for i := range r.Offers {
		if r.Candidates[i].Scored {
			bestScore = max(bestScore, r.Offers[i].Value)
		} else {
			_, _, views := r.Appraisal.ClickRate(r.Offers[i].Arm)
			mostViews = max(mostViews, views)
		}
	}
	for i := range r.Offers {
		o := &r.Offers[i]
		if !r.Candidates[i].Scored {
			mean, variance, views := r.Appraisal.ClickRate(o.Arm)
			if r.Appraisal.Silent() && bestScore > 0 && mean > bestScore {
				mean, variance = bestScore, bestScore*bestScore // Before any click, scores are the better guess.
			}
			o.Value, o.Variance, o.Bonus = mean, variance, math.Sqrt(variance*(1+2*math.Log(mostViews/views)))
		}
	}
}

// Auctioneer is a learner that sells clicks. What it learns of an arm is its chance of a click in the top slot, and
// not its reward.
type Auctioneer struct{ *Learner }

// Decided also tells the pacer what the picks are likely to be charged.
func (a Auctioneer) Decided(round *fact.Decided, d *decision.Decision) {
	a.Learner.Decided(round, d)
	for position, arm := range round.Choice.Arms {
		a.pacer.Sold(arm, float64(d.Prices[position]), d.Score(position)*a.Positions.Factor(position))
	}
}

// Earn implements outcome.Learner. A reward, such as a sale, is only added up.
func (a Auctioneer) Earn(d *decision.Decision, position int, reward outcome.Reward, _ bool) (credible float64) {
	return a.Learner.Earn(d, position, reward, false)
}

// Observe takes in whether a pick was clicked, once the click has had time to come.
func (a Auctioneer) Observe(d *decision.Decision, position int) {
	a.Arms.Edit(d.Arms[position]).Pending--
	if !d.Has(position, decision.Unused) {
		clicks := 0.0
		if d.Has(position, decision.Clicked) {
			clicks = 1
		}
		a.followArms(a.Arms.ObserveClicks(d.Arms[position], a.Positions.Factor(position), clicks))
		a.Positions.Observe(position, d.Score(position), clicks)
		a.fit(d, position, 0, clicks)
	}
}

// LearnCosts also adds the clicks that have come after their picks were observed.
func (a Auctioneer) LearnCosts(d *decision.Decision, settlements []budget.Settlement) {
	for i := range settlements {
		if !a.catalog.Sells(settlements[i].Hold.Resource) {
			a.Learner.LearnCosts(d, settlements[i:i+1])
		}
		for _, position := range settlements[i].Clicks {
			if d.Has(position, decision.Counted) && !d.Has(position, decision.Skipped) {
				a.Arms.Amend(d.Arms[position], 0, 1, d.OutcomesSince(a.progress.Decisions))
				a.Positions.Observe(position, 0, 1)
				a.fit(d, position, 0, 1)
			}
		}
	}
}

// MeanRound is empty, as an auction follows bids and has no regret.
func (a Auctioneer) MeanRound() status.MeanRound { return status.MeanRound{} }
