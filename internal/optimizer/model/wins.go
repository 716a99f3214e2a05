package model

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"example.com/paceline/internal/optimizer/internal/numeric"
)

// WinCurves learn the chance that a bid wins a first-price auction, from wins and losses alone. Better impressions
// draw higher rival bids, so there is one curve for each band of scores. A rare band leans on the curve of all.
type WinCurves struct {
	// Curves are in the order of their bands.
	Curves []WinCurve
	All    WinCurve
	// ToldWins and ToldLosses are the recent parts of each that came with the least winning bid.
	ToldWins, ToldLosses float64
	// Open counts the bids that await their result.
	Open float64
	// Surprise is the fading sum of the wins less their chances, and Variance what chance alone gives it.
	Surprise, Variance float64
	// Restarts is the fading count of the times that the curves were forgotten.
	Restarts float64
}

const (
	// Finer levels shade more exactly, and take longer to learn.
	levelsPerOctave = 4
	// winMemory, in one curve's bids, trades a steady curve against following the market.
	winMemory = 10_000
	// The memory is at least openMemories times the open bids, so that those weigh little, up to mostMemory.
	openMemories, mostMemory = 30, 2e6
	// The market has moved if the last surpriseMemory bids stray from the curves by surpriseErrors standard errors.
	// Real markets also swing by the minute, so each restart within restartMemory bids asks for as many errors again.
	surpriseMemory, surpriseErrors, restartMemory = 500, 4.5, 100_000
	// A bound may pool the bids of up to pooledLevels, from its own upwards.
	pooledLevels = 6
	// A bid at a level that has never been tried leaps up to leapOctaves, so a few reports find any market.
	leapOctaves = 3
	// A typical win is worth at most mostWorth times the market's median, however much money there is to spare.
	mostWorth = 32
	// To lose an impression that scores rareRatio times the usual may cost more than learning its price can save. So
	// it gets up to safeRatio times the highest bid that has lost. After n bids in its band, that is at most
	// premiumPart / sqrt(1 + n) of its worth, and premiumMedians times the market's median.
	rareRatio, safeRatio, premiumPart, premiumMedians = 4, 3, 0.1, 8
	// A least winning bid also teaches the levels up to toldLevels from the bid.
	toldLevels, toldMemory = 8, 100
	// Narrower bands of score would follow the market more closely, and each have less to learn from.
	bandsPerOctave, mostCurves = 2, 96
	// A band's own curve counts for half once it has had ownBids.
	ownBids = 1000
)

func bidAt(level int) int64 { return int64(math.Exp2(float64(level) / levelsPerOctave)) }

// levelOf returns the lowest level that bids at least so much.
func levelOf(bid int64) int {
	return int(math.Ceil(levelsPerOctave*math.Log2(float64(max(bid, 1))) - 1e-9))
}

// find returns where a score's curve is, or would be. Once there are mostCurves, a neighbour stands in.
func (w *WinCurves) find(score float64) (at, band int, found bool) {
	band = int(math.Floor(bandsPerOctave * math.Log2(max(score, math.SmallestNonzeroFloat64))))
	at, found = slices.BinarySearchFunc(w.Curves, band, func(c WinCurve, band int) int {
		return cmp.Compare(c.Band, band)
	})
	if !found && len(w.Curves) == mostCurves {
		return min(at, mostCurves-1), band, true
	}
	return at, band, found
}

