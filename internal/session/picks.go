package session

import (
	"example.com/paceline/internal/optimizer"
	"example.com/paceline/internal/packed"
)

// picks is the policy of a session that serves whole arms. Each candidate becomes an offer, valued
// net of its budgets' prices; the action says only how offers are chosen.
type picks struct {
	*Session
	choose func(p *picks) []choice

	// offers and worst are in step, and hold the request's candidates that could be served.
	offers  []optimizer.Offer
	worst   [][]int64
	ranked  []choice
	shares  []float64
	drawn   []int
	touched []int
}

// choice is an offer that is, or may be, picked.
type choice struct {
	offer            int
	gain, propensity float64
	bid              int64
}

// quote is a budget's terms for the request at hand.
type quote struct {
	round int64
	room  int64
	// perUnit is the price of a unit of cost, and price, drift and used are what it comes from.
	perUnit float64
	price   optimizer.Price
	drift   optimizer.Drift
	used    float64
	// ahead says that it must wait for its plan.
	ahead bool
	// sum and dearest are over the offers that draw on it.
	sum, dearest int64
	// claim is its place in the decision's claims.
	claim int
}

func newPicks(s *Session) *picks {
	choosers := map[Action]func(*picks) []choice{Slate: (*picks).draw, Ranking: (*picks).rank, Bid: (*picks).bid}
	return &picks{Session: s, choose: choosers[s.config.Spec.Action]}
}

func (p *picks) reshape(_, joining []int) {
	p.growRecords()
	p.picker.Configure(p.regularizer, p.config.Spec.Regularizer.Kind == SantaClaus, p.config.Spec.Action.scored())
	if len(joining) > 0 {
		p.picker.Admit(joining, p.staying(joining), p.header.Rounds)
	}
}

func (p *picks) decide(d *decision, answer *Answer) EmptyReason {
	if reason := p.makeOffers(); len(p.offers) == 0 {
		return reason
	}
	p.picker.Appraise(p.offers, p.header.Rounds, p.rng)
	p.priceOffers()
	chosen := p.choose(p)
	if len(chosen) == 0 {
		return p.whyNone()
	}
	for _, c := range chosen {
		o := &p.offers[c.offer]
		if d.Arms = append(d.Arms, int64(o.Arm)); p.config.Spec.Action.scored() {
			d.Scores = append(d.Scores, o.Value)
		}
		answer.Picks = append(answer.Picks, Pick{Arm: p.config.Arms[o.Arm].ID, Propensity: c.propensity, Bid: c.bid})
		p.take(d, len(d.Arms)-1, 1)
		p.picker.Edit(o.Arm).Pending++
		p.movePrices(c)
	}
	if d.CountAt = d.Time + int64(p.config.Spec.RewardWait); p.config.Spec.Action == Slate {
		d.Order = p.config.OrderSince
	}
	p.claim(d, func(part, resource int) int64 { return p.holdFor(chosen[part], resource) })
	return 0
}

// holdFor returns what a pick holds of a resource.
func (p *picks) holdFor(c choice, resource int) int64 {
	if c.bid > 0 && resource != p.impressions {
		return c.bid
	}
	return p.worst[c.offer][resource]
}

// makeOffers keeps the candidates that their budgets could pay for alone, and says why others fell out.
func (p *picks) makeOffers() EmptyReason {
	p.offers, p.worst, p.touched = p.offers[:0], p.worst[:0], p.touched[:0]
	reason := NoCandidates
	for i := range p.request.candidates {
		c := &p.request.candidates[i]
		if why := p.blocked(c); why != 0 {
			reason = max(reason, why)
			continue
		}
		spec := p.arms[c.slot].spec
		// Filled in place: a literal is built on the stack and copied, which stalls for longer than the rest takes.
		p.offers, p.worst = append(p.offers, optimizer.Offer{}), append(p.worst, c.worst)
		o := &p.offers[len(p.offers)-1]
		o.Arm, o.Value, o.Min, o.Max = c.slot, c.score, spec.MinShare, spec.MaxShare
	}
	return reason
}

