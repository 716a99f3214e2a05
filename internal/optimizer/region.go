package optimizer

// Region is the set {Min <= x <= Max, sum x <= Slots}, cut by budgets.
type Region struct {
	Min, Max []float64
	Slots    float64
	Cuts     []Cut
}

// Cut is one budget's bound on a round: sum_k Costs[k] x[Arms[k]] <= Target. Costs are not
// negative, and Target may be infinite. Cuts come before floors where the two conflict.
type Cut struct {
	Arms   []int
	Costs  []float64
	Target float64
	// Goal asks to reach Target too, as far as the rest of the region allows.
	Goal bool
	// Behind is the part of its plan that a goal has missed. Of goals in conflict, the furthest behind wins.
	Behind float64
}

// Cost returns what x spends of the budget.
func (c *Cut) Cost(x []float64) float64 {
	cost := 0.0
	for k, arm := range c.Arms {
		cost += c.Costs[k] * x[arm]
	}
	return cost
}
