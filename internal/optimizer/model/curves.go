package model

import (
	"math"

	"example.com/paceline/internal/optimizer/internal/numeric"
	"example.com/paceline/internal/optimizer/objective"
	"example.com/paceline/internal/optimizer/response"
)

// Response is what an arm's record keeps of the outcomes of its shares.
type Response struct {
	// Spread and Product are in records that have no Evidence yet. With u the log of a share x over the
	// record's usual one, they sum x u^2, and x u times the return over its mean.
	Spread  float64
	Product float64
	// Evidence has rewards as they would have been at an average time of year.
	Evidence *response.Evidence
	// Season is nil until dated history has shown one. It is never changed in place.
	Season *response.Season
}

// evidence returns the record's. One that was stored with only a belief and a usual share is converted, taking
// the logs of its shares to have been normal.
func (r *Record) evidence() response.Evidence {
	if r.Response.Evidence != nil {
		return *r.Response.Evidence
	}
	b := &r.Belief
	if r.UsualShare == 0 || b.Exposure <= 0 {
		return response.Evidence{}
	}
	return response.FromMoments(response.Moments{
		Share: r.UsualShare, Exposure: b.Exposure, Sum: b.Sum, Squares: b.Squares,
		Spread: r.Response.Spread, Product: r.Response.Product,
	})
}

func (m *Arms) setEvidence(arm int, evidence response.Evidence) {
	r := &m.Edit(arm).Response
	*r = Response{Evidence: &evidence, Season: r.Season}
}

// ObserveShare adds the outcome of a share of an arm.
func (m *Arms) ObserveShare(arm int, share, reward float64) {
	m.watchOutage(arm, share, reward)
	evidence, change := m.Records[arm].evidence().Following(share, reward)
	m.setEvidence(arm, evidence)
	if change > commonChange {
		m.driftOthers(arm, change-commonChange)
	}
}

// driftOthers follows a change in one arm: the others may have changed as much, and have too little share to
// show it. The more of the reward the arm earns, the wider their posteriors become.
func (m *Arms) driftOthers(changed int, change float64) {
	total := 1e-100
	for arm := range m.Records {
		total += math.Abs(m.Records[arm].evidence().MeanReward())
	}
	weight := math.Abs(m.Records[changed].evidence().MeanReward()) / total
	for arm := range m.Records {
		evidence := m.Records[arm].evidence()
		if arm != changed && evidence.Earned() {
			evidence = evidence.Drifted(driftGain * weight * change * change)
			m.setEvidence(arm, evidence)
		}
	}
}

// RescaleShares has an arm's past shares count as larger by a factor.
func (m *Arms) RescaleShares(arm int, factor float64) {
	m.Shared.Outage.dismiss()
	m.setEvidence(arm, m.Records[arm].evidence().Rescaled(factor))
	if sizes := m.Records[arm].Sizes; sizes != nil {
		sizes.Share *= factor
	}
}

// AmendShare changes the reward of an outcome that was observed so many outcomes ago.
func (m *Arms) AmendShare(arm int, share, before, after, since float64) {
	m.Shared.Outage.amended(since)
	if evidence := m.Records[arm].Response.Evidence; evidence != nil {
		m.setEvidence(arm, evidence.Amended(share, before, after))
	}
}

// Posteriors returns what the outcomes of shares say of each arm's curve, or nil while none has earned anything.
// even is as in response.Fit.
func (m *Arms) Posteriors(even []float64) []response.Posterior {
	arms := make([]response.Evidence, len(m.Records))
	for arm := range arms {
		arms[arm] = m.Records[arm].evidence()
	}
	return response.Fit(arms, even)
}

// Estimate returns the reward that the outcomes of picks suggest.
func (m *Arms) Estimate() *objective.Function {
	f := &objective.Function{Linear: make([]float64, len(m.Records))}
	if m.Shared.Pool.silent() {
		return f
	}
	prior := m.Shared.Pool.prior()
	for arm := range m.Records {
		if belief := &m.Records[arm].Belief; belief.Exposure > 0 {
			f.Linear[arm], _ = prior.posterior(belief)
		}
	}
	return f
}

// EstimateShares returns the reward that the outcomes of shares suggest. Each arm's curve becomes a
// saturation with the same value and slope where its evidence lies.
func (m *Arms) EstimateShares(even []float64) *objective.Function {
	f := &objective.Function{Linear: make([]float64, len(m.Records))}
	for arm, c := range m.Posteriors(even) {
		switch {
		case m.Records[arm].evidence().Outcomes == 0:
		case c.Return <= 0 || c.Elasticity > 0.99:
			f.Linear[arm] = c.Return
		default:
			reach := reachFor(c.Elasticity)
			scale := c.Return * c.Share / math.Log1p(reach)
			f.Saturation = append(f.Saturation, objective.Saturation{Arm: arm, Scale: scale, Rate: reach / c.Share})
		}
	}
	return f
}

// reachFor returns the z at which log(1 + z) has this elasticity, z / ((1 + z) log(1 + z)). With
// v = log(1 + z) that is 1 - e^-v = elasticity v, which Newton's method solves from above.
func reachFor(elasticity float64) float64 {
	newton := numeric.Newton{Max: 1 / elasticity, Steps: 20}
	v := newton.Solve(newton.Max, func(v float64) numeric.Sample {
		return numeric.Sample{Value: -math.Expm1(-v) - elasticity*v, Fall: elasticity - math.Exp(-v), Tolerance: 1e-15}
	}).X
	return math.Expm1(v)
}