func (p *picks) blocked(c *candidate) EmptyReason {
	if !p.arms[c.slot].active() {
		return Paused
	}
	for _, number := range p.arms[c.slot].budgets {
		b := &p.budgets[number]
		if b.quote.round != p.header.Rounds {
			b.quote.round, b.quote.room = p.header.Rounds, b.Account.Room(b.spec.Limits, p.today())
			b.quote.sum, b.quote.dearest = 0, 0
			if p.touched = append(p.touched, number); b.paced() && p.horizon.Offer(&b.Hours) {
				p.edit(number)
			}
		}
		if p.outOfDates(b) != 0 || b.quote.room < p.leastHold(b.resource, c.worst[b.resource]) {
			if why := p.barred(c.slot, c.worst); why != 0 {
				return why
			}
			return BudgetHeld
		}
	}
	return 0
}

// priceOffers takes each budget's toll off the offers. A bid's money is priced when the bid is set.
func (p *picks) priceOffers() {
	for i := range p.offers {
		for _, number := range p.arms[p.offers[i].Arm].budgets {
			b := &p.budgets[number]
			b.quote.add(p.worst[i][b.resource])
		}
	}
	for _, number := range p.touched {
		b := &p.budgets[number]
		if b.quote.perUnit, b.quote.ahead = 0, false; b.paced() && b.quote.dearest > 0 {
			b.quote.drift, b.quote.used = p.drift(b)
			b.quote.price = b.Price.After(b.quote.drift, float64(b.quote.dearest))
			b.quote.perUnit, b.quote.ahead = p.perUnit(b, &b.quote.price), b.quote.price.Ahead(b.quote.drift)
		}
	}
	for i := range p.offers {
		o := &p.offers[i]
		for _, number := range p.arms[o.Arm].budgets {
			switch b := &p.budgets[number]; {
			case b.quote.ahead && p.worst[i][b.resource] > 0:
				o.Min, o.Max = 0, 0
			case b.quote.perUnit == 0:
			case p.config.Spec.Action != Bid:
				o.Toll += b.quote.perUnit * p.meanCost(o.Arm, b.resource, p.worst[i][b.resource])
			case b.resource == p.impressions:
				o.Toll += b.quote.perUnit
			}
		}
	}
}

// perUnit turns the toll of a typical pick into the price of a unit of cost.
func (p *picks) perUnit(b *budget, price *optimizer.Price) float64 {
	toll := price.Toll()
	if toll == 0 {
		return 0
	}
	if p.config.Spec.Action == Bid {
		return p.picker.Scale() * toll / max(price.Lump(), 1e-3)
	}
	return p.picker.Scale() * toll / (max(price.Worst, 1e-3) * p.expected(b))
}

func (p *picks) meanCost(slot, resource int, worst int64) float64 {
	var own optimizer.Usage
	if usage := p.picker.Records[slot].Usage; resource < len(usage) {
		own = usage[resource]
	}
	size := float64(worst)
	return size * own.Ratio(p.costs[resource].Holds.Ratio(1, size), size)
}

// movePrices stores the prices at which a pick was made. Its own cost counts from the next request.
func (p *picks) movePrices(c choice) {
	o := &p.offers[c.offer]
	for _, number := range p.arms[o.Arm].budgets {
		b := p.edit(number)
		b.Holds.Hold(float64(p.holdFor(c, b.resource)))
		if worst := p.worst[c.offer][b.resource]; b.paced() && worst > 0 {
			b.quote.price.Pick(float64(worst), (o.Value+o.Bonus)/p.picker.Scale(), b.quote.drift)
			b.Price, b.Moved.Position, b.Moved.Used = b.quote.price, p.horizon.Position(), b.quote.used
		}
	}
}

