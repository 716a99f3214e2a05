// Package model learns what each arm earns, and turns that into the values and shares of a request's candidates.
package model

import (
	"math"

	"example.com/paceline/internal/optimizer/dual"
	"example.com/paceline/internal/optimizer/internal/numeric"
	"example.com/paceline/internal/optimizer/objective"
	"example.com/paceline/internal/optimizer/spend"
	"example.com/paceline/internal/optimizer/unit"
	"example.com/paceline/internal/optimizer/yield"
	"example.com/paceline/internal/tracked"
)

// Record is all that is known of one arm.
type Record struct {
	// Usage is by resource. It lies beside Correction, as a request with scores reads little else of a candidate.
	Usage []spend.Usage
	// Yield compares the caller's scores with its rewards, and Correction is what that showed when it last changed.
	Correction float64
	Yield      yield.Yield
	Belief     Belief
	// Picks counts those that were not lost or unused; Pending, those whose outcome is still to count.
	Picks   float64
	Pending float64
	// Reward sums what was reported, and Scored the scores of its picks.
	Reward float64
	Scored float64
	// Credit lifts an arm that joined late to the level of the one furthest behind, for fairness.
	Credit float64
	Quota  dual.Quota
	// Offers and OfferedScore sum over a sample of the requests in which it was a candidate.
	Offers       float64
	OfferedScore float64
	// Seen is the last round in which it was sampled or picked.
	Seen int64
	// Recent is the fading count of its picks, as of round RecentAt.
	Recent   float64
	RecentAt int64
	// UsualShare is the share at which its evidence was gathered, for allocations.
	UsualShare float64
	Response   Response
	// Excluded is the part of Reward that fairness leaves out, as outliers.
	Excluded float64
	Bids     BidCounts
	// Saved is nil unless an outage has been suspected.
	Saved *Saved
	// Sizes is nil until it has had a reward.
	Sizes *unit.Sizes
}

// BidCounts say how an arm's bids have ended.
type BidCounts struct{ Won, Lost, Unreported int64 }

// shareMemory is how many rounds RecentShare looks back.
const shareMemory = 1000

func (r *Record) recent(round int64) float64 {
	return r.Recent * math.Exp(float64(r.RecentAt-round)/shareMemory)
}

// RecentShare is the part of the last thousand or so rounds in which the arm was picked.
func (r *Record) RecentShare(round int64) float64 {
	return numeric.Clip(r.recent(round)/max(-shareMemory*math.Expm1(-float64(round)/shareMemory), 1), 0, 1)
}

// Shared is what is known of all arms together.
type Shared struct {
	Pool Pool
	// BestScore is the mean size of a request's best score, over the last Requests.
	BestScore float64
	Requests  float64
	Softmin   dual.Softmin
	// SoftminUnit is the size of a level, and SoftminDue the round of the next refresh.
	SoftminUnit float64
	SoftminDue  int64
	// Threshold is the last one from Shares.
	Threshold float64
	// ScoreOutliers is the fading count of requests whose best score was far beyond BestScore.
	ScoreOutliers float64
	// Gains says that some score has been above zero.
	Gains     bool
	ScoreUnit unit.Watch
	Outage    Outage
	Screen    unit.Screen
	// Wholes are the sizes of the caller's functions or gradients.
	Wholes unit.Sizes
}

// Arms values whole arms. Its work for a request follows the candidates, and only the records in
// Changed have changed.
type Arms struct {
	Shared  *Shared
	Records []Record
	Changed tracked.Set
	// Servable says whether an arm's budgets and dates let it be served at all.
	Servable func(arm int) bool

	scored      bool
	regularizer objective.Regularizer
	overRewards bool
	// groups are those that reach each arm, and hazards each group's sum of hazard times picks.
	groups  [][]membership
	hazards []float64
}

type membership struct {
	group  int
	hazard float64
}

