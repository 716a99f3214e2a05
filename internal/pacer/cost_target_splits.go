package pacer

import "math"

// Splits is what a cost target keeps of allocations. A round may spend what its reward pays for at the target, plus
// a part of the balance so far:
//
//	allowance = T reward + balance / horizon
//	balance   = T (reward so far) - cost so far
//
// The learner makes the best of the lesser of that and the budget's own target, so one price stands for both.
type Splits struct {
	// Rounds counts the allocations, and Rewards their outcomes or values that were not zero.
	Rounds, Rewards float64
	// WaitingCost and WaitingReward are of outcomes whose rewards may still be coming. They stay out of the balance.
	WaitingCost, WaitingReward float64
	// Values is the fading sum of what functions or gradients have earned, over Valued rounds.
	Values, Valued float64
}

const (
	// A balance is spread over repayment times the rounds so far, and at least leastHorizon. Less is quicker to
	// return to the target, and passes more of the rewards' noise on to the spend.
	repayment, leastHorizon = 0.5, 50
	// usualRepaid is Allowance.MostRepaid until the end is near.
	usualRepaid = 0.15
	// valueMemory, in rounds, is how soon the reward of functions is taken to follow the spend.
	valueMemory = 16
	// After n rounds, trialPart / sqrt(1 + n) of a budget's target may always be spent, so that a change is found out.
	// Until the first reward, the part is 1. It stops falling at trialMemory.
	trialPart, trialMemory = 0.05, 10_000
	// Where most rounds earn nothing, the first trialRewards tell little. Until then the target holds nothing back,
	// unless the balance is two standard deviations short.
	trialRewards = 30
)

// Splits returns the account of a budget that has a target, to be changed.
func (p *Pacer) Splits(budget int) *Splits { return &p.Budgets.Edit(budget).Target.Splits }

// Wait adds to what is waiting or, with amounts below zero, takes from it. Rounds before the target added nothing.
func (s *Splits) Wait(cost, reward float64) {
	s.WaitingCost, s.WaitingReward = max(s.WaitingCost+cost, 0), s.WaitingReward+reward
	if s.WaitingCost == 0 && cost < 0 {
		s.WaitingReward = 0
	}
}

// Valued counts a budget's part of a function's or gradient's value. first says that its round has had none before.
func (p *Pacer) Valued(budget int, e Earning, first bool) {
	credible := p.Rewards.Observe(e.Screened, 0, e.Picked, p.progress.Clock)
	t := p.Budgets.Edit(budget).Target
	t.Reward += e.Reported
	t.Excluded += e.Reported - credible
	s := &t.Splits
	if first {
		s.Values, s.Valued = s.Values*(1-1.0/valueMemory), s.Valued*(1-1.0/valueMemory)+1
	}
	s.Values += credible
	if credible != 0 {
		s.Rewards++
	}
}

// Allowance is what a cost target lets one allocation spend: PerReward times its reward plus Credit, or else Least.
type Allowance struct {
	PerReward, Credit, Least float64
	// Recent is what a round of functions or gradients has been earning.
	Recent float64
	// MostRepaid is the most of what that pays for that a round keeps back. Less spend earns less, so a debt could
	// otherwise never be repaid.
	MostRepaid float64
	// Sparse says that most rounds earn nothing, so that a tiny share shows nothing of an arm.
	Sparse bool
}

// Allowance returns that of a budget with a target, for a round that could otherwise spend so much of it.
// taught says that rewards are known from before the target.
func (p *Pacer) Allowance(budget int, amount, roundsLeft float64, taught bool) Allowance {
	b, t, total := p.catalog.Budgets.At(budget), p.Budgets.At(budget).Target, p.books.Total(budget)
	s := &t.Splits
	balance := b.MaxCostPerReward*(t.Reward-t.Excluded-s.WaitingReward) -
		(float64(total.Booked()-t.Before) - s.WaitingCost)
	horizon := min(max(repayment*s.Rounds, leastHorizon), max(roundsLeft, 1))
	least := amount / math.Sqrt(1+min(s.Rounds, trialMemory))
	sparse := s.Rewards < s.Rounds/2
	switch count := p.Rewards.Count; {
	case count < min(trialRewards, s.Rounds/2) &&
		-balance < b.MaxCostPerReward*p.Rewards.Size()*(priorRewards+2*math.Sqrt(count)):
		least = amount
	case t.Reward != 0 || taught:
		least *= trialPart
		if sparse {
			// Sparse rewards need more to show a change: about as much as Trials allow for picks.
			least = max(least, min(math.Sqrt(amount*b.MaxCostPerReward*p.Rewards.Size()/(8*s.Rounds)), amount))
		}
	}
	return Allowance{
		PerReward: b.MaxCostPerReward, Credit: balance / horizon, Least: least, Recent: s.Values / max(s.Valued, 1),
		MostRepaid: max(usualRepaid, leastHorizon/max(roundsLeft, 1)), Sparse: sparse,
	}
}
