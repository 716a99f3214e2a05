// Package outcome decides when each arm of a decision is learnt from. Its reports may come late, in parts, or never.
// To count a pick before its reward has had time to come would favour the arms whose rewards come fastest.
package outcome

import (
	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/fact"
	"example.com/paceline/internal/spec"
)

// Learner is told what becomes of the arm at each position of a decision.
type Learner interface {
	// Take counts the arm as acted on or, with a count of -1, takes that back.
	Take(d *decision.Decision, position int, count float64)
	// Earn credits a reward, and returns as much of it as is to be learnt from, which is then added to the decision.
	// amends says that the outcome has been observed.
	Earn(d *decision.Decision, position int, reward Reward, amends bool) (credible float64)
	// Observe takes in the outcome, once it has had time to come.
	Observe(d *decision.Decision, position int)
}

// Reward is one report of what an arm earned.
type Reward struct {
	// Amount is Reported, less what only corrects a reward that was withheld.
	Reported, Amount float64
	// Time is when it came, and Age how long after its decision.
	Time, Age int64
	// Follows says that the arm has already earned in this decision, as a purchase follows a click.
	Follows bool
}

// State is what checkpoints keep of a tracker.
type State struct {
	// Reward is all that has been reported.
	Reward float64
	Delay  Delay
}

// Delay is what has been learnt of how rewards come.
type Delay struct {
	// Lag is a fading maximum of the age at which a reward followed an earlier report.
	Lag int64
	// Silent is the part of recent picks that had no report by reward_wait.
	Silent float64
	// BadNews says that some outcome has come with no reward.
	BadNews bool
}

const (
	// The memories are in outcomes. Shorter ones follow a caller's changes sooner, and with more noise.
	lagMemory, silenceMemory = 200, 200
	// Above this part of silent picks, reports are taken to be sent only for good news. It allows for lost ones.
	usualSilence = 0.05
)

// Tracker follows the outcomes of one session's decisions.
type Tracker struct {
	State
	catalog  *spec.Catalog
	progress *fact.Progress
	learner  Learner
}

// NewTracker returns a tracker that has seen nothing.
func NewTracker(catalog *spec.Catalog, progress *fact.Progress, learner Learner) *Tracker {
	return &Tracker{catalog: catalog, progress: progress, learner: learner}
}

// wait returns the age at which a reported outcome counts. Scores with no features need no wait.
func (t *Tracker) wait(d *decision.Decision) int64 {
	traits, longest := t.catalog.Action.Traits(), int64(t.catalog.RewardWait)
	fewReports := float64(t.progress.Reports) < (1-usualSilence)*float64(t.progress.Decisions)
	switch {
	case traits.Scored && len(d.Features) == 0:
		return 0
	case t.Delay.Silent > usualSilence:
		return longest
	case traits.Picks && fewReports && !t.Delay.BadNews:
		// Silence shows only after reward_wait. Until then, this is how such a caller looks.
		return longest
	}
	return min(t.Delay.Lag, longest)
}

// MarkUnused flags the arms that an update calls unused. It comes before their costs are learnt from.
func MarkUnused(d *decision.Decision, u *decision.Update) {
	for i := range u.Results {
		if result := &u.Results[i]; result.Unused && !d.Has(result.Position, decision.Shown) {
			d.Set(result.Position, decision.Unused)
		}
	}
}

// Reported takes in an update's results, and sets when the arms that are still waiting will count.
func (t *Tracker) Reported(d *decision.Decision, u *decision.Update) {
	for i := range u.Results {
		t.take(d, &u.Results[i])
	}
	anyWaiting, allReported := false, true
	for position := range d.Arms {
		if waiting(d, position) {
			anyWaiting, allReported = true, allReported && d.Has(position, decision.Reported)
		}
	}
	switch {
	case !anyWaiting:
		d.CountAt = 0
	case allReported:
		d.CountAt = max(d.Time+t.wait(d), t.progress.Clock)
	}
}

func (t *Tracker) take(d *decision.Decision, result *decision.Result) {
	position, age := result.Position, t.progress.Clock-d.Time
	if (result.Reward != 0 || result.Clicked) && d.Has(position, decision.Reported) {
		t.Delay.Lag = max(t.Delay.Lag-t.Delay.Lag/lagMemory, age+age/4)
	}
	d.Note(result)
	if result.Shown() {
		d.Clear(position, decision.Unused)
		if d.Has(position, decision.Skipped) {
			d.Clear(position, decision.Skipped|decision.Counted) // It has been shown after all.
		}
	}
	t.setWithdrawn(d, position, !d.Has(position, decision.Shown))
	if result.Reward != 0 {
		t.earn(d, position, result.Reward)
		t.Reward += result.Reward
	} else if !result.Unused && !result.Clicked {
		t.Delay.BadNews = true
	}
	if !d.Has(position, decision.Counted) && (age >= t.wait(d) || d.Has(position, decision.Unused)) {
		t.count(d, position)
	}
}

func (t *Tracker) earn(d *decision.Decision, position int, reported float64) {
	now := t.progress.Clock
	reward := Reward{
		Reported: reported, Amount: d.Offset(position, reported),
		Time: now, Age: now - d.Time, Follows: d.Reward(position) != 0,
	}
	// A gradient or function has told the learner all that the decision earned.
	credible := t.learner.Earn(d, position, reward, d.Has(position, decision.Counted) && !d.Valued)
	d.AddReward(position, credible)
	d.Withhold(position, reward.Amount-credible)
}

func (t *Tracker) setWithdrawn(d *decision.Decision, position int, withdraw bool) {
	switch was := d.Has(position, decision.Withdrawn); {
	case withdraw && !was:
		d.Set(position, decision.Withdrawn)
		t.learner.Take(d, position, -1)
	case was && !withdraw:
		d.Clear(position, decision.Withdrawn)
		t.learner.Take(d, position, 1)
	}
}

func (t *Tracker) count(d *decision.Decision, position int) {
	silent := 1.0
	if d.Has(position, decision.Reported) {
		silent = 0
	}
	t.Delay.Silent += (silent - t.Delay.Silent) / silenceMemory
	d.Set(position, decision.Counted)
	if d.Has(position, decision.Unused) && !d.Valued {
		d.Set(position, decision.Skipped)
	}
	t.learner.Observe(d, position)
}

// waiting says whether an arm is still to be learnt from. Silence says nothing of an allocation.
func waiting(d *decision.Decision, position int) bool {
	return !d.Has(position, decision.Counted) && (d.Has(position, decision.Reported) || len(d.Shares) == 0)
}

// StopWaiting learns from a decision as it stands: a pick with no reward by now earned nothing.
func (t *Tracker) StopWaiting(d *decision.Decision) {
	silenceIsLoss := t.catalog.Action.Traits().Bids && t.catalog.OnSilence == spec.Release
	for position := range d.Arms {
		if !waiting(d, position) {
			continue
		}
		if silenceIsLoss && !d.Has(position, decision.Reported) {
			t.setWithdrawn(d, position, true)
		}
		t.count(d, position)
	}
	d.CountAt = 0
}
