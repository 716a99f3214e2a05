package allocate

import (
	"slices"
	"sync"

	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/fact"
	"example.com/paceline/internal/optimizer"
	"example.com/paceline/internal/optimizer/feasible"
	"example.com/paceline/internal/pacer"
	"example.com/paceline/internal/pacing"
	"example.com/paceline/internal/spec"
)

// plan is the memory that one round is planned in. Sessions share it, as a session's own would have left the cache
// by its next call.
type plan struct {
	region *feasible.Region
	// maxCosts is by resource and then arm.
	maxCosts [][]float64
	targets  []target
	// proposed says that the optimizer was asked.
	proposed bool
	proposal optimizer.Proposal
	shares   []float64
	decided  fact.Decided
	random   fact.Random
}

// target is a paced budget's for one request.
type target struct {
	budget int
	pacer.Target
}

var plans = sync.Pool{New: func() any { return new(plan) }}

// Release implements fact.Working.
func (p *plan) Release() { plans.Put(p) }

// Plan chooses for a request, and fills in the answer's probe or why it is empty. It changes nothing.
func (l *Learner) Plan(query *decision.Query, answer *decision.Answer) *fact.Decided {
	p, horizon := plans.Get().(*plan), l.pacer.NextRound()
	p.decided.Reset(p)
	p.decided.Query.Copy(query)
	answer.Arms = l.armIDs
	answer.Empty = l.propose(p, query, &horizon, l.progress.Rounds+1)
	if answer.Empty == 0 {
		p.shares = append(p.shares[:0], p.proposal.X...)
		answer.Empty = l.fit(p.shares, p.maxCosts)
	}
	l.noteVerdicts(p, query, answer)
	if answer.Empty != 0 {
		return &p.decided
	}
	choice, order := &p.decided.Choice, l.catalog.ArmOrder()
	choice.Arms, choice.Probed = append(choice.Arms, order...), p.proposal.Probe != nil
	choice.Shares = gather(choice.Shares, p.shares, order)
	if choice.Probed {
		answer.Probe = gather(nil, p.proposal.Probe, order)
	}
	for _, resource := range l.held {
		hold := decision.AddHold(&choice.Holds, resource, len(order))
		for position, arm := range order {
			hold.Amounts[position] = holdFor(p.shares[arm], p.maxCosts[resource][arm])
		}
		for position := 0; len(query.MaxCosts) > 0 && position < len(order); position++ {
			hold.MaxCosts = append(hold.MaxCosts, int64(p.maxCosts[resource][order[position]]))
		}
	}
	return &p.decided
}

// gather appends the values of some arms.
func gather(dst, values []float64, arms []int) []float64 {
	dst = slices.Grow(dst, len(arms))
	for _, arm := range arms {
		dst = append(dst, values[arm])
	}
	return dst
}

// propose asks the optimizer for a point in a request's region, or says why it may not play.
func (l *Learner) propose(p *plan, query *decision.Query, horizon *pacing.Horizon, round int64) decision.EmptyReason {
	p.proposed, p.targets = false, p.targets[:0]
	l.History.Rounds = float64(round - 1)
	l.refreshRegion()
	if reason := l.narrow(p, query); reason != 0 {
		return reason
	}
	if l.isPaced() {
		l.setTargets(p, horizon, round)
		p.region.Fill = l.mustFill(p.region)
		l.setting.Region.Fill = p.region.Fill
	} else if reason := l.checkWorstRound(); reason != 0 {
		return reason
	}
	l.Optimizer.Propose(&p.proposal, p.region, p.random.ForRound(l.catalog.Seed, round))
	if len(l.costTargets) > 0 {
		l.keepToCostTargets(p, round)
	}
	p.proposed = true
	return 0
}

// checkWorstRound is the paper's rule: play only while a round's worst cost is left in every budget.
func (l *Learner) checkWorstRound() decision.EmptyReason {
	for budget, worst := range l.setting.WorstCosts {
		if !l.catalog.Budgets.At(budget).Removed && l.books.Room(budget) < int64(worst) {
			return l.books.WhyNoRoom(budget, int64(worst))
		}
	}
	return 0
}

// setTargets bounds what the request should cost each budget.
func (l *Learner) setTargets(p *plan, horizon *pacing.Horizon, round int64) {
	for budget := range p.region.Constraints {
		b, constraint := l.catalog.Budgets.At(budget), &p.region.Constraints[budget]
		switch {
		case b.Removed:
			continue
		case b.Paced():
			offered := slices.ContainsFunc(constraint.Arms, func(arm int) bool { return p.region.Max[arm] > 0 })
			t := l.pacer.Target(horizon, budget, offered, l.setting.WorstCosts[budget])
			t.Amount *= l.seasonalFactor(budget, round, t.Amount)
			constraint.Target, constraint.Behind, p.targets = t.Amount, t.Behind, append(p.targets, target{budget, t})
		default:
			constraint.Target = float64(l.books.RoomWithoutHolds(budget))
		}
		constraint.Goal, constraint.Trial = b.Pacing == spec.Goal, false
		whole := &l.setting.Region.Constraints[budget]
		whole.Target, whole.Goal, whole.Behind = constraint.Target, constraint.Goal, constraint.Behind
		whole.Trial = false
	}
}

// Decided takes in a round before its holds are booked. The decision is nil if nothing was served.
//
// The optimizer moves its iterate towards each request's targets. For a fact from the journal it works that out
// again, but what was played, and so all money, is the fact's.
func (l *Learner) Decided(round *fact.Decided, d *decision.Decision) {
	p, planned := round.Working.(*plan)
	if !planned {
		p = plans.Get().(*plan)
		defer p.Release()
		l.propose(p, &round.Query, l.pacer.Now(), l.progress.Rounds)
	}
	if p.proposed {
		p.proposal.Commit()
		for i := range p.targets {
			t := &p.targets[i]
			l.pacer.Allocated(t.budget, &t.Target, p.region.Constraints[t.budget].Cost(p.proposal.X))
		}
	}
	if d == nil {
		return
	}
	for _, budget := range l.costTargets {
		l.pacer.Splits(budget).Rounds++
	}
	for position, arm := range d.Arms {
		l.History.Plays.Shares[arm] += d.Shares[position]
		if round.Query.Listed && p.region.Max[arm] == 0 {
			d.Set(position, decision.Ineligible)
		}
	}
}
