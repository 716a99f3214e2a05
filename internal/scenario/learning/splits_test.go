package learning

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/ledger"
	"example.com/paceline/internal/spec"
)

const (
	week = 7 * 24 * time.Hour
	// weekly is an even week's money.
	weekly = 300_000
)

// channel's weekly sales are strength * spend^elasticity, before noise.
type channel struct{ most, strength, elasticity float64 }

func (c channel) sales(spend float64) float64 { return c.strength * math.Pow(spend, c.elasticity) }

type market []channel

var oneLargeChannel = market{{1_000_000, 5, 0.7}, {200_000, 2, 0.7}, {200_000, 2, 0.7}}

// randomMarket has channels whose usual spends differ by a factor of about e^spread.
func randomMarket(rng *rand.Rand, n int, spread, lowElasticity, highElasticity float64) (m market) {
	usual := make([]float64, n)
	for i := range usual {
		usual[i] = math.Exp(spread * rng.NormFloat64())
	}
	floats.Scale(weekly/floats.Sum(usual), usual)
	for _, spend := range usual {
		elasticity := lowElasticity + (highElasticity-lowElasticity)*rng.Float64()
		strength := math.Exp(1+rng.NormFloat64()/2) * math.Pow(spend, 1-elasticity)
		m = append(m, channel{math.Ceil(spend * 2 * math.Exp(2*rng.Float64())), strength, elasticity})
	}
	return m
}

// best returns a week's sales where every channel's last dollar earns the same.
func (m market) best() (sales float64) {
	for low, high := 1e-9, 1e9; high/low > 1+1e-9; {
		margin, spent := math.Sqrt(low*high), 0.0
		sales = 0
		for _, c := range m {
			spend := min(math.Pow(margin/(c.strength*c.elasticity), 1/(c.elasticity-1)), c.most)
			spent, sales = spent+spend, sales+c.sales(spend)
		}
		if spent > weekly {
			low = margin
		} else {
			high = margin
		}
	}
	return sales
}

func (m market) described(weeks int) spec.Session {
	described := spec.Session{Settings: spec.Settings{Slots: len(m), Rounds: int64(weeks)}, Arms: arms(len(m))}
	for i, c := range m {
		described.Arms[i].MaxCost = []spec.Amount{{Resource: "usd", Amount: int64(c.most)}}
	}
	limits := ledger.Limits{Total: int64(weeks * weekly), Daily: ledger.Unlimited}
	described.Budgets = []spec.Budget{{ID: "year", Resource: "usd", Limits: limits, AllArms: true}}
	return described
}

// year is a marketer who plans each week, and reports each channel's spend and sales.
type year struct {
	market
	weeks int
	noise float64
	// lag is the time from a plan to its report.
	lag time.Duration
	// tamper may change what is reported of a channel in a week.
	tamper func(week, channel int, o *decision.Outcome)
}

// play returns each week's planned spend, and the sales that the plans would earn over the best split's.
func (y year) play(c *caller, described spec.Session) (planned []float64, ofBest float64) {
	c.restart(described)
	for w := range y.weeks {
		answer := c.decide(decision.Request{})
		planned = append(planned, 0)
		var outcomes []decision.Outcome
		for i, share := range answer.Allocation {
			spend := math.Floor(share * y.market[i].most)
			planned[w] += spend
			ofBest += y.market[i].sales(spend)
			o := decision.Outcome{
				Arm:    described.Arms[i].ID,
				Reward: y.market[i].sales(spend) * (1 + y.noise*c.rng.NormFloat64()),
				Costs:  []spec.Amount{{Resource: "usd", Amount: int64(spend)}},
			}
			if y.tamper != nil {
				y.tamper(w, i, &o)
			}
			outcomes = append(outcomes, o)
		}
		require.NotEmpty(c, answer.ID, "week %d", w)
		c.report(answer, "", y.lag, outcomes...)
		c.now += int64(week - time.Second)
	}
	return planned, ofBest / float64(y.weeks) / y.best()
}

