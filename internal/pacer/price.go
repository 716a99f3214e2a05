package pacer

import (
	"example.com/paceline/internal/fact"
	"example.com/paceline/internal/optimizer/dual"
	"example.com/paceline/internal/optimizer/spend"
	"example.com/paceline/internal/pacing"
)

// Quote is a paced budget's dual price for picks, at one point of the horizon.
type Quote struct {
	Price dual.Price
	// Expected is the part of a hold that is likely to be spent.
	Expected float64
	// Holds is what the holds of all budgets on its resource come to.
	Holds spend.Usage
	// Ahead says that the budget must wait for its plan, and WantsProbe that it has long heard of no cost.
	Ahead, WantsProbe bool
}

// StartsHour says that an offer of a budget's arms now would be its first in the hour, and so must be recorded.
func (p *Pacer) StartsHour(h *pacing.Horizon, budget int) bool {
	b := p.Budgets.At(budget)
	return b.terms.paced && h.IsNews(&b.Hours) && p.scheduled(b)
}

// Offered notes the first offer of a budget's arms in an hour, so that it is paced over its own traffic.
func (p *Pacer) Offered(budget int) {
	p.Budgets.Edit(budget)
	v := p.view(&p.horizon, budget)
	p.offer(&v, budget)
}

// offer changes the budget in a view. Its price moves on to when its last offers stopped, and no further: the plan
// went unspent after that for want of offers, which says nothing of the price.
func (p *Pacer) offer(v *view, budget int) {
	if since, absent := v.horizon.Absence(&v.Hours, v.terms.schedule); absent {
		var drift dual.Progress
		used, pace := v.drift(&drift), v.horizon.Pace(v.plan())
		drift.Planned = max(drift.Planned-pace.Rate*v.horizon.Since(pace, since), 0)
		v.Price.Advance(&drift, p.someMaxCost(budget))
		v.Moved = pacing.Anchor{Position: v.horizon.Position(), Used: used}
	}
	v.Hours = v.horizon.Offer(v.Hours, v.terms.schedule)
}

// Quote writes a budget's price for a request whose dearest offer may cost it so much, and says whether it has one.
func (p *Pacer) Quote(q *Quote, h *pacing.Horizon, budget int, dearest int64) (paced bool) {
	if !p.Budgets.At(budget).terms.paced {
		return false
	}
	v := p.view(h, budget)
	if p.StartsHour(h, budget) {
		trial := *v.Budget
		v.Budget = &trial
		p.offer(&v, budget)
	}
	var drift dual.Progress
	v.drift(&drift)
	q.Price, q.Expected = v.Price, v.expected
	q.Price.Advance(&drift, float64(dearest))
	q.Holds, q.Ahead, q.WantsProbe = p.Costs.At(v.terms.resource).Holds, q.Price.Ahead(&drift), v.Silence.WantsProbe()
	return true
}

// PriceNow returns a budget's price between requests.
func (p *Pacer) PriceNow(budget int) Quote {
	v := p.view(&p.horizon, budget)
	q := Quote{Price: v.Price, Expected: v.expected}
	if v.terms.running && v.terms.paced && p.scheduled(v.Budget) && p.catalog.Action.Traits().Picks {
		var drift dual.Progress
		v.drift(&drift)
		q.Price.Advance(&drift, p.someMaxCost(budget))
	}
	return q
}

// someMaxCost stands in for the size of a budget's costs until it has had a pick.
func (p *Pacer) someMaxCost(budget int) float64 {
	arms := p.catalog.Covered(budget)
	if len(arms) == 0 {
		return 0
	}
	return float64(p.catalog.Arms.At(arms[0]).Costs()[p.Budgets.At(budget).terms.resource])
}

// Picked keeps the prices at which a round's picks were made. Their own costs count from the next request, so this
// comes before their holds are booked.
func (p *Pacer) Picked(draws []fact.Draw) {
	defer p.repriced.Drain()
	for _, draw := range draws {
		b := p.Budgets.Edit(draw.Budget)
		var drift dual.Progress
		if p.repriced.Add(draw.Budget) {
			p.reprice(&drift, draw.Budget, float64(draw.Dearest))
		}
		b.Price.Pick(float64(draw.MaxCost), draw.Worth, &drift)
	}
}

// reprice moves a budget's price on to the present, and writes the drift that moved it.
func (p *Pacer) reprice(drift *dual.Progress, budget int, dearest float64) {
	b, v := p.Budgets.Edit(budget), p.view(&p.horizon, budget)
	b.Moved = pacing.Anchor{Used: v.drift(drift), Position: p.horizon.Position()}
	b.Price.Advance(drift, dearest)
}

// Held counts a pick's hold on a budget.
func (p *Pacer) Held(budget int, amount int64) { p.Budgets.Edit(budget).Holds.Hold(float64(amount)) }

// Probed notes that a bid was made at no price, to see whether a budget's reports have stopped.
func (p *Pacer) Probed(budget int) {
	b := p.Budgets.Edit(budget)
	b.Silence = b.Silence.AfterProbe()
}
