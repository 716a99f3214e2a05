// Package pacer spreads each of a session's budgets over its horizon. It reads the books, learns what holds come to
// and when a budget's arms are offered, and so knows each budget's pace and dual price. It can change no money.
//
// The methods that take a horizon are for planning, and change nothing. The others follow facts.
package pacer

import (
	"example.com/paceline/internal/budget"
	"example.com/paceline/internal/fact"
	"example.com/paceline/internal/ledger"
	"example.com/paceline/internal/optimizer/dual"
	"example.com/paceline/internal/optimizer/spend"
	"example.com/paceline/internal/optimizer/yield"
	"example.com/paceline/internal/pacing"
	"example.com/paceline/internal/spec"
	"example.com/paceline/internal/tracked"
)

// State is what checkpoints keep of a pacer.
type State struct {
	Traffic Traffic
	Budgets tracked.Slice[Budget]
	// Costs is by resource.
	Costs tracked.Slice[spend.Model]
	// Market is for auctions.
	Market  Market
	Rewards yield.Rewards
}

// Budget is what has been learnt of one.
type Budget struct {
	terms terms
	// Anchor is where its plan was last drawn up.
	Anchor pacing.Anchor
	// Price is for picks, and Moved the position and the use at which it last moved.
	Price dual.Price
	Moved pacing.Anchor
	// Usage and Holds are what its holds come to.
	Usage spend.Usage
	Holds spend.HoldSizes
	// Hours is when its arms are offered.
	Hours pacing.Hours
	// Silence tells whether the reports on released holds have stopped, and Unheard what they then cost.
	Silence spend.Silence
	Unheard Unheard
	// Cadence is how often allocations draw on it, and Missed the part of their targets that recent ones missed.
	Cadence pacing.Cadence
	Missed  float64
	// Sales is for a budget that pays for clicks.
	Sales Sales
	// Target is nil unless it has a max_cost_per_reward.
	Target *CostTarget
}

// terms are all that a budget's plan rests on, apart from the horizon. They are zero while it is removed.
type terms struct {
	resource             int
	start, end           int64
	schedule             *pacing.Schedule
	limits               ledger.Limits
	paced, goal, running bool
	inForce, sold        bool
}

// Pacer paces one session's budgets.
type Pacer struct {
	State
	catalog             *spec.Catalog
	books               *budget.View
	progress            *fact.Progress
	horizon             pacing.Horizon
	byRounds            bool
	repriced, replanned tracked.Set
	// costsByResource keeps what ownCosts returns, until the next edit.
	costsByResource [][]float64
}

// New returns a pacer with no budgets. Edited or Restore must come before anything else.
func New(catalog *spec.Catalog, books *budget.View, progress *fact.Progress) *Pacer {
	return &Pacer{catalog: catalog, books: books, progress: progress}
}

// Move follows the session's clock and its rounds.
func (p *Pacer) Move() { p.horizon.Move(p.progress.Clock, p.progress.Rounds) }

// NextRound returns the horizon as it will be in the round that is being planned.
func (p *Pacer) NextRound() pacing.Horizon {
	next := p.horizon
	if p.byRounds {
		next.Move(p.progress.Clock, p.progress.Rounds+1)
	}
	return next
}

// Now returns the horizon as of the last fact.
func (p *Pacer) Now() *pacing.Horizon { return &p.horizon }

// Restore works out what rests on the catalog, after the state has been read back.
func (p *Pacer) Restore() {
	p.reshape()
	for budget := range p.catalog.Budgets.Len() {
		p.Budgets.At(budget).terms = p.termsOf(budget)
	}
}

func (p *Pacer) reshape() {
	c := p.catalog
	p.Budgets.Grow(c.Budgets.Len())
	p.Costs.Grow(len(c.Resources))
	calendar := pacing.StoredCalendar(c.Zone())
	p.byRounds = c.Rounds > 0
	if p.byRounds {
		p.horizon = *pacing.OverRounds(calendar)
	} else {
		if p.Traffic.Forecast == nil {
			p.Traffic.Forecast = new(pacing.Forecast)
		}
		p.horizon = *pacing.OverTime(calendar, c.Dates().TrafficShape, p.Traffic.Forecast)
	}
	p.Move()
}

func (p *Pacer) termsOf(budget int) terms {
	b := p.catalog.Budgets.At(budget)
	if b.Removed {
		return terms{resource: b.ResourceIndex()}
	}
	start, end := p.catalog.Span(&b.Budget)
	return terms{
		resource: b.ResourceIndex(), start: start, end: end, schedule: b.Schedule(), limits: b.Limits, inForce: true,
		paced: b.Paced(), goal: b.Pacing == spec.Goal, running: p.catalog.Running(budget),
		sold: p.catalog.Sells(b.ResourceIndex()),
	}
}

// Edited draws up a new plan for each budget whose terms an edit has changed.
func (p *Pacer) Edited(diff *spec.Diff) {
	p.costsByResource = nil
	c, touched := p.catalog, diff.Budgets
	newHorizon := diff.Before.Revision == 0 || !diff.Before.SameHorizon(&c.Settings)
	if newHorizon || diff.Before.Paused != c.Paused {
		touched = append(touched[:len(touched):len(touched)], c.BudgetOrder()...)
	}
	if diff.Before.Paused != c.Paused || diff.Before.Zone() != c.Zone() {
		p.Traffic.Arrivals = pacing.Arrivals{} // Hours spent paused are not hours without traffic.
	}
	p.Budgets.Grow(c.Budgets.Len())
	p.Costs.Grow(len(c.Resources))
	for _, budget := range diff.Replaced {
		*p.Budgets.Edit(budget) = Budget{}
	}
	for _, budget := range touched {
		next := p.termsOf(budget)
		if next.inForce && (newHorizon || next != p.Budgets.At(budget).terms) && p.replanned.Add(budget) {
			p.CatchUp(budget)
		}
		p.Budgets.At(budget).terms = next
		if next.inForce {
			p.retarget(budget)
		}
	}
	if newHorizon {
		p.reshape()
	}
	for resource := 0; len(diff.New) > 0 && resource < p.Costs.Len(); resource++ {
		p.Costs.Edit(resource).Resize(c.Arms.Len(), diff.New)
	}
	for _, budget := range p.replanned.Drain() {
		p.Replan(budget)
	}
}

// CatchUp brings a budget's price up to date, under a plan that is about to end.
func (p *Pacer) CatchUp(budget int) {
	if p.Budgets.At(budget).terms.inForce {
		p.Budgets.Edit(budget).Price = p.PriceNow(budget).Price
	}
}

// Replan spreads what is left of a budget from now on. Time spent paused is not made up in a burst.
func (p *Pacer) Replan(budget int) {
	b := p.Budgets.Edit(budget)
	if !b.terms.inForce {
		return
	}
	b.Unheard = b.Unheard.reconciled(p.books.Total(budget).Booked())
	if !b.terms.running {
		b.Hours = b.Hours.Paused()
	}
	view := p.view(&p.horizon, budget)
	b.Anchor = pacing.Anchor{Position: p.horizon.Position(), Used: view.plan().Used}
	b.Moved, b.Cadence.Last = b.Anchor, b.Anchor.Position
	b.Price.Replan()
	if b.terms.sold {
		b.Moved.Used = b.Sales.Expected
	}
}
