package pick

import (
	"cmp"
	"iter"
	"slices"
)

// Rank takes the best offers that are worth something after their shadow costs.
func Rank(r *Round) []Choice {
	r.choices = r.choices[:0]
	for i := range r.Offers {
		if o := &r.Offers[i]; o.Max > 0 && o.Net() > 0 {
			r.choices = append(r.choices, Choice{Offer: i, Gain: o.Net()})
		}
	}
	return r.fillSlots(r.choices)
}

// fillSlots takes choices, best first, while their budgets have room for them together. Where k of n tied ones are
// taken, each had a chance of k/n.
func (r *Round) fillSlots(choices []Choice) []Choice {
	chosen := choices[:0]
	for tied := range r.bestFirst(choices) {
		tied = slices.DeleteFunc(tied, func(c Choice) bool { return !r.fit(&c, chosen) })
		before := len(chosen)
		for _, c := range tied {
			if len(chosen) < r.Slots && r.fit(&c, chosen) {
				r.reserve(&c)
				chosen = append(chosen, c)
			}
		}
		for i := before; i < len(chosen); i++ {
			chosen[i].Propensity = float64(len(chosen)-before) / float64(len(tied))
		}
		if len(chosen) == r.Slots {
			break
		}
	}
	return chosen
}

// fewRuns are found by a scan each, which is quicker than to sort all the choices.
const fewRuns = 4

// bestFirst orders choices by gain, and yields each run of equal gains in a random order. It draws nothing for a
// run of one, or for those that are not reached.
func (r *Round) bestFirst(choices []Choice) iter.Seq[[]Choice] {
	return func(yield func([]Choice) bool) {
		for runs, rest := 0, choices; len(rest) > 0; runs++ {
			if runs < fewRuns {
				bringBestForward(rest)
			} else if runs == fewRuns {
				slices.SortFunc(rest, byGain)
			}
			n := 1
			for n < len(rest) && rest[n].Gain == rest[0].Gain {
				n++
			}
			tied := rest[:n]
			r.Rand.Shuffle(n, func(i, j int) { tied[i], tied[j] = tied[j], tied[i] })
			if !yield(tied) {
				return
			}
			rest = rest[n:]
		}
	}
}

func byGain(a, b Choice) int {
	if a.Gain != b.Gain {
		return cmp.Compare(b.Gain, a.Gain)
	}
	return a.Offer - b.Offer
}

// bringBestForward puts the choices with the highest gain where a sort would.
func bringBestForward(choices []Choice) {
	best, tied := choices[0].Gain, 0
	for i := range choices {
		best = max(best, choices[i].Gain)
	}
	for i := range choices {
		if choices[i].Gain == best {
			choices[tied], choices[i] = choices[i], choices[tied]
			tied++
		}
	}
	slices.SortFunc(choices[:tied], byGain)
}

// fit says whether a choice can join those before it: its group is free, and its budgets have room for its holds and
// allow its user one more pick. It lowers its bid if it must.
func (r *Round) fit(c *Choice, chosen []Choice) bool {
	if r.groupPick(c.Offer, chosen) != nil {
		return false
	}
	for _, place := range r.Candidates[c.Offer].Quotes {
		q := &r.Quotes[place]
		if c.Bid > 0 && !q.Impressions && q.Room > 0 {
			c.Bid = min(c.Bid, max(q.Room, r.Exchange.Floor))
		}
		if q.Room < r.hold(c, q) || q.Allowance.Spent() {
			return false
		}
	}
	return true
}

// reserve takes a choice's holds from its budgets' room.
func (r *Round) reserve(c *Choice) {
	for _, place := range r.Candidates[c.Offer].Quotes {
		q := &r.Quotes[place]
		q.Room -= r.hold(c, q)
		q.Allowance.left--
	}
}
