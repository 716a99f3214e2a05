package regression

import (
	"example.com/paceline/internal/feature"
)

// Outcome is what some picks of one arm earned, for one request.
type Outcome struct {
	Request, Arm []feature.Feature
	// Slot is the picks' position, from 0 for the top.
	Slot int
	// Reward is the mean over Picks.
	Reward, Picks float64
	// Usual is the size of a reward that is not zero, with no outliers: 1 for clicks, and infinite until there is one.
	Usual float64
	// Rate is what a model with no features expects of the arm, if it has no score.
	Rate float64
}

// Scored says that the caller gave the arm a score.
func (o *Outcome) Scored() bool {
	_, scored := scoreOf(o.Arm)
	return scored
}

// Learn takes in an outcome.
func (m *Model) Learn(o *Outcome) {
	m.Outcomes++
	m.Width = max(m.Width, len(o.Request))
	m.note(o.Request)
	m.note(o.Arm)
	reward := m.widen(o, o.Reward)
	m.Range.count(reward, o.Picks)
	m.Scores.add(o, reward)
	if !m.Ready() {
		return
	}
	t := trainers.Get().(*trainer)
	defer trainers.Put(t)
	t.amending = false
	t.gather(m, o)
	y, worth := m.Range.chance(reward), o.Picks
	chance, _ := t.logit.chance(t.offset)
	if o.Picks == 1 {
		worth = m.Range.worth(y, chance)
		m.Accuracy.add(y, chance, t.plainChance(o))
	}
	slope, curvature := t.logit.observe(t.offset, y, worth)
	t.update(slope, curvature)
	t.countSuccesses(y * worth)
	t.adapt(slope)
	if o.Picks == 1 {
		t.credit(slope, curvature)
		m.forget(worth*(y-chance), worth*chance*(1-chance))
	}
}

// Amend raises the reward of an outcome that was learnt with less. The outcome's weights already have its precision,
// so only their means move.
func (m *Model) Amend(o *Outcome, before float64) {
	before, after := m.widen(o, before), m.widen(o, o.Reward)
	m.Range.Mean += (after - before) / max(m.Range.Count, 1)
	m.Scores.amend(o, after-before)
	if !m.Ready() {
		return
	}
	t := trainers.Get().(*trainer)
	defer trainers.Put(t)
	m.mark(o.Request)
	m.mark(o.Arm)
	t.amending = true
	t.gather(m, o)
	chance, flatness := t.logit.chance(t.offset)
	from, to := m.Range.chance(before), m.Range.chance(after)
	worth := m.Range.amend(from, to, chance)
	m.Accuracy.amend(from, to, chance, t.plainChance(o))
	most := mostStep / (flatness * t.logit.variance)
	slope := min(max(flatness*worth*(to-from), -most), most)
	t.update(slope, 0)
	t.countSuccesses(max(to-from, 0) * worth)
	t.adapt(slope)
	t.credit(slope, 0)
	m.forget(worth*(to-from), 0)
}

// mostStep bounds the move of a logit in one step, beyond which its likelihood is far from Gaussian.
const mostStep = 2

// observe returns the slope and the curvature, at a logit's mean, of the log likelihood of some trials with a mean of
// y. Many are taken in doubling steps, each of which is small enough to be taken as Gaussian.
func (g gaussian) observe(offset, y, trials float64) (slope, curvature float64) {
	after := g
	for step := 1.0; trials > 0; step *= 2 {
		n := min(step, trials)
		chance, flatness := after.chance(offset)
		information := flatness * flatness * chance * (1 - chance)
		gain := n * after.variance / (1 + max(n-1, 0)*information*after.variance)
		after.mean += min(max(gain*flatness*(y-chance), -mostStep/flatness), mostStep/flatness)
		after.variance *= 1 - gain*information
		trials -= n
	}
	return (after.mean - g.mean) / g.variance, (1 - after.variance/g.variance) / g.variance
}
