package pacing

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

var monday = time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC).UnixNano()

func TestShapeAgreesWithAMinuteByMinuteSum(t *testing.T) {
	rng, weights, sum := rand.New(rand.NewPCG(1, 2)), make([]float64, weekHours), 0.0
	for h := range weights {
		weights[h] = 0.1 + rng.Float64()
		sum += weights[h]
	}
	const minute = hour / 60
	shape := NewShape(weights)
	for range 50 {
		from := rng.Int64N(20_000)
		to, want := from+rng.Int64N(30_000), 0.0
		for m := from; m < to; m++ {
			want += weights[m/60%weekHours] / 60 * weekHours / sum
		}
		assert.InDelta(t, want, shape.between(monday+from*minute, monday+to*minute), 1e-6)
	}
}

func TestAnEmptyHourStillHasALittleTraffic(t *testing.T) {
	assert.InDelta(t, 1e-3, NewShape([]float64{0, 1}).between(monday, monday+hour), 1e-5)
}

// learn sends each hour's requests, from Monday on.
func learn(hours int64, requests func(h int64) int64) *Shape {
	var f Forecast
	var a Arrivals
	for h := range hours {
		for i, n := int64(0), requests(h); i < n; i++ {
			f.arrive(&a, monday+h*hour+i*hour/n)
		}
	}
	return f.shape()
}

func during(s *Shape, from, hours int64) float64 {
	return s.between(monday+from*hour, monday+(from+hours)*hour)
}

func TestForecastIsFlatUntilAnHourHasPassed(t *testing.T) {
	assert.Equal(t, flat, learn(1, func(int64) int64 { return 100 }))
}

func TestForecastLearnsTheHoursFromOneDay(t *testing.T) {
	shape := learn(25, func(h int64) int64 { return 100 + 200*(h%24/12) })
	assert.InEpsilon(t, 3, during(shape, 48+12, 12)/during(shape, 48, 12), 0.02)
}

func TestForecastLearnsAClosedWeekend(t *testing.T) {
	shape := learn(weekHours+30, func(h int64) int64 {
		if h%weekHours >= 5*24 {
			return 0
		}
		return 100
	})
	assert.Less(t, during(shape, 5*24, 24), during(shape, 24, 24)/50)
}

func TestForecastForgetsAnOutageWhenTrafficReturns(t *testing.T) {
	for name, again := range map[string]int64{"the next day": 24, "the next week": weekHours} {
		// The outage is of six hours on the first day, or of all the second day.
		first, last := int64(6), int64(12)
		if again == weekHours {
			first, last = 24, 48
		}
		shape := learn(again+first+1, func(h int64) int64 {
			if h >= first && h < last {
				return 0
			}
			return 100
		})
		assert.Greater(t, during(shape, again+first, 1), 0.7, name)
	}
}
