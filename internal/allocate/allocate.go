// Package allocate plans the decisions that give every arm a share, and learns from them. It turns a session's
// budgets into the region of one round, has one of the optimizer's learners propose a point in it, and shrinks that
// until its holds fit. Its vectors are by the arms' indices.
package allocate

import (
	"errors"

	"example.com/paceline/internal/budget"
	"example.com/paceline/internal/fact"
	"example.com/paceline/internal/optimizer"
	"example.com/paceline/internal/optimizer/model"
	"example.com/paceline/internal/optimizer/response"
	"example.com/paceline/internal/pacer"
	"example.com/paceline/internal/problem"
	"example.com/paceline/internal/spec"
)

// State is what checkpoints keep of a learner.
type State struct {
	Optimizer optimizer.Learner
	History   optimizer.History
	// Arms has no records until the caller reports outcomes.
	Arms   model.Arms
	Shared model.Shared
}

// Learner plans one session's allocations, and learns from its facts.
type Learner struct {
	State
	catalog  *spec.Catalog
	books    *budget.View
	pacer    *pacer.Pacer
	progress *fact.Progress

	// setting is the optimizer's view of the catalog and the books. It is no state: it follows from those.
	setting optimizer.Setting
	bounds
	// armIDs are in the order of the session's vectors.
	armIDs []string
	// pooledSeason is nil unless the arms have seasons.
	pooledSeason *response.Season
}

// New returns a learner with no arms. Edited or Restore must come before anything else.
func New(
	algorithm spec.Algorithm, c *spec.Catalog, books *budget.View, p *pacer.Pacer, progress *fact.Progress,
) *Learner {
	l := &Learner{catalog: c, books: books, pacer: p, progress: progress}
	l.setting.History, l.setting.Curves, l.Arms.Shared = &l.History, l.curves, &l.Shared
	l.Optimizer = optimizer.NewLearner(optimizer.Algorithm(algorithm), &l.setting)
	return l
}

// Edited starts new arms afresh, and lifts those that join to the level of the others.
func (l *Learner) Edited(diff *spec.Diff) {
	n, maxCosts := l.catalog.Arms.Len(), l.maxCosts
	l.configure()
	l.Optimizer.Resize(n, diff.New)
	l.History.Resize(n, diff.New)
	l.History.Admit(diff.Joined, problem.Staying(l.catalog, diff))
	if len(l.Arms.Records) > 0 {
		l.Arms.Resize(n, diff.New)
		l.poolSeasons()
		l.followCeilings(maxCosts)
	}
}

// Restore works out what rests on the catalog, or says that the state which was read back does not fit it.
func (l *Learner) Restore() error {
	n := l.catalog.Arms.Len()
	l.configure()
	if !l.Optimizer.Fits() || !l.History.Fits(n) || len(l.Arms.Records) > n {
		return errors.New("its learner does not fit its arms")
	}
	if len(l.Arms.Records) > 0 {
		l.Arms.Resize(n, nil)
		l.poolSeasons()
	}
	return nil
}

func (l *Learner) configure() {
	c := l.catalog
	l.setting.Regularizer, l.setting.Rounds = problem.Regularizer(c), c.Rounds
	l.History.Configure(l.setting.Regularizer)
	l.armIDs = make([]string, 0, len(c.ArmOrder()))
	for _, arm := range c.ArmOrder() {
		l.armIDs = append(l.armIDs, c.Arms.At(arm).ID)
	}
	l.rebuildRegion()
}

// Work allows for a projection, for a fit of every arm's curve, or for a look at the seasons to come.
func (l *Learner) Work() int {
	if l.setting.Seasonal {
		return 128 * mostOutlooks * l.catalog.Arms.Len()
	}
	if len(l.Arms.Records) > 0 {
		return 128 * l.catalog.Arms.Len()
	}
	return 8*l.catalog.Arms.Len() + l.links
}

// Bytes is zero, as all that it learns follows its arms and budgets.
func (l *Learner) Bytes() int { return 0 }

func (l *Learner) isPaced() bool { return l.catalog.Algorithm == spec.Paced }
