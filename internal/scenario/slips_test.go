package scenario

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "example.com/paceline/gen/paceline/v1"
)

// A slip spoils what a caller sends for a while, and the caller's books keep the truth.
type slip func(r *replay)

type namedSlip struct {
	name string
	slip
}

const (
	slipDays, slipRequests = 3, 1200
	// Under tight, a pick can be paid for in a fifth of the requests.
	tight, ample = slipDays * slipRequests * price / 5, 1e12
)

// afterSlips returns the books of a campaign's last two days.
func (s *sample) afterSlips(t *testing.T, action pb.Action, budget *pb.Budget, slips ...slip) books {
	session := campaign(action, "abc", flight(monday, slipDays*day, evenTraffic...), budget)
	if action == pb.Action_ACTION_AUCTION {
		session.Auction, session.OnSilence = &pb.Auction{Resource: usd}, 0
		session.HoldTimeout = durationpb.New(5 * time.Minute)
	}
	r := s.launch(t, session)
	for _, slip := range slips {
		slip(r)
	}
	r.serve(r.arrivals(monday, slipDays*day, slipDays*slipRequests))
	return r.books.during(monday.Add(day), 2*day)
}

// scoring changes the scores of some arms in the requests from one number up to another.
func scoring(from, to int, change func(arm string, score float64) float64) slip {
	return func(r *replay) {
		offer, play, truth, request := r.offer, r.play, map[*pb.Candidate]float64{}, -1
		r.offer = func() []*pb.Candidate {
			candidates := offer()
			request++
			for _, c := range candidates {
				if truth[c] = c.GetScore(); request >= from && request < to {
					c.Score = new(change(c.GetArmId(), c.GetScore()))
				}
			}
			return candidates
		}
		r.play = func(s served) *pb.Outcome {
			s.score = truth[s.candidate]
			return play(s)
		}
	}
}

func scoresTimes(factor float64, arms string) func(string, float64) float64 {
	return func(arm string, score float64) float64 {
		if arms == "" || arm == arms {
			return factor * score
		}
		return score
	}
}

// rewardsTimes multiplies the rewards from one number up to another.
func rewardsTimes(factor float64, from, to int) slip {
	return func(r *replay) {
		count := -1
		r.garble = func(_ served, o *pb.Outcome) {
			if count++; count >= from && count < to {
				o.Reward *= factor
			}
		}
	}
}

func withFeatures(r *replay) {
	offer := r.offer
	r.offer = func() []*pb.Candidate {
		r.visitor = &pb.Features{Categories: map[string]string{"city": strconv.Itoa(r.rng.IntN(3))}}
		return offer()
	}
}

func noSlip(*replay) {}

func TestWildScoresLeaveNoTrace(t *testing.T) {
	forEach(t, scoredActions, onMean(2, func(t *testing.T, action pb.Action, run *sample) {
		targeted := total("all", ample)
		targeted.MaxCostPerReward = price / 2
		for _, c := range []struct {
			name   string
			budget *pb.Budget
			usual  slip
		}{
			{"ample", total("all", ample), noSlip}, {"tight", total("all", tight), noSlip},
			{"a cost target", targeted, noSlip}, {"features", total("all", tight), withFeatures},
		} {
			usual := run.afterSlips(t, action, c.budget, c.usual).reward()
			for _, wild := range []namedSlip{
				{"one", scoring(500, 501, scoresTimes(1e6, "a"))},
				{"the first", scoring(0, 100, scoresTimes(1e6, ""))},
				{"a burst", scoring(200, 230, scoresTimes(1e4, ""))},
				{"percent, for one arm", scoring(200, 240, scoresTimes(100, "a"))},
			} {
				reward := run.afterSlips(t, action, c.budget, wild.slip, c.usual).reward()
				run.note(c.name+", "+wild.name, reward/usual, 0.93, 1.1)
			}
		}
	}))
}

func TestAHugeNegativeScoreOnlyMeansNever(t *testing.T) {
	forEach(t, scoredActions, onMean(1, func(t *testing.T, action pb.Action, run *sample) {
		reward := func(factor float64) float64 {
			return run.afterSlips(t, action, total("all", tight), scoring(0, 1e9, scoresTimes(factor, "c"))).reward()
		}
		run.note("reward, over that with a small one", reward(-1e9)/reward(-1), 0.999, 1.001)
	}))
}

func TestWildRewardsLeaveCalibrationAndTargetsWorking(t *testing.T) {
	forEach(t, scoredActions, onMean(1, func(t *testing.T, action pb.Action, run *sample) {
		overrated, targeted := scoring(0, 1e9, scoresTimes(5, "c")), total("all", ample)
		targeted.MaxCostPerReward = price / 2
		usual := run.afterSlips(t, action, total("all", ample), overrated).reward()
		for _, c := range []namedSlip{
			{"the third", rewardsTimes(1e6, 2, 3)}, {"a burst", rewardsTimes(1e6, 200, 230)},
		} {
			reward := run.afterSlips(t, action, total("all", ample), overrated, c.slip).reward()
			run.note(c.name+": reward", reward/usual, 0.95, 1.05)
			books := run.afterSlips(t, action, targeted, c.slip)
			run.note(c.name+": cost, over the target", books.cost()/books.reward()/(price/2), 0.9, 1.05)
		}
	}))
}

