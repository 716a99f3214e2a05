package model

import "math"

// One total for each arm does not show the size of a reward, and so how much evidence it is. The size is guessed, and
// then taken from live rewards. The constants were set by trial on the scenario tests.
const (
	// A reward is guessed to come once in guessedGap picks. With too small a size, live zeros would look like a change.
	guessedGap = 30
	// The first sizingRewards live ones set the size, up to mostSkew times their geometric mean, as one may be a slip.
	sizingRewards, mostSkew = 32, 4
)

// guessSize is at least 1 for whole numbers, which may be counts. It is zero if no total of several picks has a reward.
func guessSize(totals []Total) (size float64) {
	for _, t := range totals {
		if t.Picks == 1 || t.Reward == 0 {
			continue
		}
		size = max(size, guessedGap*math.Abs(t.Reward)/t.Picks)
		if t.Reward == math.Trunc(t.Reward) {
			size = max(size, 1)
		}
	}
	return size
}

// correctGuess comes before a live reward is learnt from. It passes over a size that would leave almost no evidence.
func (m *Arms) correctGuess(reward float64) {
	pool, live := &m.Shared.Pool, &m.Shared.Screen.All
	if !pool.Guessed || reward == 0 || live.Count == 0 {
		return
	}
	pool.Guessed = live.Count < sizingRewards
	size := min(live.Square/live.Absolute, mostSkew*math.Exp(live.Log))
	if pool.silent() || size > max(pool.usual(), pool.Absolute/sizingRewards) {
		return
	}
	factor := size / pool.usual()
	pool.Squares *= factor
	for arm := range m.Records {
		if m.Records[arm].Belief.Squares > 0 {
			m.Edit(arm).Belief.Squares *= factor
		}
	}
}
