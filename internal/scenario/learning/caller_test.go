package learning

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/feature"
	"example.com/paceline/internal/ledger"
	"example.com/paceline/internal/session"
	"example.com/paceline/internal/session/sessiontest"
	"example.com/paceline/internal/spec"
)

var seed = flag.Uint64("seed", 1, "the seed of the traffic and the sessions")

// caller makes a request a second, and sends each report when its time comes.
type caller struct {
	*testing.T
	session *session.Session
	rng     *rand.Rand
	now     int64
	queue   []queued
}

type queued struct {
	at     int64
	report *decision.Report
}

// arms are named by their numbers.
func arms(n int) (list []spec.Arm) {
	for i := range n {
		list = append(list, spec.Arm{ID: strconv.Itoa(i), MaxShare: 1})
	}
	return list
}

// funded has n arms under one budget.
func funded(action spec.Action, n int, rounds, limit int64) spec.Session {
	limits := ledger.Limits{Total: limit, Daily: ledger.Unlimited}
	described := spec.Session{
		Settings: spec.Settings{Action: action, Slots: 1, Rounds: rounds, OnSilence: spec.Release},
		Arms:     arms(n), Budgets: []spec.Budget{{ID: "b", Resource: "usd", Limits: limits, AllArms: true}},
	}
	for i := range described.Arms {
		described.Arms[i].MaxCost = usd(200_000)
	}
	return described
}

func usd(amount float64) []spec.Amount {
	return []spec.Amount{{Resource: "usd", Amount: int64(amount)}}
}

func category(name string, value int) *feature.Set {
	return feature.NewSet(feature.OfRequest, []feature.Given{{Name: name, Category: strconv.Itoa(value)}})
}

func number(arm string) int {
	i, _ := strconv.Atoi(arm)
	return i
}

func newCaller(t *testing.T, described spec.Session) *caller {
	t.Parallel()
	c := &caller{
		T: t, rng: rand.New(rand.NewPCG(*seed, 1)), now: time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC).UnixNano(),
	}
	c.restart(described)
	return c
}

func (c *caller) restart(described spec.Session) {
	described.ID, described.Seed, c.queue = "test", c.rng.Uint64(), nil
	var err error
	c.session, err = session.New(described, c.now, session.Entropy{})
	require.NoError(c, err)
}

func (c *caller) decide(request decision.Request) *decision.Answer {
	for c.now += int64(time.Second); len(c.queue) > 0 && c.queue[0].at <= c.now; c.queue = c.queue[1:] {
		_, err := c.session.Feedback(c.queue[0].report, c.now)
		require.NoError(c, err)
	}
	answer, err := c.session.Decide(&request, c.now)
	require.NoError(c, err)
	return answer
}

func (c *caller) report(answer *decision.Answer, id string, after time.Duration, outcomes ...decision.Outcome) {
	c.send(&decision.Report{DecisionID: answer.ID, ID: id, Outcomes: outcomes}, after)
}

func (c *caller) send(report *decision.Report, after time.Duration) {
	at := c.now + int64(after)
	place := sort.Search(len(c.queue), func(i int) bool { return c.queue[i].at > at })
	c.queue = slices.Insert(c.queue, place, queued{at, report})
}

func (c *caller) click(rate float64) float64 {
	if c.rng.Float64() < rate {
		return 1
	}
	return 0
}

// noise is lognormal, with a mean of 1.
func (c *caller) noise(sigma float64) float64 {
	return math.Exp(sigma*c.rng.NormFloat64() - sigma*sigma/2)
}

// serve shows slates to users who click at these rates, and returns each arm's share of the rounds.
func (c *caller) serve(rounds int, rates []float64) []float64 {
	return c.play(rounds, func(_, arm int) float64 { return c.click(rates[arm]) })
}

func (c *caller) setArms(list []spec.Arm) {
	c.edit(func(draft *spec.Draft) {
		for _, old := range draft.Session().Arms {
			if !slices.ContainsFunc(list, func(a spec.Arm) bool { return a.ID == old.ID }) {
				draft.RemoveArm(old.ID)
			}
		}
		for _, a := range list {
			draft.SetArm(a)
		}
	})
}

// edit stands in for the store, which has no rows.
func (c *caller) edit(change func(*spec.Draft)) {
	update := func() error {
		return c.session.Update(func(draft *spec.Draft) error {
			change(draft)
			return nil
		}, c.now)
	}
	require.NoError(c, sessiontest.Call(c.session, sessiontest.Rows{}, update))
}

func only(ids ...string) decision.Request {
	request := decision.Request{Listed: true}
	for _, id := range ids {
		request.Candidates = append(request.Candidates, decision.Candidate{Arm: id})
	}
	return request
}

// scored offers the first arms at these scores.
func scored(scores ...float64) decision.Request {
	request := decision.Request{Listed: true}
	for i, score := range scores {
		request.Candidates = append(request.Candidates, decision.Candidate{
			Arm: strconv.Itoa(i), Score: score, Scored: true,
		})
	}
	return request
}

// play asks for slates, reports reward(round, arm) for each pick, and returns each arm's share of the rounds.
func (c *caller) play(rounds int, reward func(round, arm int) float64) []float64 {
	shares := make([]float64, len(c.session.Catalog().Session().Arms))
	for round := range rounds {
		answer := c.decide(decision.Request{})
		for _, pick := range answer.Picks {
			arm := number(pick.Arm)
			shares[arm] += 1 / float64(rounds)
			c.report(answer, "", 0, decision.Outcome{Arm: pick.Arm, Reward: reward(round, arm)})
		}
	}
	return shares
}

// meanOf runs a trial in several new sessions, since the best learner is unlucky in some.
func (c *caller) meanOf(trials int, trial func() float64) float64 {
	described, sum := c.session.Catalog().Session(), 0.0
	for range trials {
		c.restart(described)
		sum += trial()
	}
	return sum / float64(trials)
}

// medianOf is for a trial in which an unlucky session falls very far short.
func (c *caller) medianOf(trials int, trial func() float64) float64 {
	described, figures := c.session.Catalog().Session(), make([]float64, trials)
	for i := range figures {
		c.restart(described)
		figures[i] = trial()
	}
	slices.Sort(figures)
	return figures[trials/2]
}
