package model

import (
	"math"

	"example.com/paceline/internal/optimizer/internal/numeric"
)

// A narrow posterior earns most, but gives up for good on an arm that starts badly. So every arm of a slate has a
// floor that falls as 1/sqrt(t) in the outcomes so far, and whose cost is therefore O(sqrt(t)), as in the forced
// exploration of Garivier and Kaufmann, "Optimal best arm identification with fixed confidence", 2016. The constants
// were set by trial on the scenario tests.
const (
	// Of k candidates, one that may yet be among the best has a floor of contenderFloor / (k sqrt(t)). The floor
	// is halved where the logit of its share is -contenderLogit. More of either finds an unlucky best arm sooner,
	// and spends more on the runners-up.
	contenderFloor = 12
	contenderLogit = 5
	// Any arm is kept at leastTrials sqrt(t) / k^2 picks, and at unknownTrials sqrt(t) / k^2 while the size of its
	// rewards is unknown. More finds a rare prize sooner, and wastes more on an arm that never pays. The square
	// is there because, among many candidates, few can be prizes and the posterior already costs more.
	leastTrials   = 5
	unknownTrials = 44
	// fewestCandidates and headStart, which is added to t, keep the floors to a small part of early traffic.
	fewestCandidates = 3
	headStart        = 300
)

// A few picks with no click say less than their variance suggests, as the posterior of a rate has a long upper tail.
// So an arm is credited with imagined rewards, which grow with the log of the traffic to come over its own, as in the
// upper confidence bound of Lai, "Adaptive treatment allocation and the multi-armed bandit problem", 1987. This aims
// exploration at the arms that were dropped on little evidence, while there is time for it to pay, and lets the
// posterior be narrower for the rest. The constants were set by trial on simulated clicks, among 2 to 300 arms.
const (
	// imaginedRewards is their number for each unit of the log. More spends more on the arms that are truly poor.
	imaginedRewards = 0.7
	// Of k candidates, one with ampleShare / sqrt(k) times the outcomes to come gets none. Among many, not all can be
	// tried.
	ampleShare = 3
	// No more than mostAhead times the outcomes so far are counted on, however far off the end is.
	mostAhead = 30
)

// ample is the exposure at which one of so many candidates needs no optimism.
func (p *Pool) ample(candidates int, ahead float64) float64 {
	if p.silent() {
		return 0
	}
	return ampleShare * min(ahead, mostAhead) * p.Exposure / math.Sqrt(float64(candidates))
}

// neglect is the factor by which an arm's exposure is short of ample. Less is ample for one that has been a candidate
// in under half of the requests, being new or seldom offered: it cannot be counted on for as many more.
func (a *Appraisal) neglect(r *Record, ample float64, p *prior) float64 {
	if offers, rounds := 2*(r.Offers+sampleEvery), float64(a.round); offers < rounds {
		ample *= offers / rounds
	}
	return ample / (p.kept(&r.Belief)*r.Belief.Exposure + p.exposure)
}

// optimism is what the imagined rewards add to a posterior's mean. One reward adds variance / mean: for clicks, one
// over the exposure.
func optimism(mean, variance, neglect float64) float64 {
	if !(neglect > 1 && variance > 0) {
		return 0
	}
	return imaginedRewards * math.Log(neglect) * variance / max(math.Abs(mean), math.Sqrt(variance))
}

// setFloors gives each offer its floor. Floors are parts of what is served, so they shrink with a tight budget. They
// fade out over the second half of a session that has an end.
func (a *Appraisal) setFloors(offers []Offer, served float64) {
	pool, scale, prior := &a.shared.Pool, a.Scale(), a.shared.Pool.prior()
	candidates := float64(max(len(offers), fewestCandidates))
	rate := 1 / (candidates * math.Sqrt(pool.Exposure+headStart))
	trialRate := rate / candidates
	served *= min(a.ahead, 1)
	for i := range offers {
		o, belief := &offers[i], &a.arms.Records[offers[i].Arm].Belief
		trials := leastTrials * trialRate
		if belief.sizeUnknown() {
			trials = unknownTrials * trialRate
		}
		// The count trials × t grows by trials / 2 an outcome.
		floor := trials / 2 * catchUp(trials*pool.Exposure, prior.kept(belief)*belief.Exposure+1)
		if o.ShadowCost > 0 {
			floor *= scale / (scale + o.ShadowCost) // Or a budget's price could not hold the arm to its pace.
		}
		floor += contenderFloor * rate * o.contention(a.shared.Threshold)
		o.floor = numeric.Clip(floor*served, o.Min, o.Max)
	}
}

// One round in trialEvery may be a trial, which bounds the cost of an arm that is never shown. It is prime, so as not
// to keep step with the traffic.
const trialEvery = 13

// DueTrial says that one of so many candidates is a whole pick short of the least that a slate would keep it at.
func (a *Appraisal) DueTrial(arm, candidates int) bool {
	if a.round%trialEvery != 0 {
		return false
	}
	record, k := &a.arms.Records[arm], float64(max(candidates, fewestCandidates))
	due := leastTrials * math.Sqrt(min(a.shared.Pool.Exposure, record.Offers)) / (k * k)
	return record.Belief.Exposure+record.Pending+1 <= due
}

// sizeUnknown says that the arm has never paid, or has had an outlier that may be about to recur.
func (b *Belief) sizeUnknown() bool { return b.Squares == 0 || b.Outliers > 0.5 && b.Outliers < 2.5 }

// catchUp is (due / had)^8, up to about 8: an arm that is behind catches up soon, and one ahead costs nothing.
func catchUp(due, had float64) float64 { return eighthPower(min(due/had, 1.3)) }

// contention is 1 / (1 + (logit / contenderLogit)^8), from 1 for an offer at the threshold to 0 for one far from it.
func (o *Offer) contention(threshold float64) float64 {
	cutoff := o.offset + threshold
	gap := o.mean - cutoff
	logitSquared := gap * gap * o.steepness
	if logitSquared >= certain*certain*cutoff {
		return 0
	}
	return 1 / (1 + eighthPower(math.Sqrt(logitSquared/cutoff)/contenderLogit))
}

func eighthPower(x float64) float64 {
	x *= x
	x *= x
	return x * x
}

// liftToFloors raises shares to their floors. It uses the room left in the slots, and then takes from the others in
// proportion to what they have above their own floors. Those at their ceilings are the best, and give last. An
// offer that a goal subsidises gives nothing, as the goal may need every request.
func liftToFloors(x []float64, offers []Offer, room float64) {
	var wanted, spare, spareAtCeiling float64
	for i := range offers {
		o := &offers[i]
		if o.ShadowCost < 0 {
			o.floor = max(o.floor, x[i])
		}
		switch gap := o.floor - x[i]; {
		case gap > 0:
			wanted += gap
		case x[i] < o.Max:
			spare -= gap
		default:
			spareAtCeiling -= gap
		}
	}
	up := covered(wanted, room+spare+spareAtCeiling)
	down, downAtCeiling := covered(spare, wanted-room), covered(spareAtCeiling, wanted-room-spare)
	for i := range offers {
		o, part := &offers[i], downAtCeiling
		switch {
		case o.floor > x[i]:
			part = up
		case x[i] < o.Max:
			part = down
		}
		x[i] = numeric.Clip(x[i]+part*(o.floor-x[i]), o.Min, o.Max)
	}
}

// covered is the part of an amount that another makes up, from 0 to 1.
func covered(amount, by float64) float64 {
	if amount == 0 {
		return 0
	}
	return numeric.Clip(by/amount, 0, 1)
}
