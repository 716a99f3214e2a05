package model

import "math"

// Pool is the evidence of all arms together. It gives each arm its prior, and lets a change in one arm
// widen the posteriors of all.
type Pool struct {
	// Exposure counts outcomes.
	Exposure float64
	Sum      float64
	Absolute float64
	Squares  float64
	// Drift only grows: it is the variance of a random walk that the log of every rate may have taken.
	Drift float64
	// Outliers is the fading count of rewards far beyond the usual size.
	Outliers float64
	// Rewards counts those that were not zero, up to youth, and Restarts the times that the first were outliers.
	Rewards  float64
	Restarts int
	// Amounts says that rewards have differed in size, as clicks do not.
	Amounts bool
	// Guessed says that totals did not show the size of a reward, and that live ones have yet to.
	Guessed bool
}

// Window is a fading sum of an arm's outcomes.
type Window struct{ Exposure, Reward float32 }

// Belief is the evidence on one arm's reward for a pick. Rewards may be of any size.
type Belief struct {
	Exposure float64
	Sum      float64
	Squares  float64
	// Drift is the pool's when the sums were last brought up to date.
	Drift float64
	// Recent holds exposure and reward over each of the windows.
	Recent [windowCount]Window
	// Outliers is the arm's part of the pool's, counting only gains.
	Outliers float64
}

// Windows and memory count events: an event is the exposure that gives one click's worth of evidence.
// The short window sees a large change soon, and the long one a small change at all.
var windows = [windowCount]float64{24, 192, 1536}

// All were set by trial on the scenario tests.
const (
	windowCount = 3
	// Longer memories are surer of a steady arm, and slower to follow one that drifts.
	beliefMemory = 12_000
	poolMemory   = 4 * beliefMemory
	// alarm is the gap, in standard errors, between a window and the whole that signals a change. A lower
	// one notices sooner, and more often restarts on chance.
	alarm = 4
	// A change of up to commonChange, as a share of the rate, is put down to the time of day or year, which moves
	// all arms alike. A larger one adds driftGain traffic (change - commonChange)^2 to the variance of every other
	// arm's log rate, where traffic is the arm's part of the whole. More of that reopens the choice more often.
	commonChange, driftGain = 0.25, 2
	// Thompson sampling explores more than pays in a short campaign, and in a long one no less will
	// find an arm that has improved. So the posterior is narrowed, less and less as evidence nears
	// maturity. For clicks it starts narrower still, as optimism does the rest: the size of an amount is less sure.
	youngWidth, youngClickWidth = 0.25, 0.12
	matureWidth                 = 0.75
	maturity                    = 20_000
)

// Scale is the typical size of a reward for a pick; 1 until there is one.
func (p *Pool) Scale() float64 {
	if p.silent() {
		return 1
	}
	return p.Absolute / p.Exposure
}

func (p *Pool) silent() bool { return !(p.Absolute > 1e-100 && p.Squares > 0 && p.Exposure > 0) }

// Width is the part of the posterior's deviation that is worth exploring. After n events it is
//
//	matureWidth - (matureWidth - youngWidth) / (1 + (n / maturity)^2)
func (p *Pool) Width() float64 {
	young := youngClickWidth
	if p.Amounts {
		young = youngWidth
	}
	if p.silent() {
		return young
	}
	age := p.Exposure / p.prior().exposure / maturity
	return matureWidth - (matureWidth-young)/(1+age*age)
}

// observe adds the outcome of a pick, which counts for so much exposure: 1, or less in a slot that is seen less.
func (p *Pool) observe(b *Belief, exposure, reward float64) {
	p.count(b, 0, reward)
	own, pooled := p.believed(b, reward)
	p.age(b)
	b.add(0, own)
	b.Exposure += exposure
	p.add(0, pooled)
	p.Exposure += exposure
	if !p.silent() {
		p.fade(min(poolMemory*p.prior().exposure/p.Exposure, 1))
		p.watch(b, exposure, own)
	}
}

// amend adds a late reward to an outcome that was observed with less.
func (p *Pool) amend(b *Belief, before, reward float64) {
	ownBefore, pooledBefore := p.believed(b, before)
	p.count(b, before, before+reward)
	own, pooled := p.believed(b, before+reward)
	p.age(b)
	b.add(ownBefore, own)
	p.add(pooledBefore, pooled)
	for k := range b.Recent {
		b.Recent[k].Reward += float32(own - ownBefore)
	}
}

// age takes from an arm's evidence what the drift has outdated since it was last brought up to date.
func (p *Pool) age(b *Belief) {
	prior := p.prior()
	b.fade(prior.kept(b))
	b.Drift = p.Drift
}

// add raises the reward of an outcome from before to after.
func (b *Belief) add(before, after float64) {
	b.Sum += after - before
	b.Squares = max(b.Squares+after*after-before*before, 0)
}

func (p *Pool) add(before, after float64) {
	p.Sum += after - before
	p.Absolute = max(p.Absolute+math.Abs(after)-math.Abs(before), 0)
	p.Squares = max(p.Squares+after*after-before*before, 0)
}

func (b *Belief) fade(kept float64) {
	b.Exposure, b.Sum, b.Squares, b.Outliers = kept*b.Exposure, kept*b.Sum, kept*b.Squares, kept*b.Outliers
}

func (p *Pool) fade(kept float64) {
	p.Exposure, p.Sum = p.Exposure*kept, p.Sum*kept
	p.Absolute, p.Squares, p.Outliers = p.Absolute*kept, p.Squares*kept, p.Outliers*kept
}

// watch compares the arm's recent windows with all its evidence. Where one differs beyond chance,
// the arm starts again from that window, and Drift grows in proportion to its traffic.
func (p *Pool) watch(b *Belief, added, reward float64) {
	prior := p.prior()
	mean, variance, _ := prior.moments(b.Exposure, b.Sum, b.Squares)
	size := max(math.Abs(mean), p.Scale()/100)
	variance = max(variance, size*size/400)
	event := max(variance/(size*size), 1)
	for k, window := range windows {
		kept := max(1-added/(window*event), 0)
		exposure, sum := kept*float64(b.Recent[k].Exposure)+added, kept*float64(b.Recent[k].Reward)+reward
		b.Recent[k] = Window{float32(exposure), float32(sum)}
		gap := sum - exposure*mean
		// A fading sum has half the variance of a plain one. Counts vary more as they rise.
		noise := exposure * variance / 2 * max(1, 1+gap/(2*exposure*size))
		if b.Exposure > 2*exposure && gap*gap > alarm*alarm*noise {
			p.restart(b, exposure/2, sum/2, math.Abs(gap)/max(exposure*size, math.Abs(sum)))
			return
		}
	}
	if most := beliefMemory * event; b.Exposure > most {
		b.fade(most / b.Exposure)
	}
}

func (p *Pool) restart(b *Belief, exposure, sum, change float64) {
	scatter := max(b.Squares-b.Sum*b.Sum/b.Exposure, 0) / b.Exposure
	traffic, change := min(b.Exposure/p.Exposure, 0.9), max(change-commonChange, 0)
	p.Drift += driftGain * traffic * change * change
	p.fade(1 - traffic)
	squares := sum*sum/exposure + scatter*exposure
	*b = Belief{Exposure: exposure, Sum: sum, Squares: squares, Drift: p.Drift, Outliers: b.Outliers}
}
