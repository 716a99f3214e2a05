package model

import "math"

// WinCurve has the fading counts of the bids at each level. Level k is a bid of 2^(k/levelsPerOctave), rounded down.
type WinCurve struct {
	Band int
	// Count is of all its bids.
	Count      float64
	Bids, Wins []float32
	// Open has the bids that await their result. They count as lost: where losses are silent, a level's wins are
	// known long before its losses, and it would seem to win every time.
	Open []float32
	// Bounds are the upper confidence bounds on the chances, which never fall as the bid rises.
	Bounds []float32
}

// highestLoss returns the highest bid that has lost lately, or zero.
func (c *WinCurve) highestLoss() float64 {
	for level := len(c.Bids) - 1; level >= 0; level-- {
		if c.Bids[level]-c.Wins[level] > 0.1 {
			return float64(bidAt(level))
		}
	}
	return 0
}

// boundBeside returns the bound at a level, drawn towards another curve's as far as its own bids are few.
func (c *WinCurve) boundBeside(all *WinCurve, level int) float64 {
	own := 1.0
	if level < len(c.Bounds) {
		own = float64(c.Bounds[level])
	}
	return own + (float64(all.Bounds[level])-own)*ownBids/(c.Count+ownBids)
}

func (c *WinCurve) forget() {
	c.Count = 0
	c.refresh(0)
}

// observe adds a bid. A win also tells of the levels above it, and a loss of those below. It counts there only as
// often as the other result comes with its least winning bid, or the curve would lean one way.
func (c *WinCurve) observe(level int, won bool, leastWinning int64, toldOther float64) {
	unknown := 1
	if won {
		unknown = -1
	}
	c.add(level, 1, won)
	for step := 1; step <= toldLevels; step++ {
		if near := level + unknown*step; leastWinning > 0 {
			c.add(near, 1, bidAt(near) >= leastWinning)
		}
		c.add(level-unknown*step, toldOther, won)
	}
	c.Count++
}

func (c *WinCurve) add(level int, weight float64, won bool) {
	if level < 0 || weight < 1.0/toldMemory {
		return
	}
	for len(c.Bids) <= level {
		c.Bids, c.Wins, c.Bounds = append(c.Bids, 0), append(c.Wins, 0), append(c.Bounds, 0)
	}
	c.Bids[level] += float32(weight)
	if won {
		c.Wins[level] += float32(weight)
	}
}

// refresh fades the counts, and works out the bounds. A higher bid wins at least as often, so a level is also bounded
// by any run of levels from it upwards.
func (c *WinCurve) refresh(kept float64) {
	bound := 1.0
	for level := len(c.Bids) - 1; level >= 0; level-- {
		c.Bids[level] *= float32(kept)
		c.Wins[level] *= float32(kept)
		var bids, wins float64
		for above := level; c.Bids[level] > 0 && above < min(level+pooledLevels, len(c.Bids)); above++ {
			bids, wins = bids+float64(c.Bids[above]), wins+float64(c.Wins[above])
			bound = min(bound, wilsonBound(wins, bids))
		}
		c.Bounds[level] = float32(bound)
		if level < len(c.Open) && c.Open[level] > 0 {
			withOpen := wilsonBound(float64(c.Wins[level]), float64(c.Bids[level]+c.Open[level]))
			c.Bounds[level] = float32(min(bound, withOpen))
		}
	}
	// Open bids may only be slow to be heard, so they take no level below the one under it.
	for level := 1; level < len(c.Bounds); level++ {
		c.Bounds[level] = max(c.Bounds[level], c.Bounds[level-1])
	}
}

// boundErrors is the width of a bound. A narrower one now and then gives up for good on the best level of bid, and a
// wider one tries the others for longer.
const boundErrors = 1.5

// wilsonBound is the upper end of Wilson's score interval (1927).
func wilsonBound(wins, bids float64) float64 {
	const z = boundErrors
	return (wins + z*z/2 + z*math.Sqrt(wins*max(bids-wins, 0)/bids+z*z/4)) / (bids + z*z)
}
