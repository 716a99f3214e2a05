package learning

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"

	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/spec"
)

// A shop has three arms that cost 1000, 400 and 1000, and earn 0.4, 0.7 and 1 on average.
type shop struct {
	name     string
	action   spec.Action
	features bool
	// tell is nil for picks.
	tell telling
}

const (
	shopRounds = 4000
	// shopTarget is met by the second arm, and by an even mix of it and the third.
	shopTarget = 800
)

var (
	shopCosts, shopWorths = []float64{1000, 400, 1000}, []float64{0.4, 0.7, 1}

	shops = []shop{
		{name: "slate", action: spec.Slate},
		{name: "slate with features", action: spec.Slate, features: true},
		{name: "ranking", action: spec.Ranking},
		{name: "ranking with features", action: spec.Ranking, features: true},
		{name: "outcomes", tell: tellings["outcomes"]},
		{name: "functions", tell: tellings["functions"]},
		{name: "gradients", tell: tellings["gradients"]},
	}
)

func (s shop) described() spec.Session {
	described := funded(s.action, 3, shopRounds, 1e12)
	for i, cost := range shopCosts {
		described.Arms[i].MaxCost = usd(cost)
	}
	return described
}

// A spell multiplies the rewards of one arm, or of all, in some rounds.
type spell struct {
	factor      float64
	from, until int
	arms        []int
}

var (
	everyArm = []int{0, 1, 2}
	noSpell  = spell{}
)

// takings are what each arm truly earned in the second half, and what all cost.
type takings struct {
	rewards []float64
	cost    float64
}

// trade plays all the rounds. later are the arms' worths from the middle on.
func (s shop) trade(c *caller, wrong spell, later []float64, delay time.Duration) takings {
	late := takings{rewards: make([]float64, 3)}
	for round := range shopRounds {
		worths := slices.Clone(shopWorths)
		if round >= shopRounds/2 {
			copy(worths, later)
		}
		for i := range worths {
			worths[i] *= math.Exp(c.rng.NormFloat64()/2 - 0.125)
		}
		answer := c.decide(s.request(c, worths))
		if answer.ID == "" {
			continue
		}
		x := append(make([]float64, 0, 3), answer.Allocation...)[:3]
		for _, pick := range answer.Picks {
			x[number(pick.Arm)] = 1
		}
		for i := 0; round >= shopRounds/2 && i < len(x); i++ {
			late.rewards[i], late.cost = late.rewards[i]+x[i]*worths[i], late.cost+x[i]*shopCosts[i]
		}
		for i := 0; round >= wrong.from && round < wrong.until && i < len(wrong.arms); i++ {
			worths[wrong.arms[i]] *= wrong.factor
		}
		s.report(c, answer, x, worths, delay)
	}
	return late
}

// request has a ranking's first arm overrated, which only its rewards can show.
func (s shop) request(c *caller, worths []float64) (request decision.Request) {
	if s.action == spec.Ranking {
		request = scored(2.5*worths[0], worths[1], worths[2])
	}
	if s.features {
		request.Features = category("city", c.rng.IntN(3))
	}
	return request
}

// report sends the costs at once, and the rewards after a delay.
func (s shop) report(c *caller, answer *decision.Answer, x, worths []float64, delay time.Duration) {
	costs, rewards := []decision.Outcome{}, &decision.Report{}
	for i, share := range x {
		if arm := strconv.Itoa(i); share > 0 {
			cost := spec.Amount{Resource: "usd", Amount: int64(share * shopCosts[i])}
			costs = append(costs, decision.Outcome{Arm: arm, Costs: []spec.Amount{cost}})
			rewards.Outcomes = append(rewards.Outcomes, decision.Outcome{Arm: arm, Reward: share * worths[i]})
		}
	}
	if s.tell != nil {
		rewards = s.tell(x, worths)
	}
	rewards.DecisionID, rewards.ID = answer.ID, "reward"
	if delay == 0 && s.tell == nil {
		for i := range costs {
			rewards.Outcomes[i].Costs = costs[i].Costs
		}
	} else if len(costs) > 0 {
		c.report(answer, "cost", 0, costs...)
	}
	c.send(rewards, delay)
}

// compare plays a shop with each spell, and checks a figure against that with none.
func compare(t *testing.T, change func(*spec.Session), spells []spell, figure func(shop, *caller, spell) float64) {
	t.Parallel()
	for _, s := range shops {
		t.Run(s.name, func(t *testing.T) {
			described := s.described()
			change(&described)
			if s.name == "gradients" && described.Regularizer.Kind == spec.SantaClaus {
				t.Skip("a gradient does not say what each arm earned")
			}
			c := newCaller(t, described)
			usual := c.medianOf(5, func() float64 { return figure(s, c, noSpell) })
			for _, wrong := range spells {
				spoilt := c.medianOf(5, func() float64 { return figure(s, c, wrong) })
				assert.InEpsilon(t, usual, spoilt, 0.15, fmt.Sprint(wrong))
			}
		})
	}
}

