package session

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"example.com/paceline/internal/packed"
)

// hold returns the most that a decision can cost in one resource.
func (a *allocator) hold(d *decision, resource int, worst []float64) hold {
	h := hold{Resource: resource, Amounts: make(packed.Counts, len(a.order))}
	for part, slot := range a.order {
		if h.Amounts[part] = holdFor(d.Shares[part], worst[slot]); a.request.repriced {
			h.Worst = append(h.Worst, int64(worst[slot]))
		}
	}
	return h
}

// holdFor rounds up for each arm, as a caller who bills by the arm may do.
func holdFor(share, worst float64) int64 { return int64(math.Ceil(share * worst)) }

// fit shrinks x until its holds fit every budget, or says why nothing is left of it.
func (a *allocator) fit(x []float64, worst [][]float64) (reason EmptyReason) {
	for number := range a.budgets {
		b := &a.budgets[number]
		if b.spec == nil {
			continue
		}
		room, worst := b.Account.Room(b.spec.Limits, a.today()), worst[b.resource]
		for {
			held, exact := int64(0), 0.0
			for _, slot := range b.arms {
				held, exact = held+holdFor(x[slot], worst[slot]), exact+x[slot]*worst[slot]
			}
			if held <= room {
				break
			}
			reason = max(reason, a.cannotHold(b, held))
			shrink(x, worst, b.arms, min(float64(room)/exact, 1-1e-15))
		}
	}
	if floats.Sum(x) > 0 {
		return 0
	}
	return reason
}

// shrink scales a budget's arms down to shares that hold whole amounts. What one arm loses by
// rounding passes to the next, so that a small remainder is still spent.
func shrink(x, worst []float64, arms []int, by float64) {
	carry := 0.0
	for _, slot := range arms {
		if cost := worst[slot]; cost > 0 && x[slot] > 0 {
			exact := by*x[slot]*cost + carry
			whole := min(math.Floor(exact+1e-9), math.Ceil(x[slot]*cost))
			if carry, x[slot] = exact-whole, min(x[slot], whole/cost); x[slot]*cost > whole {
				x[slot] = math.Nextafter(x[slot], 0)
			}
		}
	}
}
