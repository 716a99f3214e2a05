// Package paper rebuilds the experiments of Zuo, Wang and Tang, "Regularized Online DR-Submodular
// Optimization" (UAI 2023).
package paper

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"

	pb "example.com/paceline/gen/paceline/v1"
	"example.com/paceline/internal/optimizer"
	"example.com/paceline/internal/replay/trace"
)

const (
	// unit is the paper's cost of 1, in whole units.
	unit = 1_000_000
	// maxPrice is the most that a joke costs, and maxOverlap the most that two take from each other.
	maxPrice, maxOverlap = 0.05 * unit, 0.05
	slots                = 20
	maxArms              = 1000
)

// SetUp turns ratings from -10 to 10 into the paper's joke experiment: ratings from 1 to 10, a random
// penalty of up to 0.05 on each pair, and a random cost of up to 50,000 millionths on each joke.
// If priced, each joke's cost is also multiplied by its own factor from 0.1 to 1.
func SetUp(ratings *trace.Trace, seed uint64, priced bool) *trace.Trace {
	jokes, arms := *ratings, len(ratings.Arms)
	jokes.Has = trace.Fields{Arm: true, Reward: true, Cost: true, Functions: true}
	jokes.Rounds = func(yield func(*trace.Round, error) bool) {
		rng, prices := rand.New(rand.NewPCG(seed, 0x10ce)), slices.Repeat([]float64{maxPrice}, arms)
		for i := 0; priced && i < arms; i++ {
			prices[i] *= 0.1 + 0.9*rng.Float64()
		}
		for round, err := range ratings.Rounds {
			if err == nil {
				err = dress(round, prices, rng)
			}
			if !yield(round, err) || err != nil {
				return
			}
		}
	}
	return &jokes
}

func dress(round *trace.Round, prices []float64, rng *rand.Rand) error {
	if len(prices) > maxArms {
		return fmt.Errorf("the paper's set-up takes at most %d arms, and the trace has %d", maxArms, len(prices))
	}
	for i := range round.Offers {
		o := &round.Offers[i]
		if math.Abs(o.Reward) > 10 {
			return fmt.Errorf("the paper's set-up takes ratings from -10 to 10, and the trace has %g: see --ignore and --missing", o.Reward)
		}
		o.Reward, o.Cost = 5.5+0.45*o.Reward, math.Floor(rng.Float64()*prices[o.Arm])
		o.Score = o.Reward
	}
	round.Terms = &optimizer.Function{Pairwise: make([]float64, optimizer.Pairs(len(prices)))}
	for i := range round.Terms.Pairwise {
		round.Terms.Pairwise[i] = -maxOverlap * rng.Float64()
	}
	return nil
}

// jokeSession has a budget of rho a round, and a max-min regularizer.
func jokeSession(rounds int, rho, weight float64) *pb.Session {
	return &pb.Session{
		Slots: slots, Horizon: &pb.Session_Rounds{Rounds: int64(rounds)},
		Budgets:     []*pb.Budget{{Id: "time", Resource: "time", Limit: proto.Int64(int64(rho * unit * float64(rounds)))}},
		Regularizer: &pb.Regularizer{Weight: weight, Kind: &pb.Regularizer_MaxMin_{MaxMin: &pb.Regularizer_MaxMin{}}},
	}
}

// generate returns a trace in which every arm is on offer in every round. Start is called at the
// beginning of each pass, and returns what draws a round's rewards.
func generate(arms, rounds int, seed uint64, start func(rng *rand.Rand) func(rewards []float64)) *trace.Trace {
	t := &trace.Trace{Has: trace.Fields{Arm: true, Reward: true}}
	for arm := range arms {
		t.Arms = append(t.Arms, strconv.Itoa(arm+1))
	}
	t.Rounds = func(yield func(*trace.Round, error) bool) {
		draw, rewards := start(rand.New(rand.NewPCG(seed, 0x9e4))), make([]float64, arms)
		for range rounds {
			draw(rewards)
			round := &trace.Round{Offers: make([]trace.Offer, arms)}
			for arm, reward := range rewards {
				round.Offers[arm] = trace.Offer{Arm: arm, Score: reward, Reward: reward}
			}
			if !yield(round, nil) {
				return
			}
		}
	}
	return t
}

// Ratings generates ratings from -10 to 10: the sum of an arm's appeal, a user's mood and noise.
func Ratings(arms, rounds int, seed uint64) *trace.Trace {
	return generate(arms, rounds, seed, func(rng *rand.Rand) func([]float64) {
		appeal := make([]float64, arms)
		for arm := range appeal {
			appeal[arm] = 1 + 1.6*rng.NormFloat64()
		}
		return func(ratings []float64) {
			mood := 2.5 * rng.NormFloat64()
			for arm := range ratings {
				ratings[arm] = min(max(appeal[arm]+mood+4.3*rng.NormFloat64(), -10), 10)
			}
		}
	})
}

// Demo returns a small campaign whose budget is tight, and whose arms differ in price.
func Demo(seed uint64) (*pb.Session, *trace.Trace) {
	const arms, rounds = 30, 4000
	session := jokeSession(rounds, 0.03, 1)
	session.Slots, session.Budgets[0].Id, session.Budgets[0].Resource = 6, "total", "usd_micros"
	return session, SetUp(Ratings(arms, rounds, seed), seed, true)
}
