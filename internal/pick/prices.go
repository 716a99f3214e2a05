package pick

import "example.com/paceline/internal/pacer"

// leastCost keeps the price of a unit finite where picks cost nothing.
const leastCost = 1e-3

// ExpectedCosts charges an offer for what it is likely to cost each of its budgets.
type ExpectedCosts struct{}

// PerUnit implements Prices.
func (ExpectedCosts) PerUnit(q *pacer.Quote, scale float64) float64 {
	return scale * q.Price.Relative() / (max(q.Price.Worst, leastCost) * q.Expected)
}

// Charge implements Prices.
func (ExpectedCosts) Charge(r *Round) {
	for i := range r.Candidates {
		c := &r.Candidates[i]
		for _, place := range c.Quotes {
			if q := &r.Quotes[place]; q.PerUnit != 0 {
				cost := r.Appraisal.MeanCost(c.Arm, q.Resource, c.MaxCosts[q.Resource], q.Holds)
				r.Offers[i].ShadowCost += r.perUnit(c, q) * cost
				r.Offers[i].Bonus += q.TrialBonus
			}
		}
	}
}

// BidCosts charges an offer only for its impression. Its money is priced when its bid is set.
type BidCosts struct{}

// PerUnit implements Prices.
func (BidCosts) PerUnit(q *pacer.Quote, scale float64) float64 {
	return scale * q.Price.Relative() / max(q.Price.CostSize(), leastCost)
}

// Charge implements Prices.
func (BidCosts) Charge(r *Round) {
	probe(r)
	for i := range r.Candidates {
		for _, place := range r.Candidates[i].Quotes {
			if q := &r.Quotes[place]; q.Impressions {
				r.Offers[i].ShadowCost += r.perUnit(&r.Candidates[i], q)
			}
		}
	}
}

// probe lifts the prices of the first offer of each budget that has long heard of no win, to see whether its bids
// are too low or its reports have stopped.
func probe(r *Round) {
	for i := range r.Candidates {
		places := r.Candidates[i].Quotes
		for _, place := range places {
			q := &r.Quotes[place]
			if q.Ahead || !q.WantsProbe || q.Probed {
				continue
			}
			q.Probed = true
			for _, other := range places {
				r.Quotes[other].PerUnit = min(r.Quotes[other].PerUnit, 0)
			}
		}
	}
}

// ration closes the offers that would cost a budget which is too far ahead of its plan.
func ration(r *Round) {
	for i := range r.Candidates {
		c := &r.Candidates[i]
		for _, place := range c.Quotes {
			if q := &r.Quotes[place]; q.Ahead && c.MaxCosts[q.Resource] > 0 {
				r.Offers[i].Min, r.Offers[i].Max = 0, 0
			}
		}
	}
}
