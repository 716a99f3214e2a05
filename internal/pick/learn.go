package pick

import (
	"errors"

	"example.com/paceline/internal/budget"
	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/fact"
	"example.com/paceline/internal/optimizer/model"
	"example.com/paceline/internal/optimizer/regression"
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
		l.countRequest(round, d)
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

// countRequest adds a request to the records of its candidates. Its decision may be nil.
func (l *Learner) countRequest(round *fact.Decided, d *decision.Decision) {
	noted, sample, number := &round.Appraisal, &round.Query, l.progress.Rounds
	news := l.Arms.Commit(&noted.Survey)
	if news.Fell {
		l.recalibrate()
	}
	if news.Rescaled && !noted.Survey.Predicted { // It has learnt to correct the scores that were wrong.
		l.Regression.Restart()
	}
	if news.Doubted && d != nil && l.catalog.Action.Traits().Scored {
		for position := range d.Arms {
			d.Set(position, decision.Doubted)
		}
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
