package optimizer_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"example.com/paceline/internal/optimizer"
	"example.com/paceline/internal/optimizer/feasible"
	"example.com/paceline/internal/optimizer/hindsight"
	"example.com/paceline/internal/optimizer/internal/testvec"
	"example.com/paceline/internal/optimizer/objective"
	"example.com/paceline/internal/optimizer/response"
)

// game plays a learner as a session would, with no ledger.
type game struct {
	optimizer.Setting
	learner optimizer.Learner
	optimizer.Proposal
	rng    *rand.Rand
	report optimizer.Report
	reward float64
}

func newGame(algorithm optimizer.Algorithm, region feasible.Region, r objective.Regularizer, rounds int) *game {
	n := len(region.Max)
	g := &game{rng: rand.New(rand.NewPCG(2, 2)), Setting: optimizer.Setting{
		Region: region, Regularizer: r, Rounds: int64(rounds), WorstCosts: make([]float64, len(region.Constraints)),
		History: &optimizer.History{},
	}}
	g.learner = optimizer.NewLearner(algorithm, &g.Setting)
	g.learner.Resize(n, testvec.EveryArm(n))
	g.History.Configure(r)
	g.History.Resize(n, testvec.EveryArm(n))
	return g
}

// budget covers every arm.
func budget(target float64, costs ...float64) feasible.Constraint {
	return feasible.Constraint{Arms: testvec.EveryArm(len(costs)), Costs: costs, Target: target}
}

func (g *game) play(f *objective.Function) {
	g.learner.Propose(&g.Proposal, &g.Region, g.rng)
	g.Commit()
	g.reward += f.Value(g.X)
	g.History.Rounds++
	floats.Add(g.History.Plays.Shares, g.X)
	g.History.Rewards.Rounds++
	g.History.AddFunction(f, g.X, 1)
	g.report.Function = f
	g.learner.Update(&g.report)
}

// standing returns the objective of a mean round, and that of the best fixed allocation.
func (g *game) standing(t *testing.T) (earned, best float64) {
	mean, _ := g.History.MeanRound()
	problem := hindsight.Problem{Reward: mean, Regularizer: g.Regularizer, Region: g.Region}
	best = hindsight.Solve(t.Context(), problem).Value
	return g.reward/g.History.Rounds + g.Regularizer.Value(g.History.MeanShares(make([]float64, len(g.X)))), best
}

// With equal arms and noisy rewards the best arm in hindsight is ahead by about sqrt(T), which no
// learner can foresee. So regret can grow no slower than that, and must grow no faster.
func TestRegretGrowsAsTheRootOfTime(t *testing.T) {
	for _, algorithm := range []optimizer.Algorithm{optimizer.Paced, optimizer.DualAscent, optimizer.GradientAscent} {
		regret := func(rounds int) (sum float64) {
			for seed := range uint64(10) {
				rng := rand.New(rand.NewPCG(seed, 3))
				g := newGame(algorithm, testvec.Box(12, 3), objective.None{}, rounds)
				for range rounds {
					g.play(&objective.Function{Linear: testvec.Uniform(rng, 12, 0, 1)})
				}
				earned, best := g.standing(t)
				sum += float64(rounds) * (best - earned)
			}
			return sum
		}
		assert.InDelta(t, 0.5, math.Log(regret(6400)/regret(100))/math.Log(64), 0.1, "algorithm %d", algorithm)
	}
}

func TestPacedLearnerNearsTheOptimumUnderEveryRegularizer(t *testing.T) {
	const n = 8
	for _, r := range []objective.Regularizer{
		objective.None{},
		objective.MaxMin{Weight: 6, Arms: testvec.EveryArm(n)},
		objective.TargetMix{Weight: 2, Arms: testvec.EveryArm(n), Shares: testvec.Repeated(n, 0.25)},
		objective.Influence{Weight: 2, Groups: []objective.Group{{Arms: []int{0, 1}, Hazards: []float64{2, 1}},
			{Arms: []int{2}, Hazards: []float64{3}}}},
	} {
		rng := rand.New(rand.NewPCG(4, 4))
		own := feasible.Constraint{Arms: []int{6, 7}, Costs: []float64{1, 1}, Target: 0.6}
		region := testvec.Box(n, 3, budget(90, testvec.Uniform(rng, n, 10, 100)...), own)
		region.Min[0] = 0.05
		g := newGame(optimizer.Paced, region, r, 4000)
		for range 4000 {
			f := &objective.Function{Linear: testvec.Uniform(rng, n, 0, 0.5)}
			for i := range f.Linear {
				f.Linear[i] += float64(i) / n
			}
			g.play(f)
			testvec.RequireWithin(t, g.X, &region)
		}
		earned, best := g.standing(t)
		assert.Greater(t, earned/best, 0.98, "%T", r)
	}
}

