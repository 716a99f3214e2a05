package pick

// applyTarget raises the price of a budget that has a max_cost_per_reward. See pacer.CostTarget.
func (l *Learner) applyTarget(q *Quote) {
	target := l.pacer.TargetPrice(q.Budget)
	q.Holds, q.Ahead = l.pacer.Costs.At(q.Resource).Holds, q.Ahead || target.Barren
	switch {
	case q.Sold:
		q.PerUnit = target.Raise(1+q.PerUnit) - 1 // A seller's money costs it 1, beside its budget's price.
	case l.catalog.Action.Traits().Scored:
		q.PerUnit, q.Withheld = target.Raise(q.PerUnit), target.Withheld()
	case !l.Arms.Silent(): // Until then, offers have no value in units of reward.
		price := target.Raise(q.PerUnit)
		if target.Trial {
			q.TrialBonus = (price - max(q.PerUnit, 0)) * float64(q.dearest)
		}
		q.PerUnit, q.Withheld = price, target.Withheld()
	}
}

// perUnit returns the price that a candidate pays a budget. A goal's is below zero, but yields to the candidate's
// cost targets.
func (r *Round) perUnit(c *Candidate, q *Quote) float64 {
	if q.PerUnit >= 0 {
		return q.PerUnit
	}
	withheld := 0.0
	for _, place := range c.Quotes {
		withheld = max(withheld, r.Quotes[place].Withheld)
	}
	return (1 - withheld) * q.PerUnit
}
