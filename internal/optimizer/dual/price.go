// Package dual has the dual prices for picks: of budgets, of bounds on shares, and of max-min fairness.
package dual

import (
	"cmp"
	"math"

	"example.com/paceline/internal/optimizer/internal/numeric"
)

// Price is one budget's dual variable for picks, after Balseiro, Lu and Mirrokni's dual descent, which steps by what
// was spent less what was planned. Here the step is on a log scale and adapts to the costs, so it needs no units:
//
//	Level      += levelStep (spent - planned) / sqrt(sum of cost^2 + (open + size) size)
//	Correction += correctionStep (spent - planned) / (left + size)
//	price       = knee sinh(Level + Correction), in typical rewards for a typical pick
//
// It is worked out when it is needed, from what has happened since the budget's last pick: a request does no work for
// budgets that it does not touch.
type Price struct {
	// Level follows the market. Correction corrects it as the period's money runs out, and lapses with it.
	Level      float64
	Correction float64
	// Squares is the fading sum of squared costs, which sets the step.
	Squares float64
	// Worst is the mean worst cost of the last Picks.
	Worst float64
	Picks float64
	// Spent and Planned are fading sums, whose ratio tells how much of the pace is being met.
	Spent   float64
	Planned float64
	// Lead is how far the period's spend has run ahead of its pace.
	Lead float64
	// Paid is the sum of the costs in Squares, and Size their typical size.
	Paid float64
	Size float64
	// Overspend is the spend beyond overspendPace times the plan, since the level last had cause to be stale:
	// a new period or plan, or a time at its floor. It sinks out of reach while the level is right.
	Overspend float64
	// Peak is the highest level at which a recent period or plan ended.
	Peak float64
}

// Progress is what has happened to a budget since its price last moved.
type Progress struct {
	Spent, Planned float64
	// Left is what remains for the period.
	Left float64
	// Open is what the open holds are expected to cost.
	Open      float64
	NewPeriod bool
	// Goal lets the price go below zero, and Behind, the part of its plan that it has missed, further.
	Goal   bool
	Behind float64
}

// All were set by trial on the scenario tests.
const (
	// A larger levelStep finds the market's price sooner, and makes it noisier, which buys worse picks. A larger
	// correctionStep ends a period closer to its limit, at the same cost.
	levelStep, correctionStep = 0.6, 2
	// knee is the price below which it is linear in the level, so that it can reach zero. A lower one resolves
	// smaller prices, and takes more steps to leave zero.
	knee = 0.05
	// maxLevel keeps a price within about 4,000 typical rewards.
	maxLevel = 12
	// A goal's subsidy reaches 75 typical rewards, and up to 550 as it falls behind. Goals that cannot
	// all be met therefore miss by equal parts.
	goalLevel, behindLevels = 8, 2
	// goalMargin is the standard deviations by which a goal aims ahead, as its last requests may not come.
	// More meets more goals, and ends them earlier.
	goalMargin = 2
	// squaresMemory, in costs, keeps the step from vanishing in a session that never ends.
	squaresMemory = 1_000_000
	// Spend that passes overspendPace times the plan by overspendCosts typical costs restarts the step. Chance does
	// that about once in exp(0.76 * overspendCosts) tries (Page's CUSUM); lower values restart on noise.
	overspendPace, overspendCosts = 1.5, 12
	// worstMemory is how many picks the mean worst cost rests on.
	worstMemory = 10_000
	// peakFade, in levels a day, lets the peak outlast a loose weekend, but not a loose month.
	peakFade = 0.1
)

// Advance moves the price on by what has happened. worst is the worst cost of the pick at hand.
func (p *Price) Advance(d *Progress, worst float64) {
	if p.Picks == 0 {
		p.Worst = max(worst, 1)
	}
	if d.NewPeriod {
		p.Peak = max(p.Peak-peakFade, 0)
		p.Replan()
	}
	least, aim, size := 0.0, d.Planned, p.CostSize()
	if d.Goal {
		least = -goalLevel - behindLevels*d.Behind
		aim *= 1 + goalMargin*math.Sqrt(size/(d.Left+size))
	}
	p.Lead = max(p.Lead+d.Spent-aim, -d.Left/2)
	// Near its allowance a budget is rationed, and so keeps to its pace however low its price is.
	// Counting less of the plan then lets the price go on rising, until it does the choosing again.
	excess := d.Spent - aim*numeric.Clip(2-2*p.Lead/p.allowance(d), 0, 1)
	p.watchOverspend(d, aim, p.Level <= least)
	// The pace grows without bound in a period's last moments. The level outlasts them, so it counts no more as
	// unspent than there is.
	lasting := max(excess, min(d.Spent, 0)-d.Left-size)
	p.Level = numeric.Clip(p.Level+levelStep*lasting/math.Sqrt(p.Squares+(d.Open+size)*size), least, maxLevel)
	p.Correction = numeric.Clip(p.Correction+correctionStep*excess/(d.Left+size), least-p.Level, maxLevel-p.Level)
	kept := 1 / (1 + d.Planned/(d.Left/10+size))
	p.Spent, p.Planned = kept*(p.Spent+d.Spent), kept*(p.Planned+d.Planned)
}