// Noise must not keep lifting arms that lose, and yet one that improves must be found.
func TestPacedLearnerSettlesAmongNoisyArmsAndFollowsAChange(t *testing.T) {
	rng, g := rand.New(rand.NewPCG(7, 7)), newGame(optimizer.Paced, testvec.Box(20, 1), objective.None{}, 4000)
	shareOf := func(best, rounds int) float64 {
		before := g.History.Plays.Shares[best]
		for range rounds {
			rewards := testvec.Uniform(rng, 20, -1, 1)
			rewards[best] += 0.1
			g.play(&objective.Function{Linear: rewards})
		}
		return (g.History.Plays.Shares[best] - before) / float64(rounds)
	}
	for best := range 2 {
		shareOf(best, 2000)
		assert.Greater(t, shareOf(best, 1000), 0.8, "arm %d", best)
	}
}

func TestPacedLearnerIsIndifferentToUnits(t *testing.T) {
	play := func(reward, money float64) []float64 {
		rng := rand.New(rand.NewPCG(5, 5))
		costs := testvec.Uniform(rng, 6, money, 9*money)
		g := newGame(optimizer.Paced, testvec.Box(6, 2, budget(4*money, costs...)),
			objective.MaxMin{Weight: reward, Arms: testvec.EveryArm(6)}, 300)
		g.play(&objective.Function{Linear: testvec.Repeated(6, 0)})
		for range 300 {
			g.play(&objective.Function{Linear: testvec.Uniform(rng, 6, 0, reward)})
		}
		return g.History.Plays.Shares
	}
	assert.InDeltaSlice(t, play(1, 1), play(1e-6, 1e9), 1e-3)
}

func TestPacedLearnerPricesABudgetAtItsMarginalReward(t *testing.T) {
	g := newGame(optimizer.Paced, testvec.Box(2, 2, budget(20, 10, 20)), objective.None{}, 500)
	for range 500 {
		g.play(&objective.Function{Linear: []float64{3, 1}})
	}
	assert.InDeltaSlice(t, []float64{1, 0.5}, g.X, 1e-6)
	assert.InEpsilon(t, 1.0/20, optimizer.Price(g.learner, 0), 0.01)
}

// The coverage of Hassani, Soltanolkotabi and Karbasi (2017): the first k arms are a local optimum
// worth k + 1, while the last arm with the others' partners is worth 2k.
func TestBoostingEscapesAPoorLocalOptimum(t *testing.T) {
	const k = 6
	f := &objective.Function{Linear: make([]float64, 2*k+1),
		Coverage: []objective.Coverage{{Weight: 1, Arms: append(testvec.EveryArm(k), 2*k),
			Probabilities: testvec.Repeated(k+1, 1)}}}
	for i := range k {
		f.Coverage = append(f.Coverage, objective.Coverage{Weight: 1, Arms: []int{i, 2 * k},
			Probabilities: []float64{1, 1}})
		f.Linear[k+i] = 0.999
	}
	settle := func(algorithm optimizer.Algorithm) float64 {
		g := newGame(algorithm, testvec.Box(2*k+1, k), objective.None{}, 3000)
		for range 20 {
			g.play(&objective.Function{Linear: append(testvec.Repeated(k, 1), testvec.Repeated(k+1, 0)...)})
		}
		for range 3000 {
			g.play(f)
		}
		return f.Value(g.X)
	}
	assert.InDelta(t, k+1, settle(optimizer.GradientAscent), 0.1)
	assert.InDelta(t, 2*k, settle(optimizer.DualAscent), 0.1)
	assert.InDelta(t, 2*k, settle(optimizer.Paced), 0.1)
}

func TestFrankWolfeClimbsFromZeroToTheBestVertex(t *testing.T) {
	g := newGame(optimizer.FrankWolfe, testvec.Box(3, 2), objective.None{}, 100)
	for round := range 100 {
		g.play(&objective.Function{Linear: []float64{3, 1, 2}})
		assert.InDeltaSlice(t, []float64{float64(round) / 100, 0, float64(round) / 100}, g.X, 1e-9)
	}
}