func TestChannelsOfAnySizeNearTheBestSplit(t *testing.T) {
	random := func(n int, spread, low, high float64) func(*rand.Rand) market {
		return func(rng *rand.Rand) market { return randomMarket(rng, n, spread, low, high) }
	}
	fixed := func(m market) func(*rand.Rand) market { return func(*rand.Rand) market { return m } }
	for name, c := range map[string]struct {
		market      func(*rand.Rand) market
		mean, worst float64
	}{
		"the large one is best":  {fixed(oneLargeChannel), 0.98, 0.96},
		"the large one is worst": {fixed(market{{1e6, 2, 0.7}, {2e5, 5, 0.7}, {2e5, 2, 0.7}}), 0.975, 0.95},
		"one max_cost is loose":  {fixed(market{{1e9, 2, 0.6}, {300_000, 4, 0.6}, {300_000, 3, 0.6}}), 0.97, 0.94},
		"two":                    {random(2, 1, 0.4, 0.8), 0.975, 0.9},
		"eight":                  {random(8, 1, 0.4, 0.8), 0.97, 0.92},
		"eight, far apart":       {random(8, 2.5, 0.4, 0.8), 0.97, 0.9},
		"eight, soon saturated":  {random(8, 1, 0.2, 0.4), 0.975, 0.94},
		"eight, close to linear": {random(8, 1, 0.85, 0.98), 0.965, 0.92},
		"forty":                  {random(40, 1.5, 0.3, 0.9), 0.955, 0.88},
	} {
		t.Run(name, func(t *testing.T) {
			caller := newCaller(t, oneLargeChannel.described(52))
			// One year in hundreds is far below the rest, so the worst of 30 is judged by its mean over several draws.
			const draws, years = 6, 30
			shares := make([]float64, draws*years)
			for i := range shares {
				y := year{market: c.market(caller.rng), weeks: 52, noise: 0.2}
				_, shares[i] = y.play(caller, y.described(y.weeks))
				caller.now -= int64(52 * week)
			}
			mean, worst := floats.Sum(shares)/float64(len(shares)), 0.0
			for draw := range slices.Chunk(shares, years) {
				worst += slices.Min(draw) / draws
			}
			t.Logf("%s: %.3f of the best split, and %.3f at worst", name, mean, worst)
			assert.Greater(t, mean, c.mean)
			assert.Greater(t, worst, c.worst)
		})
	}
}

// Each round splits a batch of visitors among ten ads, and reports their clicks.
func TestATrafficSplitLearnsFromClicks(t *testing.T) {
	for _, c := range []struct {
		visitors, rounds int
		changes          bool
		least            float64
	}{{4, 1000, false, 0.82}, {40, 500, false, 0.88}, {500, 200, false, 0.95}, {40, 1500, true, 0.8}} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			const runs = 40
			described := spec.Session{Settings: spec.Settings{Slots: 1}, Arms: arms(10)}
			caller, ofBest := newCaller(t, described), 0.0
			for range runs {
				caller.restart(described)
				rates := floats.Span(make([]float64, 10), 0.01, 0.1)
				for round := range c.rounds {
					if c.changes && round == c.rounds/2 {
						slices.Reverse(rates)
					}
					answer := caller.decide(decision.Request{})
					outcomes := make([]decision.Outcome, len(rates))
					for i, share := range answer.Allocation {
						clicks := distuv.Poisson{Lambda: share * rates[i] * float64(c.visitors), Src: caller.rng}
						outcomes[i] = decision.Outcome{Arm: described.Arms[i].ID, Reward: clicks.Rand()}
					}
					caller.report(answer, "", 0, outcomes...)
					ofBest += floats.Dot(answer.Allocation, rates) / 0.1 / float64(runs*c.rounds)
				}
			}
			t.Logf("%+v: %.3f of the best ad's clicks", c, ofBest)
			assert.Greater(t, ofBest, c.least)
		})
	}
}
