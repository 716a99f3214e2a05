package pacer

import (
	"math"

	"example.com/paceline/internal/pacing"
	"example.com/paceline/internal/spec"
)

// Traffic is what has been learnt of when requests come. A session over rounds has no forecast.
type Traffic struct {
	Forecast *pacing.Forecast
	Arrivals pacing.Arrivals
	// Earlier and Later are two recent rounds: their times, and their numbers as Used.
	Earlier, Later pacing.Anchor
}

// The rate of rounds is that of the last rateMemory to twice as many, so a pause or a slow start is soon forgotten.
const rateMemory = 1000

// Arrive counts a round towards the forecast of traffic.
func (p *Pacer) Arrive() {
	t, rounds := &p.Traffic, float64(p.progress.Rounds)
	p.horizon.Arrive(t.Forecast, &t.Arrivals)
	if !p.byRounds && rounds-t.Later.Used >= min(t.Later.Used, rateMemory) {
		t.Earlier, t.Later = t.Later, pacing.Anchor{Position: p.progress.Clock, Used: rounds}
	}
}

// RoundsToCome returns the session's, as a multiple of those so far. It is infinite if there is no end, or no telling.
func (p *Pacer) RoundsToCome(h *pacing.Horizon) float64 {
	start, end := p.catalog.Span(&spec.Budget{})
	switch earlier, rounds := p.Traffic.Earlier, float64(p.progress.Rounds+1); {
	case p.byRounds:
		return h.Ahead(start, end)
	case earlier.Used == 0:
		return math.Inf(1)
	default:
		return h.Ahead(earlier.Position, end) * (rounds - earlier.Used) / rounds
	}
}