// Bid returns the bid from least to most that maximises the surplus, (worth - bid) * chance, and that chance. Taking
// each chance at its upper bound is what explores. The bid is zero if none has a surplus. typical is the usual score.
func (w *WinCurves) Bid(score, typical, worth float64, least, most int64, rng *rand.Rand) (bid int64, chance float64) {
	var own WinCurve
	if at, _, found := w.find(score); found {
		own = w.Curves[at]
	}
	median, _ := slices.BinarySearch(w.All.Bounds, 0.5)
	capped, surplus := min(worth, mostWorth*max(score/typical, 1)*float64(max(bidAt(median), least))), 0.0
	var safe int64
	if score > rareRatio*typical {
		safe = min(w.safeBid(&own, capped, bidAt(median)), most)
	}
	for level, next := levelOf(least), int64(0); next < most && float64(next) < capped; level++ {
		next = min(max(bidAt(level), least), most)
		if level >= len(w.All.Bounds) {
			if capped-float64(next) > surplus {
				leap := float64(next) * math.Exp2(leapOctaves*rng.Float64())
				return max(int64(min(leap, float64(most), (worth+float64(next))/2)), next, safe), 1
			}
			break
		}
		if bound := own.boundBeside(&w.All, levelOf(next)); (capped-float64(next))*bound > surplus {
			bid, chance, surplus = next, bound, (capped-float64(next))*bound
		}
	}
	if safe > bid && safe >= least {
		return safe, 1
	}
	return bid, chance
}

// safeBid is above any that has lost. It is zero where that would not be cheap, for the impression and for the market.
func (w *WinCurves) safeBid(own *WinCurve, worth float64, median int64) int64 {
	cheap := min(premiumPart*worth/math.Sqrt(1+own.Count), premiumMedians*float64(median))
	if lost := w.All.highestLoss(); cheap > lost {
		return int64(min(cheap, safeRatio*lost))
	}
	return 0
}

// curve returns a score's curve, which it starts if need be.
func (w *WinCurves) curve(score float64) *WinCurve {
	at, band, found := w.find(score)
	if !found {
		w.Curves = slices.Insert(w.Curves, at, WinCurve{Band: band})
	}
	return &w.Curves[at]
}

// Place counts a bid as open or, with a count of -1, as open no longer.
func (w *WinCurves) Place(score float64, bid int64, count float32) {
	level := levelOf(bid)
	w.Open = max(w.Open+float64(count), 0)
	for _, c := range [...]*WinCurve{w.curve(score), &w.All} {
		for len(c.Open) <= level {
			c.Open = append(c.Open, 0)
		}
		c.Open[level] = max(c.Open[level]+count, 0)
	}
}

// Observe adds the result of a bid, and the least that would have won, if that is known.
func (w *WinCurves) Observe(score float64, bid int64, won bool, leastWinning int64) {
	own, level := w.curve(score), levelOf(bid)
	w.watch(own, level, won)
	told, toldOther := &w.ToldLosses, w.ToldWins
	if won {
		told, toldOther = &w.ToldWins, w.ToldLosses
	}
	*told += (float64(min(leastWinning, 1)) - *told) / toldMemory
	for _, c := range [...]*WinCurve{own, &w.All} {
		c.observe(level, won, leastWinning, toldOther)
		c.refresh(1 - 1/numeric.Clip(openMemories*w.Open, winMemory, mostMemory))
	}
}

// watch starts the curves afresh once results stop fitting them, as the levels that are not being bid would never
// show a change. Wins can come before the losses around them, so a part of the open bids is allowed for too, and a
// level that has many is no evidence.
func (w *WinCurves) watch(own *WinCurve, level int, won bool) {
	w.Restarts -= w.Restarts / restartMemory
	if level >= len(own.Bids) || level < len(own.Open) && own.Open[level] > own.Bids[level]/4 {
		return
	}
	bids := float64(own.Bids[level])
	chance, kept := (float64(own.Wins[level])+0.5)/(bids+1), 1-1/max(surpriseMemory, 4*w.Open)
	surprise, trust := -chance, bids/(bids+10)
	if won {
		surprise++
	}
	w.Surprise = kept*w.Surprise + trust*surprise
	w.Variance = kept*kept*w.Variance + trust*trust*chance*(1-chance)
	if math.Abs(w.Surprise) < (1+w.Restarts)*surpriseErrors*math.Sqrt(w.Variance+1)+w.Open/4 {
		return
	}
	w.Surprise, w.Variance, w.Restarts = 0, 0, w.Restarts+1
	w.All.forget()
	for i := range w.Curves {
		w.Curves[i].forget()
	}
}