// Two rounds of Algorithm 1, worked out. The worst round costs 10, so rho is 0.2.
func TestDualAscentFollowsThePaper(t *testing.T) {
	g := newGame(optimizer.DualAscent, testvec.Box(2, 2, budget(2, 10, 5)), objective.None{}, 100)
	g.WorstCosts[0] = 10
	f, boost := &objective.Function{Linear: []float64{0.5, 0.2}}, 1-1/math.E

	g.learner.Update(&optimizer.Report{Function: f, Charges: []optimizer.Charge{{Amount: 6}}})
	x, lambda := []float64{boost * 0.5, boost * 0.2}, 0.6-0.2
	assert.InDeltaSlice(t, x, g.learner.Iterate(), 1e-12)
	assert.InDelta(t, lambda/10, optimizer.Price(g.learner, 0), 1e-12)

	g.learner.Update(&optimizer.Report{Function: f, Charges: []optimizer.Charge{{Amount: 1}}})
	floats.AddScaled(x, 1/math.Sqrt2, []float64{boost*0.5 - lambda*1, boost*0.2 - lambda*0.5})
	assert.InDeltaSlice(t, x, g.learner.Iterate(), 1e-12)
	assert.InDelta(t, (lambda+(0.1-0.2)/math.Sqrt2)/10, optimizer.Price(g.learner, 0), 1e-12)

	g.learner.Update(&optimizer.Report{Charges: []optimizer.Charge{{Amount: 1000}}})
	assert.InDelta(t, 1/0.2/10, optimizer.Price(g.learner, 0), 1e-12, "lambda stops at 1/rho")
}

// By line 7, d_2 = (0, 2) + (1 - 1/3) ((3, 0) - (0, 2)), so the first arm still leads.
func TestFrankWolfeAveragesItsGradientsAsThePaperDoes(t *testing.T) {
	g := newGame(optimizer.FrankWolfe, testvec.Box(2, 1), objective.None{}, 10)
	g.play(&objective.Function{Linear: []float64{3, 0}})
	g.play(&objective.Function{Linear: []float64{0, 2}})
	assert.InDeltaSlice(t, []float64{2, 2.0 / 3}, g.learner.(*optimizer.FrankWolfeLearner).Estimate, 1e-12)
	assert.InDeltaSlice(t, []float64{0.2, 0}, g.learner.Iterate(), 1e-12)
}

func TestProposingChangesNothing(t *testing.T) {
	curve := response.Curve{Share: 0.3, Return: 1, Elasticity: 0.5}
	for _, report := range []optimizer.Report{
		{Function: &objective.Function{Linear: []float64{3, 2, 1}}},
		{Function: &objective.Function{Linear: []float64{3, 2, 1}, Pairwise: []float64{-1, -1, -1}}},
		{Curves: []response.Curve{curve, curve, curve}},
	} {
		for algorithm := range optimizer.GradientAscent + 1 {
			g := newGame(algorithm, testvec.Box(3, 2, budget(5, 4, 5, 6)), objective.None{}, 100)
			narrow := g.Region
			narrow.Max = []float64{0, 1, 1}
			for round := range 6 {
				g.Region.Constraints[0].Target = float64(3 + round)
				before := testvec.Stored(t, g.learner)
				g.learner.Propose(&g.Proposal, &narrow, g.rng)
				require.Zero(t, g.X[0])
				g.learner.Propose(&g.Proposal, &g.Region, g.rng)
				require.Equal(t, before, testvec.Stored(t, g.learner), "algorithm %d, round %d", algorithm, round)
				g.Commit()
				require.Equal(t, g.X, g.learner.Iterate())
				g.learner.Update(&report)
			}
		}
	}
}

// stepper returns one round of the speed targets' work: a fifth of the arms in slots, a binding budget and max-min.
func stepper(algorithm optimizer.Algorithm, n int) func() {
	rng := rand.New(rand.NewPCG(6, 6))
	region := testvec.Box(n, float64(n/5), budget(40*float64(n), testvec.Uniform(rng, n, 100, 1000)...))
	g := newGame(algorithm, region, objective.MaxMin{Weight: 1, Arms: testvec.EveryArm(n)}, 1e9)
	means, rewards, round := testvec.Uniform(rng, n, 0, 1), make([]objective.Function, 61), 0
	for i := range rewards {
		rewards[i].Linear = floats.AddTo(make([]float64, n), means, testvec.Uniform(rng, n, 0, 1))
	}
	return func() {
		round++
		g.play(&rewards[round%len(rewards)])
	}
}

func TestAStepAllocatesNothing(t *testing.T) {
	for _, algorithm := range []optimizer.Algorithm{optimizer.Paced, optimizer.DualAscent} {
		assert.Zero(t, testing.AllocsPerRun(100, stepper(algorithm, 100)), "algorithm %d", algorithm)
	}
}

func BenchmarkStep(b *testing.B) {
	for _, n := range []int{100, 1000, 10_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			step := stepper(optimizer.Paced, n)
			b.ReportAllocs()
			for b.Loop() {
				step()
			}
		})
	}
}
