package format

import (
	"example.com/paceline/internal/allocate"
	"example.com/paceline/internal/budget"
	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/fact"
	"example.com/paceline/internal/format/record"
	"example.com/paceline/internal/ledger"
	"example.com/paceline/internal/optimizer"
	"example.com/paceline/internal/optimizer/model"
	"example.com/paceline/internal/optimizer/objective"
	"example.com/paceline/internal/optimizer/spend"
	"example.com/paceline/internal/optimizer/yield"
	"example.com/paceline/internal/outcome"
	"example.com/paceline/internal/pacer"
	"example.com/paceline/internal/pick"
	"example.com/paceline/internal/spec"
	"example.com/paceline/internal/verdict"
)

// ArmOrder is the order that a session's arms had for some of its decisions.
type ArmOrder struct{ Arms []int }

// head is all of a description but its arms and budgets.
type head struct {
	Settings  spec.Settings
	Resources []string
	// Large spares a reader of a large session's settings its other rows. It is nil in a small one.
	Large *spec.Counts
}

// The rows that grow with a session's history.
var (
	Decisions   = codecOf[decision.Decision](&record.Decision{})
	Answers     = codecOf[decision.KeptAnswer](&record.KeptAnswer{})
	ArmOrders   = codecOf[ArmOrder](&record.ArmOrder{})
	Adjustments = codecOf[budget.Adjustment](&record.Adjustment{})
	Spends      = codecOf[budget.Spend](&record.Spend{})
	Teachings   = codecOf[decision.Receipt](&record.Receipt{})
	Tallies     = codecOf[ledger.Tally](&record.Tally{})
	FormerArms  = codecOf[spec.FormerArm](&record.FormerArm{})
)

// The rows of the journal and of a checkpoint.
var (
	facts   = codecOf[fact.Fact](&record.Fact{})
	entries = codecOf[entry](&record.Entry{})

	heads         = codecOf[head](&record.Head{})
	armEntries    = codecOf[spec.ArmEntry](&record.ArmEntry{})
	budgetEntries = codecOf[spec.BudgetEntry](&record.BudgetEntry{})
	progresses    = codecOf[fact.Progress](&record.Progress{})
	registers     = codecOf[decision.State](&record.Register{})
	accounts      = codecOf[ledger.Account](&record.Account{})

	traffics    = codecOf[pacer.Traffic](&record.Traffic{})
	paces       = codecOf[pacer.Budget](&record.Pace{})
	costModels  = codecOf[spend.Model](&record.CostModel{})
	outcomes    = codecOf[outcome.State](&record.Outcomes{})
	shared      = codecOf[model.Shared](&record.Shared{})
	markets     = codecOf[pacer.Market](&record.Market{})
	positions   = codecOf[model.Positions](&record.Positions{})
	verdicts    = codecOf[verdict.Counts](&record.VerdictCounts{})
	allVerdicts = codecOf[verdict.Totals](&record.VerdictTotals{})
	moments     = codecOf[yield.Rewards](&record.RewardMoments{})
	winCurves   = codecOf[model.WinCurves](&record.WinCurves{})
	armRecords  = codecOf[model.Record](&record.ArmRecord{})

	pacedLearners      = codecOf[optimizer.PacedLearner](&record.PacedLearner{})
	dualAscentLearners = codecOf[optimizer.DualAscentLearner](&record.DualAscentLearner{})
	frankWolfeLearners = codecOf[optimizer.FrankWolfeLearner](&record.FrankWolfeLearner{})
	plays              = codecOf[optimizer.Plays](&record.Plays{})
	rewards            = codecOf[optimizer.Rewards](&record.Rewards{})
	pairwise           = codecOf[optimizer.Pairwise](&record.Pairwise{})
	terms              = codecOf[objective.Term](&record.Term{})
)

// SessionTables are those that every session has.
func SessionTables(
	c *spec.Catalog, progress *fact.Progress, books *budget.Books, register *decision.Register,
	p *pacer.Pacer, tracker *outcome.Tracker,
) Tables {
	settings := Table{key: SettingsKey, append: func(buffer []byte, _ int) []byte {
		h := head{Settings: c.Settings, Resources: c.Resources}
		if c.Large() {
			h.Large = new(c.Counts())
		}
		return heads.Append(buffer, &h)
	}}
	return Tables{
		settings,
		tableOf(armKeys, armEntries, &c.Arms),
		tableOf(budgetKeys, budgetEntries, &c.Budgets),
		whole(progressKey, progresses, progress),
		whole(registerKey, registers, &register.State),
		tableOf(accountKeys, accounts, books.Accounts()),
		whole(trafficKey, traffics, &p.Traffic),
		tableOf(paceKeys, paces, &p.Budgets),
		whole(momentsKey, moments, &p.Rewards),
		whole(marketKey, markets, &p.Market),
		tableOf(costKeys, costModels, &p.Costs),
		whole(outcomesKey, outcomes, &tracker.State),
	}
}

// PickTables are those of a learner of picks.
func PickTables(s *pick.State) Tables {
	return append(featureTables(&s.Regression),
		whole(sharedKey, shared, &s.Shared),
		whole(positionsKey, positions, &s.Positions),
		whole(winsKey, winCurves, &s.Wins),
		byIndex(estimateKeys, armRecords, &s.Arms.Records, &s.Arms.Changed),
	)
}

// VerdictTables are those of the counts of verdicts.
func VerdictTables(t *verdict.Tally) Tables {
	return Tables{tableOf(verdictKeys, verdicts, &t.Arms), whole(allVerdictsKey, allVerdicts, &t.All)}
}

// AllocationTables are those of a learner of allocations.
func AllocationTables(s *allocate.State) Tables {
	var iterate Table
	switch learner := s.Optimizer.(type) {
	case *optimizer.PacedLearner:
		iterate = whole(iterateKey, pacedLearners, learner)
	case *optimizer.DualAscentLearner:
		iterate = whole(iterateKey, dualAscentLearners, learner)
	case *optimizer.FrankWolfeLearner:
		iterate = whole(iterateKey, frankWolfeLearners, learner)
	}
	return Tables{
		iterate,
		whole(sharedKey, shared, &s.Shared),
		whole(playsKey, plays, &s.History.Plays),
		whole(rewardsKey, rewards, &s.History.Rewards),
		whole(pairwiseKey, pairwise, &s.History.Pairwise),
		byIndex(termKeys, terms, &s.History.Terms.List, &s.History.Terms.Changed),
		byIndex(estimateKeys, armRecords, &s.Arms.Records, &s.Arms.Changed),
	}
}
