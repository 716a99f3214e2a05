package pacer

import "math"

// outlook returns what a unit of prediction has proved to earn, the prediction that is still to come, and the size of
// a reward.
func (p *Pacer) outlook(t *CostTarget) (ratio, pending, size float64) {
	now, delay, spread := p.progress.Clock, p.RewardDelay(), p.Rewards.Spread()
	y := t.Yield.AsOf(now, delay)
	y.Pending = spread*y.Pending + (1-spread)*t.Transit.Sum(now-t.Yield.At, delay)
	if size = p.Rewards.Size(); size == 0 {
		size = max(1, trialPicks*t.Predicted/priorRewards)
		if now-t.Opened < int64(p.catalog.RewardWait) {
			y.Pending = y.Predicted
		}
	}
	// Rewards still to come can excuse a shortfall, but are never taken to beat the predictions.
	prior := priorRewards * size
	earned := max(y.Earned, 0) + prior
	return min(earned/(y.Due()+prior), max(earned/(y.Predicted+prior), 1)), y.Pending, size
}

// TargetPrice is a cost target's part in a budget's price.
type TargetPrice struct {
	// BreakEven is the price of a unit of money at which a pick just pays for itself.
	BreakEven, Weight float64
	// Barren says that a long trial has brought no reward at all.
	Barren bool
	// Trial says that the target has been missed by far, and that the next pick is to be made as at the start.
	Trial bool
}

// Raise returns the price of a unit of money under both a budget and its target.
func (t *TargetPrice) Raise(price float64) float64 {
	if price < 0 {
		return (1-t.Withheld())*price + t.Weight*t.BreakEven
	}
	return price + t.Weight*max(t.BreakEven-price, 0)
}

// Withheld returns the part of any goal's subsidy that its arms go without. A subsidy grows until its goal is met, so
// no price could outweigh it.
func (t *TargetPrice) Withheld() float64 { return min(t.Weight/subsidyWeight, 1) }

// TargetPrice returns that of a budget which has a target.
func (p *Pacer) TargetPrice(budget int) TargetPrice {
	v := p.view(&p.horizon, budget)
	t, most := v.Target, v.Target.Most
	ratio, pending, size := p.outlook(t)
	cost := float64(v.total.Booked()-t.Before) + v.unseen
	if !p.catalog.Action.Traits().Bids { // A bid's reward is not expected until it has won.
		cost += v.expected * float64(v.total.Held)
	}
	balance := most*(t.Reward-t.Excluded+t.Carried+ratio*pending) - cost
	ahead := min(max(p.horizon.Ahead(v.terms.start, v.terms.end), leastAhead), 1)
	noise := math.Sqrt(max(ahead*cost, most*ratio*pending, 1) * (v.Price.CostSize() + most*size))
	price := TargetPrice{
		Weight: math.Exp(-targetStep * max(balance, 0) / noise), Barren: p.Rewards.Count == 0 && ratio < leastRatio,
	}
	price.Trial = -balance > trialErrors*noise && t.Trials.due(p.progress.Rounds)
	if price.Trial {
		ratio = max(ratio, 1)
	}
	switch {
	case v.terms.sold:
		price.BreakEven = 1 / ratio // An auction's offers are in money already, and a low bid can still win.
		return price
	case p.catalog.Action.Traits().Scored:
		price.BreakEven = (1 + t.Correction) / (most * ratio)
	default:
		price.BreakEven = 1 / (most * max(ratio, 1)) // Its rates are learnt from the same rewards.
	}
	// A budget that bad luck has priced out would never learn better, so it gets two standard errors. A bid that the
	// scores justify can still win, and needs no more than them.
	earned := max(t.Yield.Earned, t.Reward-t.Excluded, 0)
	doubt := 1 + 2/math.Sqrt(earned/size+priorRewards)
	if p.books.Divisible(v.terms.resource) {
		doubt = min(doubt, max(1/ratio, 1))
	} else if p.Rewards.Count > 0 {
		unseen := unseenPicks * min(p.Rewards.Skew(), mostSkew) * v.Price.CostSize() / most
		doubt = max(doubt, 1+unseen/max(earned, size))
	}
	price.BreakEven /= doubt
	return price
}
