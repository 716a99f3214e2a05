package model

import "example.com/paceline/internal/optimizer/unit"

// Screen returns what is to be learnt from an arm's reward, and says whether all that was learnt before is in another
// unit.
func (m *Arms) Screen(arm int, reward unit.Reward) (credible float64, restart bool) {
	if reward.Amount == 0 {
		return 0, false
	}
	record := m.Edit(arm)
	if record.Sizes == nil {
		record.Sizes = new(unit.Sizes)
	}
	return m.screen(record.Sizes, reward)
}

// ScreenWhole does so for the size of a function or a gradient, and returns the factor that makes it credible.
func (m *Arms) ScreenWhole(size float64, now int64) (factor float64, restart bool) {
	if size == 0 {
		return 1, false
	}
	credible, restart := m.screen(&m.Shared.Wholes, unit.Reward{Amount: size, Share: 1, Time: now, Alone: true})
	return credible / size, restart
}

func (m *Arms) screen(own *unit.Sizes, reward unit.Reward) (credible float64, restart bool) {
	if credible, restart = m.Shared.Screen.Pass(own, reward, m.evidence); !restart {
		return credible, false
	}
	m.Shared.Wholes = unit.Sizes{}
	for arm := range m.Records {
		if m.Records[arm].Sizes != nil {
			m.Edit(arm).Sizes = nil
		}
	}
	return credible, true
}

// Outdated says that learning has started again since a decision was made at some time.
func (m *Arms) Outdated(decided int64) bool { return decided < m.Shared.Screen.Since }

// evidence sums the sizes of the rewards that have been learnt from.
func (m *Arms) evidence() float64 {
	if !m.Shared.Pool.silent() {
		return m.Shared.Pool.Absolute
	}
	sum := 0.0
	for arm := range m.Records {
		if e := m.Records[arm].Response.Evidence; e != nil {
			sum += e.Absolute
		}
	}
	return sum
}

// Restart forgets the rewards so far, since those in the wrong unit cannot be taken out of the sums.
func (m *Arms) Restart() {
	pool := &m.Shared.Pool
	m.Shared.Outage.dismiss()
	*pool = Pool{Restarts: pool.Restarts + 1}
	m.Shared.Threshold, m.Shared.SoftminDue = 0, 0
	for arm := range m.Records {
		r := &m.Records[arm]
		if m.overRewards && !m.scored && r.Credit != 0 {
			m.Edit(arm).Credit = 0
		}
		if r.Belief != (Belief{}) || r.Reward != 0 || r.Response.Evidence != nil {
			r.Belief, r.Excluded, r.Response = Belief{}, r.Reward, Response{Season: r.Response.Season}
			m.Changed.Add(arm)
		}
	}
}
