package allocate

import (
	"sync"

	"example.com/paceline/internal/budget"
	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/optimizer/spend"
)

// leastTelling is the smallest hold whose cost, once rounded, still tells an arm's price.
const leastTelling = 10

// settled is what a report, or a timeout, did to a decision's hold on one resource.
type settled struct {
	*budget.Settlement
	decision *decision.Decision
	// maxCosts are the arms' own, and model is what was known of costs before.
	maxCosts []float64
	model    *spend.Model
}

// lesson is what a settlement teaches a cost model.
type lesson struct {
	// slopes and maxCosts are by arm. observed says that some slope is news.
	slopes, maxCosts []float64
	observed         bool
	// expected is what the model made of the holds that closed, and predicted what the slopes do.
	held, expected, predicted, actual float64
}

var lessons = sync.Pool{New: func() any { return new(lesson) }}

// LearnCosts takes in what a decision's holds came to.
func (l *Learner) LearnCosts(d *decision.Decision, settlements []budget.Settlement) {
	taught := lessons.Get().(*lesson)
	defer lessons.Put(taught)
	for i := range settlements {
		resource := settlements[i].Hold.Resource
		l.awaitCosts(d, &settlements[i])
		s := settled{&settlements[i], d, l.maxCosts[resource], l.pacer.Costs.Edit(resource)}
		if l.isPaced() && s.Sum == nil && !s.TimedOut {
			s.screenArms(l.screen(resource))
		}
		l.learnLesson(taught, &s)
		l.staleCosts = true
		if l.isPaced() && !s.screenWhole(l.screen(resource), taught) {
			continue
		}
		closed := taught.expected+taught.predicted > 0
		if l.isPaced() && closed && l.screen(resource).Risen(taught.expected, taught.actual) {
			s.model.Forget()
		}
		if taught.observed {
			s.model.ObserveSlopes(taught.slopes, taught.maxCosts)
		}
		s.model.Level.Observe(taught.predicted, taught.actual)
		s.model.Holds.Observe(taught.held, taught.actual)
	}
}

func (l *Learner) screen(resource int) *spend.Screen {
	all := &l.History.Plays.CostScreens
	*all = append(*all, make([]spend.Screen, max(resource+1-len(*all), 0))...)
	return &(*all)[resource]
}

// maxCost returns what a full share at a position could have cost.
func (s *settled) maxCost(position int) float64 {
	if len(s.Hold.MaxCosts) > 0 {
		return float64(s.Hold.MaxCosts[position])
	}
	return s.maxCosts[s.decision.Arms[position]]
}

// expected returns what the model makes of the share at a position.
func (s *settled) expected(position int, level float64) float64 {
	return level * s.model.Fraction(s.decision.Arms[position]) * s.maxCost(position) * s.decision.Shares[position]
}

// closes says that nothing is left of a position's hold.
func (s *settled) closes(position int) bool {
	return s.Arms[position].Freed > 0 && (s.Hold.Amounts[position] == 0 || s.TimedOut)
}

// tells says that the settlement gives a position's whole cost, and so its price.
func (s *settled) tells(position int) bool {
	whole := s.Sum == nil && s.closes(position) && !s.decision.Has(position, decision.Piecemeal)
	return whole && s.Arms[position].Freed >= leastTelling && s.decision.Shares[position] > 0
}

// gradient returns the cost's, if the caller gave it.
func (s *settled) gradient() []float64 {
	if s.Sum == nil {
		return nil
	}
	return s.Sum.Gradient
}

func (l *Learner) learnLesson(dst *lesson, s *settled) {
	d, gradient, level, zeros := s.decision, s.gradient(), s.model.Level.Ratio(1, 1), l.catalog.Arms.Len()
	*dst = lesson{
		slopes:   append(dst.slopes[:0], make([]float64, zeros)...),
		maxCosts: append(dst.maxCosts[:0], make([]float64, zeros)...),
		observed: len(gradient) > 0,
	}
	if s.Sum != nil {
		dst.actual = float64(s.Sum.Amount)
	}
	for position, arm := range d.Arms {
		if d.Has(position, notRun) || s.maxCosts[arm] == 0 && !l.catalog.Limited(arm, s.Hold.Resource) {
			continue
		}
		share := d.Shares[position]
		dst.maxCosts[arm] = s.maxCost(position)
		switch {
		case len(gradient) > 0:
			dst.slopes[arm] = gradient[arm]
		case s.tells(position):
			dst.slopes[arm], dst.observed = float64(s.Arms[position].Cost)/share, true
		default:
			dst.slopes[arm] = s.model.Fraction(arm) * dst.maxCosts[arm]
		}
		if s.closes(position) {
			dst.expected += s.expected(position, level)
			dst.predicted += dst.slopes[arm] * share
		}
		dst.held += float64(s.Arms[position].Freed)
		dst.actual += float64(s.Arms[position].Cost)
	}
}

// screenArms sets aside the arms whose costs were far from their plans, as if the request had left them out. They
// did not run at their shares, so neither their costs nor their rewards are learnt from.
func (s *settled) screenArms(screen *spend.Screen) {
	d, level := s.decision, s.model.Level.Ratio(1, 1)
	for position, arm := range s.Arms {
		if !s.tells(position) || d.Has(position, decision.Unused|decision.Counted) {
			continue
		}
		if screen.Judge(d.Number, s.expected(position, level), float64(arm.Freed), float64(arm.Cost)) {
			d.Set(position, decision.Ineligible)
		}
	}
}

// screenWhole corrects a lesson for silence or a late cost. It says whether the lesson is to be believed: one sum or
// gradient that is far off is not.
func (s *settled) screenWhole(screen *spend.Screen, taught *lesson) (believed bool) {
	d, aside := s.decision, false
	switch {
	case s.TimedOut:
		taught.actual = screen.Await(taught.expected)
		if taught.actual > 0 {
			taught.observed, taught.predicted = false, taught.expected/s.model.Level.Ratio(1, 1)
		}
	case taught.held == 0:
		taught.actual = screen.Arrive(taught.actual)
	case s.Sum != nil && s.Hold.Sum() == 0 && !d.Has(0, decision.Piecemeal):
		aside = screen.Judge(d.Number, taught.expected, taught.held, taught.actual)
	}
	for arm := 0; !aside && len(s.gradient()) > 0 && arm < len(taught.slopes); arm++ {
		aside = screen.Judge(d.Number, 0, taught.maxCosts[arm], taught.slopes[arm])
	}
	return !aside
}

// Restated corrects what an arm's cost taught. A figure that the screen would set aside corrects nothing.
func (l *Learner) Restated(d *decision.Decision, position, resource int, before, after int64) {
	l.awaitCost(d, position, resource, after-before)
	arm, model := d.Arms[position], l.pacer.Costs.Edit(resource)
	s := settled{&budget.Settlement{Hold: decision.FindHold(d.Holds, resource)}, d, l.maxCosts[resource], model}
	held := d.Shares[position] * s.maxCost(position)
	if d.Has(position, notRun) || held == 0 {
		return
	}
	if l.screen(resource).Judge(d.Number, s.expected(position, model.Level.Ratio(1, 1)), held, float64(after)) {
		return
	}
	change := min(float64(after), model.Credible(held)) - min(float64(before), model.Credible(held))
	if arm < len(model.Fractions) && held >= leastTelling && !d.Has(position, decision.Piecemeal) {
		model.Fractions[arm] = max(model.Fractions[arm]+change/held/model.Reports, 0)
	} else {
		model.Level.Observe(0, change)
	}
	model.Holds.Observe(0, change)
	l.staleCosts = true
}
