package rpc

import (
	"cmp"
	"slices"
	"strings"

	pb "example.com/paceline/gen/paceline/v1"
	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/fault"
	"example.com/paceline/internal/feature"
	"example.com/paceline/internal/optimizer/objective"
	"example.com/paceline/internal/spec"
	"example.com/paceline/internal/status"
)

func (g *group) requestFromProto(dst *decision.Request, req *pb.DecideRequest) error {
	at, err := instantFromProto("time", req.GetTime())
	*dst = decision.Request{
		ID: req.GetRequestId(), UserID: req.GetUserId(), Time: at, Slots: int(req.GetSlots()), DryRun: req.GetDryRun(),
	}
	if req.GetCandidates() != nil || req.GetFeatures() != nil ||
		!g.readRequestLists(dst, req.ProtoReflect().GetUnknown()) {
		err = cmp.Or(err, g.requestListsFromProto(dst, req))
	}
	if req.GetPriceRule() != 0 || req.GetFloor() != 0 {
		c := converter{err}
		dst.Exchange = &decision.Exchange{
			FirstPrice: c.firstPrice("price_rule", req.GetPriceRule()), Floor: req.GetFloor(),
		}
		return c.err
	}
	return err
}

func (g *group) requestListsFromProto(dst *decision.Request, req *pb.DecideRequest) error {
	req, err := Decoded(req)
	first := len(g.candidates)
	for _, c := range req.GetCandidates().GetArms() {
		g.candidates = append(g.candidates, decision.Candidate{
			Arm: c.GetArmId(), Score: c.GetScore(), Scored: c.Score != nil, MaxCost: g.amountsFromProto(c.GetMaxCost()),
			Features: g.features.fromProto(c.GetFeatures(), feature.OfCandidate),
		})
	}
	dst.Listed, dst.Candidates = req.GetCandidates() != nil, slices.Clip(g.candidates[first:])
	dst.Features = g.features.fromProto(req.GetFeatures(), feature.OfRequest)
	return err
}

func (g *group) amountsFromProto(byResource map[string]int64) []spec.Amount {
	first := len(g.amounts)
	g.amounts = appendAmounts(g.amounts, byResource)
	return g.amountsSince(first)
}

func (g *group) amountsSince(first int) []spec.Amount {
	if len(g.amounts) == first {
		return nil
	}
	return slices.Clip(g.amounts[first:])
}

var emptyReasons = map[decision.EmptyReason]pb.EmptyReason{
	decision.NoCandidates:     pb.EmptyReason_EMPTY_REASON_NO_CANDIDATES,
	decision.Paused:           pb.EmptyReason_EMPTY_REASON_PAUSED,
	decision.Ended:            pb.EmptyReason_EMPTY_REASON_ENDED,
	decision.NotStarted:       pb.EmptyReason_EMPTY_REASON_NOT_STARTED,
	decision.NotScheduled:     pb.EmptyReason_EMPTY_REASON_NOT_SCHEDULED,
	decision.FrequencyCapped:  pb.EmptyReason_EMPTY_REASON_FREQUENCY_CAPPED,
	decision.BudgetExhausted:  pb.EmptyReason_EMPTY_REASON_BUDGET_EXHAUSTED,
	decision.BudgetHeld:       pb.EmptyReason_EMPTY_REASON_BUDGET_HELD,
	decision.HeldBackByPacing: pb.EmptyReason_EMPTY_REASON_PACING,
}

func answerToProto(a *decision.Answer) *pb.DecideResponse {
	reply := &pb.DecideResponse{
		DecisionId: a.ID, Round: a.Round, Revision: a.Revision, Allocation: a.Allocation, Probe: a.Probe,
		Held: amountsToProto(a.Held), EmptyReason: emptyReasons[a.Empty], UnknownArmIds: a.UnknownArms,
	}
	picks := make([]pb.Pick, len(a.Picks))
	reply.Picks = make([]*pb.Pick, len(picks))
	for i, pick := range a.Picks {
		picks[i].ArmId, picks[i].Propensity, picks[i].Bid = pick.Arm, pick.Propensity, pick.Bid
		picks[i].Price, reply.Picks[i] = pick.Price, &picks[i]
	}
	reply.Explanations = explanationsToProto(a.Explanations)
	return reply
}

