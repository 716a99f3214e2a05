package model

import (
	"math"

	"example.com/paceline/internal/optimizer/internal/numeric"
	"example.com/paceline/internal/optimizer/unit"
	"example.com/paceline/internal/optimizer/yield"
)

const (
	// scoreMemory, in requests, trades a steady scale for prices against following a caller whose scores drift.
	scoreMemory = 100_000
	// scoreRatio is outlierRatio for scores. It is wider, as it multiplies a plain mean.
	scoreRatio = 32
	// Once scores have proved to be outliers, a mean of over spoiltRatio times the usual is taken to include some.
	spoiltRatio = 3
	// Outliers among scores count for scoreOutlierMemory requests, so rarer ones are never believed.
	scoreOutlierMemory = 10_000
)

// Truncated bounds a score, for the sums that one outlier must not decide.
func (s *Shared) Truncated(score float64) float64 {
	return numeric.Clip(score, -scoreRatio*s.BestScore, scoreRatio*s.BestScore)
}

// observeScore adds the size of a request's best score to their mean. It says whether that is part of a burst, and
// whether earlier scores have proved to be outliers, in which case the mean starts again and the records must be
// rescaled.
//
// A score below zero counts only until there is one above. Beside those, it may just be a way to say never.
func (s *Shared) observeScore(request *Survey) (doubted, restarted bool) {
	best := request.BestScore
	switch {
	case best == 0, best < 0 && s.Gains && !request.Predicted:
		return false, false
	case best > 0 && !s.Gains:
		s.Gains, s.ScoreUnit = true, unit.Watch{}
	}
	best = math.Abs(best)
	doubted = !request.Predicted && s.ScoreUnit.Doubts(best)
	s.ScoreOutliers -= s.ScoreOutliers / scoreOutlierMemory
	switch mean, dropped := s.ScoreUnit.Dropped(best, s.BestScore); {
	case s.Requests == 0:
	case dropped:
		s.BestScore, s.Requests, s.ScoreOutliers, s.SoftminDue, restarted = mean, youth, 0, 0, true
	case best > scoreRatio*s.BestScore && !request.Predicted:
		s.ScoreOutliers++
		if s.ScoreOutliers < max(repeats(best/s.BestScore), sharedRepeats) {
			best = s.Truncated(best)
		}
	case s.Requests < youth && dwarfRatio*scoreRatio*best < s.BestScore:
		s.BestScore, s.SoftminDue, restarted = best, 0, true
	}
	s.Requests = min(s.Requests+1, scoreMemory)
	s.BestScore += (best - s.BestScore) / s.Requests
	return doubted, restarted
}

// rescale brings an arm's mean scores down to the usual size, if they were outliers.
func (s *Shared) rescale(r *Record) {
	usual := func(sum, count float64) float64 {
		if math.Abs(sum) > spoiltRatio*s.BestScore*count {
			return math.Copysign(s.BestScore*count, sum)
		}
		return sum
	}
	r.Scored, r.OfferedScore = usual(r.Scored, r.Picks), usual(r.OfferedScore, r.Offers)
}

// ForgetYields drops what rewards have shown of each arm's scores.
func (m *Arms) ForgetYields() {
	for arm := range m.Records {
		if m.Records[arm].Yield != (yield.Yield{}) {
			record := m.Edit(arm)
			record.Yield, record.Correction = yield.Yield{}, 0
		}
	}
}
