package session

import (
	"cmp"
	"errors"

	"example.com/paceline/internal/allocate"
	"example.com/paceline/internal/budget"
	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/fact"
	"example.com/paceline/internal/journal"
)

// Adjust applies an adjustment once, and says whether it had been applied before.
func (s *Session) Adjust(adjustment *budget.Adjustment, now int64) (duplicate bool, err error) {
	if err := adjustment.Check(); err != nil {
		return false, err
	}
	if err := s.Tick(now); err != nil {
		return false, err
	}
	if duplicate, err := s.books.Applied(adjustment); duplicate || err != nil {
		return duplicate, err
	}
	f := &fact.Fact{Time: s.progress.Clock}
	if adjustment.IsRefund() {
		f.Refunded, err = s.planRefund(adjustment, now)
	} else if err = s.recall(adjustment.Budget); err == nil {
		f.Adjusted, err = s.books.PlanAdjustment(adjustment)
	}
	if err != nil {
		return false, err
	}
	s.journal.PutAdjustment(adjustment)
	return false, s.record(*f)
}

func (s *Session) planRefund(adjustment *budget.Adjustment, now int64) (*fact.Refunded, error) {
	d, err := s.register.Find(adjustment.Decision, s.progress.Clock)
	if errors.Is(err, decision.ErrWindowClosed) {
		// The caller may now refund by hand. Were the clock to step back, a retry must not refund again.
		return nil, cmp.Or[error](s.storeClock(now), budget.ErrRefundTooLate)
	} else if err != nil {
		return nil, err
	}
	refund := &fact.Refunded{Number: d.Number}
	if !s.register.IsOpen(d.Number) {
		refund.Settled = d
	}
	if adjustment.Resource != "" {
		refund.Position, refund.Restated, err = s.books.PlanRestatement(d, adjustment)
	} else {
		refund.Position, err = s.books.PlanRefund(d, adjustment.Arm)
	}
	return refund, err
}

func (s *Session) applyRefund(refund *fact.Refunded) error {
	d, err := s.register.Recall(refund.Number, refund.Settled)
	if err != nil {
		return err
	}
	var payers []int
	for payer := range s.books.Payers(d, refund.Position) {
		s.pacer.CatchUp(payer)
		payers = append(payers, payer)
	}
	if cost := refund.Restated; cost == nil {
		s.books.Refund(d, refund.Position)
	} else {
		before := s.books.Restate(d, refund.Position, cost)
		s.learner.(*allocate.Learner).Restated(d, refund.Position, cost.Resource, before, cost.Amount)
	}
	for _, payer := range payers {
		s.pacer.Replan(payer)
	}
	s.register.Save(d)
	return nil
}

// QuerySpend prepares to list spend. The query sees all that the session has done once a later checkpoint is durable.
func (s *Session) QuerySpend(filter journal.SpendFilter, now int64) (*journal.SpendQuery, error) {
	if filter.Budget != "" {
		if _, err := s.books.Resources([]string{filter.Budget}); err != nil {
			return nil, err
		}
	}
	// A day that is called final must stay so.
	if err := s.storeClock(now); err != nil {
		return nil, err
	}
	return journal.QuerySpend(filter, s.books.FirstOpenDay())
}

// NameResources fills in what the budgets of some spend rows count.
func (s *Session) NameResources(rows []journal.Spend) error {
	budgets := make([]string, len(rows))
	for i := range rows {
		budgets[i] = rows[i].Budget
	}
	resources, err := s.books.Resources(budgets)
	for i := range rows {
		rows[i].Resource = resources[rows[i].Budget]
	}
	return err
}