var bursts = []spell{
	{100, 400, 430, everyArm}, {-100, 400, 430, everyArm}, {1e6, 400, 430, []int{2}},
	{100, 0, 30, everyArm}, {1e6, 400, 800, everyArm},
}

func steady(s shop, c *caller, wrong spell) takings { return s.trade(c, wrong, shopWorths, 0) }

func TestLearningGoesOnAfterABurstInTheWrongUnit(t *testing.T) {
	compare(t, func(*spec.Session) {}, bursts, func(s shop, c *caller, wrong spell) float64 {
		return floats.Sum(s.trade(c, wrong, []float64{0.4, 0.7, 0.1}, 0).rewards)
	})
}

func withTarget(described *spec.Session) { described.Budgets[0].MaxCostPerReward = shopTarget }

func TestABurstInTheWrongUnitDoesNotMoveACostTarget(t *testing.T) {
	compare(t, withTarget, bursts, func(s shop, c *caller, wrong spell) float64 { return steady(s, c, wrong).cost })
}

func TestABurstInTheWrongUnitLeavesSantaClausFair(t *testing.T) {
	fair := func(described *spec.Session) {
		described.Regularizer = spec.Regularizer{Kind: spec.SantaClaus, Weight: 8}
	}
	compare(t, fair, bursts, func(s shop, c *caller, wrong spell) float64 {
		return slices.Min(steady(s, c, wrong).rewards)
	})
}

// The rewards wait to be learnt from, so some in the wrong unit are still waiting when learning starts again.
func TestABurstOfLateRewardsIsForgottenWhole(t *testing.T) {
	burst := []spell{{1e6, 100, 700, everyArm}}
	compare(t, func(*spec.Session) {}, burst, func(s shop, c *caller, wrong spell) float64 {
		return floats.Sum(s.trade(c, wrong, shopWorths, 8*time.Minute).rewards)
	})
}

func TestOneRefundDoesNotSpoilLearning(t *testing.T) {
	refunds := []spell{{-1, 400, 401, everyArm}, {-10, 400, 401, everyArm}, {-1000, 400, 401, everyArm}}
	compare(t, withTarget, refunds, func(s shop, c *caller, wrong spell) float64 {
		return floats.Sum(steady(s, c, wrong).rewards)
	})
}

// The outage leaves a debt, which the second arm can repay at 0.7 a round.
func TestAnOutageDoesNotStopACampaignWithATargetForGood(t *testing.T) {
	t.Parallel()
	for _, s := range shops {
		t.Run(s.name, func(t *testing.T) {
			described := s.described()
			withTarget(&described)
			c := newCaller(t, described)
			for _, outage := range []spell{{0, 0, 300, everyArm}, {0, 400, 700, everyArm}} {
				earned := c.medianOf(5, func() float64 { return floats.Sum(steady(s, c, outage).rewards) })
				assert.Greater(t, earned/(shopRounds/2), 0.55, outage)
			}
		})
	}
}

// Thirty rewards of the best arm are sent in cents, and each is put right ten minutes later.
func TestACorrectionCancelsARewardThatWasWithheld(t *testing.T) {
	c := newCaller(t, spec.Session{Settings: spec.Settings{Action: spec.Ranking}, Arms: arms(2)})
	wrong, best := 30, 0.0
	for round := range 3000 {
		scores := []float64{c.rng.Float64() / 2, 0.5 + c.rng.Float64()/2}
		if round%4 == 0 {
			slices.Reverse(scores)
		}
		answer := c.decide(scored(scores...))
		arm := answer.Picks[0].Arm
		reward := scores[number(arm)]
		if round > 400 && arm == "1" && wrong > 0 {
			c.report(answer, "correction", 10*time.Minute, decision.Outcome{Arm: arm, Reward: -99 * reward})
			reward, wrong = 100*reward, wrong-1
		}
		c.report(answer, "", 0, decision.Outcome{Arm: arm, Reward: reward})
		if round >= 2000 && scores[number(arm)] == slices.Max(scores) {
			best += 1.0 / 1000
		}
	}
	assert.Greater(t, best, 0.95)
}

// Clicks follow their impressions, so the first one after the outage is for a pick that was learnt from as zero.
func TestAnOutageFromTheStartIsUndoneWhereClicksComeApart(t *testing.T) {
	c, rates := newCaller(t, slate(3, 1)), []float64{0.1, 0.2, 0.4}
	share := c.meanOf(20, func() (best float64) {
		for round := range 3000 {
			answer := c.decide(decision.Request{})
			arm := answer.Picks[0].Arm
			c.report(answer, "impression", 0, decision.Outcome{Arm: arm})
			if round >= 1500 && c.click(rates[number(arm)]) > 0 {
				c.report(answer, "click", 2*time.Second, decision.Outcome{Arm: arm, Reward: 1})
			}
			if round >= 2500 && arm == "2" {
				best += 1.0 / 500
			}
		}
		return best
	})
	assert.Greater(t, share, 0.85)
}