// whyNone explains offers of which none was chosen.
func (p *picks) whyNone() EmptyReason {
	for i := range p.offers {
		if o := &p.offers[i]; o.Value > 0 || o.Value+o.Bonus > 0 {
			return HeldBackByPacing
		}
	}
	return NoCandidates
}

func (p *picks) learn(d *decision, r *report) (value float64) {
	if !r.valued() {
		return 0
	}
	// At a slate's indicator, the gradient of f_t is each arm's marginal gain.
	x, gains := make([]float64, len(p.arms)), r.gradient
	for part, slot := range d.Arms {
		if !d.has(part, withdrawn) {
			x[slot] = 1
		}
		if !d.has(part, counted) {
			d.set(part, counted)
			p.picker.Edit(int(slot)).Pending--
		}
	}
	if d.CountAt = 0; r.function == nil {
		value = r.Gradient.Value
	} else {
		value, gains = r.function.Value(x), make([]float64, len(x))
		r.function.AddGrad(gains, x)
		earned := make([]float64, len(x))
		r.function.AddByArm(earned, x)
		for _, slot := range d.Arms {
			p.earn(int(slot), earned[slot])
		}
	}
	for _, slot := range r.order {
		p.header.Market.Pool.Observe(&p.picker.Edit(slot).Belief, 1, gains[slot])
	}
	return value
}

func (p *picks) learnCost(d *decision, c *costing) {
	resource := c.hold.Resource
	for part, settled := range c.parts {
		if settled.Freed+settled.Cost == 0 || d.has(part, unused) || !p.limited(int(d.Arms[part]), resource) {
			continue
		}
		record := p.picker.Edit(int(d.Arms[part]))
		for len(record.Usage) <= resource {
			record.Usage = append(record.Usage, optimizer.Usage{})
		}
		record.Usage[resource].Observe(float64(settled.Freed), float64(settled.Cost))
		p.editCosts(resource).Holds.Observe(float64(settled.Freed), float64(settled.Cost))
	}
}

func (p *picks) observe(d *decision, part int) {
	record := p.picker.Edit(int(d.Arms[part]))
	if record.Pending--; !d.has(part, unused) {
		p.header.Market.Pool.Observe(&record.Belief, 1, d.reward(part))
	}
}

func (p *picks) take(d *decision, part int, count float64) {
	score := 0.0
	if len(d.Scores) > 0 {
		score = d.Scores[part]
	}
	p.picker.Count(int(d.Arms[part]), count, score, p.header.Rounds)
}

func (p *picks) earn(slot int, reward float64) { p.picker.Edit(slot).Reward += reward }

func (p *picks) standing(slot int) (share, shares, reward float64) {
	record := &p.picker.Records[slot]
	return record.RecentShare(p.header.Rounds), record.Picks, record.Reward
}

func (p *picks) price(b *budget) (price, filled float64) {
	now := p.priceNow(b)
	if !b.paced() {
		return 0, 1
	}
	return p.perUnit(b, &now), now.Filled()
}

// benchmark caps each arm at the part of the requests that offered it. A ranked arm is worth its
// mean score; any other, its mean outcome.
func (p *picks) benchmark(b *Benchmark) {
	b.problem.Reward, b.basis = p.picker.Estimate(), Estimated
	for slot := range p.picker.Records {
		record, region := &p.picker.Records[slot], &b.problem.Region
		offered := min(record.Offers/float64(max(p.header.Rounds, 1)), 1)
		region.Min[slot], region.Max[slot] = region.Min[slot]*offered, region.Max[slot]*offered
		if p.config.Spec.Action == Ranking {
			b.problem.Reward.Linear[slot] = record.OfferedScore / max(record.Offers, 1)
		}
	}
}

func (p *picks) row(string) packed.Row { return nil }

func (p *picks) terms() *optimizer.Terms { return nil }

func (p *picks) fits() bool { return true }
