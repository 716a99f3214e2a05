package model

import (
	"cmp"

	"example.com/paceline/internal/optimizer/response"
)

// Outage watches for a spell in which every outcome is zero, as when tracking is down. Its zeros say nothing of the
// arms, but whichever arm paid first afterwards would seem far the best, and keep the traffic. So once rewards have
// come back, each arm's evidence is put back to where it stood before the spell.
type Outage struct {
	// Dry counts the outcomes since the last reward, and Gap is the mean of those between the last Gaps rewards.
	Dry, Gap, Gaps float64
	// Number counts the spells that were suspect, and Pool is from the start of the last.
	Number int64
	Pool   Pool
	// Length is that of the suspect spell, in outcomes, or zero if there is none. A few stray rewards do not end it.
	Length float64
	// Outcomes and Rewards have come since. Proof counts those rewards whose arms were in the spell, and Undone says
	// that they have shown it to be an outage.
	Outcomes, Rewards, Proof float64
	Undone                   bool
	// Likely says that chance hardly explains the spell, so that a model which cannot be put back should sit it out.
	// After the first outage it stays false: those that recur, as each night may, are such a model's to learn.
	Likely bool
	// First is the number of the first spell that was undone.
	First int64
}

// Saved is an arm's evidence from before its first zero in a spell.
type Saved struct {
	Spell    int64
	Belief   Belief
	Evidence *response.Evidence
	// Exposure is the arm's in the spell, less that since.
	Exposure float64
}

// All were set by trial on the scenario tests.
const (
	// A spell is suspect from suspectGaps times the usual run of zeros on. Fewer save more evidence in vain, and more
	// keep more zeros. From likelyGaps times that run, an outage is likely.
	suspectGaps, likelyGaps, gapMemory = 6, 12, 32
	// It was an outage if it is outageRatio times as long as the next proofRewards take. Chance alone does that about
	// once in (1 + outageRatio)^proofRewards.
	outageRatio, proofRewards = 3, 12
	// After mostStrays rewards, or as many outcomes as it had, a spell is over.
	mostStrays = 64
)

// watchOutage comes before the outcome of some exposure is observed. It says whether it has undone a spell that began
// before any reward, so that nothing is left of what was learnt.
func (m *Arms) watchOutage(arm int, exposure, reward float64) (emptied bool) {
	if m.scored {
		return false // Its values do not rest on this evidence.
	}
	o, r := &m.Shared.Outage, m.Edit(arm)
	o.Outcomes++
	if o.Outcomes > o.Length+1 || o.Rewards > mostStrays {
		o.Length, o.Outcomes, o.Rewards, o.Likely = 0, 1, 0, false
	}
	inSpell := reward == 0 && o.countZero(&m.Shared.Pool)
	if r.Saved != nil && (r.Saved.Spell != o.Number || o.Length == 0) {
		r.Saved = nil
	}
	switch {
	case inSpell && r.Saved == nil:
		r.Saved = &Saved{o.Number, r.Belief, r.Response.Evidence, exposure}
	case inSpell:
		r.Saved.Exposure += exposure
	case r.Saved != nil:
		r.Saved.Exposure -= exposure
	}
	// An arm that had little part in the spell shows only that the others were poor.
	if reward != 0 && o.countReward(r.Saved != nil && r.Saved.Exposure > 0) {
		m.undoSpell()
		return o.Pool.silent()
	}
	return false
}

// countZero starts or lengthens the spell, and says so, if the run of zeros is long and is most of what has come since.
func (o *Outage) countZero(pool *Pool) bool {
	o.Dry++
	if o.Dry <= suspectGaps*(o.Gap-1) || 2*o.Dry < o.Outcomes {
		return false
	}
	if o.Length == 0 {
		o.Number, o.Pool, o.Outcomes = o.Number+1, *pool, o.Dry
	}
	o.Length, o.Outcomes, o.Rewards, o.Proof, o.Undone = o.Length+o.Outcomes, 0, 0, 0, false
	o.Likely = o.Likely || o.First == 0 && o.Gaps == gapMemory && o.Dry > likelyGaps*max(o.Gap-1, 0.5)
	return true
}

// countReward says whether this one completes the proof that the spell was an outage.
func (o *Outage) countReward(proof bool) bool {
	o.Gaps = min(o.Gaps+1, gapMemory)
	o.Gap += (o.Dry + 1 - o.Gap) / o.Gaps
	o.Dry, o.Rewards = 0, o.Rewards+1
	if proof {
		o.Proof++
	}
	return !o.Undone && o.Proof >= proofRewards && outageRatio*o.Outcomes <= o.Length
}

// dismiss drops any suspicion, where the zeros have another cause or the saved evidence is out of date.
func (o *Outage) dismiss() { o.Dry, o.Length, o.Likely = 0, 0, false }

// amended follows a reward for an outcome that was observed as zero, so many outcomes ago. The zeros may then only be
// early. But a session's first reward is always unexpected, and excuses no spell that is far longer than its delay.
func (o *Outage) amended(since float64) {
	if o.Gaps > 0 || outageRatio*since > o.Length {
		o.dismiss()
	}
}

func (m *Arms) undoSpell() {
	o, pool := &m.Shared.Outage, &m.Shared.Pool
	// The drift only grows, so what is put back is moved past that of the spell.
	drift := pool.Drift - o.Pool.Drift
	*pool, o.Gap, o.Undone = o.Pool, o.Outcomes/o.Rewards, true
	pool.Drift, o.First = pool.Drift+drift, cmp.Or(o.First, o.Number)
	for arm := range m.Records {
		if saved := m.Records[arm].Saved; saved != nil && saved.Spell == o.Number {
			r := m.Edit(arm)
			r.Belief, r.Response.Evidence = saved.Belief, saved.Evidence
			r.Belief.Drift = min(r.Belief.Drift+drift, pool.Drift)
		}
	}
}
