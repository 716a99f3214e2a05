package pacer

import (
	"cmp"
	"math"

	"example.com/paceline/internal/optimizer/yield"
)

// CostTarget is the account of a budget with a max_cost_per_reward T, since T was last set.
//
// The Lagrangian of a budget and a target, with dual prices λ and μ, charges (λ + μ) / (1 + μT) for a unit of
// money (Balseiro et al., "A Field Guide for Pacing Budget and ROS Constraints", 2023). That lies between λ and 1/T,
// at which a pick just pays for itself. The weight of 1/T follows the balance, by dual averaging:
//
//	balance = T (reward + reward still to come) - cost
//	weight  = exp(-targetStep max(balance, 0) / sqrt(cost (typical cost + T typical reward)))
//	price   = λ + weight max(1/T - λ, 0)
//
// Past the middle of a budget's dates, the root has the cost still to come, so that a surplus is spent by their end.
// Both prices follow the cost that results from the two together, so neither works against the other.
type CostTarget struct {
	// Most is T. Since is when it was set, and Opened when the budget first had a target.
	Most          float64
	Since, Opened int64
	// Before is what the budget had booked by then, and Reward what its arms have earned since.
	Before int64
	Reward float64
	// Excluded is the part of Reward that was beyond belief.
	Excluded float64
	// Carried is the reward that takes earlier picks out of the balance: what they have earned since, less what was
	// then still to come.
	Carried float64
	// Yield and Transit are of all picks since Opened.
	Yield   yield.Yield
	Transit yield.Transit
	// Picks counts the recent ones, up to pickMemory. Predicted and Correction are their means.
	Picks, Predicted, Correction float64
	Trials                       Trials
	// Splits is for allocations, which have no use for predictions.
	Splits Splits
}

const (
	// A larger targetStep ends closer to the target, and makes the price noisier.
	targetStep = 2
	// The cost still to come counts as at least leastAhead of that so far, which leaves a small surplus for bad luck.
	leastAhead = 0.05
	// The predictions count as priorRewards of evidence. Before the session's first reward its size is not known, so
	// they count as trialPicks if that is more.
	priorRewards, trialPicks = 3, 10_000
	// yieldMemory, in rewards, lets the ratio to the predictions follow a change in them.
	yieldMemory, pickMemory = 500, 50
	// leastRatio is how far a trial with no reward at all lets the ratio fall, before the budget waits.
	leastRatio = 0.25
	// A target that is added to a running session starts from up to seedRewards of its evidence on the scores.
	seedRewards = 30
	// Small rewards may come first, and hide a larger kind. So one that would pay for unseenPicks is allowed for,
	// and up to mostSkew times that where rewards vary. More finds a rarer one, and spends that much beyond a target
	// which cannot be met.
	unseenPicks, mostSkew = 300, 10
	// Goals get their whole subsidy where the weight is zero, and none from subsidyWeight up.
	subsidyWeight = 0.02
)

// Guess is what a pick is predicted to earn: a reward or, where nothing tells, as much as would justify a cost.
// Correction is the part by which the mechanism will raise the reward.
type Guess struct{ Reward, Cost, Correction float64 }

// RewardDelay is the mean time from a pick to its reward.
func (p *Pacer) RewardDelay() float64 {
	return p.Rewards.Delay(p.progress.Clock, p.catalog.FeedbackWindow)
}

// HasTarget says whether a budget has a max_cost_per_reward.
func (p *Pacer) HasTarget(budget int) bool { return p.Budgets.At(budget).Target != nil }

// eachTarget visits the accounts of an arm's budgets that had a target at the time of a pick, brought up to date.
func (p *Pacer) eachTarget(arm int, picked int64, visit func(t *CostTarget)) {
	for _, budget := range p.catalog.Arms.At(arm).Budgets() {
		if p.HasTarget(budget) && picked >= p.Budgets.At(budget).Target.Opened {
			t := p.Budgets.Edit(budget).Target
			t.Transit.Pass(p.progress.Clock-t.Yield.At, p.RewardDelay())
			t.Yield = t.Yield.AsOf(p.progress.Clock, p.RewardDelay())
			visit(t)
		}
	}
}

// Expect counts a pick made at some time towards its budgets' targets or, with a count of -1, takes it back.
func (p *Pacer) Expect(arm int, guess Guess, count float64, picked int64) {
	p.eachTarget(arm, picked, func(t *CostTarget) {
		predicted, age := guess.Reward+guess.Cost/t.Most, p.progress.Clock-picked
		t.Yield.Add(yield.Prediction(age, p.RewardDelay()).Scaled(count * predicted))
		t.Transit.Add(count*predicted, age, p.RewardDelay())
		t.Picks = min(t.Picks+1, pickMemory)
		t.Predicted += (predicted - t.Predicted) / t.Picks
		t.Correction += (guess.Correction - t.Correction) / t.Picks
	})
}

