package pacer

// Trials keep a campaign that has missed its target from stopping for good, as it would after an outage of rewards.
// Each waits longer than the last, so in t rounds they cost about sqrt(2 t / k) rewards, where one pays for k picks.
type Trials struct {
	// Last is the round of the last pick, and Gap the rounds from there to the next trial.
	Last int64
	Gap  float64
}

// A target gets trials once its balance is trialErrors standard errors short. Chance alone seldom takes it there.
const trialErrors = 2

func (r *Trials) due(round int64) bool { return float64(round-r.Last) > r.Gap }

// CountTrials counts a pick towards the trials of an arm's targets.
func (p *Pacer) CountTrials(arm int) {
	for _, budget := range p.catalog.Arms.At(arm).Budgets() {
		if !p.HasTarget(budget) {
			continue
		}
		price, b := p.TargetPrice(budget), p.Budgets.Edit(budget)
		switch t := b.Target; {
		case price.Trial:
			t.Trials.Gap += min(b.Price.CostSize()/(t.Most*p.Rewards.Size()), 1)
		case price.Weight < 1:
			t.Trials.Gap = 0
		}
		b.Target.Trials.Last = p.progress.Rounds
	}
}
