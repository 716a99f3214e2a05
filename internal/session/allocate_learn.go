package session

import (
	"gonum.org/v1/gonum/floats"

	"example.com/paceline/internal/optimizer"
)

// fromOutcomes says that the caller has never given f_t, so outcomes are all there is to learn from.
func (a *allocator) fromOutcomes() bool { return a.history.Rewards.Rounds == 0 }

func (a *allocator) learn(d *decision, r *report) (value float64) {
	update := optimizer.Report{Function: r.function, Gradient: r.gradient, AtProbe: r.atProbe, Charges: a.charges(d, r)}
	if r.valued() {
		value = a.remember(d, r)
	} else if len(r.outcomes) > 0 && a.fromOutcomes() {
		a.growRecords()
		if slopes := make([]float64, len(a.arms)); a.picker.DrawSlopes(slopes, a.learner.Iterate(), a.rng) {
			update.Gradient, update.AtProbe = slopes, slopes
		}
	}
	for part := 0; len(d.Flags) > 0 && part < len(d.Arms); part++ {
		if d.has(part, ineligible) && r.valued() {
			if update.Eligible == nil {
				update.Eligible = make([]bool, len(a.arms))
				for _, slot := range d.Arms {
					update.Eligible[slot] = true
				}
			}
			update.Eligible[d.Arms[part]] = false
		}
	}
	a.refresh()
	a.history.Plays.Rounds = float64(a.header.Rounds)
	a.learner.Update(&update)
	a.changes.mark(learnerRow)
	return value
}

// remember adds a reported f_t to the history, and returns what it earned.
func (a *allocator) remember(d *decision, r *report) float64 {
	x := optimizer.Scatter(d.Shares, r.order, len(a.arms))
	if a.changes.mark(rewardsRow); !d.Valued {
		a.history.Rewards.Rounds++
	}
	if r.function == nil {
		a.history.AddTangent(r.Gradient.Value, r.gradient, x)
		return r.Gradient.Value
	}
	if a.history.AddFunction(r.function, x); len(r.function.Pairwise) > 0 {
		a.changes.mark(pairwiseRow)
	}
	return r.function.Value(x)
}

// charges returns what a report cost each paced budget, for the paper's duals.
func (a *allocator) charges(d *decision, r *report) (charges []optimizer.Charge) {
	if a.config.Spec.Algorithm == optimizer.Paced || r.Unused {
		return nil
	}
	for i := range d.Claims {
		b := &a.budgets[d.Claims[i].Budget]
		for _, c := range r.costings {
			if c.hold.Resource != b.resource || b.spec == nil || !b.paced() {
				continue
			}
			amount := c.lump
			for part := range d.parts(&d.Claims[i]) {
				amount += c.parts[part].Cost
			}
			charges = append(charges, optimizer.Charge{Cut: b.slot, Amount: float64(amount), Slopes: c.slopes})
		}
	}
	return charges
}

// leastTelling is the smallest hold whose cost, once rounded, still tells an arm's price.
const leastTelling = 10

func (a *allocator) learnCost(d *decision, c *costing) {
	model, usual := a.editCosts(c.hold.Resource), a.worst[c.hold.Resource]
	worst, slopes := make([]float64, len(a.arms)), make([]float64, len(a.arms))
	held, predicted, actual, observed := 0.0, 0.0, float64(c.lump), c.slopes != nil
	for part, slot := range d.Arms {
		if d.has(part, unused) || usual[slot] == 0 && !a.limited(int(slot), c.hold.Resource) {
			continue
		}
		if worst[slot] = usual[slot]; len(c.hold.Worst) > 0 {
			worst[slot] = float64(c.hold.Worst[part])
		}
		settled, share := c.parts[part], d.Shares[part]
		closed := settled.Freed > 0 && (c.hold.Amounts[part] == 0 || c.lapsed)
		switch {
		case c.slopes != nil:
			slopes[slot] = c.slopes[slot]
		case closed && !c.lumped && !d.has(part, piecemeal) && settled.Freed >= leastTelling && share > 0:
			slopes[slot], observed = float64(settled.Cost)/share, true
		default:
			slopes[slot] = model.Fraction(int(slot)) * worst[slot]
		}
		if closed {
			predicted += slopes[slot] * share
		}
		if held, actual = held+float64(settled.Freed), actual+float64(settled.Cost); d.has(part, ineligible) {
			worst[slot] = 0
		}
	}
	if observed {
		model.ObserveSlopes(slopes, worst)
	}
	model.Level.Observe(predicted, actual)
	model.Holds.Observe(held, actual)
	a.stale = true
}

func (a *allocator) observe(d *decision, part int) {
	if share := d.Shares[part]; share > 0 && a.fromOutcomes() && !d.has(part, unused) {
		a.growRecords()
		a.picker.ObserveShare(int(d.Arms[part]), share, d.reward(part))
	}
}

func (a *allocator) take(d *decision, part int, count float64) {
	a.history.Plays.Shares[d.Arms[part]] += count * d.Shares[part]
	a.changes.mark(playsRow)
}

func (a *allocator) earn(slot int, reward float64) {
	a.history.Rewards.ByArm[slot] += reward
	a.changes.mark(rewardsRow)
}

func (a *allocator) benchmark(b *Benchmark) {
	switch {
	case !a.fromOutcomes():
		b.problem.Reward, b.offset = a.history.MeanRound()
		if b.basis = Hindsight; a.history.Rewards.Tangents > 0 {
			b.basis = Linearized
		}
	case len(a.picker.Records) > 0:
		b.problem.Reward, b.basis = a.picker.Estimate(), Estimated
	}
	if floats.Sum(b.problem.Region.Max) == 0 {
		b.basis = 0
	}
}
