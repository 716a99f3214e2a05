package allocate

import (
	"math"

	"example.com/paceline/internal/optimizer"
	"example.com/paceline/internal/optimizer/feasible"
	"example.com/paceline/internal/optimizer/response"
	"example.com/paceline/internal/pacer"
)

// The search for a budget's spend stops within closeEnough of its allowance, or after mostTries.
const closeEnough, mostTries = 1e-3, 8

// A reward is taken to be as much larger as doubtRewards more conversions would have made it, and by at most mostDoubt
// deviations. More finds a good arm behind an unlucky start more often, and runs further over the target meanwhile.
const doubtRewards, mostDoubt = 8, 2

// search looks for what one round should spend of a budget with a cost target.
type search struct {
	pacer.Allowance
	constraint *feasible.Constraint
	proposal   *optimizer.Proposal
	// posteriors is nil unless rewards have been learnt from outcomes.
	posteriors []response.Posterior
	// propose renews the proposal for another target.
	propose func(target float64)
}

// run finds the most that is within the allowance. The best reward is concave in the spend, so secants from above
// close in on that without passing it.
func (s *search) run() {
	most := s.constraint.Cost(s.proposal.X)
	var lastCost, lastExcess float64
	for try := range mostTries {
		cost, excess := s.excess()
		if excess <= closeEnough*cost {
			return
		}
		if cost <= (1+closeEnough)*s.Least {
			break
		}
		step := excess
		if slope := (lastExcess - excess) / (lastCost - cost); try > 0 && slope > 0 {
			step /= min(slope, 1)
		}
		lastCost, lastExcess = cost, excess
		s.propose(max(cost-step, s.Least))
	}
	if s.posteriors != nil && most > s.Least {
		s.repay(most)
	}
}

// repay is for a debt that no spend can keep up with. The one that repays most buys just what pays for itself.
func (s *search) repay(most float64) {
	const shrink = 0.6
	best := s.constraint.Target
	_, least := s.excess()
	for try, target := 0, most; try < mostTries && target > s.Least; try, target = try+1, shrink*target {
		s.propose(target)
		if _, excess := s.excess(); excess < least {
			best, least = target, excess
		}
	}
	s.propose(best)
}

// excess returns what the proposal costs, and how far that is beyond what its reward allows.
func (s *search) excess() (cost, excess float64) {
	cost = s.constraint.Cost(s.proposal.X)
	earned, credit := s.PerReward*s.reward(), s.Credit
	if s.posteriors == nil {
		credit = max(credit, -s.MostRepaid*earned)
	}
	return cost, cost - earned - credit
}

// reward returns that of the budget's arms. A vague curve gets the benefit of the doubt, or bad luck at the start would
// leave it too little money to show its worth.
func (s *search) reward() float64 {
	if s.posteriors == nil {
		return s.Recent
	}
	mean, variance := 0.0, 1e-200
	for _, arm := range s.constraint.Arms {
		share := s.proposal.X[arm]
		deviation := s.posteriors[arm].RewardDeviation(share)
		mean, variance = mean+s.posteriors[arm].Reward(share), variance+deviation*deviation
	}
	return mean + min(mostDoubt*math.Sqrt(variance), doubtRewards*variance/math.Abs(mean))
}
