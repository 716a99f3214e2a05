package optimizer

import "math"

// Pool is the evidence of all arms together. It gives each arm its prior, and spreads to all
// arms the doubt that a change in one of them raises.
type Pool struct {
	Outcomes float64 `msg:"1,omitempty"`
	Exposure float64 `msg:"2,omitempty"`
	Sum      float64 `msg:"3,omitempty"`
	Absolute float64 `msg:"4,omitempty"`
	Squares  float64 `msg:"5,omitempty"`
	// Doubt only grows: it is the variance of a random walk that the log of every rate may have taken.
	Doubt float64 `msg:"6,omitempty"`
}

// Belief is the evidence on one arm's reward for a full share. Rewards may be of any size.
type Belief struct {
	Exposure float64 `msg:"1,omitempty"`
	Sum      float64 `msg:"2,omitempty"`
	Squares  float64 `msg:"3,omitempty"`
	// Doubt is the pool's when the sums were last brought up to date.
	Doubt float64 `msg:"4,omitempty"`
	// Recent holds exposure and reward over each of the windows.
	Recent [windowCount][2]float32 `msg:"5"`
}

// Windows and memory count events: an event is the exposure that gives one click's worth of evidence.
var windows = [windowCount]float64{24, 192, 1536}

const (
	windowCount  = 3
	beliefMemory = 12_000
	poolMemory   = 4 * beliefMemory
	// alarm is the gap, in standard errors, between a window and the whole that signals a change.
	alarm = 4
	// A change of up to tide, as a share of the rate, is put down to the time of day, which moves all
	// arms alike. The square of the rest, times contagion and the arm's share of the traffic, is doubt.
	tide      = 0.25
	contagion = 2
	// Thompson sampling explores more than pays in a short campaign, and in a long one no less will
	// find an arm that has improved. So the posterior is narrowed, less and less as evidence nears
	// maturity.
	youngWidth  = 0.42
	matureWidth = 0.75
	maturity    = 20_000
)

// Scale is the typical size of a reward for a full share; 1 until there is one.
func (p *Pool) Scale() float64 {
	if p.silent() {
		return 1
	}
	return p.Absolute / p.Exposure
}

func (p *Pool) silent() bool { return !(p.Absolute > 1e-100 && p.Squares > 0 && p.Exposure > 0) }

// Width is the part of the posterior's deviation that is worth exploring.
func (p *Pool) Width() float64 {
	if p.silent() {
		return youngWidth
	}
	age := p.Exposure / p.prior().exposure / maturity
	return matureWidth - (matureWidth-youngWidth)/(1+age*age)
}

// Observe adds an outcome: a share that earned a reward.
func (p *Pool) Observe(b *Belief, share, reward float64) {
	p.Outcomes++
	p.add(b, share, reward, reward*reward/max(share, 1e-3))
	p.Absolute += math.Abs(reward)
	if !p.silent() {
		p.fade(min(poolMemory*p.prior().exposure/p.Exposure, 1))
		p.watch(b, share, reward)
	}
}

// Amend adds a late reward to an outcome that was observed with less.
func (p *Pool) Amend(b *Belief, share, before, reward float64) {
	p.add(b, 0, reward, reward*(reward+2*before)/max(share, 1e-3))
	p.Absolute += math.Abs(before+reward) - math.Abs(before)
	for k := range b.Recent {
		b.Recent[k][1] += float32(reward)
	}
}

func (p *Pool) add(b *Belief, exposure, reward, square float64) {
	prior := p.prior()
	kept := prior.kept(b)
	b.Exposure, b.Sum, b.Squares, b.Doubt = kept*b.Exposure+exposure, kept*b.Sum+reward, kept*b.Squares+square, p.Doubt
	p.Exposure, p.Sum, p.Squares = p.Exposure+exposure, p.Sum+reward, p.Squares+square
}

func (p *Pool) fade(kept float64) {
	p.Outcomes, p.Exposure, p.Sum = p.Outcomes*kept, p.Exposure*kept, p.Sum*kept
	p.Absolute, p.Squares = p.Absolute*kept, p.Squares*kept
}

// watch compares the arm's recent windows with all its evidence. Where one differs beyond chance,
// the arm starts again from that window, and the others are doubted in proportion to its traffic.
func (p *Pool) watch(b *Belief, share, reward float64) {
	prior := p.prior()
	mean, variance, _ := prior.moments(b.Exposure, b.Sum, b.Squares)
	size := max(math.Abs(mean), p.Scale()/100)
	variance = max(variance, share*size*size/400)
	event := max(variance/(size*size), prior.share)
	for k, window := range windows {
		kept := max(1-share/(window*event), 0)
		exposure, sum := kept*float64(b.Recent[k][0])+share, kept*float64(b.Recent[k][1])+reward
		b.Recent[k] = [2]float32{float32(exposure), float32(sum)}
		gap := sum - exposure*mean
		// A fading sum has half the variance of a plain one. Counts vary more as they rise.
		noise := exposure * variance / 2 * max(1, 1+gap/(2*exposure*size))
		if b.Exposure > 2*exposure && gap*gap > alarm*alarm*noise {
			p.restart(b, exposure/2, sum/2, math.Abs(gap)/max(exposure*size, math.Abs(sum)))
			return
		}
	}
	if most := beliefMemory * event; b.Exposure > most {
		kept := most / b.Exposure
		b.Exposure, b.Sum, b.Squares = most, kept*b.Sum, kept*b.Squares
	}
}

func (p *Pool) restart(b *Belief, exposure, sum, change float64) {
	scatter := max(b.Squares-b.Sum*b.Sum/b.Exposure, 0) / b.Exposure
	traffic, change := min(b.Exposure/p.Exposure, 0.9), max(change-tide, 0)
	p.Doubt += contagion * traffic * change * change
	p.fade(1 - traffic)
	*b = Belief{Exposure: exposure, Sum: sum, Squares: sum*sum/exposure + scatter*exposure, Doubt: p.Doubt}
}