func TestASlateRecoversFromABurstOfWildRewards(t *testing.T) {
	t.Parallel()
	onSeeds(t, 24, func(t *testing.T, run *sample) {
		books := run.afterSlips(t, pb.Action_ACTION_SLATE, total("all", tight), rewardsTimes(1e6, 100, 200))
		run.note("the best arm's share", books.of("a").shown()/books.shown(), 0.8, 1)
	})
}

// trackingDown has nothing earn anything for some hours. In an auction, the reward is a click.
func trackingDown(from, to time.Duration) slip {
	return func(r *replay) {
		r.garble = func(s served, o *pb.Outcome) {
			if since := s.at.Sub(monday); since >= from && since < to {
				o.Reward, o.Clicked = 0, false
			}
		}
		if r.session.GetAction() == pb.Action_ACTION_AUCTION {
			r.play = func(s served) *pb.Outcome {
				return &pb.Outcome{Clicked: r.rng.Float64() < []float64{0.3, 0.15, 0.05}[s.arm[0]-'a']}
			}
		}
	}
}

func TestAnOutageOfRewardsFavoursNoArm(t *testing.T) {
	actions := []pb.Action{pb.Action_ACTION_SLATE, pb.Action_ACTION_AUCTION, pb.Action_ACTION_ALLOCATION}
	forEach(t, actions, onMean(12, func(t *testing.T, action pb.Action, run *sample) {
		for _, from := range []time.Duration{0, 6 * time.Hour} {
			books := run.afterSlips(t, action, total("all", ample), trackingDown(from, day))
			run.note("the best arm's share, down from "+from.String(), books.of("a").shown()/books.shown(), 0.85, 1)
			if action == pb.Action_ACTION_SLATE {
				books = run.afterSlips(t, action, total("all", ample), trackingDown(from, day), withFeatures)
				run.note("the same with features", books.of("a").shown()/books.shown(), 0.85, 1)
			}
		}
	}))
}

func TestADayWithNoCostsCausesNoSurge(t *testing.T) {
	t.Parallel()
	onSeeds(t, 1, func(t *testing.T, run *sample) {
		books := run.afterSlips(t, pb.Action_ACTION_ALLOCATION, total("all", tight), func(r *replay) {
			r.garble = func(s served, o *pb.Outcome) {
				if s.at.Before(monday.Add(day)) {
					o.Cost[usd] = 0
				}
			}
		})
		run.note("the next day's part of what was left", books.during(monday.Add(day), day).cost()/tight, 0.45, 0.58)
	})
}

// All the traffic comes on the last day of a month, so a request on the first must not make that seem the end.
func TestAnEarlyTestRequestDoesNotEndExploration(t *testing.T) {
	t.Parallel()
	trials := func(early bool) float64 {
		r := launch(t, campaign(pb.Action_ACTION_SLATE, "ab", flight(monday, 31*day, evenTraffic...)))
		r.play = func(s served) *pb.Outcome {
			if s.arm == "a" && r.rng.IntN(2) == 0 {
				return &pb.Outcome{Reward: 1}
			}
			return &pb.Outcome{}
		}
		if early {
			r.serve([]time.Time{monday})
		}
		r.serve(r.arrivals(monday.Add(30*day), 6*time.Hour, 3000))
		return r.books.of("b").shown()
	}
	assert.InEpsilon(t, trials(false), trials(true), 0.2)
}

// Nothing pays until another arm is tried, which looks like an outage.
func TestFeaturesLetGoOfABestArmThatFails(t *testing.T) {
	t.Parallel()
	onSeeds(t, 3, func(t *testing.T, run *sample) {
		books := run.afterSlips(t, pb.Action_ACTION_SLATE, total("all", ample), withFeatures, func(r *replay) {
			r.garble = func(s served, o *pb.Outcome) {
				if s.arm == "a" && s.at.After(monday.Add(day)) {
					o.Reward = 0
				}
			}
		})
		run.note("its share since", books.of("a").shown()/books.shown(), 0, 0.1)
	})
}

// Clicks earn 1 and come first. Purchases earn 100, and keep the cost at about half of the target.
func TestSmallFirstRewardsDoNotStopACampaignWithATarget(t *testing.T) {
	t.Parallel()
	onSeeds(t, 4, func(t *testing.T, run *sample) {
		targeted := total("all", ample)
		targeted.MaxCostPerReward = price / 2
		books := run.afterSlips(t, pb.Action_ACTION_SLATE, targeted, func(r *replay) {
			r.play = func(served) *pb.Outcome {
				outcome := &pb.Outcome{Cost: map[string]int64{usd: price}}
				if draw := r.rng.Float64(); draw < 0.04 {
					outcome.Reward = 100
				} else if draw < 0.24 {
					outcome.Reward = 1
				}
				return outcome
			}
		})
		run.note("requests served", books.shown()/(2*slipRequests), 0.7, 1.1)
	})
}
