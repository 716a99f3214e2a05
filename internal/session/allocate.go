package session

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/paceline/internal/optimizer"
	"example.com/paceline/internal/packed"
)

// allocator is the policy of a session whose caller plays fractional shares. Its vectors are by slot.
type allocator struct {
	*Session
	learner optimizer.Learner
	setting optimizer.Setting
	history optimizer.History
	// parts is the order of the arms, as each decision stores it.
	parts packed.Counts
	// floors and ceilings are the region's before budgets close any arm; worstCosts are each cut's max_costs.
	floors, ceilings []float64
	worstCosts       [][]float64
}

// setting returns the learner's view of the layout, without its cuts.
func (l *layout) setting(spec *Spec) *optimizer.Setting {
	n := len(l.arms)
	region := optimizer.Region{Min: make([]float64, n), Max: make([]float64, n), Slots: float64(spec.Slots)}
	for slot := range l.arms {
		if a := &l.arms[slot]; a.active() {
			region.Min[slot], region.Max[slot] = a.spec.MinShare, a.spec.MaxShare
		}
	}
	return &optimizer.Setting{Region: region, Regularizer: l.regularizer, SantaClaus: spec.Regularizer.Kind == SantaClaus, Rounds: spec.Rounds}
}

func (a *allocator) reshape(fresh, joining []int) {
	spec := &a.config.Spec
	a.parts = counts(a.order)
	a.setting, a.worstCosts = *a.layout.setting(spec), make([][]float64, len(a.budgets))
	a.floors, a.ceilings = slices.Clone(a.setting.Region.Min), slices.Clone(a.setting.Region.Max)
	a.setting.History, a.setting.Rand = &a.history, a.rng
	for slot := range a.budgets {
		b := &a.budgets[slot]
		cut := optimizer.Cut{Arms: b.arms, Costs: make([]float64, len(b.arms)), Target: math.Inf(1)}
		for _, arm := range b.arms {
			a.worstCosts[slot] = append(a.worstCosts[slot], float64(a.arms[arm].worst[b.resource]))
		}
		if b.spec != nil && b.paced() && spec.Algorithm != optimizer.Paced {
			cut.Target = float64(b.spec.Limits.Total) / float64(spec.Rounds)
		}
		a.setting.Region.Cuts, a.setting.Worst = append(a.setting.Region.Cuts, cut), append(a.setting.Worst, a.worstRound(b))
	}
	if a.learner == nil {
		a.learner, _ = optimizer.NewLearner(spec.Algorithm, &a.setting) // The spec has been checked against it.
	}
	a.learner.Resize(len(a.arms), fresh)
	a.history.Resize(len(a.arms), fresh)
	a.history.Admit(joining, a.staying(joining), a.setting.SantaClaus)
	if len(a.picker.Records) > 0 {
		a.growRecords()
	}
	a.changes.mark(learnerRow, playsRow, rewardsRow, pairwiseRow)
}

// worstRound is the most that a round can cost a budget: its dearest arms, in all the slots.
func (a *allocator) worstRound(b *budget) float64 {
	var costs []float64
	for _, slot := range b.arms {
		if a.arms[slot].active() {
			costs = append(costs, float64(a.arms[slot].worst[b.resource]))
		}
	}
	slices.Sort(costs)
	return floats.Sum(costs[max(len(costs)-a.config.Spec.Slots, 0):])
}

// refresh brings the learner's bounds and costs up to date with the clock and the ledger.
func (a *allocator) refresh() {
	region := &a.setting.Region
	copy(region.Min, a.floors)
	copy(region.Max, a.ceilings)
	for number := range a.budgets {
		b, cut := &a.budgets[number], &region.Cuts[number]
		if b.spec == nil {
			continue
		}
		closed, spent := a.outOfDates(b) != 0, b.Account.RoomWithoutHolds(b.spec.Limits, a.today()) == 0
		model := &a.costs[b.resource]
		level := model.Level.Ratio(1, 1)
		for k, slot := range b.arms {
			worst := a.worstCosts[number][k]
			if cut.Costs[k] = level * model.Fraction(slot) * worst; closed || spent && worst > 0 {
				region.Min[slot], region.Max[slot] = 0, 0
			}
		}
	}
}

