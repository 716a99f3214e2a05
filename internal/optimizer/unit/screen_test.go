package unit_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/paceline/internal/optimizer/unit"
)

// source sends a screen the rewards of some arms, one every gap.
type source struct {
	screen   unit.Screen
	arms     [100]unit.Sizes
	like     unit.Reward
	gap      time.Duration
	count    int
	restarts []int
}

func newSource(gap time.Duration) *source { return &source{like: unit.Reward{Share: 1}, gap: gap} }

// send returns what is believed of an arm's rewards.
func (s *source) send(arm int, amounts ...float64) (credible []float64) {
	for _, amount := range amounts {
		s.like.Amount, s.like.Time = amount, s.like.Time+int64(s.gap)
		believed, restart := s.screen.Pass(&s.arms[arm], s.like, func() float64 { return 0 })
		if restart {
			s.restarts = append(s.restarts, s.count)
			clear(s.arms[:])
		}
		s.count++
		credible = append(credible, believed)
	}
	return credible
}

func TestOnlyTheFirstOfAShortBurstPasses(t *testing.T) {
	for _, wild := range []float64{100, -100, 1e12} {
		s := newSource(time.Second)
		s.send(0, times(200, 1)...)
		credible := s.send(0, times(30, wild)...)
		assert.Equal(t, wild, credible[0])
		assert.InDeltaSlice(t, times(29, 1), credible[1:], 0.05)
		assert.Equal(t, times(200, 1), s.send(0, times(200, 1)...))
		assert.Empty(t, s.restarts)
	}
}

func TestABurstIsSeenAmongArmsThatEachHaveLittleOfIt(t *testing.T) {
	s := newSource(time.Second)
	s.send(0, times(200, 1)...)
	s.send(1, 100)
	for arm := 2; arm < 30; arm++ {
		assert.InDelta(t, 1, s.send(arm, 100)[0], 0.05)
	}
}

func TestALongBurstRestartsLearningAtBothEnds(t *testing.T) {
	s := newSource(time.Second)
	s.send(0, slices.Concat(times(200, 1), times(500, 100), times(200, 1))...)
	assert.Equal(t, []int{200 + 49, 700 + 47}, s.restarts)
}

func TestAnOldSessionRidesOutALongerBurstButNotADay(t *testing.T) {
	for gap, restarts := range map[time.Duration]int{time.Second: 0, time.Hour: 1} {
		s := newSource(gap)
		s.send(0, slices.Concat(times(100_000, 1), times(2000, 100))...)
		assert.Len(t, s.restarts, restarts)
	}
}

func TestWeeklyRewardsAreDoubtedForTwoWeeks(t *testing.T) {
	s := newSource(7 * 24 * time.Hour)
	s.like.Alone = true
	s.send(0, slices.Concat(times(100, 1), times(10, 100))...)
	assert.Equal(t, []int{102}, s.restarts)
}

func TestAShopThatShutsForAMonthRestartsNothing(t *testing.T) {
	s := newSource(7 * 24 * time.Hour)
	s.like.Alone = true
	s.send(0, slices.Concat(times(20, 1), times(4, 0.01), times(20, 1))...)
	assert.Empty(t, s.restarts)
	s.send(0, times(10, 0.01)...)
	assert.Equal(t, []int{44 + 5}, s.restarts)
}

func TestOneArmOfManyThatFallsRestartsNothing(t *testing.T) {
	s := newSource(time.Second)
	for arm := range 10 {
		s.send(arm, times(100, 1)...)
	}
	assert.Equal(t, times(500, 0.01), s.send(3, times(500, 0.01)...))
	assert.Empty(t, s.restarts)
}

func TestSkewedRewardsAndPrizesAreBelieved(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for name, draw := range map[string]func() float64{
		"revenue": func() float64 { return math.Exp(1.5 * rng.NormFloat64()) },
		"prizes":  func() float64 { return []float64{50, 0.002}[min(rng.IntN(30), 1)] },
		"margins": rng.NormFloat64,
	} {
		s, changed := newSource(time.Second), 0
		s.send(0, times(5, 0.002)...)
		for range 50_000 {
			if amount := draw(); s.send(rng.IntN(5), amount)[0] != amount && s.count > 1000 {
				changed++
			}
		}
		assert.Less(t, changed, 10, name)
		assert.False(t, slices.ContainsFunc(s.restarts, func(at int) bool { return at > 1000 }), name)
	}
}

func TestPurchasesThatAreUploadedTogetherAreBelieved(t *testing.T) {
	for name, c := range map[string]struct {
		age     time.Duration
		doubted int
	}{"later than clicks": {12 * time.Hour, 0}, "as late as clicks": {0, 2}} {
		s, doubted := newSource(time.Second), 0
		for range 10 {
			s.like.Age = 0
			s.send(0, times(5000, 1)...)
			s.like.Age = int64(c.age)
			if !slices.Equal(times(40, 100), s.send(0, times(40, 100)...)) {
				doubted++
			}
		}
		assert.Equal(t, c.doubted, doubted, name)
		assert.Empty(t, s.restarts, name)
	}
}

func TestAShareThatGrowsMayEarnAsMuchMore(t *testing.T) {
	s := newSource(time.Second)
	s.like.Alone = true
	for _, share := range []float64{0.001, 1, 0.001} {
		s.like.Share = share
		assert.Equal(t, times(200, share), s.send(0, times(200, share)...))
	}
	assert.Empty(t, s.restarts)
}

func TestOneArmOfManyThatRisesIsBelievedAndRestartsNothing(t *testing.T) {
	s := newSource(time.Second)
	for arm := range 10 {
		s.send(arm, times(100, 1)...)
	}
	assert.Equal(t, times(100, 20), s.send(3, times(200, 20)...)[100:])
	assert.Empty(t, s.restarts)
}

func TestClicksAfterAFirstPurchaseAreNoFall(t *testing.T) {
	s, rng := newSource(time.Second), rand.New(rand.NewPCG(1, 1))
	s.send(0, 101)
	for range 100_000 {
		s.send(0, []float64{101, 1}[min(rng.IntN(4), 1)])
	}
	assert.Empty(t, s.restarts)
}
