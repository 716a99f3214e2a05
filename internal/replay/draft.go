package replay

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "example.com/paceline/gen/paceline/v1"
	"example.com/paceline/internal/replay/trace"
)

const (
	impressions = "impressions"
	micros      = 1e6
)

// draft returns a session that suits the trace. Where that has costs, the budget pays for half of the requests.
func (c *Campaign) draft(costScale float64) *pb.Session {
	has, p := c.Trace.Has, &c.Profile
	s := &pb.Session{Action: pb.Action_ACTION_SLATE, Slots: 1}
	switch {
	case has.Propensity:
		s.Slots = int32(p.MostShown)
	case has.Score && has.Cost && !has.Arm:
		s.Action = pb.Action_ACTION_BID
	case has.Score:
		s.Action = pb.Action_ACTION_RANKING
	case has.Functions || p.Terms || !p.Binary && p.Widest > 1:
		s.Action = pb.Action_ACTION_ALLOCATION
	}
	if !has.Cost {
		return s
	}
	resource, total := cmp.Or(c.Trace.Resource, "cost"), 0.0
	if costScale == 0 && p.Fractional {
		resource, costScale = "cost_micros", micros
	}
	for _, arm := range p.Arms {
		total += arm.Cost * cmp.Or(costScale, 1)
	}
	limit := total / float64(p.Offers) * float64(p.Rounds) * float64(s.GetSlots()) / 2
	s.Budgets = []*pb.Budget{{Id: "total", Resource: resource, Limit: proto.Int64(int64(math.Ceil(min(limit, 1e18))))}}
	s.OnSilence = pb.OnSilence_ON_SILENCE_ASSUME_SPENT
	return s
}

// bindCosts lists the resources, and finds the one that the trace's costs are in, and their unit.
func (c *Campaign) bindCosts(o Options) error {
	named := map[string]bool{}
	for _, b := range c.Session.GetBudgets() {
		named[b.GetResource()] = true
	}
	for _, arm := range c.Session.GetArms() {
		for resource := range arm.GetMaxCost() {
			named[resource] = true
		}
	}
	c.Resources, c.costResource = slices.Sorted(maps.Keys(named)), -1
	money := slices.DeleteFunc(slices.Clone(c.Resources), func(r string) bool { return r == impressions })
	o.Resource = cmp.Or(o.Resource, c.Trace.Resource)
	switch priced := c.Trace.Has.Cost; {
	case c.Bids() && (!priced || len(money) == 0):
		return errors.New("bidding needs a budget, and the price of each auction: name its column with --cost")
	case !priced || len(money) == 0:
		return nil
	case o.Resource == "" && len(money) > 1, o.Resource != "" && !slices.Contains(money, o.Resource):
		return fmt.Errorf("say with --resource which of %q the trace's costs are in", money)
	}
	resource := cmp.Or(o.Resource, money[0])
	c.costResource, c.costScale = slices.Index(c.Resources, resource), cmp.Or(o.CostScale, 1)
	if o.CostScale == 0 && c.Profile.Fractional {
		if !strings.HasSuffix(resource, "micros") {
			return fmt.Errorf("the trace's costs have fractions, but %q is counted in whole units: say with --cost-scale how many make 1 in the trace, such as 100 for cents", resource)
		}
		c.costScale = micros
		c.note("Costs have fractions, so they are multiplied by a million to give %q.", resource)
	}
	return nil
}

// bindArms puts the session's arms in the trace's order. A session with none takes the trace's.
func (c *Campaign) bindArms() error {
	s, names := c.Session, c.Trace.Arms
	if len(s.GetArms()) == 0 {
		for _, name := range names {
			s.Arms = append(s.Arms, &pb.Arm{Id: name})
		}
	}
	if len(s.GetArms()) != len(names) && (!c.Trace.Named || c.Profile.Terms) {
		return fmt.Errorf("the session has %d arms, but the trace has %d", len(s.GetArms()), len(names))
	}
	if !c.Trace.Named {
		return nil
	}
	places := map[string]int{}
	for i, arm := range s.GetArms() {
		places[strings.ToLower(trace.Tidy(arm.GetId()))] = i
	}
	for i, arm := range s.GetArms() {
		places[trace.Tidy(arm.GetId())] = i
	}
	var ordered []*pb.Arm
	for _, name := range names {
		i, found := places[name]
		if !found {
			i, found = places[strings.ToLower(name)]
		}
		if !found || s.Arms[i] == nil {
			return fmt.Errorf("the trace's arm %.80q is not in the session: add it, or list no arms to take the trace's", name)
		}
		ordered, s.Arms[i] = append(ordered, s.Arms[i]), nil
	}
	s.Arms = slices.Concat(ordered, slices.DeleteFunc(s.Arms, func(arm *pb.Arm) bool { return arm == nil }))
	return nil
}

// bindMaxCosts gives each arm without a max_cost the trace's largest, and refuses one that the trace breaks.
func (c *Campaign) bindMaxCosts() error {
	if c.costResource < 0 {
		return nil
	}
	resource := c.Resources[c.costResource]
	for i, seen := range c.Profile.Arms {
		arm, most := c.Session.Arms[i], math.Round(seen.MaxCost*c.costScale)
		switch given, found := arm.GetMaxCost()[resource]; {
		case most > 1e15:
			return fmt.Errorf("arm %.80q costs up to %g %s, which is too much to count: lower --cost-scale", arm.GetId(), most, resource)
		case !found:
			arm.MaxCost = maps.Collect(maps.All(arm.GetMaxCost()))
			arm.MaxCost[resource] = int64(most)
		case most > float64(given) && !c.Bids() && !c.Trace.Has.MaxCost:
			return fmt.Errorf("arm %.80q costs up to %.0f %s in the trace, above its max_cost of %d: raise that, or check --cost-scale", arm.GetId(), most, resource, given)
		}
	}
	return nil
}