func (a *allocator) meanCost(slot, resource int, worst int64) float64 {
	model := &a.costs[resource]
	return model.Level.Ratio(1, 1) * model.Fraction(slot) * float64(worst)
}

func (a *allocator) decide(d *decision, answer *Answer) EmptyReason {
	a.refresh()
	region, worst, reason := a.narrow()
	if reason == 0 {
		reason = a.aim(region)
	}
	if reason != 0 {
		return reason
	}
	x := make([]float64, len(a.arms))
	probe := a.learner.Propose(x, region)
	a.changes.mark(learnerRow, playsRow)
	a.noteMisses(x, region)
	if reason := a.fit(x, worst); reason != 0 {
		return reason
	}
	floats.Add(a.history.Plays.Shares, x)
	d.Arms, d.Shares, d.Probed = a.parts, gather(x, a.order), probe != nil
	answer.Allocation, answer.Probe = d.Shares, gather(slices.Clone(probe), a.order)
	a.claim(d, func(part, resource int) int64 { return holdFor(d.Shares[part], worst(a.order[part])[resource]) })
	for part, slot := range a.order {
		if region.Max[slot] == 0 && a.request.restricted {
			d.set(part, ineligible)
		}
	}
	for i := 0; a.request.repriced && i < len(d.Holds); i++ {
		for _, slot := range a.order {
			d.Holds[i].Worst = append(d.Holds[i].Worst, worst(slot)[d.Holds[i].Resource])
		}
	}
	return 0
}

// gather returns the values at these slots: v itself, where that is all of them in order.
func gather(v []float64, slots []int) packed.Floats {
	if v == nil || len(v) == len(slots) && slices.IsSorted(slots) {
		return v
	}
	gathered := make(packed.Floats, len(slots))
	for i, slot := range slots {
		gathered[i] = v[slot]
	}
	return gathered
}

// holdFor rounds up for each arm, as a caller who bills by the arm may do.
func holdFor(share float64, worst int64) int64 { return int64(math.Ceil(share * float64(worst))) }

// narrow returns the region and the worst costs for this request, or why no arm can be served.
func (a *allocator) narrow() (*optimizer.Region, func(slot int) []int64, EmptyReason) {
	region, worst := &a.setting.Region, func(slot int) []int64 { return a.arms[slot].worst }
	if a.request.restricted {
		region, worst = a.restrict()
	}
	reason := NoCandidates
	for _, c := range a.request.candidates {
		if region.Max[c.slot] > 0 {
			return region, worst, 0
		}
		reason = max(reason, a.barred(c.slot, a.arms[c.slot].worst))
	}
	return nil, nil, reason
}

func (a *allocator) restrict() (*optimizer.Region, func(slot int) []int64) {
	whole, n := &a.setting.Region, len(a.arms)
	region := &optimizer.Region{Min: make([]float64, n), Max: make([]float64, n), Slots: whole.Slots, Cuts: slices.Clone(whole.Cuts)}
	worst := make([][]int64, n)
	for slot := range worst {
		worst[slot] = a.arms[slot].worst
	}
	for _, c := range a.request.candidates {
		region.Min[c.slot], region.Max[c.slot], worst[c.slot] = whole.Min[c.slot], whole.Max[c.slot], c.worst
	}
	for number := 0; a.request.repriced && number < len(region.Cuts); number++ {
		cut, resource := &region.Cuts[number], a.budgets[number].resource
		cut.Costs = make([]float64, len(cut.Arms))
		for k, slot := range cut.Arms {
			cut.Costs[k] = a.meanCost(slot, resource, worst[slot][resource])
		}
	}
	return region, func(slot int) []int64 { return worst[slot] }
}

