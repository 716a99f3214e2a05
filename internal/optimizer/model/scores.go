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

// ScoreNews is what a request has shown of the caller's scores.
type ScoreNews struct {
	// Doubted says that its own are part of a burst.
	Doubted bool
	// Fell says that they have fallen far, so that how they compare with rewards may have changed.
	Fell bool
	// Rescaled says that earlier ones have proved to be outliers, so that their mean has started again.
	Rescaled bool
}

// observeScore adds the size of a request's best score to their mean.
//
// A score below zero counts only until there is one above. Beside those, it may just be a way to say never.
func (s *Shared) observeScore(request *Survey) (news ScoreNews) {
	best := request.BestScore
	switch {
	case best == 0, best < 0 && s.Gains && !request.Predicted:
		return news
	case best > 0 && !s.Gains:
		s.Gains, s.ScoreUnit = true, unit.Watch{}
	}
	best = math.Abs(best)
	news.Doubted = !request.Predicted && s.ScoreUnit.Doubts(best)
	s.ScoreOutliers -= s.ScoreOutliers / scoreOutlierMemory
	mean, drop := s.ScoreUnit.Dropped(best, s.BestScore)
	switch {
	case s.Requests == 0:
	case drop == unit.SteepDrop:
		s.BestScore, s.Requests, s.ScoreOutliers, s.SoftminDue, news.Rescaled = mean, youth, 0, 0, true
	case best > scoreRatio*s.BestScore && !request.Predicted:
		s.ScoreOutliers++
		if s.ScoreOutliers < max(repeats(best/s.BestScore), sharedRepeats) {
			best = s.Truncated(best)
		}
	case s.Requests < youth && dwarfRatio*scoreRatio*best < s.BestScore:
		s.BestScore, s.SoftminDue, news.Rescaled = best, 0, true
	}
	s.Requests = min(s.Requests+1, scoreMemory)
	s.BestScore += (best - s.BestScore) / s.Requests
	news.Fell = news.Rescaled || drop != unit.NoDrop
	return news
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