// Configure sets the objective, and whether values are the caller's scores or are learnt.
func (m *Arms) Configure(r objective.Regularizer, scored bool) {
	m.regularizer, m.overRewards, m.scored, m.groups = r, objective.OverRewards(r), scored, nil
	influence, ok := r.(objective.Influence)
	if !ok || len(m.Records) == 0 {
		return
	}
	m.groups, m.hazards = make([][]membership, len(m.Records)), make([]float64, len(influence.Groups))
	for g, group := range influence.Groups {
		for k, arm := range group.Arms {
			// On a binary grid the running sums are exact, and so are the same after a restart.
			hazard := math.Round(group.Hazards[k]*(1<<24)) / (1 << 24)
			m.groups[arm] = append(m.groups[arm], membership{g, hazard})
			m.hazards[g] += hazard * m.Records[arm].Picks
		}
	}
}

// Scale is the size of a typical reward, against which prices are set.
func (m *Arms) Scale() float64 { return m.Shared.scale(m.scored) }

func (s *Shared) scale(scored bool) float64 {
	switch {
	case !scored:
		return s.Pool.Scale()
	case s.BestScore > 1e-100:
		return s.BestScore
	}
	return 1
}

// Silent says that no outcome has had a reward.
func (m *Arms) Silent() bool { return m.Shared.Pool.silent() }

// Rate is the mean of an arm's reward for a pick.
func (m *Arms) Rate(arm int) float64 {
	prior := m.Shared.Pool.prior()
	mean, _ := prior.posterior(&m.Records[arm].Belief)
	return mean
}

// had is what an arm has had of what fairness is owed on.
func (m *Arms) had(record *Record) float64 {
	switch {
	case !m.overRewards:
		return record.Picks + record.Credit
	case m.scored:
		return record.Scored + record.Credit
	case record.Pending == 0 || m.Shared.Pool.silent():
		return record.Reward - record.Excluded + record.Credit
	}
	prior := m.Shared.Pool.prior()
	mean, _ := prior.posterior(&record.Belief)
	return record.Reward - record.Excluded + record.Pending*mean + record.Credit
}

// Count adds a pick to the actions taken or, with a count of -1, takes one back.
func (m *Arms) Count(arm int, count, score float64, round int64) {
	record := m.Edit(arm)
	record.Picks, record.Seen = record.Picks+count, round
	record.Scored += count * m.Shared.Truncated(score)
	record.Recent, record.RecentAt = record.recent(round)+count, round
	record.Quota.Pick(count)
	if m.groups != nil {
		for _, member := range m.groups[arm] {
			m.hazards[member.group] += count * member.hazard
		}
	}
}

// Resize makes room for n arms, and starts the fresh ones anew.
func (m *Arms) Resize(n int, fresh []int) {
	for _, arm := range fresh {
		if arm < len(m.Records) {
			*m.Edit(arm) = Record{}
		}
	}
	m.Records = append(m.Records, make([]Record, n-len(m.Records))...)
}

// ObserveCost adds what a pick's hold on a resource came to.
func (m *Arms) ObserveCost(arm, resource int, held, cost float64) {
	record := m.Edit(arm)
	for len(record.Usage) <= resource {
		record.Usage = append(record.Usage, spend.Usage{})
	}
	record.Usage[resource].Observe(held, cost)
}

// MeanCost returns what a pick with some max_cost is expected to cost. The usage of all arms is the prior.
func (m *Arms) MeanCost(arm, resource int, maxCost int64, all spend.Usage) float64 {
	var own spend.Usage
	if usage := m.Records[arm].Usage; resource < len(usage) {
		own = usage[resource]
	}
	size := float64(maxCost)
	return size * own.Ratio(all.Ratio(1, size), size)
}

// Edit returns an arm's record, to be changed.
func (m *Arms) Edit(arm int) *Record {
	m.Changed.Add(arm)
	return &m.Records[arm]
}

// Admit lifts the arms that join to the lowest level among those that stay.
func (m *Arms) Admit(joining, staying []int, round int64) {
	m.Shared.SoftminDue = 0
	if len(staying) == 0 {
		return
	}
	least := math.Inf(1)
	for _, arm := range staying {
		least = min(least, m.had(&m.Records[arm]))
	}
	for _, arm := range joining {
		record := m.Edit(arm)
		record.Credit, record.Seen = record.Credit+max(least-m.had(&m.Records[arm]), 0), round
	}
}