// aim sets each budget's target for this request, or says why the learner may not play.
func (a *allocator) aim(region *optimizer.Region) EmptyReason {
	for number := range a.budgets {
		b, cut := &a.budgets[number], &region.Cuts[number]
		switch {
		case b.spec == nil:
			continue
		case a.config.Spec.Algorithm != optimizer.Paced:
			// The paper plays only while a round's worst cost is left.
			if worst := int64(a.setting.Worst[number]); b.Account.Room(b.spec.Limits, a.today()) < worst {
				return a.cannotHold(b, worst)
			}
			continue
		case !b.paced():
			cut.Target = float64(b.Account.RoomWithoutHolds(b.spec.Limits, a.today()))
		case slices.ContainsFunc(b.arms, func(slot int) bool { return region.Max[slot] > 0 }):
			cut.Target = a.horizon.Target(a.horizon.Pace(a.plan(b)), &a.edit(number).Cadence, b.start)
		default:
			cut.Target = min(a.horizon.Pace(a.plan(b)).Rate*b.Cadence.Gap, math.MaxFloat64)
		}
		cut.Goal, cut.Behind = b.spec.Pacing == Goal, a.behind(b)
		whole := &a.setting.Region.Cuts[number]
		whole.Target, whole.Goal, whole.Behind = cut.Target, cut.Goal, cut.Behind
	}
	return 0
}

// missMemory is how many requests a goal's shortfall looks back.
const missMemory = 16

func (a *allocator) noteMisses(x []float64, region *optimizer.Region) {
	for number := range region.Cuts {
		if cut := &region.Cuts[number]; cut.Goal && cut.Target > 0 {
			b := a.edit(number)
			missed := max(1-cut.Cost(x)/cut.Target-1e-6, 0)
			b.Missed += (missed - b.Missed) / min(max(b.Cadence.Requests, 1), missMemory)
		}
	}
}

// fit shrinks x until its holds fit every budget, or says why nothing is left of it.
func (a *allocator) fit(x []float64, worst func(slot int) []int64) (reason EmptyReason) {
	for number := range a.budgets {
		b := &a.budgets[number]
		if b.spec == nil {
			continue
		}
		room := b.Account.Room(b.spec.Limits, a.today())
		for {
			held, exact := int64(0), 0.0
			for _, slot := range b.arms {
				if x[slot] > 0 {
					cost := worst(slot)[b.resource]
					held, exact = held+holdFor(x[slot], cost), exact+x[slot]*float64(cost)
				}
			}
			if held <= room {
				break
			}
			reason = max(reason, a.cannotHold(b, held))
			shrink(x, b, worst, min(float64(room)/exact, 1-1e-15))
		}
	}
	if floats.Sum(x) > 0 {
		return 0
	}
	return reason
}

// shrink scales a budget's arms down to shares that hold whole amounts. What one arm loses by
// rounding passes to the next, so that a small remainder is still spent.
func shrink(x []float64, b *budget, worst func(slot int) []int64, by float64) {
	carry := 0.0
	for _, slot := range b.arms {
		if cost := float64(worst(slot)[b.resource]); cost > 0 && x[slot] > 0 {
			exact := by*x[slot]*cost + carry
			whole := min(math.Floor(exact+1e-9), math.Ceil(x[slot]*cost))
			if carry, x[slot] = exact-whole, min(x[slot], whole/cost); x[slot]*cost > whole {
				x[slot] = math.Nextafter(x[slot], 0)
			}
		}
	}
}

func (a *allocator) price(b *budget) (price, filled float64) {
	return a.learner.Price(b.slot), 1 - b.Missed
}

func (a *allocator) standing(slot int) (share, shares, reward float64) {
	if a.arms[slot].active() {
		share = a.learner.Iterate()[slot]
	}
	return share, a.history.Plays.Shares[slot], a.history.Rewards.ByArm[slot]
}

func (a *allocator) row(key string) any {
	switch key {
	case learnerRow:
		return a.learner
	case playsRow:
		return &a.history.Plays
	case rewardsRow:
		return &a.history.Rewards
	case pairwiseRow:
		return &a.history.Pairwise
	case termRows:
		return &a.history.Terms
	}
	return nil
}

func (a *allocator) fits() bool {
	return a.learner.Fits() && a.history.Fits(len(a.arms))
}
