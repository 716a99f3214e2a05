package scenario

import (
	"math"
	"slices"
	"time"
)

// books are what the caller saw served, in order of time.
type books []entry

type entry struct {
	served
	cost, reward float64
}

func (b books) where(keep func(entry) bool) books {
	return slices.DeleteFunc(slices.Clone(b), func(e entry) bool { return !keep(e) })
}

func (b books) of(arms ...string) books {
	return b.where(func(e entry) bool { return slices.Contains(arms, e.arm) })
}

func (b books) during(from time.Time, span time.Duration) books {
	return b.where(func(e entry) bool { return !e.at.Before(from) && e.at.Before(from.Add(span)) })
}

func (b books) sum(of func(entry) float64) (sum float64) {
	for _, e := range b {
		sum += of(e)
	}
	return sum
}

func (b books) cost() float64   { return b.sum(func(e entry) float64 { return e.cost }) }
func (b books) shown() float64  { return b.sum(func(e entry) float64 { return e.share }) }
func (b books) reward() float64 { return b.sum(func(e entry) float64 { return e.reward }) }

func (b books) byArm() map[string]books {
	split := map[string]books{}
	for _, e := range b {
		split[e.arm] = append(split[e.arm], e)
	}
	return split
}

// gap is the widest that the share of a limit spent strays from the share of some requests made.
func (b books) gap(limit float64, times []time.Time) (widest float64) {
	spent := 0.0
	for i, at := range times {
		for ; len(b) > 0 && !b[0].at.After(at); b = b[1:] {
			spent += b[0].cost
		}
		widest = max(widest, math.Abs(spent/limit-float64(i+1)/float64(len(times))))
	}
	return widest
}
