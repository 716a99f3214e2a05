package decision

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/paceline/internal/fault"
	"example.com/paceline/internal/optimizer/objective"
)

// Update is what is new in a report, checked, and with its vectors by the arms' indices.
type Update struct {
	Results []Result
	// Sums are costs of the whole decision.
	Sums     []Charge
	Function *objective.Function
	Gradient *Gradient
	// Described are the arms that a slate's function or gradient tells of.
	Described []int
	// More says that more cost will follow.
	More     bool
	Receipts []Receipt
}

// Size is that of its function or gradient, in the unit of rewards. A gradient vanishes at an optimum, and the value
// beside it does not.
func (u *Update) Size() float64 {
	if u.Function != nil {
		return u.Function.Size()
	}
	return max(floats.Norm(u.Gradient.AtAllocation, 1), math.Abs(u.Gradient.Value))
}

// Result is the outcome of one position.
type Result struct {
	Position              int
	Reward                float64
	Charges               []Charge
	Unused, Lost, Clicked bool
	MinBidToWin           int64
}

// Charge is a cost in one resource. Only a sum may have a gradient.
type Charge struct {
	Resource int
	Amount   int64
	Gradient []float64
}

// FindCharge returns the charge in a resource, or nil.
func FindCharge(charges []Charge, resource int) *Charge {
	for i := range charges {
		if charges[i].Resource == resource {
			return &charges[i]
		}
	}
	return nil
}

// Shown says that the arm was acted on.
func (r *Result) Shown() bool { return !r.Unused && !r.Lost }

// Valued says that the update holds a reward function or its gradient.
func (u *Update) Valued() bool { return u.Function != nil || u.Gradient != nil }

// OnlyUnused says that the update does nothing but call arms unused.
func (u *Update) OnlyUnused() bool {
	used := func(r Result) bool { return !r.Unused }
	return !u.Valued() && len(u.Sums) == 0 && !slices.ContainsFunc(u.Results, used)
}

// Note flags the arm of one result as reported and, if it was, as shown.
func (d *Decision) Note(result *Result) {
	d.Set(result.Position, Reported)
	if result.Shown() {
		d.Set(result.Position, Shown)
	}
}

// Record notes in a decision that an update has been applied. The books and the learner come first, as they
// need to know what it was like before.
func (d *Decision) Record(u *Update) {
	for i := range u.Results {
		d.Note(&u.Results[i])
	}
	for position := 0; u.More && position < len(d.Shares); position++ {
		d.Set(position, Piecemeal)
	}
	d.Valued = d.Valued || u.Valued()
	d.Receipts = append(d.Receipts, u.Receipts...)
	slices.SortFunc(d.Receipts, byKey)
}

// News says which parts of a report have not been applied before.
type News struct {
	// Outcomes are places in the report, and Whole stands for the rest of it.
	Outcomes []int
	Whole    bool
}

// All says that nothing in the report had been applied before.
func (n News) All(report *Report) bool {
	return len(n.Outcomes) == len(report.Outcomes) && n.Whole == report.whole()
}

// Update returns what is new in a report on one of a register's decisions, or nil if nothing is.
func (r *Resolver) Update(d *Decision, report *Report, register *Register) (*Update, News, error) {
	u := &r.update
	*u = Update{Results: u.Results[:0], Sums: u.Sums[:0], More: report.More, Receipts: u.Receipts[:0]}
	if err := r.locate(d, report.Outcomes); err != nil {
		return nil, News{}, err
	}
	news, err := r.dropApplied(d, report)
	if err != nil || len(u.Receipts) == 0 {
		return nil, News{}, err
	}
	if !news.Whole {
		report = &Report{Outcomes: report.Outcomes}
	}
	r.charges = r.charges[:0]
	for k, place := range news.Outcomes {
		if err := r.fillResult(&u.Results[k], &report.Outcomes[place], report); err != nil {
			return nil, News{}, fault.Within("outcomes", place, err)
		}
	}
	for position := 0; report.Unused && position < len(d.Arms); position++ {
		u.Results = append(u.Results, Result{Position: position, Unused: true})
	}
	if report.valued() || len(report.Costs) > 0 {
		arms, err := register.vectorOrder(d)
		if err == nil {
			err = r.fillVectors(d, report, arms)
		}
		if err != nil {
			return nil, News{}, err
		}
	}
	return u, news, nil
}

// locate starts a result for each outcome, at its arm's position in the decision.
func (r *Resolver) locate(d *Decision, outcomes []Outcome) error {
	if len(outcomes) == 0 {
		return nil
	}
	defer r.seen.Drain()
	r.positions = append(r.positions, make([]int32, max(r.catalog.Arms.Len()-len(r.positions), 0))...)
	for position, arm := range d.Arms {
		r.positions[arm] = int32(position)
	}
	for i, arm := range r.findArms(len(outcomes), func(i int) string { return outcomes[i].Arm }) {
		id, position := outcomes[i].Arm, int(r.positions[max(arm, 0)])
		switch {
		case position >= len(d.Arms) || d.Arms[position] != arm:
			return fault.Within("outcomes", i, fault.Invalid("arm_id", "%.80q is not in this decision", id))
		case !r.seen.Add(position):
			return fault.Within("outcomes", i, fault.Invalid("arm_id", "%q is given twice", id))
		}
		r.update.Results = append(r.update.Results, Result{Position: position})
	}
	return nil
}
