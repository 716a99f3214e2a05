package session

import (
	"cmp"
	"slices"

	"example.com/paceline/internal/optimizer"
	"example.com/paceline/internal/optimizer/rounding"
)

func bestFirst(choices []choice) {
	slices.SortFunc(choices, func(a, b choice) int { return cmp.Or(cmp.Compare(b.gain, a.gain), a.offer-b.offer) })
}

// rank takes the best offers that are worth something after their tolls.
func (p *picks) rank() []choice {
	p.ranked = p.ranked[:0]
	for i := range p.offers {
		if o := &p.offers[i]; o.Max > 0 && o.Net() > 0 {
			p.ranked = append(p.ranked, choice{offer: i, gain: o.Net(), propensity: 1})
		}
	}
	return p.fillSlots()
}

// bid bids each offer's worth over the price of its money, and takes those that stand to gain most.
func (p *picks) bid() []choice {
	p.ranked = p.ranked[:0]
	for i := range p.offers {
		o, price, most := &p.offers[i], 0.0, int64(0)
		for resource, worst := range p.worst[i] {
			if resource != p.impressions {
				most = max(most, worst)
			}
		}
		for _, number := range p.arms[o.Arm].budgets {
			if b := &p.budgets[number]; b.resource != p.impressions {
				price, most = price+b.quote.perUnit, min(most, b.quote.room)
			}
		}
		if bid, gain := o.Bid(price, most); o.Max > 0 && bid > 0 && gain > 0 {
			p.ranked = append(p.ranked, choice{offer: i, gain: gain, propensity: 1, bid: bid})
		}
	}
	return p.fillSlots()
}

// fillSlots takes ranked offers, best first, while their budgets have room for them together.
func (p *picks) fillSlots() []choice {
	bestFirst(p.ranked)
	chosen := p.ranked[:0]
	for _, c := range p.ranked {
		if len(chosen) == p.config.Spec.Slots {
			break
		}
		if p.reserve(&c) {
			chosen = append(chosen, c)
		}
	}
	return chosen
}

// reserve takes a choice's holds from its budgets' room, lowering its bid if it must.
func (p *picks) reserve(c *choice) bool {
	budgets := p.arms[p.offers[c.offer].Arm].budgets
	for _, number := range budgets {
		b := &p.budgets[number]
		if c.bid > 0 && b.resource != p.impressions && b.quote.room > 0 {
			c.bid = min(c.bid, b.quote.room)
		}
		if b.quote.room < p.holdFor(*c, b.resource) {
			return false
		}
	}
	for _, number := range budgets {
		b := &p.budgets[number]
		b.quote.room -= p.holdFor(*c, b.resource)
	}
	return true
}

// draw rounds the offers' shares to a slate.
func (p *picks) draw() []choice {
	p.dropUnaffordable()
	p.shares = append(p.shares[:0], make([]float64, len(p.offers))...)
	market := &p.header.Market
	market.Bar = optimizer.Shares(p.shares, p.offers, float64(p.config.Spec.Slots), p.picker.Scale(), market.Bar)
	p.drawn, p.ranked = rounding.Pivotal(p.drawn[:0], p.shares, p.rng), p.ranked[:0]
	for _, i := range p.drawn {
		p.ranked = append(p.ranked, choice{offer: i, gain: p.offers[i].Value + p.offers[i].Bonus, propensity: p.shares[i]})
	}
	bestFirst(p.ranked)
	return p.ranked
}

// dropUnaffordable closes the worst offers until every slate that could be drawn fits its budgets.
// Dropping a pick after the draw would falsify the propensities.
func (p *picks) dropUnaffordable() {
	slots := int64(p.config.Spec.Slots)
	if !slices.ContainsFunc(p.touched, func(number int) bool { return !p.budgets[number].quote.fitsWith(0, slots) }) {
		return
	}
	for _, number := range p.touched {
		p.budgets[number].quote.sum, p.budgets[number].quote.dearest = 0, 0
	}
	p.ranked = p.ranked[:0]
	for i := range p.offers {
		p.ranked = append(p.ranked, choice{offer: i, gain: p.offers[i].Net()})
	}
	bestFirst(p.ranked)
	for _, c := range p.ranked {
		o, worst := &p.offers[c.offer], p.worst[c.offer]
		budgets := p.arms[o.Arm].budgets
		if slices.ContainsFunc(budgets, func(number int) bool {
			b := &p.budgets[number]
			return !b.quote.fitsWith(worst[b.resource], slots)
		}) {
			o.Min, o.Max = 0, 0
			continue
		}
		for _, number := range budgets {
			p.budgets[number].quote.add(worst[p.budgets[number].resource])
		}
	}
}
