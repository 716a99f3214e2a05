package model

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestBidsThatAwaitTheirResultCountAsLost(t *testing.T) {
	var w WinCurves
	const bid = 1000
	w.Place(1, bid, 900)
	for range 100 {
		w.Observe(1, bidAt(levelOf(bid)-1), false, 0)
		w.Observe(1, bid, true, 0)
	}
	assert.InDelta(t, 0.1, w.All.Bounds[levelOf(bid)], 0.03)

	w.Place(1, bid, -900)
	w.Observe(1, bid, true, 0)
	assert.InDelta(t, 1, w.All.Bounds[levelOf(bid)], 0.01)
}

func TestCurvesRestartWhenTheMarketMovesButNotAtEachSwing(t *testing.T) {
	var w WinCurves
	observe := func(bids, winsInTen int) {
		for i := range bids {
			w.Observe(1, 1000, i%10 < winsInTen, 0)
		}
	}
	observe(5000, 5)
	assert.Zero(t, w.Restarts)

	observe(500, 1)
	assert.InDelta(t, 0.1, w.All.Bounds[levelOf(1000)], 0.05)

	for range 50 {
		observe(300, 3)
		observe(300, 1)
	}
	assert.Less(t, w.Restarts, 4.0)
}

// A few wins at the top of the market do not show that no rival ever bids more.
func TestARareImpressionIsNotRiskedToLearnItsPrice(t *testing.T) {
	var w WinCurves
	for i := range 1000 {
		w.Observe(1, 32, false, 0)
		w.Observe(1, 50, i%2 == 0, 0)
	}
	for range 3 {
		w.Observe(1, 64, true, 0)
	}
	rng := rand.New(rand.NewPCG(1, 1))
	usual, _ := w.Bid(1, 1, 100, 1, 300, rng)
	rare, _ := w.Bid(100, 1, 10_000, 1, 300, rng)
	assert.Less(t, usual, int64(70))
	assert.GreaterOrEqual(t, rare, int64(150))

	w.Observe(100, 500, false, 0)
	assert.Zero(t, w.safeBid(&WinCurve{}, 1e6, 50), "where rivals too pay far more for it")
}
