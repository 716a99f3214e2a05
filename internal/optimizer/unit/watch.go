package unit

import "math"

// Watch follows the size of a caller's scores. Its zero value has seen none.
type Watch struct {
	// Level is the fading mean log of the sizes, over Count of them, up to the present run of far smaller ones.
	Level, Count float64
	// Run counts those, and Sum adds them up.
	Run, Sum float64
	// Drops counts the times that it has told of one.
	Drops int
	// Sizes shows a burst as it begins.
	Sizes Sizes
}

// All were set by trial on the scenario tests.
const (
	// Each value of a run is under 1/runRatio of the level, and their mean under 1/dropRatio. That catches percent for
	// fractions, but also the end of a rich audience or of the best campaigns' money. Few of those reach steepRatio.
	runRatio, dropRatio, steepRatio = 16, 40, 300
	// levelMemory is short enough for a burst to set the level, and long enough that a lone prize does not.
	levelMemory = 8
	// The first fewValues are believed outright by those who keep means, so any of them sets the level.
	fewValues = 3
	// A run must last firstRun values, and four times as many after each drop. So traffic that truly swings so far
	// is soon left alone.
	firstRun = 64
	// A mean that is within harmless times the run's needs no new start.
	harmless = 8
)

// Drop is how far sizes have fallen for good.
type Drop int

// The drops.
const (
	NoDrop Drop = iota
	// PlausibleDrop may be the traffic's own.
	PlausibleDrop
	// SteepDrop shows that earlier sizes were in the wrong unit, and have spoilt the caller's mean.
	SteepDrop
)

// Doubts takes in a size above zero, and says whether it is part of a short burst of far larger ones. A session is
// given no more than two bursts, after which they are taken to be its traffic.
func (w *Watch) Doubts(size float64) bool {
	const timeless = 0
	s, usual := &w.Sizes, math.Inf(1)
	if s.Count >= fewValues {
		usual = s.usual(1)
	}
	if s.rises(size/usual, timeless) {
		if !s.Rise.lasting(usualRise, timeless) {
			return true
		}
		*s, usual = Sizes{Bursts: s.Bursts}, math.Inf(1)
	}
	s.add(Reward{Amount: size, Share: 1}, nearRatio*usual)
	return false
}

// Dropped takes in a size above zero. It says whether sizes have fallen far, and returns their new mean. usual is the
// mean that its caller keeps.
func (w *Watch) Dropped(size, usual float64) (mean float64, drop Drop) {
	level := math.Log(size)
	if w.Count == 0 || level >= w.Level-math.Log(runRatio) {
		w.Run, w.Sum = 0, 0
		w.follow(level)
		return 0, NoDrop
	}
	w.Run, w.Sum = w.Run+1, w.Sum+size
	if w.Run < math.Ldexp(firstRun, 2*w.Drops) {
		return 0, NoDrop
	}
	mean, before := w.Sum/w.Run, math.Exp(w.Level)
	w.Level, w.Count, w.Run, w.Sum = math.Log(mean), levelMemory, 0, 0
	if before <= dropRatio*mean {
		return 0, NoDrop
	}
	w.Drops, w.Sizes = w.Drops+1, Sizes{Bursts: w.Sizes.Bursts}
	if before <= steepRatio*mean || usual <= harmless*mean {
		return mean, PlausibleDrop
	}
	return mean, SteepDrop
}

func (w *Watch) follow(level float64) {
	w.Count = min(w.Count+1, levelMemory)
	if w.Count <= fewValues && level > w.Level {
		w.Level = level
	} else {
		w.Level += (level - w.Level) / w.Count
	}
}
