package pick

import (
	"math"
	"slices"
	"sync"

	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/fact"
	"example.com/paceline/internal/ledger"
	"example.com/paceline/internal/optimizer/model"
	"example.com/paceline/internal/pacing"
	"example.com/paceline/internal/prefetch"
	"example.com/paceline/internal/spec"
)

// plan is the memory that one round is planned in. Sessions share it, as a session's own would have left the cache
// by its next call.
type plan struct {
	Round
	decided fact.Decided
	horizon pacing.Horizon
	random  fact.Random
	// quoteOf finds a budget's quote. It is never cleared: a place counts only if its quote names that budget.
	quoteOf  []int32
	places   []int32
	features Features
	// explained is nil but in a dry run.
	explained map[int]decision.Explanation
}

var plans = sync.Pool{New: func() any { return new(plan) }}

// Release implements fact.Working.
func (p *plan) Release() { plans.Put(p) }

// Plan chooses for a request, and fills in the answer's picks or why there are none. It changes nothing.
func (l *Learner) Plan(query *decision.Query, answer *decision.Answer) *fact.Decided {
	p := l.beginPlan(query)
	answer.Empty = l.gather(p, query)
	l.noteOffered(p)
	var chosen []Choice
	if len(p.Offers) > 0 {
		chosen, answer.Empty = l.choose(p, query)
	}
	l.noteChoices(p, chosen, answer)
	if p.Features != nil {
		l.noteFeatures(p, query, chosen)
	}
	if query.DryRun {
		answer.Explanations = l.explain(p, query, chosen)
	} else if p.decided.Verdicts.Counted() {
		p.noteVerdicts(chosen)
	}
	return &p.decided
}

// choose takes the offers through the stages after the filters.
func (l *Learner) choose(p *plan, query *decision.Query) ([]Choice, decision.EmptyReason) {
	l.Arms.Appraise(&p.Appraisal, p.Offers, l.progress.Rounds+1, l.pacer.RoundsToCome(&p.horizon), p.Rand)
	if l.describe(p, query) {
		l.stages.ByFeatures(&p.Round)
	} else {
		l.stages.Model(&p.Round)
	}
	l.quotePrices(p)
	l.stages.Prices.Charge(&p.Round)
	ration(&p.Round)
	l.noteSurvey(p, query)
	chosen := l.stages.Mechanism(&p.Round)
	p.decided.Appraisal.Survey = p.Appraisal.Survey()
	if len(chosen) == 0 {
		return nil, p.whyNone()
	}
	return chosen, 0
}

func (l *Learner) beginPlan(query *decision.Query) *plan {
	p := plans.Get().(*plan)
	p.Slots, p.Auction, p.horizon = query.Slots, l.catalog.Auction, l.pacer.NextRound()
	p.Exchange, p.Wins, p.Now = query.Exchange, &l.Wins, l.progress.Clock
	p.Rand = p.random.ForRound(l.catalog.Seed, l.progress.Rounds+1)
	p.Candidates, p.Offers, p.Quotes, p.places = p.Candidates[:0], p.Offers[:0], p.Quotes[:0], p.places[:0]
	p.quoteOf = slices.Grow(p.quoteOf[:0], l.catalog.Budgets.Len())[:l.catalog.Budgets.Len()]
	p.decided.Reset(p)
	p.decided.Verdicts.Begin(query, len(query.Candidates(l.catalog)), l.progress.Rounds+1)
	p.explained, p.Features = nil, nil
	if query.DryRun {
		p.explained = map[int]decision.Explanation{}
	}
	return p
}

// gather makes an offer of each candidate that passes the filters, and says why the others fell out.
func (l *Learner) gather(p *plan, query *decision.Query) decision.EmptyReason {
	replaced, reason := query.MaxCosts, decision.NoCandidates
	for i, arm := range query.Candidates(l.catalog) {
		entry := l.catalog.Arms.At(arm)
		// Filled in place: a literal is built on the stack and copied, which stalls for longer than the rest takes.
		p.Candidates = slices.Grow(p.Candidates, 1)[:len(p.Candidates)+1]
		c := &p.Candidates[len(p.Candidates)-1]
		c.Arm, c.Active, c.MaxCosts, c.BidsIn, c.Quotes = arm, entry.Active(), entry.Costs(), entry.FirstResource(), nil
		c.Group, c.RankUnit, c.Verdict = entry.GroupNumber(), 1, 0
		c.Scored = len(query.Scores) > 0 && !math.IsNaN(query.Scores[i])
		if len(replaced) > 0 && replaced[0].Candidate == i {
			c.MaxCosts, replaced = replaced[0].Amounts, replaced[1:]
		}
		if c.Active {
			c.Quotes = l.quoteBudgets(p, entry.Budgets(), &query.User)
		}
		if why := l.filter(&p.Round, c); why != 0 {
			l.ruleOut(p, c, why)
			reason, p.Candidates = max(reason, why), p.Candidates[:len(p.Candidates)-1]
			continue
		}
		p.count(c)
		p.Offers = append(p.Offers, model.Offer{})
		o := &p.Offers[len(p.Offers)-1]
		o.Arm, o.Min, o.Max = arm, entry.MinShare, entry.MaxShare
		if c.Scored {
			o.Value = query.Scores[i]
		}
	}
	return reason
}

