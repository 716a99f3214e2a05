package pick

import (
	"errors"

	"gonum.org/v1/gonum/floats"

	"example.com/paceline/internal/budget"
	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/fact"
	"example.com/paceline/internal/optimizer/model"
	"example.com/paceline/internal/optimizer/regression"
	"example.com/paceline/internal/optimizer/unit"
	"example.com/paceline/internal/pacer"
	"example.com/paceline/internal/problem"
	"example.com/paceline/internal/spec"
)

// State is what checkpoints keep of a learner.
type State struct {
	Arms       model.Arms
	Shared     model.Shared
	Positions  model.Positions
	Wins       model.WinCurves
	Regression regression.Model
}

// Learner plans one session's picks through its stages, and learns from its facts.
type Learner struct {
	State
	stages   Stages
	catalog  *spec.Catalog
	books    *budget.View
	pacer    *pacer.Pacer
	progress *fact.Progress
	// scratch is nil until the session has had features.
	scratch *regression.Outcome
}

// New returns a learner with no arms. Edited or Restore must come before anything else.
func New(stages Stages, c *spec.Catalog, books *budget.View, p *pacer.Pacer, progress *fact.Progress) *Learner {
	l := &Learner{stages: stages, catalog: c, books: books, pacer: p, progress: progress}
	l.Arms.Shared = &l.Shared
	l.Arms.Servable = func(arm int) bool { return books.Barred(arm) == 0 }
	return l
}

// Edited starts new arms afresh, and lifts those that join to the level of the others where a regularizer needs it.
func (l *Learner) Edited(diff *spec.Diff) {
	l.Arms.Resize(l.catalog.Arms.Len(), diff.New)
	l.configure()
	if len(diff.Joined) > 0 && l.catalog.Regularizer.Kind != 0 {
		l.Arms.Admit(diff.Joined, problem.Staying(l.catalog, diff), l.progress.Rounds)
	}
}

// Restore works out what rests on the records that were read back.
func (l *Learner) Restore() error {
	if len(l.Arms.Records) > l.catalog.Arms.Len() {
		return errors.New("its learner does not fit its arms")
	}
	l.Arms.Resize(l.catalog.Arms.Len(), nil)
	l.configure()
	return l.Regression.Restore()
}

func (l *Learner) configure() {
	l.Regression.Chances = l.catalog.Action.Traits().Sells
	l.Arms.Configure(problem.Regularizer(l.catalog), l.catalog.Action.Traits().Scored)
}

// Work allows for the sample of requests that is counted in the record of every eligible arm.
func (l *Learner) Work() int { return min(l.catalog.Arms.Len(), spec.MaxDense) / 128 }

// Decided takes in a round before its holds are booked. The decision is nil if nothing was served.
func (l *Learner) Decided(round *fact.Decided, d *decision.Decision) {
	l.countRound(round, d)
	for position := range round.Choice.Arms {
		l.expect(d, position, 1)
	}
}

func (l *Learner) countRound(round *fact.Decided, d *decision.Decision) {
	noted := &round.Appraisal
	for _, budget := range noted.Offered {
		l.pacer.Offered(budget)
	}
	if noted.Appraised {
		l.countRequest(round)
	}
	if noted.Featured || len(noted.Names) > 0 {
		l.countFeatures(noted)
	}
	for _, budget := range noted.Probed {
		l.pacer.Probed(budget)
	}
	if d == nil {
		return
	}
	l.pacer.Picked(noted.Draws)
	for position, arm := range d.Arms {
		l.countPick(d, position, 1)
		l.Arms.Edit(arm).Pending++
		l.pacer.CountTrials(arm)
		for _, budget := range l.catalog.Arms.At(arm).Budgets() {
			hold := decision.FindHold(d.Holds, l.catalog.Budgets.At(budget).ResourceIndex())
			l.pacer.Held(budget, hold.Amounts[position])
		}
	}
	d.CountAt = d.Time + int64(l.catalog.RewardWait)
}

// countRequest adds a request to the records of its candidates.
func (l *Learner) countRequest(round *fact.Decided) {
	noted, sample, number := &round.Appraisal, &round.Query, l.progress.Rounds
	if l.Arms.Commit(&noted.Survey) {
		l.recalibrate()
		l.Regression.Restart()
	}
	for _, arm := range noted.Bounded {
		entry := l.catalog.Arms.At(arm)
		l.Arms.Edit(arm).Quota.Offer(entry.MinShare, entry.MaxShare)
	}
	for i, arm := range sample.Arms {
		l.Arms.CountOffer(arm, sample.Score(i), number)
	}
	if noted.Survey.Sampled && !sample.Listed {
		for _, arm := range l.catalog.ArmOrder() {
			if l.books.Servable(arm) {
				l.Arms.CountOffer(arm, 0, number)
			}
		}
	}
}

