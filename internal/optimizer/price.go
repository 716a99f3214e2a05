package optimizer

import "math"

// Price is one budget's dual variable for picks, after Balseiro, Lu and Mirrokni's dual descent.
// Its level rises with spend and falls with the plan, and the price is about exponential in the
// level, so it needs no units. The level is worked out when it is needed, from what has happened
// since the budget's last pick: a request does no work for budgets that it does not touch.
type Price struct {
	// Level follows the market. Rush corrects it as the period's money runs out, and lapses with it.
	Level float64 `cbor:"1,keyasint,omitempty"`
	Rush  float64 `cbor:"2,keyasint,omitempty"`
	// Squares is the fading sum of squared costs, which sets the step.
	Squares float64 `cbor:"3,keyasint,omitempty"`
	// Worst is the mean worst cost of the last Picks.
	Worst float64 `cbor:"4,keyasint,omitempty"`
	Picks float64 `cbor:"5,keyasint,omitempty"`
	// Spent and Planned are fading sums, whose ratio tells how much of the pace is being met.
	Spent   float64 `cbor:"6,keyasint,omitempty"`
	Planned float64 `cbor:"7,keyasint,omitempty"`
}

// Drift is what has happened to a budget since its price last moved.
type Drift struct {
	Spent, Planned float64
	// Left is what remains for the period.
	Left      float64
	NewPeriod bool
	// Goal lets the price go below zero.
	Goal bool
}

const (
	priceStep = 0.6
	rushStep  = 2
	// knee is the toll, as a share of a typical reward, below which it is linear in the level.
	knee = 0.05
	// maxLevel keeps a toll within about 4,000 typical rewards.
	maxLevel = 12
	// squaresMemory, in costs, keeps the step from vanishing in a session that never ends.
	squaresMemory = 1_000_000
)

// After returns the price moved on by the drift. worst is the worst cost of the pick at hand.
func (p Price) After(d Drift, worst float64) Price {
	if p.Picks == 0 {
		p.Worst = max(worst, 1)
	}
	if d.NewPeriod {
		p.Rush = 0
	}
	least, excess := 0.0, d.Spent-d.Planned
	if d.Goal {
		least = -maxLevel
	}
	p.Level = clip(p.Level+priceStep*excess/math.Sqrt(p.Squares+p.Worst*p.Worst), least, maxLevel)
	p.Rush = clip(p.Rush+rushStep*excess/(d.Left+p.Worst), least-p.Level, maxLevel-p.Level)
	kept := 1 / (1 + d.Planned/(d.Left/10+p.Worst))
	p.Spent, p.Planned = kept*(p.Spent+d.Spent), kept*(p.Planned+d.Planned)
	return p
}

// Toll is the price of a typical pick, as a multiple of a typical reward.
func (p *Price) Toll() float64 {
	if p.Level+p.Rush == 0 {
		return 0
	}
	grown := math.Exp(p.Level + p.Rush)
	return knee * (grown - 1/grown) / 2
}

// Pick counts a pick, worth that multiple of a typical reward. A first pick that comes ahead of the
// plan sets the price at once: a small budget would be gone before the steps got there.
func (p *Price) Pick(worst, worth float64, d Drift) {
	if p.Picks == 0 && d.Planned < worst {
		p.Level, p.Rush = min(math.Asinh(max(worth, 0)*(1-d.Planned/worst)/knee), maxLevel), 0
	}
	p.Picks = min(p.Picks+1, costMemory)
	p.Worst = max(p.Worst+(worst-p.Worst)/p.Picks, 1e-3)
}

// Pay counts a cost towards the step.
func (p *Price) Pay(cost float64) { p.Squares += cost*cost - p.Squares/squaresMemory }

// Filled is the share of its pace that a goal can expect: all of it, until its subsidy is many
// times a typical reward and it still lags.
func (p *Price) Filled() float64 {
	if p.Level+p.Rush > -maxLevel/2 || p.Planned <= 0 {
		return 1
	}
	return clip(p.Spent/p.Planned, 0, 1)
}
