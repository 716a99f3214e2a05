package unit

import (
	"cmp"
	"math"
	"time"

	"example.com/paceline/internal/optimizer/internal/numeric"
)

// Sizes is what is usual for the rewards of one source, and how far its latest have strayed from that.
type Sizes struct {
	// Count is of the rewards that were believed, up to a memory, and Total sums their sizes.
	Count, Total float64
	// The means of those rewards y, of |y|, y^2 and log |y|, and of the shares that earned them.
	Mean, Absolute, Square, Log, Share float64
	// Smallest is the least of their sizes, and grows back at the pace of their memory.
	Smallest float64
	// Rise and Fall are the runs of rewards that are far larger and far smaller. One of the usual size ends a fall, and
	// FallLogs sums log |y| over it.
	Rise, Fall Run
	FallLogs   float64
	// Bursts is the fading count of the rises that had rewards withheld.
	Bursts float64
}

// Run counts the rewards that stray, less two for each that does not. So it grows only while most do.
type Run struct {
	Length float64
	Since  int64
	// Withheld says that some reward of it was not believed.
	Withheld bool
}

// All were set by trial on the scenario tests.
const (
	// A reward strays if it is over strayRatio times the usual size, or as far under. That catches cents for dollars,
	// and leaves a sale's lift to the learners. A run that has begun goes on from nearRatio times.
	strayRatio, nearRatio = 16, 4
	// The memories are in rewards. A long one keeps rare prizes, and a short one follows a share as it moves.
	sizeMemory, aloneMemory = 1000, 32
	// A run that has had leastRun rewards is lasting after longRun, so that weekly reports are not doubted for a year.
	leastRun, longRun = 3, int64(10 * 24 * time.Hour)
	// From mostBursts within about burstMemory on, bursts are taken to be real, such as purchases sent in batches.
	mostBursts, burstMemory = 2.5, float64(30 * 24 * time.Hour)
)

func (r *Run) step(strays bool, now int64) {
	switch {
	case !strays:
		r.Length = max(r.Length-2, 0)
	case r.Length == 0:
		*r = Run{Length: 1, Since: now}
	default:
		r.Length++
	}
}

func (r *Run) lasting(length float64, now int64) bool {
	return r.Length >= length || r.Length >= leastRun && now-r.Since >= longRun
}

// usual returns the size of a reward, weighted by size, so that rare prizes count. A larger share may earn more.
func (s *Sizes) usual(share float64) float64 {
	if s.Count == 0 {
		return 0
	}
	return max(s.Square/s.Absolute, s.Absolute*share/s.Share)
}

// Truncated bounds the reward for a share, for a sum that one wild reward must not decide.
func (s *Sizes) Truncated(reward, share float64) float64 {
	if s == nil || s.Count <= fewValues {
		return reward
	}
	most := nearRatio * s.usual(share)
	return numeric.Clip(reward, -most, most)
}

// least is usual for a rise that has begun, which must not seem to end because its share has shrunk. However small
// that is, one sale is as large as ever.
func (s *Sizes) least(share float64) float64 { return max(s.Smallest, s.Absolute*share/s.Share) }

// rises counts a reward of some multiple of the usual size, and says whether to withhold it. The first of a run may
// be a prize, and is not withheld.
func (s *Sizes) rises(multiple float64, now int64) (withheld bool) {
	run := &s.Rise
	if run.Length == 0 {
		if multiple > strayRatio {
			s.Bursts *= math.Exp(-float64(now-run.Since) / burstMemory)
			run.step(true, now)
		}
		return false
	}
	strays := multiple > nearRatio
	if strays && !run.Withheld {
		s.Bursts++
		run.Withheld = s.Bursts < mostBursts
	}
	strays = strays && run.Withheld
	run.step(strays, now)
	return strays
}

// falls counts a reward, and says whether it is far smaller than most have been. A smaller share may earn less.
func (s *Sizes) falls(r Reward) bool {
	if s.Count == 0 {
		return false
	}
	level := math.Exp(s.Log) * min(r.Share/s.Share, 1)
	strays := strayRatio*r.size() < level
	if strays {
		s.Fall.step(true, r.Time)
		s.FallLogs += math.Log(r.size())
	} else if n := s.Fall.Length; n > 0 && nearRatio*r.size() > level {
		// They were only the smaller of two kinds.
		s.Log += (s.FallLogs - n*s.Log) / (s.Count + n)
		s.Fall, s.FallLogs = Run{}, 0
	}
	return strays
}

// add believes a reward up to some size.
func (s *Sizes) add(r Reward, most float64) {
	size, memory := min(r.size(), most), float64(sizeMemory)
	if r.Alone {
		memory = aloneMemory
	}
	s.Count, s.Total = min(s.Count+1, memory), s.Total+size
	s.Mean += (math.Copysign(size, r.Amount) - s.Mean) / s.Count
	s.Absolute += (size - s.Absolute) / s.Count
	s.Square += (size*size - s.Square) / s.Count
	s.Share += (r.Share - s.Share) / s.Count
	s.Smallest = min(cmp.Or(s.Smallest, size)*(1+1/memory), size)
	if !r.OtherKind || s.Count == 1 {
		s.Log += (math.Log(r.size()) - s.Log) / s.Count
	}
}
