package scenario

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	pb "example.com/paceline/gen/paceline/v1"
)

func within(hours []*pb.Hours, b *pb.Budget) *pb.Budget {
	b.Hours = hours
	return b
}

func during(times []time.Time, open func(time.Time) bool) []time.Time {
	return slices.DeleteFunc(slices.Clone(times), func(at time.Time) bool { return !open(at) })
}

func minuteOfDay(at time.Time) int { return 60*at.Hour() + at.Minute() }

// outside counts the times that an arm was served while it was closed.
func (b books) outside(open func(time.Time) bool) (times int) {
	for _, e := range b {
		if e.share > 0 && !open(e.at) {
			times++
		}
	}
	return times
}

var evenTraffic = slices.Repeat([]float64{1}, 24)

// usualGap is how far a budget with no hours strays from an even plan, on as many requests. A goal aims to finish
// early, so its gap is wide by design.
func (s *sample) usualGap(t *testing.T, action pb.Action, pacing pb.Pacing, limit int64, requests int) float64 {
	budget := paced(pacing, total("own", limit, "a"))
	r := s.launch(t, campaign(action, "ab", flight(monday, day, evenTraffic...), budget))
	times := r.arrivals(monday, day, requests)
	r.serve(times)
	return r.books.of("a").gap(float64(limit), times)
}

func TestATotalIsPacedOverItsHoursFromTheFirstDay(t *testing.T) {
	forEach(t, allActions, onMean(5, func(t *testing.T, action pb.Action, run *sample) {
		open := func(at time.Time) bool {
			return !weekend(at) && minuteOfDay(at) >= 9*60+20 && minuteOfDay(at) < 16*60+45
		}
		hours := []*pb.Hours{{Days: []int32{1, 2, 3, 4, 5}, Start: "09:20", End: "16:45"}}
		for _, pacing := range []pb.Pacing{pb.Pacing_PACING_EVEN, pb.Pacing_PACING_GOAL} {
			const limit, week = 400 * price, 7 * day
			start := midnight(t, "Europe/Berlin", time.March, 25) // The clocks change on its fourth day.
			budget := within(hours, paced(pacing, total("own", limit, "a")))
			r := run.launch(t, campaign(action, "ab", flight(start, week), budget))
			times := r.arrivals(start, week, 9000)
			r.serve(times)
			own := r.books.of("a")
			assert.Zero(t, own.outside(open))
			r.within("delivery", own.cost()/limit, 0.97, 1)
			offers := during(times, open)
			usual := run.usualGap(t, action, pacing, limit, len(offers))
			r.within("gap, beyond the usual", own.gap(limit, offers)-usual, -1, 0.04)
		}
	}))
}

// New York's clocks go from 02:00 to 03:00 in March, and back to 01:00 in November.
func TestADailyGoalFollowsItsHoursAcrossMidnightAndAClockChange(t *testing.T) {
	forEach(t, allActions, onMean(3, func(t *testing.T, action pb.Action, run *sample) {
		open := func(at time.Time) bool { return minuteOfDay(at) >= 22*60+30 || minuteOfDay(at) < 3*60+15 }
		hours := []*pb.Hours{{Start: "22:30", End: "03:15"}}
		const zone, limit = "America/New_York", 200 * price
		for _, start := range []time.Time{midnight(t, zone, time.March, 13), midnight(t, zone, time.November, 6)} {
			budget := within(hours, paced(pb.Pacing_PACING_GOAL, daily("own", limit, "a")))
			span := start.AddDate(0, 0, 2).Sub(start)
			r := run.launch(t, campaign(action, "ab", flight(start, span, evenTraffic...), budget))
			times := r.arrivals(start, span, 12000)
			r.serve(times)
			assert.Zero(t, r.books.of("a").outside(open))

			changes := start.AddDate(0, 0, 1)
			own := r.books.of("a").during(changes, span)
			offers := during(times, func(at time.Time) bool { return open(at) && !at.Before(changes) })
			r.within("delivery", own.cost()/limit, 0.97, 1)
			usual := run.usualGap(t, action, pb.Pacing_PACING_GOAL, limit, len(offers))
			r.within("gap, beyond the usual", own.gap(limit, offers)-usual, -1, 0.04)
		}
	}))
}

