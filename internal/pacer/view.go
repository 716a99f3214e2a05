package pacer

import (
	"math"

	"example.com/paceline/internal/ledger"
	"example.com/paceline/internal/optimizer/dual"
	"example.com/paceline/internal/pacing"
)

// view is one budget at one point of the horizon, with its money.
type view struct {
	*Budget
	horizon      *pacing.Horizon
	total, today ledger.Tally
	// expected is the part of its holds that is likely to be spent.
	expected float64
	// unseen is cost that the books do not show: clicks still to come, or spend whose reports have stopped.
	unseen, unseenToday float64
}

func (p *Pacer) view(h *pacing.Horizon, budget int) view {
	b := p.Budgets.At(budget)
	v := view{Budget: b, horizon: h, total: p.books.Total(budget), today: p.books.Today(budget)}
	v.unseen, v.unseenToday = b.Unheard.Total, b.Unheard.on(ledger.Day(h.Today))
	if b.terms.sold {
		v.unseen, v.unseenToday = p.clicksToCome(b)
	}
	size := b.Price.CostSize()
	v.expected = b.Usage.Ratio(p.Costs.At(b.terms.resource).Holds.Ratio(1, size), size)
	if p.catalog.Action.Traits().Bids {
		// Higher bids win more often. Without this, a rise in bids would go unseen until their costs came.
		v.expected = max(v.expected, min(v.expected*b.Holds.Growth(float64(v.total.Held)), 1))
	}
	return v
}

// scheduled says that the present lies within a budget's dates and hours.
func (p *Pacer) scheduled(b *Budget) bool {
	return p.byRounds || p.progress.Clock >= b.terms.start && p.progress.Clock < b.terms.end &&
		p.horizon.InSchedule(b.terms.schedule)
}

// plan describes the budget to its horizon. Open holds count at what they are expected to cost.
func (v *view) plan() pacing.Budget {
	limit := func(amount int64) float64 {
		if amount == ledger.Unlimited {
			return math.Inf(1)
		}
		return float64(amount)
	}
	used := func(t ledger.Tally) float64 { return float64(t.Booked()) + v.expected*float64(t.Held) }
	return pacing.Budget{
		Start: v.terms.start, End: v.terms.end,
		OwnHours: pacing.OwnHours{Schedule: v.terms.schedule, Closed: v.Hours.Closed()},
		Total:    limit(v.terms.limits.Total), Daily: limit(v.terms.limits.Daily),
		Used: used(v.total) + v.unseen, UsedToday: used(v.today) + v.unseenToday,
	}
}

// behind returns the part of a goal's plan so far that it has missed.
func (v *view) behind() float64 {
	if !v.terms.goal || !v.terms.paced {
		return 0
	}
	return v.horizon.Behind(v.plan(), v.Anchor)
}

// drift writes what has happened to a paced budget since its price last moved, and returns its use now.
func (v *view) drift(dst *dual.Progress) (used float64) {
	plan := v.plan()
	used = plan.Used
	if v.terms.sold {
		margin := clickMargin * v.Sales.Price
		used, plan.Total, plan.Daily = v.Sales.Expected, plan.Total+margin, plan.Daily+margin
	}
	pace := v.horizon.Pace(plan)
	dst.Spent, dst.Planned = used-v.Moved.Used, pace.Rate*v.horizon.Since(pace, v.Moved.Position)
	dst.Left, dst.Open = pace.Left, v.expected*float64(v.total.Held)
	dst.NewPeriod, dst.Goal, dst.Behind = v.Moved.Position < pace.From, v.terms.goal, v.behind()
	return used
}

// Planned is what a budget's plan would have spent by now. One that is only a cap may spend it all.
func (p *Pacer) Planned(budget int) float64 {
	v := p.view(&p.horizon, budget)
	switch plan := v.plan(); {
	case !v.terms.paced:
		return min(plan.Total, plan.Used-plan.UsedToday+plan.Daily)
	case !v.terms.running:
		return v.Anchor.Used
	default:
		return p.horizon.Planned(plan, v.Anchor)
	}
}

// Shortfall is how much of a goal will be missed if only a part of its pace is met.
func (p *Pacer) Shortfall(budget int, met float64) float64 {
	v := p.view(&p.horizon, budget)
	if !v.terms.goal || !v.terms.paced {
		return 0
	}
	return p.horizon.Undelivered(v.plan(), met)
}

// Projected is what a budget looks set to have spent by its end or, with only a daily limit, today by tonight.
func (p *Pacer) Projected(budget int) float64 {
	v := p.view(&p.horizon, budget)
	plan, price := v.plan(), p.PriceNow(budget).Price
	var rate float64
	switch {
	case !v.terms.running:
	case v.terms.paced && price.Binds():
		rate = p.horizon.Pace(plan).Rate // It has more offers than it can pay for.
	case v.terms.paced && price.Planned > 0:
		rate = p.horizon.Pace(plan).Rate * price.Spent / price.Planned
	default:
		rate = p.horizon.RateSince(plan, v.Anchor)
	}
	return p.horizon.Projected(plan, max(rate, 0))
}
