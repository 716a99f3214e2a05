package optimizer

import (
	"math"
	"math/rand/v2"
)

// Response turns the outcomes of allocations into gradients. An outcome gives an arm's average
// return, and the learner needs its marginal one. The model is reward = a share^elasticity, fitted
// by regressing the return, relative to its mean, on the log of the share. Each arm has its own
// sums, and leans on those of all arms together.
type Response struct {
	Spread  float64 `msg:"1,omitempty"`
	Product float64 `msg:"2,omitempty"`
}

const (
	leastElasticity = 0.2
	// elasticityRange is the prior deviation of an arm's elasticity from the common one.
	elasticityRange = 0.15
	// widestMove bounds the log of a share over its usual one: the model is trusted no further.
	widestMove = 2
)

func move(share, usual float64) float64 {
	return clip(math.Log(max(share, 1e-9)/usual), -widestMove, widestMove)
}

func (r *Response) add(spread, product float64) {
	r.Spread += spread - r.Spread/costMemory
	r.Product += product - r.Product/costMemory
}

// elasticity is drawn towards a prior, which counts for so much spread.
func (r *Response) elasticity(prior, spread float64) float64 {
	return clip((r.Spread+r.Product+prior*spread)/(r.Spread+spread), leastElasticity, 1)
}

// ObserveShare adds the outcome of a share of an arm, by Welford's method with shares as weights.
func (p *Picker) ObserveShare(arm int, share, reward float64) {
	record := p.Edit(arm)
	b := &record.Belief
	if record.Usual == 0 {
		record.Usual = share
	}
	u, old := move(share, record.Usual), b.Exposure/(b.Exposure+share)
	if b.Sum > 1e-100 {
		spread, product := old*share*u*u, old*u*(reward*b.Exposure/b.Sum-share)
		record.Response.add(spread, product)
		p.Market.Response.add(spread, product)
	}
	record.Usual *= math.Exp((1 - old) * u)
	p.Market.Pool.Observe(b, share, reward)
}

// curve returns an arm's mean return with its deviation, and its elasticity. The common
// elasticity starts from 1, a linear response, and leaves it as fast as the noise allows.
func (p *Picker) curve(record *Record, prior *prior) (mean, deviation, elasticity float64) {
	mean, variance := prior.posterior(&record.Belief)
	noise := variance * (record.Belief.Exposure + prior.exposure) / max(mean*mean, 1e-200)
	weight := noise/(elasticityRange*elasticityRange) + 1e-12
	common := p.Market.Response.elasticity(1, prior.exposure/10)
	return mean, math.Sqrt(variance), record.Response.elasticity(common, weight)
}

// DrawSlopes writes to dst a draw from each arm's posterior marginal return at x, and says whether
// any reward has been seen.
func (p *Picker) DrawSlopes(dst, x []float64, rng *rand.Rand) bool {
	if p.Market.Pool.silent() {
		return false
	}
	width, prior := p.Market.Pool.Width(), p.Market.Pool.prior()
	for arm := range dst {
		record := &p.Records[arm]
		mean, deviation, elasticity := p.curve(record, &prior)
		if dst[arm] = elasticity * (mean + width*deviation*rng.NormFloat64()); record.Usual > 0 {
			dst[arm] *= math.Exp((elasticity - 1) * move(x[arm], record.Usual))
		}
	}
	return true
}

// Estimate returns the reward that the outcomes suggest. For shares, each arm's curve is a
// saturation with the fitted value and slope at its usual share.
func (p *Picker) Estimate() *Function {
	f := &Function{Linear: make([]float64, len(p.Records))}
	if p.Market.Pool.silent() {
		return f
	}
	prior := p.Market.Pool.prior()
	for arm := range p.Records {
		record := &p.Records[arm]
		switch mean, _, elasticity := p.curve(record, &prior); {
		case record.Belief.Exposure == 0:
		case record.Usual == 0 || mean <= 0 || elasticity > 0.99:
			f.Linear[arm] = mean
		default:
			reach := reachFor(elasticity)
			f.Saturation = append(f.Saturation, Saturation{arm, mean * record.Usual / math.Log1p(reach), reach / record.Usual})
		}
	}
	return f
}

// reachFor returns the z at which log(1 + z) has this elasticity, z / ((1 + z) log(1 + z)). With
// v = log(1 + z) that is 1 - e^-v = elasticity v, which Newton's method solves from above.
func reachFor(elasticity float64) float64 {
	v := 1 / elasticity
	for range 12 {
		v -= (elasticity*v + math.Expm1(-v)) / (elasticity - math.Exp(-v))
	}
	return math.Expm1(v)
}