func (l *Learner) filter(r *Round, c *Candidate) decision.EmptyReason {
	for _, filter := range l.stages.Filters {
		if reason := filter(r, c); reason != 0 {
			return reason
		}
	}
	return 0
}

// quoteBudgets returns the places of some budgets' quotes, and starts those that the round lacks.
func (l *Learner) quoteBudgets(p *plan, budgets []int, user *decision.User) []int32 {
	first := len(p.places)
	for _, budget := range budgets {
		if place := int(p.quoteOf[budget]); place >= len(p.Quotes) || p.Quotes[place].Budget != budget {
			p.quoteOf[budget] = int32(len(p.Quotes))
			p.Quotes = append(p.Quotes, Quote{})
			q := &p.Quotes[len(p.Quotes)-1]
			q.Budget, q.Resource = budget, l.catalog.Budgets.At(budget).ResourceIndex()
			q.Impressions, q.Divisible = l.catalog.BuiltIn(q.Resource), l.books.Divisible(q.Resource)
			q.Unscheduled = l.books.Unscheduled(budget)
			q.Allowance = allowanceOf(user, budget, l.catalog.Budgets.At(budget).FrequencyCap)
			q.Room, q.RoomWithoutHolds = l.books.Rooms(budget)
			q.Sold = l.catalog.Sells(q.Resource)
			q.Room = max(q.Room-ledger.Round(l.pacer.Unbooked(budget)), 0)
		}
		p.places = append(p.places, p.quoteOf[budget])
	}
	return p.places[first:]
}

func (l *Learner) quotePrices(p *plan) {
	scale := p.Appraisal.Scale()
	for i := range p.Quotes {
		q := &p.Quotes[i]
		q.Priced = q.dearest > 0 && l.pacer.Quote(&q.Quote, &p.horizon, q.Budget, q.dearest)
		if q.Priced {
			q.PerUnit, q.firstCost = l.stages.Prices.PerUnit(&q.Quote, scale), q.dearest
		}
		if l.pacer.HasTarget(q.Budget) {
			l.applyTarget(q)
		}
	}
}

// noteOffered puts in the fact the budgets for which this is the first offer of the hour.
func (l *Learner) noteOffered(p *plan) {
	noted := &p.decided.Appraisal
	for i := range p.Quotes {
		if budget := p.Quotes[i].Budget; l.pacer.StartsHour(&p.horizon, budget) {
			noted.Offered = append(noted.Offered, budget)
		}
	}
}

// noteSurvey puts in the fact what the arms' records take from a request, whatever is picked.
func (l *Learner) noteSurvey(p *plan, query *decision.Query) {
	noted, sample := &p.decided.Appraisal, &p.decided.Query
	noted.Appraised, sample.Listed = true, query.Listed
	noted.Bounded = append(noted.Bounded, p.Appraisal.Bounded()...)
	for i := 0; query.Listed && p.Appraisal.Survey().Sampled && i < len(p.Offers); i++ {
		sample.Arms = append(sample.Arms, p.Offers[i].Arm)
		if len(query.Scores) > 0 {
			sample.Scores = append(sample.Scores, p.Offers[i].Value)
		}
	}
	for i := range p.Quotes {
		if q := &p.Quotes[i]; q.Probed {
			noted.Probed = append(noted.Probed, q.Budget)
		}
	}
}

// noteChoices puts the picks in the answer and, with their holds and their parts in the prices, in the fact.
func (l *Learner) noteChoices(p *plan, chosen []Choice, answer *decision.Answer) {
	choice, noted, scored := &p.decided.Choice, &p.decided.Appraisal, l.catalog.Action.Traits().TakesScores()
	answer.Picks = slices.Grow(answer.Picks, len(chosen))
	if p.Auction != nil && len(chosen) > 0 {
		decision.AddHold(&choice.Holds, spec.SoldResource, len(chosen)) // It is empty, but clicks are settled on it.
	}
	for position := range chosen {
		c := &chosen[position]
		o, candidate := &p.Offers[c.Offer], &p.Candidates[c.Offer]
		answer.Picks = append(answer.Picks, decision.Pick{
			Arm: l.catalog.Arms.At(o.Arm).ID, Propensity: c.Propensity, Bid: c.Bid, Price: c.Price,
		})
		choice.Arms = append(choice.Arms, o.Arm)
		prefetch.Value(&l.Arms.Records[o.Arm])
		if scored {
			choice.Scores = append(choice.Scores, o.Value)
		}
		if p.Auction != nil || p.Exchange.FirstPrice {
			choice.Prices = append(choice.Prices, max(c.Price, c.Bid))
		}
		for _, place := range candidate.Quotes {
			q := &p.Quotes[place]
			hold := decision.FindHold(choice.Holds, q.Resource)
			if hold == nil {
				hold = decision.AddHold(&choice.Holds, q.Resource, len(chosen))
			}
			hold.Amounts[position] = p.hold(c, q)
			if maxCost := candidate.MaxCosts[q.Resource]; q.Priced && !q.Sold && maxCost > 0 {
				draw := fact.Draw{Budget: q.Budget, MaxCost: maxCost}
				if q.Price.Picks == 0 {
					draw.Dearest, draw.Worth = q.firstCost, (o.Value+o.Bonus)/p.Appraisal.Scale()
				}
				noted.Draws = append(noted.Draws, draw)
			}
		}
	}
}
