package pacer

// Trials keep a campaign that has missed its target from stopping for good, as it would after an outage of rewards.
// Each waits longer than the last, so in t rounds they cost about sqrt(2 t / k) rewards, where one pays for k picks.
type Trials struct {
	// Near says that the campaign has come near its target. One that never has gets no trials.
	Near bool
	// Last is the round of the last pick, and Gap the rounds from there to the next trial.
	Last int64
	Gap  float64
}

const (
	// A target gets trials once its balance is trialErrors standard errors short. Chance alone seldom takes it there.
	trialErrors = 2
	// It has come near once nearRewards or more have cost at most nearRatio times the target.
	nearRewards, nearRatio = 10, 1.5
)

func (t *Trials) due(round int64) bool { return t.Near && float64(round-t.Last) > t.Gap }

// CountTrials counts a pick towards the trials of an arm's targets.
func (p *Pacer) CountTrials(arm int) {
	for _, budget := range p.catalog.Arms.At(arm).Budgets() {
		if p.HasTarget(budget) && p.Rewards.Size() > 0 {
			p.countTrial(budget)
		}
	}
}

func (p *Pacer) countTrial(budget int) {
	price, b, size := p.TargetPrice(budget), p.Budgets.Edit(budget), p.Rewards.Size()
	t, trials := b.Target, &b.Target.Trials
	switch {
	case price.Trial:
		trials.Gap += min(b.Price.CostSize()/(t.Most*size), 1)
	case price.Weight < 1:
		trials.Gap = 0
	}
	cost, _ := p.Achieved(budget)
	earned := t.Reward - t.Excluded
	trials.Near = trials.Near || earned >= nearRewards*size && cost <= nearRatio*t.Most*earned
	trials.Last = p.progress.Rounds
}
