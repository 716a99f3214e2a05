package yield

import (
	"math"
	"time"

	"example.com/paceline/internal/optimizer/internal/numeric"
)

// Rewards is what is known of all of a session's: how large they are, and how late they come.
type Rewards struct {
	// All is the yield of the caller's scores.
	All Yield
	// Count is of the last rewards, up to rewardMemory. The others are their means.
	Count, Absolute, Square, Age, SquareAge float64
	// Outliers is the fading count of those that were beyond belief.
	Outliers float64
	// Since is the time of the first pick that was rewarded.
	Since int64
}

const (
	rewardMemory = 1000
	// The first fewRewards are all believed, and only replace the guess at the delay step by step.
	fewRewards = 3
	// A reward of over mostSizes times the usual size or its prediction may be in the wrong unit, and counts as a
	// usual one. After fewOutliers of them, it counts for mostSizes.
	mostSizes, fewOutliers = 32, 2
	// Under a fixed delay, the part of a prediction that is due differs from Yield's by up to this part of Pending.
	fixedDelayError = 0.6
)

// Size is that of a typical reward: 1 for conversions that are counted, and zero until there is one.
func (r *Rewards) Size() float64 {
	if r.Absolute == 0 {
		return 0
	}
	return r.Square / r.Absolute
}

// Skew is 1 for rewards of one size, and grows as they vary or are beyond belief.
func (r *Rewards) Skew() float64 {
	if r.Absolute == 0 {
		return 1
	}
	return r.Size()/r.Absolute + r.Outliers
}

// Observe takes in a reward for a pick made with some score at some time, and returns as much of it as is credible.
func (r *Rewards) Observe(reward, score float64, picked, now int64) (credible float64) {
	if reward == 0 {
		return 0
	}
	r.Outliers -= r.Outliers / rewardMemory
	if usual := max(r.Size(), score*r.Ratio()); r.Count >= fewRewards && math.Abs(reward) > mostSizes*usual {
		r.Outliers++
		if r.Outliers > fewOutliers {
			usual *= mostSizes
		}
		reward = math.Copysign(usual, reward)
	}
	if r.Count == 0 {
		r.Since = picked
	}
	r.Count = min(r.Count+1, rewardMemory)
	r.Absolute += (math.Abs(reward) - r.Absolute) / r.Count
	r.Square += (reward*reward - r.Square) / r.Count
	age := float64(now - picked)
	r.Age += (age - r.Age) / r.Count
	r.SquareAge += (age*age - r.SquareAge) / r.Count
	return reward
}

// Restart has the next reward set the usual size. What is known of delays counts for as little as a first reward.
func (r *Rewards) Restart() {
	*r = Rewards{Count: min(r.Count, 1), Age: r.Age, SquareAge: r.SquareAge, Since: r.Since}
}

// Delay is the mean time from a pick to its reward, where none is accepted after a window. Until rewards tell, it is
// a quarter of that. A young session has seen only the quick ones: under steady traffic their mean age tends to a
// third of its own, so the mean is raised, up to twice, as it nears that, unless their ages are all alike.
func (r *Rewards) Delay(now int64, window time.Duration) float64 {
	nearness := 3 * r.Age / max(float64(now-r.Since), 1)
	seen := r.Age / max(1-nearness*nearness, 1-min(r.Spread(), 0.5))
	guessed := max(1-r.Count/fewRewards, 0)
	return max(guessed*float64(window)/4+(1-guessed)*seen, 1)
}

// Spread is the squared coefficient of variation of the delays: 0 if they are fixed, and 1 if they are exponential.
// It starts at 1.
func (r *Rewards) Spread() float64 {
	seen := 1.0
	if r.Age > 0 {
		seen = numeric.Clip(r.SquareAge/(r.Age*r.Age)-1, 0, 1)
	}
	return (1 + r.Count*seen) / (1 + r.Count)
}

// Ratio returns what has been earned for each unit of score that was due.
func (r *Rewards) Ratio() float64 {
	if r.All.Due() == 0 {
		return 0
	}
	return max(r.All.Earned, 0) / r.All.Due()
}

// LeastFactor is the least part of itself to which a score is corrected.
const LeastFactor = 0.01

// A gap of up to proof standard errors is put down to chance. A lower one corrects sooner, and adds noise to scores
// that were right. No score is corrected to more than mostFactor times itself.
const proof, mostFactor = 2.5, 10

// Correction returns the part by which an arm's scores have proved too low or, below zero, too high, beside those of
// all arms. With e the reward that was due at the session's own ratio, and g the gap from it:
//
//	correction = g / e * max(0, 1 - proof^2 variance / g^2)
//
// This is Breiman's non-negative garrote (1995). Where 100 conversions were due and none came, it is -0.94. The
// gap first loses what a fixed delay could explain, or a new arm would be blamed for rewards that are on their way.
func (r *Rewards) Correction(arm *Yield) float64 {
	due := arm.Due() * r.Ratio()
	gap, variance := arm.Earned-due, r.Size()*max(due, (due+arm.Earned)/2)
	gap = math.Copysign(max(math.Abs(gap)-fixedDelayError*(1-r.Spread())*arm.Pending*r.Ratio(), 0), gap)
	if due == 0 || gap*gap <= proof*proof*variance {
		return 0
	}
	return numeric.Clip((gap-proof*proof*variance/gap)/due, LeastFactor-1, mostFactor-1)
}

// Relaxed returns a correction after some time with no evidence, so that an arm which it shuts out is tried again.
func Relaxed(correction float64, passed int64) float64 {
	return correction * math.Exp(-float64(passed)/memory)
}