// It may be served all day on weekdays, but is only ever offered in the morning.
func TestHoursWorkWithThoseThatAreLearnt(t *testing.T) {
	t.Parallel()
	onSeeds(t, 3, func(t *testing.T, run *sample) {
		const limit, week = 600 * price, 7 * day
		offered := func(at time.Time) bool { return at.Hour() < 12 }
		hours := []*pb.Hours{{Days: []int32{1, 2, 3, 4, 5}, Start: "08:00", End: "20:00"}}
		budget := within(hours, paced(pb.Pacing_PACING_GOAL, daily("own", limit/5, "a")))
		r := run.launch(t, campaign(pb.Action_ACTION_RANKING, "ab", flight(monday, 2*week), budget))
		r.servePartTime(r.arrivals(monday, week, 15000), offered)
		times := r.servePartTime(r.arrivals(monday.Add(week), day, 2500), offered)
		own := r.books.of("a").during(monday.Add(week), day)
		r.within("delivery", own.cost()/(limit/5), 0.97, 1)
		offers := during(times, func(at time.Time) bool { return at.Hour() >= 8 })
		usual := run.usualGap(t, pb.Action_ACTION_RANKING, pb.Pacing_PACING_GOAL, limit/5, len(offers))
		r.within("gap, beyond the usual", own.gap(limit/5, offers)-usual, -1, 0.04)
	})
}

func TestOutsideItsHoursABudgetWaits(t *testing.T) {
	forEach(t, allActions, func(t *testing.T, action pb.Action) {
		hours := []*pb.Hours{{Days: []int32{7}, Start: "23:59", End: "00:01"}, {Days: []int32{2}}}
		budget := within(hours, paced(pb.Pacing_PACING_ASAP, total("own", 100*price)))
		r := launch(t, campaign(action, "a", flight(monday, 9*day), budget))
		for _, step := range []struct {
			after time.Duration
			open  bool
		}{
			{time.Minute - 1, true}, {time.Minute, false}, {day - 1, false}, {day, true}, {2*day - 1, true},
			{2 * day, false}, {7*day - time.Minute - 1, false}, {7*day - time.Minute, true},
		} {
			want := pb.EmptyReason_EMPTY_REASON_NOT_SCHEDULED
			if step.open {
				want = pb.EmptyReason_EMPTY_REASON_UNSPECIFIED
			}
			assert.Equal(t, want, r.decide(monday.Add(step.after)).GetEmptyReason(), step.after)
		}
	})
}

func TestOnlyNewHoursStartANewPlan(t *testing.T) {
	t.Parallel()
	budget := within([]*pb.Hours{{Start: "08:00", End: "12:00"}}, total("own", 400*price))
	r := launch(t, campaign(pb.Action_ACTION_RANKING, "a", flight(monday, 2*day, evenTraffic...), budget))
	r.decide(monday.Add(day))
	r.editBudget(&pb.Budget{
		Id: "own", Hours: []*pb.Hours{{Start: "10:00", End: "12:00"}, {Start: "8:00", End: "11:00"}},
	})
	assert.EqualValues(t, 200*price, r.budget("own").GetPlanned())

	r.editBudget(&pb.Budget{Id: "own", Hours: []*pb.Hours{{Start: "20:00", End: "24:00"}}})
	r.decide(monday.Add(day + 19*time.Hour))
	assert.Zero(t, r.budget("own").GetPlanned())
	r.decide(monday.Add(day + 21*time.Hour))
	assert.EqualValues(t, 100*price, r.budget("own").GetPlanned())
}

// A taper of two open hours would take a tenth of Friday, beside the tenth by which a goal aims ahead.
func TestTheLastDayOfOfficeHoursGetsItsPart(t *testing.T) {
	t.Parallel()
	const limit = 2000 * price
	hours := []*pb.Hours{{Days: []int32{1, 2, 3, 4, 5}, Start: "09:00", End: "17:00"}}
	budget := within(hours, paced(pb.Pacing_PACING_GOAL, total("own", limit, "a")))
	r := launch(t, campaign(pb.Action_ACTION_RANKING, "ab", flight(monday, 7*day, evenTraffic...), budget))
	r.serve(r.arrivals(monday, 5*day, 20_000))
	r.within("delivery", r.books.of("a").cost()/limit, 0.99, 1)
	r.within("Friday, of its fifth", r.books.of("a").during(monday.Add(4*day), day).cost()/(limit/5), 0.82, 1.05)
}
