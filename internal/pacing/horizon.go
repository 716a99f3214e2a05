package pacing

import "math"

// Horizon measures the traffic over which a session's budgets are spread. A position on it is a
// count of rounds, or an instant. Traffic is in rounds, or in average hours.
type Horizon struct {
	Calendar
	// Today is the local date at the last Move.
	Today int32

	byRounds bool
	learning bool
	shape    *Shape
	// stretch is that of the last Move. Using its offset for later dates too shifts the forecast by an
	// hour across a clock change, but keeps it monotone and constant in time to evaluate.
	stretch          Stretch
	position         int64
	dayStart, dayEnd int64
}

// OverRounds returns a horizon whose positions count rounds.
func OverRounds(c Calendar) *Horizon { return &Horizon{Calendar: c, byRounds: true} }

// OverTime returns a horizon that follows hourly weights or, with none, what is learnt.
func OverTime(c Calendar, weights []float64, learnt *Forecast) *Horizon {
	if len(weights) > 0 {
		return &Horizon{Calendar: c, shape: NewShape(weights)}
	}
	return &Horizon{Calendar: c, shape: learnt.shape(), learning: true}
}

// Move sets the present: the time, and the rounds so far.
func (h *Horizon) Move(now, rounds int64) {
	h.position = now
	if h.byRounds {
		h.position = rounds
	}
	if !h.stretch.Has(now) {
		h.stretch = h.StretchAt(now)
	}
	if now >= h.dayEnd || now < h.dayStart {
		h.Today = h.Day(now)
		h.dayStart, h.dayEnd = h.Midnight(h.Today), h.Midnight(h.Today+1)
	}
}

// Position is the present on the horizon.
func (h *Horizon) Position() int64 { return h.position }

// DayStart is the midnight at which today began.
func (h *Horizon) DayStart() int64 { return h.dayStart }

// InSchedule says whether the present lies in a schedule.
func (h *Horizon) InSchedule(s *Schedule) bool { return s.OpenAt(h.position + h.stretch.Offset) }

// Arrive counts a request towards the learnt shape, and says whether the forecast changed.
func (h *Horizon) Arrive(f *Forecast, a *Arrivals) bool {
	if !h.learning || !f.arrive(a, h.position+h.stretch.Offset) {
		return false
	}
	h.shape = f.shape()
	return true
}

func (h *Horizon) between(from, to int64) float64 {
	switch {
	case to <= from:
		return 0
	case h.byRounds:
		return float64(to - from)
	}
	return h.shape.between(from+h.stretch.Offset, to+h.stretch.Offset)
}

// toCome is the traffic to count on until the end of a period. Its last two open hours (a twelfth of a
// shorter one) count half, so that spend tapers off and a quiet evening leaves little undelivered.
func (h *Horizon) toCome(own *OwnHours, start, end int64) float64 {
	if h.byRounds {
		// The present round has been counted, but is still to be decided.
		return max(h.between(h.position, end)+1, 1)
	}
	if own.Schedule != nil {
		// Two hours may be much of a schedule, so the same part of its traffic counts half as would of the period.
		part := min(float64(2*hour)/float64(max(end-start, 1)), 1.0/12)
		left := h.own(own, max(h.position, start), end)
		return max(left-min(left, part*h.own(own, start, end))/2, 1e-12)
	}
	end = h.closing(&own.Closed, end)
	from, tail := max(h.position, start), min(2*hour, (end-start)/12)
	return max(h.own(own, from, end)-h.own(own, max(from, end-tail), end)/2, 1e-12)
}

// Budget is what pacing needs to know of one.
type Budget struct {
	// Start and End are positions. End may be Never unless Total is the only limit.
	Start, End int64
	// Total and Daily are the limits, infinite where not set.
	Total, Daily float64
	// Used and UsedToday count open holds at their expected cost.
	Used, UsedToday float64
	OwnHours
}

// dayByDay turns a total with no end into what it is for pacing: a cap on today's limit.
func (b *Budget) dayByDay() {
	if b.End == Never && !math.IsInf(b.Daily, 1) {
		b.Daily = min(b.Daily, max(b.Total-(b.Used-b.UsedToday), 0))
		b.Total = math.Inf(1)
	}
}

// Pace is how fast a budget should be spent now.
type Pace struct {
	// Left is what remains to be spent in the period that binds: today, or all the budget's dates.
	Left float64
	// Rate is the spend for each unit of traffic.
	Rate float64
	// From is the start of that period.
	From int64
	own  OwnHours
}

