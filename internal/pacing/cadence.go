package pacing

// Cadence learns how much traffic passes between the requests that draw on a budget, which turns
// its pace into a target for one request.
type Cadence struct {
	Last     int64   `msg:"1,omitempty"`
	Gap      float64 `msg:"2,omitempty"`
	Requests float64 `msg:"3,omitempty"`
}

// cadenceMemory is short, so that a spike in traffic costs only a few requests' worth.
const cadenceMemory = 32

// Target counts a request, and returns what it should spend.
func (h *Horizon) Target(p Pace, c *Cadence, start int64) float64 {
	gap := h.between(max(c.Last, start), h.position)
	if c.Last = h.position; c.Requests == 0 && !h.byRounds {
		// The first request says nothing of the cadence. It gets a minute's worth, and no weight in the mean.
		c.Requests, c.Gap = 1e-9, 1.0/60
		return min(p.Rate*c.Gap, p.Left/100)
	}
	c.Requests = min(c.Requests+1, cadenceMemory)
	c.Gap += (gap - c.Gap) / c.Requests
	return min(p.Rate*c.Gap, p.Left)
}

// Starved says that no request has come for far longer than usual, and for a tenth of what is left.
func (h *Horizon) Starved(p Pace, c Cadence) bool {
	idle := h.Since(p, c.Last)
	return idle > cadenceMemory*c.Gap && idle*p.Rate > p.Left/10
}
