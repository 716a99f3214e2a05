package optimizer

import (
	"math"
	"math/rand/v2"
)

// Response turns the outcomes of allocations into gradients. An outcome gives an arm's average
// return, and the learner needs its marginal one. The model is reward = a share^elasticity, with
// one elasticity for all arms, fitted to how returns have moved as shares did.
type Response struct {
	Spread  float64 `cbor:"1,keyasint,omitempty"`
	Product float64 `cbor:"2,keyasint,omitempty"`
}

const (
	leastElasticity = 0.2
	// widestMove bounds the log of a share over its usual one: the model is trusted no further.
	widestMove = 2
)

func move(share, usual float64) float64 {
	return clip(math.Log(max(share, 1e-9)/usual), -widestMove, widestMove)
}

// ObserveShare adds the outcome of a share of an arm.
func (p *Picker) ObserveShare(arm int, share, reward float64) {
	record, pool, r := p.Edit(arm), &p.Market.Pool, &p.Market.Response
	if b := &record.Belief; record.Usual > 0 && b.Sum > 1e-100 {
		u := move(share, record.Usual)
		r.Spread += share*u*u - r.Spread/costMemory
		r.Product += u*(reward*b.Exposure/b.Sum-share) - r.Product/costMemory
	}
	pool.Observe(&record.Belief, share, reward)
	record.Usual += (share - record.Usual) * share / max(record.Belief.Exposure, share)
}

// elasticity starts from 1, a linear response, and leaves it as fast as the noise allows.
func (p *Picker) elasticity() float64 {
	r := &p.Market.Response
	return clip(1+r.Product/(r.Spread+p.Market.Pool.prior()/10), leastElasticity, 1)
}

// DrawSlopes writes to dst a draw from each arm's posterior marginal return at x, and says whether
// any reward has been seen.
func (p *Picker) DrawSlopes(dst, x []float64, rng *rand.Rand) bool {
	if p.Market.Pool.silent() {
		return false
	}
	elasticity := p.elasticity()
	for arm := range dst {
		record := &p.Records[arm]
		mean, deviation := p.Market.Pool.Posterior(&record.Belief)
		if dst[arm] = elasticity * (mean + deviation*rng.NormFloat64()); record.Usual > 0 {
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
	reach := reachFor(p.elasticity())
	for arm := range p.Records {
		record := &p.Records[arm]
		mean, _ := p.Market.Pool.Posterior(&record.Belief)
		switch {
		case record.Belief.Exposure == 0:
		case record.Usual == 0 || mean <= 0 || reach < 0.01:
			f.Linear[arm] = mean
		default:
			f.Saturation = append(f.Saturation, Saturation{arm, mean * record.Usual / math.Log1p(reach), reach / record.Usual})
		}
	}
	return f
}

// reachFor returns the z at which log(1 + z) has this elasticity, z / ((1 + z) log(1 + z)).
func reachFor(elasticity float64) float64 {
	z := 1.0
	for range 400 {
		z = math.Expm1(z / (1 + z) / elasticity)
	}
	return z
}