// Earning is a reward for a pick made at some time.
type Earning struct {
	// Reported is as the caller gave it, and Screened without a burst in the wrong unit.
	Reported, Screened float64
	// Score is the pick's, of which only a Part was expected. Only that part of the reward is compared with it.
	Score, Part float64
	Picked      int64
}

// Earned counts an arm's reward, and returns as much of it as is credible.
func (p *Pacer) Earned(arm int, e Earning) (credible float64) {
	now := p.progress.Clock
	credible = p.Rewards.Observe(p.foreseen(arm, e.Screened, e.Score, e.Picked), e.Score, e.Picked, now)
	p.eachTarget(arm, e.Picked, func(t *CostTarget) {
		if e.Picked < t.Since {
			t.Carried += credible
		} else {
			t.Reward, t.Excluded = t.Reward+e.Reported, t.Excluded+e.Reported-credible
		}
		kept := 1 - min(math.Abs(credible)/max(p.Rewards.Size(), 1e-300), 1)/yieldMemory
		t.Yield.Fade(kept)
		t.Transit.Fade(kept)
		t.Yield.Add(yield.Reward(e.Part*credible, now-e.Picked))
	})
	return credible
}

// RestartRewards follows a change of their unit. Each target loses its surplus, which may never have been earned, and
// a debt that came from losses.
func (p *Pacer) RestartRewards() {
	p.Rewards.Restart()
	for budget := range p.Budgets.Len() {
		if !p.HasTarget(budget) {
			continue
		}
		cost, _ := p.Achieved(budget)
		t := p.Budgets.Edit(budget).Target
		if earned := t.Reward - t.Excluded + t.Carried; earned < 0 || earned > cost/t.Most {
			t.Excluded += earned - cost/t.Most
		}
		t.Splits.Values, t.Splits.Valued = 0, 0
	}
}

// ForgetYields drops what rewards have shown of the predictions, for the session and for each target.
func (p *Pacer) ForgetYields() {
	p.Rewards.All = yield.Yield{}
	for budget := range p.Budgets.Len() {
		if p.HasTarget(budget) {
			t := p.Budgets.Edit(budget).Target
			t.Yield, t.Transit, t.Picks, t.Correction = yield.Yield{At: p.progress.Clock}, yield.Transit{}, 0, 0
		}
	}
}

// foreseen cuts one of a session's first rewards to what the predictions make likely, as nothing else yet says how
// large a reward is. One in the wrong unit would lift a target for good.
func (p *Pacer) foreseen(arm int, reward, score float64, picked int64) float64 {
	p.eachTarget(arm, picked, func(t *CostTarget) {
		if typical := cmp.Or(t.Predicted, score); p.Rewards.Count < priorRewards && typical > 0 {
			most := max(min(priorRewards*max(t.Yield.Predicted, score), trialPicks*typical), p.Rewards.Size(), 1)
			reward = min(max(reward, -most), most)
		}
	})
	return reward
}

// retarget opens a new account for each new target, as the old one's surplus or debt was at another rate. What is
// known of the predictions is kept.
func (p *Pacer) retarget(budget int) {
	most, old, now := p.catalog.Budgets.At(budget).MaxCostPerReward, p.Budgets.At(budget).Target, p.progress.Clock
	switch {
	case old == nil && most == 0, old != nil && most == old.Most:
		return
	case most == 0:
		p.Budgets.Edit(budget).Target = nil
		return
	}
	b := p.Budgets.Edit(budget)
	t := &CostTarget{
		Most: most, Since: now, Opened: now, Before: p.books.Total(budget).Booked(), Carried: b.Unheard.Total / most,
	}
	if old != nil {
		ratio, pending, _ := p.outlook(old)
		t.Opened, t.Yield, t.Transit, t.Carried = old.Opened, old.Yield, old.Transit, t.Carried-ratio*pending
		t.Picks, t.Predicted, t.Correction = old.Picks, old.Predicted, old.Correction
	} else if all := p.Rewards.All.AsOf(now, p.RewardDelay()); all.Earned > 0 {
		seed := yield.Yield{Predicted: all.Due(), Earned: all.Earned, At: now}
		t.Yield = seed.Scaled(min(seedRewards*p.Rewards.Size()/all.Earned, 1))
	}
	b.Target = t
}

// Achieved returns what a budget has cost and earned since it got its target. Both are zero if it has none.
func (p *Pacer) Achieved(budget int) (cost, reward float64) {
	if t := p.Budgets.At(budget).Target; t != nil {
		return float64(p.books.Total(budget).Booked() - t.Before), t.Reward
	}
	return 0, 0
}
