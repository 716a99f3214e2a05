package pacing

// Hours learns when a budget's day ends. Its arms may be offered only in office hours, say, and a plan
// that counted on the session's evening traffic would leave that part unspent.
type Hours struct {
	Day int32 `msg:"1,omitempty"`
	// Last is the end of the last hour with an offer, from 1 to 24: on Day, and on the two days before it
	// that had any. It is counted back from the day's end, so that a change of the clocks does not move it.
	Last [3]int8 `msg:"2"`
}

// Offer notes that a budget's arms have been offered now, and says whether that is news.
func (h *Horizon) Offer(hours *Hours) bool {
	last := int8(max(24-(h.dayEnd-1-h.position)/hour, 1))
	if h.byRounds || hours.Day == h.Today && hours.Last[0] == last {
		return false
	}
	if hours.Day != h.Today {
		hours.Day, hours.Last[1], hours.Last[2] = h.Today, hours.Last[0], hours.Last[1]
	}
	hours.Last[0] = last
	return true
}

// closing returns when a budget's offers will end today. It takes two days that ended early, as one
// may have been an outage; and an offer after that time opens the rest of the day.
func (h *Horizon) closing(hours Hours) int64 {
	past := hours.Last[:2]
	if hours.Day == h.Today {
		past = hours.Last[1:]
	}
	closing := h.dayEnd - int64(24-max(past[0], past[1]))*hour
	if past[1] == 0 || h.position >= closing {
		return h.dayEnd
	}
	return closing
}
