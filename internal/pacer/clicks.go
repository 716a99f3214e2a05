package pacer

import (
	"math"
	"time"

	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/optimizer/dual"
)

// An auction's budget may pay for only ten clicks a day, each of which comes minutes after its pick. To steer by
// those alone would be slow and jumpy. So its price steers the expected cost of its picks, which is known at once,
// and the clicks change only what is left to spend.

// Sales is what is known of the clicks that one budget pays for, or of all of a session's.
type Sales struct {
	// Predicted and Charged are fading sums: of price times chance over the picks, and of the prices of the clicks.
	Predicted, Charged float64
	// Pending is the part of Predicted whose clicks were still to come as of a time, and SameDay the share of that
	// which was picked on the same day.
	Pending, SameDay float64
	At               int64
	// Expected sums the picks' expected costs, and Price is the mean price of recent ones.
	Expected, Price float64
}

// Market is what is known of all of a session's clicks.
type Market struct {
	Sales Sales
	// Delay is the mean time from a pick to its click, in nanoseconds, over the last Clicks.
	Delay, Clicks float64
}

const (
	// firstDelay counts as one click. Too long a guess leaves money for later, and too short a one waives some.
	firstDelay = float64(time.Minute)
	// salesMemory, in clicks, trades a steady correction of the scores against following a change in them.
	salesMemory = 1000
	// priorSales is the clicks that it takes for a budget's own record to count as much as the session's. With
	// fewer, the luck of a small budget's day would pass for a fault in its scores.
	priorSales = 30
	// priceMemory is in picks.
	priceMemory = 20
	// clickMargin is the clicks by which a plan aims past its limit. The last click seldom fits exactly, so a plan
	// that aimed at the limit would slow down for it and end short. More is waived more often.
	clickMargin = 0.5
)

func (m *Market) delay() float64 { return (m.Delay*m.Clicks + firstDelay) / (m.Clicks + 1) }

// pendingAt lets what is pending decay, as the delays of clicks are about exponential.
func (s *Sales) pendingAt(now int64, m *Market) float64 {
	if s.Pending == 0 {
		return 0
	}
	return s.Pending * math.Exp(float64(s.At-now)/m.delay())
}

// ratio returns what is charged for each unit that was predicted, drawn towards a prior.
func (s *Sales) ratio(pending, prior float64) float64 {
	weight := priorSales * max(s.Price, 1)
	return prior * (s.Charged + weight) / (prior*max(s.Predicted-pending, 0) + weight)
}

// todaysShare returns the share of what is pending that was picked since a midnight.
func (s *Sales) todaysShare(midnight int64) float64 {
	if s.At < midnight {
		return 0
	}
	return s.SameDay
}

func (p *Pacer) addSale(s *Sales, price, predicted float64) {
	pending := s.pendingAt(p.progress.Clock, &p.Market)
	s.SameDay = (s.todaysShare(p.horizon.DayStart())*pending + predicted) / (pending + predicted)
	s.Pending, s.At = pending+predicted, p.progress.Clock
	if s.Predicted == 0 {
		s.Price = price
	}
	s.Predicted += predicted
	s.Price += (price - s.Price) / priceMemory
}

func (s *Sales) charge(price float64) {
	const kept = 1 - 1.0/salesMemory
	s.Predicted, s.Charged = kept*s.Predicted, kept*s.Charged+price
}

// correction returns what a budget is likely to be charged for each unit that is predicted.
func (p *Pacer) correction(b *Budget) float64 {
	m, now := &p.Market, p.progress.Clock
	return b.Sales.ratio(b.Sales.pendingAt(now, m), m.Sales.ratio(m.Sales.pendingAt(now, m), 1))
}

// clicksToCome returns what the clicks still to come will cost a budget, and the part of that which is for today's
// picks.
func (p *Pacer) clicksToCome(b *Budget) (total, today float64) {
	if b.Sales.Pending == 0 {
		return 0, 0
	}
	total = p.correction(b) * b.Sales.pendingAt(p.progress.Clock, &p.Market)
	return total, total * b.Sales.todaysShare(p.horizon.DayStart())
}

// Sold counts a pick of an arm that has a price and a chance of a click, in the budgets that will pay for the click.
func (p *Pacer) Sold(arm int, price, chance float64) {
	predicted := price * chance
	if predicted == 0 {
		return
	}
	for _, budget := range p.catalog.Arms.At(arm).Budgets() {
		if !p.Budgets.At(budget).terms.sold {
			continue
		}
		b := p.Budgets.Edit(budget)
		if b.terms.paced {
			expected := p.correction(b) * predicted
			var drift dual.Progress
			p.reprice(&drift, budget, expected)
			b.Price.Pick(expected, 0, &drift)
			b.Price.Pay(expected)
			b.Sales.Expected += expected
		}
		p.addSale(&b.Sales, price, predicted)
	}
	p.addSale(&p.Market.Sales, price, predicted)
}

// clicked takes in the clicks on some of a decision's picks, at their full prices.
func (p *Pacer) clicked(d *decision.Decision, positions []int) {
	for _, position := range positions {
		m, price := &p.Market, float64(d.Prices[position])
		m.Clicks = min(m.Clicks+1, salesMemory)
		m.Delay += (float64(p.progress.Clock-d.Time) - m.Delay) / m.Clicks
		m.Sales.charge(price)
		for i := range d.Claims {
			if claim := &d.Claims[i]; claim.Covers(position) && p.Budgets.At(claim.Budget).terms.sold {
				p.Budgets.Edit(claim.Budget).Sales.charge(price)
			}
		}
	}
}
