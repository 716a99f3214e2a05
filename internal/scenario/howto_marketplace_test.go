package scenario

import (
	"flag"
	"fmt"
	"math"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "example.com/paceline/gen/paceline/v1"
)

var sellerCount = flag.Int("sellers", 40, "the marketplace's sellers, a multiple of 20")

const (
	cents = "eur_cents"
	// category is how many sellers a search matches.
	category = 20
)

type seller struct {
	bid, limit int64
	clickRate  float64
}

// slotFactor is how much less likely a click is in a slot than in the top one.
func slotFactor(position int) float64 { return math.Pow(0.7, float64(position)) }

func TestHowToMarketplace(t *testing.T) {
	t.Parallel()
	onSeeds(t, 6, followMarketplace)
}

func followMarketplace(t *testing.T, run *sample) {
	r, start := run.example(t, "marketplace")
	sellers, limits := r.signUp(*sellerCount)
	r.offer = func() (arms []*pb.Candidate) {
		first := category * r.rng.IntN(len(sellers)/category)
		for i := first; i < first+category; i++ {
			id := strconv.Itoa(i)
			arms = append(arms, &pb.Candidate{ArmId: id, Score: new(sellers[id].clickRate * (0.5 + r.rng.Float64()))})
		}
		return arms
	}
	r.play = func(pick served) *pb.Outcome {
		require.LessOrEqual(t, pick.price, sellers[pick.arm].bid)
		if r.rng.Float64() >= pick.score*slotFactor(pick.position) {
			return nil
		}
		return &pb.Outcome{Clicked: true, Reward: float64(pick.price)}
	}
	r.delay, r.batch = r.upTo(5*time.Minute), max(len(sellers)/25, 2)

	for date := range 2 {
		morning := start.AddDate(0, 0, date)
		r.serve(r.arrivals(morning, day, 150*len(sellers), dayAndNight...))
		today, billed := r.books.during(morning, day), 0.0
		for id, own := range today.byArm() {
			billed += min(own.reward(), float64(sellers[id].limit))
		}
		r.within(fmt.Sprint("budgets spent on day ", date+1), billed/limits, promised, 1)
		r.within("waived, of the budgets", (today.reward()-billed)/limits, 0, 0.06)
		// Those hours are 25% of the day, and have 36% of its traffic.
		r.within("sold from 18:00", today.during(morning.Add(18*time.Hour), day).reward()/today.reward(), 0.1, 0.45)
	}
	r.reportUntil(start.Add(3 * day))
	clicked := r.books.byArm()
	for _, b := range r.status().GetBudgets() {
		assert.Equal(t, clicked[b.GetId()].reward(), float64(b.GetSpent()+b.GetWaived()), b.GetId())
		assert.LessOrEqual(t, b.GetSpent(), 2*sellers[b.GetId()].limit)
	}
}

// signUp adds sellers who can each afford about ten clicks a day at their bid, and returns their limits' sum.
func (r *replay) signUp(count int) (sellers map[string]seller, limits float64) {
	sellers, edits := map[string]seller{}, &pb.UpdateSessionRequest{}
	for i := range count {
		id := strconv.Itoa(i)
		s := seller{
			bid: 20 + r.rng.Int64N(41), limit: 100 * (2 + r.rng.Int64N(5)), clickRate: 0.03 + 0.04*r.rng.Float64(),
		}
		sellers[id], limits = s, limits+float64(s.limit)
		edits.ArmEdits = append(edits.ArmEdits, &pb.ArmEdit{
			Arm: &pb.Arm{Id: id, Group: id, MaxCost: map[string]int64{cents: s.bid}},
		})
		edits.BudgetEdits = append(edits.BudgetEdits, &pb.BudgetEdit{
			Budget: &pb.Budget{Id: id, Group: id, Resource: cents, DailyLimit: &s.limit},
		})
	}
	r.update(edits)
	return sellers, limits
}
