package scenario

import (
	"math"
	"testing"
	"time"

	pb "example.com/paceline/gen/paceline/v1"
)

// channel's weekly sales are scale * spend^elasticity, before noise.
type channel struct{ most, least, scale, elasticity float64 }

func (c channel) sales(spend float64) float64 { return c.scale * math.Pow(spend, c.elasticity) }

func TestHowToChannels(t *testing.T) {
	r, start := example(t, "channels")
	weeks, limit := int(r.session.GetRounds()), float64(r.session.GetBudgets()[0].GetLimit())
	channels, room := map[string]channel{}, 0.0
	for _, arm := range r.session.GetArms() {
		most := float64(arm.GetMaxCost()["usd"])
		c := channel{most: most, least: most * arm.GetMinShare(), elasticity: 0.4 + 0.4*r.rng.Float64()}
		// At a third of its most, the median channel returns 3 for each dollar.
		c.scale = most * r.logNormal(0.6) / math.Pow(most/3, c.elasticity)
		channels[arm.GetId()], room = c, room+most
	}
	spent, expected := 0.0, 0.0
	r.play = func(s served) *pb.Outcome {
		c := channels[s.arm]
		spend := math.Round(s.share * c.most)
		spent, expected = spent+spend, expected+c.sales(spend)
		return &pb.Outcome{Reward: c.sales(spend) * r.logNormal(0.2), Cost: map[string]int64{"usd": int64(spend)}}
	}
	// A week's figures come two days into the next.
	r.delay, r.batch = func() time.Duration { return 9 * day }, 1
	for w := range weeks {
		r.serve([]time.Time{start.AddDate(0, 0, week*w)})
	}

	weekly, proportional := limit/float64(weeks), 0.0
	for _, c := range channels {
		proportional += c.sales(weekly * c.most / room)
	}
	best := bestSplit(channels, weekly)
	r.within("delivery", spent/limit, promised, 1)
	r.Logf("a split in proportion to max_cost, over the best: %.4g", proportional/best)
	r.within("sales, over the best", expected/float64(weeks)/best, proportional/best, 1)
}

// bestSplit returns a week's sales where every channel's last dollar earns the same.
func bestSplit(channels map[string]channel, money float64) (sales float64) {
	for low, high := 0.0, 1e3; high-low > 1e-9; {
		margin, spent := (low+high)/2, 0.0
		sales = 0
		for _, c := range channels {
			spend := min(max(math.Pow(margin/(c.scale*c.elasticity), 1/(c.elasticity-1)), c.least), c.most)
			spent, sales = spent+spend, sales+c.sales(spend)
		}
		if spent > money {
			low = margin
		} else {
			high = margin
		}
	}
	return sales
}