// Pace spreads what is left over the traffic to come, so that falling behind causes no burst.
func (h *Horizon) Pace(b Budget) Pace {
	b.dayByDay()
	left := max(b.Total-b.Used, 0)
	if math.IsInf(b.Daily, 1) {
		return Pace{Left: left, Rate: left / h.toCome(&b.OwnHours, b.Start, b.End), From: b.Start, own: b.OwnHours}
	}
	from, until := max(b.Start, h.dayStart), min(b.End, h.dayEnd)
	today, goal := h.toCome(&b.OwnHours, from, until), max(b.Daily-b.UsedToday, 0)
	if !math.IsInf(b.Total, 1) {
		even := left * min(today/h.toCome(&b.OwnHours, b.Start, b.End), 1)
		goal = min(goal, max(even, left-h.laterDays(b)*b.Daily))
	}
	return Pace{Left: goal, Rate: goal / today, From: from, own: b.OwnHours}
}

// laterDays counts a budget's days after today that are not closed.
func (h *Horizon) laterDays(b Budget) float64 {
	days := max(h.Day(b.End-1)-h.Today, 0)
	if b.Schedule != nil && days > 0 && h.over(&b.OwnHours, h.Midnight(h.Today+days), b.End) {
		days-- // It ends before its last day's hours begin.
	}
	open := days
	for ahead := int32(1); ahead <= 7; ahead++ {
		if later := weekday(h.Today + ahead); b.Schedule.on(later)&^b.Closed[later] == 0 {
			open -= (days + 7 - ahead) / 7
		}
	}
	return float64(open)
}

// Since returns a budget's own traffic from an earlier position until now, within its pace's period.
func (h *Horizon) Since(p Pace, position int64) float64 {
	return h.own(&p.own, max(position, p.From), h.position)
}

// Ahead returns the traffic until an end, over that since a start. With no end, it is infinite.
func (h *Horizon) Ahead(start, end int64) float64 {
	if end == Never {
		return math.Inf(1)
	}
	return h.between(h.position, end) / max(h.between(start, h.position), 1e-12)
}

// Anchor is where a budget's plan was last drawn up: at its creation, an edit or a resumption.
type Anchor struct {
	Position int64
	Used     float64
}

// Planned returns what an even plan from the anchor would have spent by now. With only a daily
// limit, earlier days count at what they spent.
func (h *Horizon) Planned(b Budget, anchor Anchor) float64 {
	b.dayByDay()
	passed := func(from, to int64) float64 {
		if h.position >= to {
			return 1
		}
		return h.own(&b.OwnHours, from, h.position) / max(h.own(&b.OwnHours, from, to), 1e-12)
	}
	from := max(anchor.Position, b.Start)
	planned := math.Inf(1)
	if !math.IsInf(b.Total, 1) {
		planned = anchor.Used + max(b.Total-anchor.Used, 0)*passed(from, b.End)
	}
	if !math.IsInf(b.Daily, 1) {
		earlier := b.Used - b.UsedToday
		base := earlier
		if anchor.Position > h.dayStart {
			base = max(anchor.Used, earlier)
		}
		if b.End > h.dayStart {
			base += max(earlier+b.Daily-base, 0) * passed(max(from, h.dayStart), min(b.End, h.dayEnd))
		}
		planned = min(planned, base)
	}
	return planned
}

// Behind returns the part of the plan so far that is unspent: with only a daily limit, of today's.
func (h *Horizon) Behind(b Budget, anchor Anchor) float64 {
	b.dayByDay()
	due := h.Planned(b, anchor)
	missed := due - b.Used
	if math.IsInf(b.Total, 1) {
		due -= b.Used - b.UsedToday
	}
	if missed <= 0 {
		return 0
	}
	return min(missed/due, 1)
}

// Undelivered returns how much of a goal will be missed if only a share of its pace is met.
func (h *Horizon) Undelivered(b Budget, filled float64) float64 {
	b.dayByDay()
	from, tonight := max(h.position, b.Start), min(b.End, h.dayEnd)
	today, doneForToday := max(b.Daily-b.UsedToday, 0), h.over(&b.OwnHours, from, tonight)
	if h.position >= b.End {
		filled = 0
	}
	if math.IsInf(b.Total, 1) {
		switch {
		case b.End <= h.dayStart, h.over(&b.OwnHours, max(h.dayStart, b.Start), tonight):
			return 0
		case doneForToday:
			return today
		}
		return today * (1 - filled)
	}
	if h.over(&b.OwnHours, from, b.End) {
		filled = 0
	}
	left := max(b.Total-b.Used, 0)
	reachable := left
	if !math.IsInf(b.Daily, 1) {
		if doneForToday {
			today = 0
		}
		reachable = min(left, today+h.laterDays(b)*b.Daily)
	}
	return left - reachable*filled
}
