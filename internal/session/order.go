package session

import (
	"slices"

	"example.com/paceline/internal/packed"
)

type storedOrder struct {
	Slots packed.Counts `msg:"1"`
}

// rememberOrder keeps the outgoing order of arms for the slates that were decided under it, as a
// reward function may yet be reported in that order.
func (s *Session) rememberOrder(next *config) {
	if s.config.Spec.Action == Slate && s.header.Decisions > s.config.OrderSince {
		s.changes.put(numberedKey(orderRows, s.config.OrderSince), encode(&storedOrder{counts(s.order)}))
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
		var stored storedOrder
		if found, err := s.readInto(numberedKey(orderRows, d.Order), &stored); err != nil {
			return nil, err
		} else if !found {
			return nil, damaged("the arms of decision %d are missing", d.number)
		}
		order = stored.Slots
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
