package allocate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/optimizer/feasible"
	"example.com/paceline/internal/problem"
)

// bounds are what the region is worked out from. They spare most calls that work.
type bounds struct {
	// maxCosts is by resource and then arm, wherever a budget counts it; elsewhere zero. held are those resources.
	maxCosts [][]float64
	held     []int
	// costTargets are the budgets with a max_cost_per_reward.
	costTargets []int
	// links counts the pairs of a budget and an arm.
	links int
	// closed says which budgets have closed their arms in the region, and staleCosts that its costs are out of date.
	closed     []closure
	staleCosts bool
}

// closure is which of its arms a budget rules out.
type closure uint8

const (
	armsWithCosts closure = iota + 1
	allArms
)

// rebuildRegion follows the catalog.
func (l *Learner) rebuildRegion() {
	c := l.catalog
	l.bounds = bounds{
		maxCosts: make([][]float64, len(c.Resources)), closed: make([]closure, c.Budgets.Len()), staleCosts: true,
	}
	for resource := range l.maxCosts {
		l.maxCosts[resource] = make([]float64, c.Arms.Len())
	}
	for _, arm := range c.ArmOrder() {
		a := c.Arms.At(arm)
		for _, budget := range a.Budgets() {
			resource := c.Budgets.At(budget).ResourceIndex()
			l.maxCosts[resource][arm] = float64(a.Costs()[resource])
			l.links++
			if !slices.Contains(l.held, resource) {
				l.held = append(l.held, resource)
			}
		}
	}
	l.setting.Region, l.setting.WorstCosts = problem.Region(c), nil
	for budget := range c.Budgets.Len() {
		arms := slices.Clone(c.Covered(budget))
		constraint := feasible.Constraint{Arms: arms, Costs: make([]float64, len(arms)), Target: math.Inf(1)}
		if b := c.Budgets.At(budget); !b.Removed && b.Paced() && !l.isPaced() {
			constraint.Target = float64(b.Limits.Total) / float64(c.Rounds)
		}
		l.setting.Region.Constraints = append(l.setting.Region.Constraints, constraint)
		if b := c.Budgets.At(budget); !b.Removed && b.MaxCostPerReward > 0 {
			l.costTargets = append(l.costTargets, budget)
		}
		l.setting.WorstCosts = append(l.setting.WorstCosts, l.worstRound(budget))
	}
}

// worstRound is the most that a round can cost a budget: its dearest arms, in all the slots.
func (l *Learner) worstRound(budget int) float64 {
	var costs []float64
	for _, arm := range l.catalog.Covered(budget) {
		if l.catalog.Arms.At(arm).Active() {
			costs = append(costs, l.maxCostsOf(budget)[arm])
		}
	}
	slices.Sort(costs)
	return floats.Sum(costs[max(len(costs)-l.catalog.Slots, 0):])
}

func (l *Learner) resourceOf(budget int) int { return l.catalog.Budgets.At(budget).ResourceIndex() }

func (l *Learner) maxCostsOf(budget int) []float64 { return l.maxCosts[l.resourceOf(budget)] }

// refreshRegion follows the clock, the books and what has been learnt of costs.
func (l *Learner) refreshRegion() {
	region, changed := &l.setting.Region, false
	for budget := range l.closed {
		var closed closure
		switch {
		case l.catalog.Budgets.At(budget).Removed:
		case l.books.Unscheduled(budget) != 0:
			closed = allArms
		case l.books.RoomWithoutHolds(budget) == 0:
			closed = armsWithCosts
		}
		changed = changed || closed != l.closed[budget]
		l.closed[budget] = closed
		if l.staleCosts {
			l.pacer.Costs.At(l.resourceOf(budget)).Expect(&region.Constraints[budget], l.maxCostsOf(budget))
		}
	}
	l.staleCosts = false
	if changed {
		l.closeArms()
	}
}

// closeArms closes the arms that their budgets rule out, and opens the rest.
func (l *Learner) closeArms() {
	region, open := &l.setting.Region, problem.Region(l.catalog)
	region.Min, region.Max = open.Min, open.Max
	for budget, closed := range l.closed {
		for _, arm := range region.Constraints[budget].Arms {
			if closed == allArms || closed == armsWithCosts && l.maxCostsOf(budget)[arm] > 0 {
				region.Min[arm], region.Max[arm] = 0, 0
			}
		}
	}
}

// narrow gives a plan the region and the max_costs of its request, or says why no arm can be served.
func (l *Learner) narrow(p *plan, query *decision.Query) decision.EmptyReason {
	arms := l.catalog.ArmOrder()
	p.region, p.maxCosts = &l.setting.Region, l.maxCosts
	if query.Listed {
		arms = query.Arms
		l.restrict(p, query)
	}
	reason := decision.NoCandidates
	for _, arm := range arms {
		if p.region.Max[arm] > 0 {
			return 0
		}
		reason = max(reason, l.books.Barred(arm))
	}
	return reason
}

func (l *Learner) restrict(p *plan, query *decision.Query) {
	whole, n := &l.setting.Region, l.catalog.Arms.Len()
	p.region = &feasible.Region{
		Min: make([]float64, n), Max: make([]float64, n),
		Slots: whole.Slots, Constraints: slices.Clone(whole.Constraints),
	}
	for _, arm := range query.Arms {
		p.region.Min[arm], p.region.Max[arm] = whole.Min[arm], whole.Max[arm]
	}
	if len(query.MaxCosts) == 0 {
		return
	}
	p.maxCosts = make([][]float64, len(l.maxCosts))
	for resource := range p.maxCosts {
		p.maxCosts[resource] = slices.Clone(l.maxCosts[resource])
		for _, replaced := range query.MaxCosts {
			if arm := query.Arms[replaced.Candidate]; l.catalog.Limited(arm, resource) {
				p.maxCosts[resource][arm] = float64(replaced.Amounts[resource])
			}
		}
	}
	for budget := range p.region.Constraints {
		constraint, resource := &p.region.Constraints[budget], l.resourceOf(budget)
		constraint.Costs = make([]float64, len(constraint.Arms))
		l.pacer.Costs.At(resource).Expect(constraint, p.maxCosts[resource])
	}
}
