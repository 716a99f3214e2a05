package regression

import "math"

// Range maps rewards of any size and sign to the logistic function's 0 to 1. Clicks stay as they are. Rare amounts
// fall where the function is exponential, so that their features multiply; ratings fall where it is straight.
type Range struct {
	Low, High float64
	// Mean is the fading mean reward, over Count outcomes.
	Mean, Count float64
	// Anchor is where a logit starts from. It moves with the range, so that the mean prediction does not.
	Anchor float64
	// Errors and Inside are the fading means of (y - p)^2 and y (1 - y), for mapped rewards y and predictions p.
	Errors, Inside float64
}

const (
	// The memories are in outcomes.
	meanMemory, dispersionMemory = 100_000, 2000
	// mostWorth bounds the clicks that one exact amount counts for.
	mostWorth = 1e4
	// A reward counts for at most outlierRatio times the usual size.
	outlierRatio = 8
	leastWidth   = 1e-100
	// A first loss makes a logit stand for more reward. From mostSteeper times as much, the weights shrink to match.
	mostSteeper = 1.25
	// The first youngRange rewards lie at the edges of a narrow range, where a logit is endless. As it widens, what
	// they taught fades with the fourth power of its width, or an arm could be written off for good.
	youngRange = 32
)

func (r *Range) width() float64                { return r.High - r.Low }
func (r *Range) reward(chance float64) float64 { return r.Low + chance*r.width() }
func (r *Range) chance(reward float64) float64 { return (reward - r.Low) / r.width() }

// logit keeps a reward at the range's edge, or beyond it, within reach of what is learnt.
func (r *Range) logit(reward float64) float64 { return logit(min(max(r.chance(reward), 1e-7), 0.99)) }

// slope is the reward for a unit of logit, at the mean.
func (r *Range) slope() float64 {
	chance := logistic(r.logit(r.Mean))
	return r.width() * chance * (1 - chance)
}

// widen makes room in the range for one of an outcome's rewards, and returns as much of it as is believed.
func (m *Model) widen(o *Outcome, reward float64) float64 {
	r, most := &m.Range, outlierRatio*o.Usual
	if max(r.High, -r.Low) > outlierRatio*most {
		// The first rewards have proved to be outliers, and all since were learnt as next to nothing.
		m.Restart()
	}
	reward = min(max(reward, -most), most)
	if r.Count == 0 {
		r.Low, r.High, r.Mean, r.Count = reward, reward, reward, 1
	}
	before := *r
	r.Low, r.High = min(r.Low, reward), max(r.High, reward)
	if o.Picks > 1 && reward != 0 && math.Abs(reward) < o.Usual && !math.IsInf(o.Usual, 1) {
		// A small mean is taken to be of rewards of the usual size, with zeros between them.
		size := math.Copysign(o.Usual, reward)
		r.Low, r.High = min(r.Low, size, 0), max(r.High, size, 0)
	}
	switch {
	case r.width() == before.width() || !m.Ready():
	case before.width() <= leastWidth:
		r.Anchor = r.logit(r.Mean + (reward-r.Mean)*o.Picks/(r.Count+o.Picks))
	default:
		m.followRange(&before)
	}
	return reward
}

// followRange keeps what has been learnt true to a range that has widened.
func (m *Model) followRange(before *Range) {
	r := &m.Range
	lead, part := r.Anchor-before.logit(r.Mean), before.width()/r.width()
	r.Errors, r.Inside = r.Errors*part*part, r.Inside*part
	if steeper := r.slope() / before.slope(); steeper > mostSteeper {
		m.Weights.shrink(float32(steeper))
		lead /= steeper
	}
	r.Anchor = r.logit(r.Mean) + lead
	if r.Count < youngRange {
		m.fade(min(1/square(part*part), largestUnit))
	}
}

// count adds the mean reward of some picks.
func (r *Range) count(reward, picks float64) {
	r.Mean += (reward - r.Mean) * picks / (r.Count + picks)
	r.Count = min(r.Count+picks, meanMemory)
}

// worth returns how many clicks' worth of evidence an outcome is: one over the dispersion of a quasi-likelihood
// (Wedderburn, 1974). As p (1 - p) = E (y - p)^2 + E y (1 - y), that is exactly 1 for clicks.
func (r *Range) worth(y, predicted float64) float64 {
	rate := 1 / min(r.Count, dispersionMemory)
	r.Errors += rate * (square(y-predicted) - r.Errors)
	r.Inside += rate * (y*(1-y) - r.Inside)
	return r.inverseDispersion()
}

// amend is worth for an outcome that has moved.
func (r *Range) amend(from, to, predicted float64) float64 {
	rate := 1 / min(r.Count, dispersionMemory)
	r.Errors = max(r.Errors+rate*(square(to-predicted)-square(from-predicted)), r.Errors/2)
	r.Inside = max(r.Inside+rate*(to*(1-to)-from*(1-from)), 0)
	return r.inverseDispersion()
}

func (r *Range) inverseDispersion() float64 {
	return min(1+r.Inside/(r.Errors+1e-300), mostWorth, r.Count)
}

func square(x float64) float64 { return x * x }
