package optimizer

import "math"

// Pool is the evidence of all arms together. It gives each arm its prior, and keeps the clock by
// which evidence fades.
type Pool struct {
	Outcomes float64 `cbor:"1,keyasint,omitempty"`
	Exposure float64 `cbor:"2,keyasint,omitempty"`
	Sum      float64 `cbor:"3,keyasint,omitempty"`
	Absolute float64 `cbor:"4,keyasint,omitempty"`
	Squares  float64 `cbor:"5,keyasint,omitempty"`
	// Fade only grows. Evidence counts exp(-Fade since it came).
	Fade float64 `cbor:"6,keyasint,omitempty"`
}

// Belief is the evidence on one arm's reward for a full share. Rewards may be of any size.
type Belief struct {
	Exposure float64 `cbor:"1,keyasint,omitempty"`
	Sum      float64 `cbor:"2,keyasint,omitempty"`
	Squares  float64 `cbor:"3,keyasint,omitempty"`
	// Fade is the pool's when the sums were last brought up to date.
	Fade float64 `cbor:"4,keyasint,omitempty"`
	// Recent holds exposure and reward over each of the windows.
	Recent [len(windows)][2]float32 `cbor:"5,keyasint"`
}

// Windows and memory count events: an event is the exposure that gives one click's worth of evidence.
var windows = [...]float64{24, 192, 1536}

const (
	beliefMemory = 12_000
	// alarm is the gap, in standard errors, between a window and the whole that signals a change.
	alarm = 4.2
	// contagion is how much a change in an arm with all the traffic fades what is known of the others.
	contagion = 6
	// ageing fades evidence as t^-ageing, so that an arm that is out of favour is tried again.
	ageing = 0.25
)

// Scale is the typical size of a reward for a full share; 1 until there is one.
func (p *Pool) Scale() float64 {
	if p.silent() {
		return 1
	}
	return p.Absolute / p.Exposure
}

func (p *Pool) silent() bool { return !(p.Absolute > 1e-100 && p.Squares > 0 && p.Exposure > 0) }

// Posterior returns the mean and standard deviation of an arm's rate. The prior is one event at the
// pool's mean, which leans to the best arms, so a new arm gets a trial. For clicks this is the
// Gamma posterior.
func (p *Pool) Posterior(b *Belief) (mean, deviation float64) {
	if p.silent() {
		return 1, 1
	}
	kept := p.kept(b)
	mean, variance, exposure := p.moments(kept*b.Exposure, kept*b.Sum, kept*b.Squares)
	return mean, math.Sqrt(variance / exposure)
}

// kept is exp(-x) to a rational approximation, which is cheap enough for every candidate.
func (p *Pool) kept(b *Belief) float64 {
	x := p.Fade - b.Fade
	return 1 / (1 + x*(1+x*(0.5+x/6)))
}

// prior is the exposure of one event.
func (p *Pool) prior() float64 {
	scale := p.Scale()
	return p.Exposure / max(p.Outcomes, 1) * max(p.Squares/p.Exposure/(scale*scale), 1)
}

func (p *Pool) moments(exposure, sum, squares float64) (mean, variance, total float64) {
	scale, prior := p.Scale(), p.prior()
	total = exposure + prior
	scatter := max(squares-sum*sum/max(exposure, 1e-12), 0) * p.Exposure / max(p.Outcomes, 1)
	return (sum + prior*p.Sum/p.Exposure) / total, (scatter + prior*prior*scale*scale) / total, total
}

// Observe adds an outcome: a share that earned a reward.
func (p *Pool) Observe(b *Belief, share, reward float64) {
	p.Outcomes++
	p.fade(ageing / p.Outcomes)
	p.add(b, share, reward, reward*reward/max(share, 1e-3))
	p.Absolute += math.Abs(reward)
	if !p.silent() {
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
	kept := p.kept(b)
	b.Exposure, b.Sum, b.Squares, b.Fade = kept*b.Exposure+exposure, kept*b.Sum+reward, kept*b.Squares+square, p.Fade
	p.Exposure, p.Sum, p.Squares = p.Exposure+exposure, p.Sum+reward, p.Squares+square
}

func (p *Pool) fade(by float64) {
	kept := math.Exp(-by)
	p.Fade += by
	p.Outcomes, p.Exposure, p.Sum = p.Outcomes*kept, p.Exposure*kept, p.Sum*kept
	p.Absolute, p.Squares = p.Absolute*kept, p.Squares*kept
}

// watch compares the arm's recent windows with all its evidence. Where one differs beyond chance,
// the arm starts again from that window, and the others are doubted in proportion to its traffic.
func (p *Pool) watch(b *Belief, share, reward float64) {
	mean, variance, _ := p.moments(b.Exposure, b.Sum, b.Squares)
	size := max(math.Abs(mean), p.Scale()/100)
	variance = max(variance, share*size*size/400)
	event := max(variance/(size*size), p.Exposure/max(p.Outcomes, 1))
	for k, window := range windows {
		kept := max(1-share/(window*event), 0)
		exposure, sum := kept*float64(b.Recent[k][0])+share, kept*float64(b.Recent[k][1])+reward
		b.Recent[k] = [2]float32{float32(exposure), float32(sum)}
		gap := sum - exposure*mean
		// A fading sum has half the variance of a plain one. Counts vary more as they rise.
		noise := exposure * variance / 2 * max(1, 1+gap/(2*exposure*size))
		if b.Exposure > 2*exposure && gap*gap > alarm*alarm*noise {
			p.restart(b, exposure/2, sum/2)
			return
		}
	}
	if most := beliefMemory * event; b.Exposure > most {
		kept := most / b.Exposure
		b.Exposure, b.Sum, b.Squares = most, kept*b.Sum, kept*b.Squares
	}
}

func (p *Pool) restart(b *Belief, exposure, sum float64) {
	scatter := max(b.Squares-b.Sum*b.Sum/b.Exposure, 0) / b.Exposure
	p.fade(contagion * min(b.Exposure/p.Exposure, 1))
	*b = Belief{Exposure: exposure, Sum: sum, Squares: sum*sum/exposure + scatter*exposure, Fade: p.Fade}
}
