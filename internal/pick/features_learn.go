package pick

import (
	"slices"

	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/fact"
	"example.com/paceline/internal/feature"
	"example.com/paceline/internal/optimizer/regression"
)

// startRegression has the model of features begin from what has been learnt of the arms without any. What arms have
// earned under a caller's scores is of no use, as the scores explain it.
func (l *Learner) startRegression() {
	if l.Regression.Started() {
		return
	}
	l.Regression.Introduce(idName)
	if l.Shared.BestScore > 0 {
		return
	}
	for total := range l.Arms.Totals() {
		if !l.catalog.Arms.At(total.Arm).Removed {
			o := l.outcome(total.Arm, nil, 0)
			o.Reward, o.Picks = total.Reward/total.Picks, total.Picks
			l.Regression.Learn(o)
		}
	}
}

// countFeatures takes in a round that had some.
func (l *Learner) countFeatures(noted *fact.Appraisal) {
	l.startRegression()
	if noted.Featured {
		l.Regression.Round = l.progress.Rounds
	}
	for _, name := range noted.Names {
		l.Regression.Introduce(name)
	}
}

// outcome returns one pick's, with no reward yet, from a decision's packed features. It is valid until the next call.
func (l *Learner) outcome(arm int, packed []byte, position int) *regression.Outcome {
	if l.scratch == nil {
		l.scratch = new(regression.Outcome)
	}
	o, entry := l.scratch, l.catalog.Arms.At(arm)
	*o = regression.Outcome{
		Request: feature.Unpack(o.Request[:0], packed, 0),
		Arm:     feature.Unpack(appendArm(o.Arm[:0], entry), packed, 1+position),
		Slot:    position, Picks: 1, Usual: l.Arms.Usual(), Rate: l.Arms.Rate(arm),
	}
	for _, f := range o.Arm {
		switch {
		case l.Regression.Knows(f.Key):
		case f.Key.Source() == feature.OfArm:
			l.Regression.Introduce(entry.Features.NameOf(f.Key))
		case f.Key.Source() == feature.BuiltIn:
			l.Regression.Introduce(feature.Name{Key: f.Key, Text: builtInNames[f.Key]})
		}
	}
	return o
}

var builtInNames = map[feature.Key]string{
	groupName.Key: groupName.Text, regression.ScoreName.Key: regression.ScoreName.Text,
}

// tells says whether a pick's reward says anything of its features. A bid's does not unless it has won.
func (l *Learner) tells(d *decision.Decision, position int) bool {
	lost := l.catalog.Action.Traits().Bids && !d.Has(position, decision.Shown)
	return !d.Has(position, decision.Withdrawn|decision.Unused) && !lost && !l.Shared.Outage.Likely
}

// fit has the model of features learn a pick's reward or, if it has learnt one before, the change.
func (l *Learner) fit(d *decision.Decision, position int, before, reward float64) {
	if len(d.Features) == 0 || !l.tells(d, position) {
		return
	}
	o := l.outcome(d.Arms[position], d.Features, position)
	if o.Scored() && l.credibleScore(d, position) != d.Score(position) {
		return // It would learn to correct a wild score.
	}
	o.Reward = reward
	if d.Has(position, decision.Fitted) {
		l.Regression.Amend(o, before)
	} else {
		d.Set(position, decision.Fitted)
		l.Regression.Learn(o)
	}
}

// fitGains takes the marginal gains of the arms that a function or a gradient describes for their picks' rewards.
func (l *Learner) fitGains(d *decision.Decision, described []int, gains []float64) {
	for position := 0; len(d.Features) > 0 && position < len(d.Arms); position++ {
		if arm := d.Arms[position]; slices.Contains(described, arm) && !d.Has(position, decision.Fitted) {
			l.fit(d, position, 0, gains[arm])
		}
	}
}

// beginTeaching says whether the model of features is to learn from some examples, and starts it if need be.
func (l *Learner) beginTeaching(examples []decision.Example) bool {
	featured := func(e decision.Example) bool { return len(e.Features) > 0 }
	if l.catalog.HasFeatures() || slices.ContainsFunc(examples, featured) {
		l.startRegression()
	}
	return l.Regression.Started()
}

func (l *Learner) fitExamples(examples []decision.Example) {
	for i := range examples {
		e := &examples[i]
		for _, name := range e.Names {
			l.Regression.Introduce(name)
		}
		o := l.outcome(e.Arm, e.Features, 0)
		o.Reward, o.Picks = e.Reward/e.Picks, e.Picks
		l.Regression.Learn(o)
	}
}

// Bytes is about the memory of the model of features.
func (l *Learner) Bytes() int { return l.Regression.Bytes() }

// FeatureReport implements status.FeatureLearner.
func (l *Learner) FeatureReport() *regression.Report {
	if !l.Regression.Started() {
		return nil
	}
	return l.Regression.Report()
}
