package session

import (
	"math"
	"slices"
	"time"

	"example.com/paceline/internal/packed"
	"example.com/paceline/internal/store"
)

// retention says which settled decisions are still stored.
type retention struct {
	// Floor is the watermark by number: rows below it are deleted. It never goes back.
	Floor int64  `cbor:"1,keyasint,omitempty"`
	Marks []mark `cbor:"2,keyasint,omitempty"`
	// Marked is when the last mark was made.
	Marked int64 `cbor:"3,keyasint,omitempty"`
	// The watermark by time stands still until Grace.
	Grace int64 `cbor:"4,keyasint,omitempty"`
}

// mark says that the decisions below a number were made by a time, and that none from that number
// on needs an order of arms from before Order.
type mark struct {
	Below int64 `cbor:"1,keyasint"`
	Time  int64 `cbor:"2,keyasint"`
	Order int64 `cbor:"3,keyasint,omitempty"`
}

// Rows are deleted in steps of a sixteenth of the window, as a store pays for each range it clears.
const (
	marksPerWindow = 16
	leastClearStep = int64(15 * time.Second)
)

// advance moves the clock on to a time that is not before it. What expires does so in the order in
// which it fell due, so the result does not depend on how often the clock is moved.
func (s *Session) advance(now int64) error {
	s.header.Clock = now
	s.horizon.Move(now, s.header.Rounds)
	for s.open.Len() > 0 && s.open.queue[0].due <= now {
		if err := s.expire(s.open.queue[0]); err != nil {
			return err
		}
	}
	s.header.Closed = s.closedAt(now)
	s.dropSettled()
	s.dropRequests()
	return nil
}

func (s *Session) expire(entry *openDecision) error {
	d, err := s.decodeDecision(entry.number, entry.row)
	if err != nil {
		return err
	}
	if d.HoldUntil == entry.due {
		if err := s.lapse(d); err != nil {
			return err
		}
	}
	if d.CountAt == entry.due {
		s.countWaiting(d)
	}
	s.save(d)
	return nil
}

// closedAt returns the watermark as it will be at a time.
func (s *Session) closedAt(now int64) int64 {
	if now < s.retention.Grace {
		return s.header.Closed
	}
	return max(s.header.Closed, now-int64(s.config.Spec.FeedbackWindow))
}

func (s *Session) present() mark {
	return mark{Below: s.header.Decisions, Time: s.header.LastDecided, Order: s.config.OrderSince}
}

// markRetention is called before each decision.
func (s *Session) markRetention() {
	r := &s.retention
	if s.header.Clock-r.Marked < max(int64(s.config.Spec.FeedbackWindow)/marksPerWindow, leastClearStep) {
		return
	}
	if r.Marked = s.header.Clock; s.header.Decisions > r.Floor {
		r.Marks = append(r.Marks, s.present())
	}
	s.changes.mark(retentionRow)
}

// oldest returns the next step in which rows will be deleted, and whether there is one. The last
// step waits a little, in case more decisions come to join it.
func (s *Session) oldest() (step mark, closed int64, ok bool) {
	if marks := s.retention.Marks; len(marks) > 0 {
		return marks[0], marks[0].Time, true
	}
	return s.present(), s.header.LastDecided + leastClearStep, s.header.Decisions > s.retention.Floor
}

func (s *Session) dropSettled() {
	r := &s.retention
	for step, closed, ok := s.oldest(); ok && closed < s.header.Closed; step, closed, ok = s.oldest() {
		if step.Below > r.Floor {
			s.changes.clear = append(s.changes.clear, store.Range{From: numberedKey(settledRows, r.Floor), To: numberedKey(settledRows, step.Below)})
		}
		if step.Order > 0 && s.config.Spec.Action == Slate {
			s.changes.clear = append(s.changes.clear, store.Range{From: orderRows, To: numberedKey(orderRows, step.Order)})
		}
		r.Floor, r.Marks = step.Below, r.Marks[min(1, len(r.Marks)):]
		s.changes.mark(retentionRow, headerRow)
	}
}

// Due returns when Tick will next have something to do.
func (s *Session) Due() int64 {
	due := int64(math.MaxInt64)
	if s.config.Spec.ReplayClock {
		return due
	}
	if s.open.Len() > 0 {
		due = s.open.queue[0].due
	}
	if _, closed, ok := s.oldest(); ok {
		due = min(due, max(closed+int64(s.config.Spec.FeedbackWindow)+1, s.retention.Grace))
	}
	if flight := s.config.Spec.Flight; s.hasGoal && flight != nil && (flight.End == 0 || s.header.Clock < flight.End) {
		due = min(due, s.header.Clock+goalWatch)
	}
	return min(due, s.header.Requests.due())
}

// goalWatch is how long a session with a goal is left alone. It falls behind fastest when no call
// comes, and its metrics must show that.
const goalWatch = int64(15 * time.Minute)

// rememberOrder keeps the outgoing order of arms for the slates that were decided under it, as a
// reward function may yet be reported in that order.
func (s *Session) rememberOrder(next *config) {
	if s.config.Spec.Action == Slate && s.header.Decisions > s.config.OrderSince {
		s.changes.put(numberedKey(orderRows, s.config.OrderSince), encode(counts(s.order)))
	}
	next.OrderSince = s.header.Decisions
}

// orderOf returns the slots that a report's dense vectors refer to.
func (s *Session) orderOf(d *decision) ([]int, error) {
	order := d.Arms
	if s.config.Spec.Action == Slate {
		if d.Order == s.config.OrderSince {
			return s.order, nil
		}
		if found, err := s.readInto(numberedKey(orderRows, d.Order), &order); err != nil {
			return nil, err
		} else if !found {
			return nil, damaged("the arms of decision %d are missing", d.number)
		}
	}
	if slices.EqualFunc(order, s.order, func(a int64, b int) bool { return a == int64(b) }) {
		return s.order, nil
	}
	slots := make([]int, len(order))
	for i, slot := range order {
		if slots[i] = int(slot); slot >= int64(len(s.arms)) {
			return nil, damaged("decision %d names an unknown arm", d.number)
		}
	}
	return slots, nil
}

func counts(values []int) packed.Counts {
	converted := make(packed.Counts, len(values))
	for i, v := range values {
		converted[i] = int64(v)
	}
	return converted
}
