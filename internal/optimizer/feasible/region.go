// Package feasible has the set of allocations that a round allows, and the projection onto it.
package feasible

import (
	"slices"

	"example.com/paceline/internal/optimizer/internal/numeric"
)

// Region is the set {Min <= x <= Max, sum x <= Slots}, within the budgets' constraints.
type Region struct {
	Min, Max    []float64
	Slots       float64
	Constraints []Constraint
	// Fill asks to reach Slots too, as far as the rest of the region allows.
	Fill bool
}

// EvenShares writes to dst each arm's share if the slots, and each budget's money, were split equally. It is
// the unit in which arms of different sizes compare.
func (r *Region) EvenShares(dst []float64) []float64 {
	open := 0.0
	for _, ceiling := range r.Max {
		if ceiling > 0 {
			open++
		}
	}
	for arm := range dst {
		dst[arm] = min(r.Slots/max(open, 1), 1)
	}
	for _, constraint := range r.Constraints {
		for k, arm := range constraint.Arms {
			if cost := constraint.Costs[k]; cost > 0 && constraint.Target > 0 {
				dst[arm] = max(min(dst[arm], constraint.Target/float64(len(constraint.Arms))/cost), numeric.LeastShare)
			}
		}
	}
	return dst
}

// Constraint is one budget's bound on a round: sum_k Costs[k] x[Arms[k]] <= Target. Costs are not
// negative, and Target may be infinite. Constraints come before floors where the two conflict.
type Constraint struct {
	Arms   []int
	Costs  []float64
	Target float64
	// Goal asks to reach Target too, as far as the rest of the region allows.
	Goal bool
	// Behind is the part of its plan that a goal has missed. Of goals in conflict, the furthest behind wins.
	Behind float64
	// Trial says that Target is spent only to find out whether any of the arms would pay.
	Trial bool
}

// Cost returns what x spends of the budget.
func (c *Constraint) Cost(x []float64) float64 {
	cost := 0.0
	for k, arm := range c.Arms {
		cost += c.Costs[k] * x[arm]
	}
	return cost
}

// Enforce shrinks x until the constraint holds: towards the floors, and below them if they cost too much.
func (c *Constraint) Enforce(x, floors []float64) {
	cost := c.Cost(x)
	if cost <= c.Target {
		return
	}
	base := 0.0
	for k, arm := range c.Arms {
		base += c.Costs[k] * min(x[arm], floors[arm])
	}
	for k, arm := range c.Arms {
		switch floor := min(x[arm], floors[arm]); {
		case c.Costs[k] == 0:
		case base >= cost || base > c.Target:
			x[arm] = floor * c.Target / base
		default:
			x[arm] = floor + (x[arm]-floor)*(c.Target-base)/(cost-base)
		}
	}
}

// YieldFloors lowers Min towards the owner's floors, until the slots and every constraint can pay for it.
func (r *Region) YieldFloors(owners []float64) {
	for _, constraint := range r.withSlots() {
		cost, owed := constraint.Cost(r.Min), constraint.Cost(owners)
		if cost <= max(constraint.Target, owed) {
			continue
		}
		kept := max(constraint.Target-owed, 0) / (cost - owed)
		for k, arm := range constraint.Arms {
			if constraint.Costs[k] > 0 {
				r.Min[arm] = owners[arm] + kept*(r.Min[arm]-owners[arm])
			}
		}
	}
}

// withSlots returns the constraints, and last the bound on the sum of the shares.
func (r *Region) withSlots() []Constraint {
	slots := SlotConstraint(len(r.Max), r.Slots)
	slots.Goal = r.Fill
	return append(slices.Clip(r.Constraints), slots)
}

// SlotConstraint returns sum x <= slots, over n arms.
func SlotConstraint(n int, slots float64) Constraint {
	c := Constraint{Arms: make([]int, n), Costs: slices.Repeat([]float64{1}, n), Target: slots}
	for arm := range c.Arms {
		c.Arms[arm] = arm
	}
	return c
}