// Take implements outcome.Learner.
func (l *Learner) Take(d *decision.Decision, position int, count float64) {
	l.countPick(d, position, count)
	l.expect(d, position, count)
}

func (l *Learner) countPick(d *decision.Decision, position int, count float64) {
	l.Arms.Count(d.Arms[position], count, d.Score(position), l.progress.Rounds)
}

// Earn implements outcome.Learner.
func (l *Learner) Earn(d *decision.Decision, position int, reward unit.Reward, amends bool) (credible float64) {
	arm, before := d.Arms[position], d.Reward(position)
	credible, restart := l.Arms.Screen(arm, reward)
	if restart {
		l.restart()
	}
	if amends && !l.Arms.Outdated(d.Time) {
		l.followArms(l.Arms.Amend(arm, before, credible))
		l.fit(d, position, before, before+credible)
	}
	l.Arms.Earn(arm, reward.Amount, credible)
	l.earned(d, position, reward.Amount, credible)
	return credible
}

// restart forgets all that rests on the size of rewards. What an auction learns of its arms is their clicks.
func (l *Learner) restart() {
	if !l.catalog.Action.Traits().Sells {
		l.Arms.Restart()
		l.Regression.Restart()
	}
	l.recalibrate()
	l.pacer.RestartRewards()
}

// followArms has the model of features start again with the arms' evidence.
func (l *Learner) followArms(emptied bool) {
	if emptied {
		l.Regression.Restart()
	}
}

// Observe implements outcome.Learner.
func (l *Learner) Observe(d *decision.Decision, position int) {
	l.Arms.Edit(d.Arms[position]).Pending--
	if !d.Has(position, decision.Unused) && !l.Arms.Outdated(d.Time) {
		l.followArms(l.Arms.Observe(d.Arms[position], d.Reward(position)))
		l.fit(d, position, 0, d.Reward(position))
	}
}

// LearnCosts takes in what each pick's hold came to.
func (l *Learner) LearnCosts(d *decision.Decision, settlements []budget.Settlement) {
	for i := range settlements {
		resource := settlements[i].Hold.Resource
		for position, settled := range settlements[i].Arms {
			arm := d.Arms[position]
			if settled.Freed+settled.Cost == 0 || d.Has(position, decision.Unused) ||
				!l.catalog.Limited(arm, resource) {
				continue
			}
			l.Arms.ObserveCost(arm, resource, float64(settled.Freed), float64(settled.Cost))
			l.pacer.Costs.Edit(resource).Holds.Observe(float64(settled.Freed), float64(settled.Cost))
		}
	}
}

// Reported takes in a slate's reward function or its gradient, and returns its value. At the slate's indicator, the
// gradient of f_t is each arm's marginal gain.
func (l *Learner) Reported(d *decision.Decision, update *decision.Update, _ []budget.Settlement) (value float64) {
	if !update.Valued() {
		return 0
	}
	x := make([]float64, l.catalog.Arms.Len())
	for position, arm := range d.Arms {
		if !d.Has(position, decision.Withdrawn) {
			x[arm] = 1
		}
		if !d.Has(position, decision.Counted) {
			d.Set(position, decision.Counted)
			l.Arms.Edit(arm).Pending--
		}
	}
	d.CountAt = 0
	gains, earned := make([]float64, len(x)), make([]float64, len(x))
	if f := update.Function; f == nil {
		value = update.Gradient.Value
		copy(gains, update.Gradient.AtAllocation)
		copy(earned, gains)
	} else {
		value = f.Value(x)
		f.AddGrad(gains, x)
		f.AddByArm(earned, x)
	}
	factor, restart := l.Arms.ScreenWhole(update.Size(), l.progress.Clock)
	if restart {
		l.restart()
	}
	for position, arm := range d.Arms {
		if update.Function != nil {
			l.Arms.Earn(arm, earned[arm], factor*earned[arm])
		}
		if earned[arm] != 0 {
			l.earned(d, position, earned[arm], factor*earned[arm])
		}
	}
	floats.Scale(factor, gains)
	for _, arm := range update.Described {
		l.Arms.Observe(arm, gains[arm])
	}
	l.fitGains(d, update.Described, gains)
	return value
}
