package scenario

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	pb "example.com/paceline/gen/paceline/v1"
)

func TestHowToRecommender(t *testing.T) {
	t.Parallel()
	onSeeds(t, 3, followRecommender)
}

func followRecommender(t *testing.T, run *sample) {
	r, start := run.example(t, "recommender")
	rates := map[string]float64{"hit": 0.10, "catalogue": 0.04, "indie": 0.02, "promoted": 0.02}
	eligible, trueRate := map[string]float64{}, map[*pb.Candidate]float64{}
	var best, earned float64
	r.offer = func() []*pb.Candidate {
		arms, offered, age := []*pb.Candidate{}, make([]float64, 3), 10+r.rng.IntN(60)
		r.visitor = &pb.Features{
			Categories: map[string]string{"country": strconv.Itoa(r.rng.IntN(30))},
			Numbers:    map[string]float64{"age": float64(age)},
		}
		for _, arm := range r.session.GetArms() {
			if r.rng.Float64() < 0.7 {
				kind, _, _ := strings.Cut(arm.GetId(), "-")
				candidate, rate := &pb.Candidate{ArmId: arm.GetId()}, rates[kind]
				if arm.GetFeatures().GetCategories()["genre"] == []string{"comedy", "sport", "drama"}[(age-10)/20] {
					rate *= 3
				}
				arms, offered, trueRate[candidate] = append(arms, candidate), append(offered, rate), rate
				eligible[arm.GetId()]++
			}
		}
		slices.Sort(offered)
		best += floats.Sum(offered[len(offered)-3:])
		return arms
	}
	r.play = func(s served) *pb.Outcome {
		earned += trueRate[s.candidate]
		if r.rng.Float64() < trueRate[s.candidate] {
			return &pb.Outcome{Reward: 1}
		}
		return &pb.Outcome{}
	}
	r.delay, r.batch = r.upTo(time.Minute), 8
	days := sized(2, 7)
	r.serve(r.arrivals(start, time.Duration(days)*day, 5000*days, dayAndNight...))

	shown := r.books.byArm()
	for _, arm := range r.session.GetArms() {
		// Chance moves a floor of 0.1 by 0.004, and the bound allows three times that.
		share, low := shown[arm.GetId()].shown()/eligible[arm.GetId()], arm.GetMinShare()-0.012
		if strings.HasPrefix(arm.GetId(), "hit") {
			low = 0.6
		}
		r.within("share of "+arm.GetId()+" where eligible", share, low, cmp.Or(arm.GetMaxShare(), 1)+0.012)
	}
	r.within("clicks, over the most that the true rates allow with no floors", earned/best, 0.89, 1)
	goal := float64(r.session.GetBudgets()[0].GetDailyLimit())
	for date := range days {
		r.within("the promotion's delivery", shown["promoted"].during(start.AddDate(0, 0, date), day).shown()/goal,
			promised, 1)
	}
}