// Replan readies the price for a new period or plan. The level stays, as the best guess.
func (p *Price) Replan() {
	p.Correction, p.Lead, p.Overspend = 0, 0, 0
	p.Peak = max(p.Peak, p.Level)
}

// watchOverspend goes back to the peak, with a large step, when a stale level lets spend run far ahead. The
// step shrinks with every cost, so after a day with money to spare the climb would take most of the next.
func (p *Price) watchOverspend(d *Progress, aim float64, atFloor bool) {
	p.Overspend += d.Spent - overspendPace*aim
	if atFloor {
		// Some credit is kept, or traffic that comes in bursts would look like overspending.
		p.Overspend = max(p.Overspend, -math.Sqrt(p.Squares))
	}
	size := p.CostSize()
	overspend := p.Overspend
	if overspend > 0 && p.Lead > p.allowance(d)-size {
		// Rationing has begun, and hides the rest. It lets a pick through just short of the allowance.
		overspend = max(overspend, p.Lead)
	}
	if overspend <= overspendCosts*size+math.Sqrt(d.Open*size) {
		return
	}
	if kept := overspend * size / p.Squares; kept < 1 {
		p.Squares *= kept
		p.Paid *= kept
	}
	if p.Peak > 0 {
		p.Level = max(p.Level, p.Peak)
	}
	p.Overspend = -d.Left
}

// CostSize is the size of a typical cost. For a bid it can be far below the worst cost.
func (p *Price) CostSize() float64 { return cmp.Or(p.Size, p.Worst) }

// allowance is the lead that chance explains: one cost, 2% of what is left, and half a standard deviation.
func (p *Price) allowance(d *Progress) float64 {
	size := p.CostSize()
	return size + d.Left/50 + math.Sqrt(size*d.Left)/2
}

// Ahead says that the budget must wait for its plan, whatever a pick is worth. A price alone takes
// too many picks to outgrow a spike in traffic, a floor or another budget's subsidy.
func (p *Price) Ahead(d *Progress) bool { return p.Lead > p.allowance(d) }

// Relative is the price of a typical pick, as a multiple of a typical reward.
func (p *Price) Relative() float64 {
	if p.Level+p.Correction == 0 {
		return 0
	}
	grown := math.Exp(p.Level + p.Correction)
	return knee * (grown - 1/grown) / 2
}

// Binds says that the price is what holds spend to its pace: it is above zero, and spend lags no more than a fifth
// and two standard deviations.
func (p *Price) Binds() bool {
	return p.Relative() > 0 && p.Spent+2*math.Sqrt(p.CostSize()*p.Planned/2) >= 0.8*p.Planned
}

// Pick counts a pick, worth that multiple of a typical reward. A first pick that comes ahead of the
// plan sets the price at once: a small budget would be gone before the steps got there.
func (p *Price) Pick(worst, worth float64, d *Progress) {
	if p.Picks == 0 && d.Planned < worst {
		p.Level, p.Correction = min(math.Asinh(max(worth, 0)*(1-d.Planned/worst)/knee), maxLevel), 0
	}
	p.Picks = min(p.Picks+1, worstMemory)
	p.Worst = max(p.Worst+(worst-p.Worst)/p.Picks, 1e-3)
}

// Pay counts a cost above zero towards the step.
func (p *Price) Pay(cost float64) {
	p.Squares += cost*cost - p.Squares/squaresMemory
	p.Paid += cost - p.Paid/squaresMemory
	// The worst cost is the first guess at the size, and gives way within a few costs.
	size := p.Squares / p.Paid
	count := 1 + p.Paid/size
	p.Size = size * math.Pow(max(p.Worst/size, 1), 1/(count*count))
}

// Filled is the share of its pace that a goal can expect: all of it, until its subsidy is many
// times a typical reward and it still lags.
func (p *Price) Filled() float64 {
	if p.Level+p.Correction > -maxLevel/2 || p.Planned <= 0 {
		return 1
	}
	return numeric.Clip(p.Spent/p.Planned, 0, 1)
}
