package unit

import (
	"math"
	"time"
)

// Screen stands between the rewards that are reported and all that learns from them. One wild reward may be a prize,
// and is left to the learners. Of a run of them, each counts as a usual one, so a short burst leaves no trace. Where
// the run lasts, or rewards that were believed prove to have been such a run, learning has to start again.
type Screen struct {
	// All is of all sources together.
	All Sizes
	// Rewards counts those that were believed, and Age is the mean time from a decision to one.
	Rewards, Age float64
	// Discredited sums the rewards of the sources that have since changed for good.
	Discredited float64
	// Restarts counts the times that learning has started again, and Since is the last. A decision from before then
	// may hold a reward in the other unit.
	Restarts int
	Since    int64
}

// Reward is one that is not zero.
type Reward struct {
	Amount float64
	// Share earned it. For a pick, that is its score or else 1.
	Share float64
	// Time is when it came, and Age how long after its decision.
	Time, Age int64
	// OtherKind says that it may be unlike the source's others, as a purchase that follows a click is.
	OtherKind bool
	// Alone says that its source is not to be compared with the others, as channels differ in size.
	Alone bool
}

func (r Reward) size() float64 { return max(math.Abs(r.Amount), 1e-100) }

// All were set by trial on the scenario tests.
const (
	// A rise of usualRise rewards is a new unit, as is one with more than came before it. Where much would be
	// forgotten, it must also have a part of all the rewards so far, or last for a day. More of these rides out a
	// longer burst, and is slower to believe a change.
	usualRise, risePart, longestRise = 50, 1.0 / 32, int64(24 * time.Hour)
	// A fall is lasting after firstFall rewards. Each restart doubles that, so traffic that truly swings so far is soon
	// left alone. However slowly they come, it takes leastFall, or as many as came before: a shop may shut for weeks.
	firstFall, leastFall = 24, 6
	// A reward that is lateRatio times as old as usual, and older than leastLate, is of another kind.
	lateRatio, leastLate = 4, float64(time.Minute)
)

// Pass takes in a reward of some source, and returns what is to be learnt from. It also says whether learning must
// start again, in which case the caller drops the sizes of every source. evidence returns the sum of the sizes of
// the rewards that would be forgotten, some of which may never have passed here.
func (s *Screen) Pass(own *Sizes, r Reward, evidence func() float64) (credible float64, restart bool) {
	r.OtherKind = r.OtherKind || s.late(own, r)
	s.Age += (float64(r.Age) - s.Age) / (s.All.Count + 1)

	usual := s.usual(own, r)
	switch {
	case r.OtherKind:
	case s.withholds(own, r, r.size()/usual):
		if !s.lasts(&own.Rise, r.Time) && !s.lasts(&s.All.Rise, r.Time) {
			return s.standIn(own, r), false
		}
		if together := s.All.Rise.Length > own.Rise.Length; together || s.discredit(own, evidence) {
			return s.restart(r)
		}
		s.All.Rise = Run{Since: r.Time}
	case own.falls(r):
		if s.fallLasts(own, r.Time) && s.discredit(own, evidence) {
			return s.restart(r)
		}
		return r.Amount, false
	}
	most := nearRatio * usual
	if own.Count == 0 {
		own.add(r, math.Inf(1)) // It may be an arm that pays rarely but well.
		own.Total = min(own.Total, most)
	} else {
		own.add(r, most)
	}
	s.All.add(r, most)
	s.Rewards++
	return r.Amount, false
}

// late says that a reward is old enough to be of another kind. During a burst, it is more likely a part of that.
func (s *Screen) late(own *Sizes, r Reward) bool {
	burst := max(own.Rise.Length, s.All.Rise.Length) > 1
	return s.All.Count > 0 && !burst && float64(r.Age) > lateRatio*s.Age+leastLate
}

// usual is the size with which a reward is compared. It is infinite while there is none.
func (s *Screen) usual(own *Sizes, r Reward) float64 {
	switch {
	case r.Alone && own.Rise.Length > 0:
		return own.least(r.Share)
	case r.Alone && own.Count >= fewValues:
		return own.usual(r.Share)
	case r.Alone || s.All.Count < fewValues:
		return math.Inf(1)
	}
	return max(own.usual(r.Share), s.All.usual(r.Share))
}

// withholds counts a reward in its source's rise and in that of all, which shows a burst among many sources.
func (s *Screen) withholds(own *Sizes, r Reward, multiple float64) bool {
	ownRise := own.rises(multiple, r.Time)
	return !r.Alone && s.All.rises(multiple, r.Time) || ownRise
}

func (s *Screen) lasts(rise *Run, now int64) bool {
	length := min(s.Rewards+leastRun, usualRise)
	if now-rise.Since < longestRise {
		length = max(length, risePart*s.Rewards)
	}
	return rise.lasting(length, now)
}

func (s *Screen) fallLasts(own *Sizes, now int64) bool {
	return own.Fall.Length >= min(own.Count, leastFall) && own.Fall.lasting(math.Ldexp(firstFall, s.Restarts), now)
}

// standIn returns a usual reward for one that is withheld.
func (s *Screen) standIn(own *Sizes, r Reward) float64 {
	if own.Count == 0 {
		return s.All.Mean
	}
	return own.Mean * r.Share / own.Share
}

// discredit starts a source afresh. It says whether most of the evidence has now come from sources that changed.
func (s *Screen) discredit(own *Sizes, evidence func() float64) bool {
	s.Discredited += own.Total
	*own = Sizes{}
	return 2*s.Discredited >= max(s.All.Total, evidence())
}

func (s *Screen) restart(r Reward) (credible float64, restart bool) {
	*s = Screen{Restarts: s.Restarts + 1, Since: r.Time}
	return r.Amount, true
}
