package pacer

import "math"

// Trials keep a campaign that has missed its target from stopping for good, as it would after an outage of rewards.
// Each waits longer than the last, so in t rounds they cost about sqrt(2 t / k) rewards, where one pays for k picks.
// While their own rewards confirm the miss, they cost as little as a quarter of that.
type Trials struct {
	// Last is the round of the last pick, and Gap times 2^Misses the rounds from there to the next trial.
	Last        int64
	Gap, Misses float64
	// Owed is the rewards that would pay for the trials since the last reward.
	Owed float64
}

const (
	// A target gets trials once its balance is trialErrors standard errors short. Chance alone seldom takes it there.
	trialErrors = 2
	// Misses counts the rewards that came too late to pay, less those that did not, within these bounds.
	leastMisses, mostMisses = -2, 4
)

func (t *Trials) due(round int64) bool { return float64(round-t.Last) > t.Gap*math.Exp2(t.Misses) }

// judge takes in so many rewards of the usual size.
func (t *Trials) judge(rewards float64) {
	if t.Owed > 0 && rewards != 0 {
		t.Misses, t.Owed = min(max(t.Misses+math.Copysign(1, t.Owed-rewards), leastMisses), mostMisses), 0
	}
}

// CountTrials counts a pick towards the trials of an arm's targets.
func (p *Pacer) CountTrials(arm int) {
	for _, budget := range p.catalog.Arms.At(arm).Budgets() {
		if !p.HasTarget(budget) {
			continue
		}
		price, b := p.TargetPrice(budget), p.Budgets.Edit(budget)
		switch t := b.Target; {
		case price.Trial:
			owed := b.Price.CostSize() / (t.Most * p.Rewards.Size())
			t.Trials.Gap, t.Trials.Owed = t.Trials.Gap+min(owed, 1), t.Trials.Owed+owed
		case price.Weight < 1:
			t.Trials = Trials{}
		}
		b.Target.Trials.Last = p.progress.Rounds
	}
}