func (g *group) reportFromProto(dst *decision.Report, req *pb.FeedbackRequest) (err error) {
	*dst = decision.Report{
		DecisionID: req.GetDecisionId(), ID: req.GetReportId(), Unused: req.GetUnused(), More: req.GetMore(),
	}
	if dst.Time, err = instantFromProto("time", req.GetTime()); err != nil {
		return err
	}
	if slopes := req.GetGradient(); slopes != nil {
		dst.Gradient = &decision.Gradient{
			Value: slopes.GetValue(), AtAllocation: slopes.GetAtAllocation(), AtProbe: slopes.GetAtProbe(),
		}
	}
	for resource, cost := range req.GetCosts() {
		amount := spec.Amount{Resource: resource, Amount: cost.GetAmount()}
		dst.Costs = append(dst.Costs, decision.Cost{Amount: amount, Gradient: cost.GetGradient()})
	}
	slices.SortFunc(dst.Costs, func(a, b decision.Cost) int { return strings.Compare(a.Resource, b.Resource) })
	if dst.Function, err = functionFromProto(req.GetFunction()); err != nil {
		return err
	}
	if len(req.GetOutcomes()) == 0 && g.readOutcomes(dst, req.ProtoReflect().GetUnknown()) {
		return nil
	}
	return g.outcomesFromProto(dst, req)
}

func (g *group) outcomesFromProto(dst *decision.Report, req *pb.FeedbackRequest) error {
	req, err := Decoded(req)
	first := len(g.outcomes)
	for _, o := range req.GetOutcomes() {
		g.outcomes = append(g.outcomes, decision.Outcome{
			Arm: o.GetArmId(), Reward: o.GetReward(), Costs: g.amountsFromProto(o.GetCost()),
			Unused: o.GetUnused(), Lost: o.GetLost(), Clicked: o.GetClicked(), MinBidToWin: o.GetMinBidToWin(),
		})
	}
	dst.Outcomes = slices.Clip(g.outcomes[first:])
	return err
}

func functionFromProto(f *pb.Function) (*objective.Function, error) {
	if f == nil {
		return nil, nil
	}
	function := &objective.Function{Linear: f.GetLinear(), Pairwise: f.GetPairwise()}
	for _, c := range f.GetCoverage() {
		arms := make([]int, len(c.GetArms()))
		for k, arm := range c.GetArms() {
			arms[k] = int(arm)
		}
		function.Coverage = append(function.Coverage, objective.Coverage{
			Weight: c.GetWeight(), Arms: arms, Probabilities: c.GetProbabilities(),
		})
	}
	scales, rates := f.GetSaturation().GetScale(), f.GetSaturation().GetRate()
	if len(scales) != len(rates) {
		return nil, fault.Invalid("function.saturation.rate", "has %d values, but scale has %d",
			len(rates), len(scales))
	}
	for arm, scale := range scales {
		function.Saturation = append(function.Saturation, objective.Saturation{
			Arm: arm, Scale: scale, Rate: rates[arm],
		})
	}
	return function, nil
}

var bases = map[status.Basis]pb.RegretBasis{
	status.Hindsight:  pb.RegretBasis_REGRET_BASIS_HINDSIGHT,
	status.Linearized: pb.RegretBasis_REGRET_BASIS_LINEARIZED,
	status.Estimated:  pb.RegretBasis_REGRET_BASIS_ESTIMATED,
}

func statusToProto(s *status.Status) *pb.Status {
	message := &pb.Status{
		Ended: s.Ended, Rounds: s.Rounds, Reports: s.Reports, OpenDecisions: s.OpenDecisions, Reward: s.Reward,
		Objective: s.Objective, Features: featureReportToProto(s.Features),
	}
	if r := s.Regret; r.Basis != 0 {
		message.Regret = &pb.Regret{Value: r.Value, Benchmark: r.Benchmark, Basis: bases[r.Basis]}
	}
	for _, b := range s.Budgets {
		message.Budgets = append(message.Budgets, &pb.BudgetStatus{
			Id: b.ID, Spent: b.Spent, Held: b.Held, Assumed: b.Assumed, Remaining: b.Remaining, Overrun: b.Overrun,
			SpentToday: b.SpentToday, Planned: b.Planned, Price: b.Price, Shortfall: b.Shortfall, Unheld: b.Unheld,
			FloorsUnpaid: b.FloorsUnpaid, Waived: b.Waived, Projected: b.Projected,
			Reward: b.Reward, CostPerReward: b.CostPerReward, Unreported: b.Unreported,
		})
	}
	for _, a := range s.Arms {
		message.Arms = append(message.Arms, &pb.ArmStatus{
			Id: a.ID, Share: a.Share, MeanShare: a.MeanShare, Reward: a.Reward, Response: responseToProto(a.Response),
			Verdicts: verdictsToProto(a.Verdicts.Total[:]), VerdictsToday: verdictsToProto(a.Verdicts.OnDay[:]),
			BidsWon: a.Bids.Won, BidsLost: a.Bids.Lost, BidsUnreported: a.Bids.Unreported,
		})
	}
	return message
}
