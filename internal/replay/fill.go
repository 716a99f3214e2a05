package replay

import (
	"cmp"
	"slices"
)

// Choice is an offer's worth, and the bounds on its share.
type Choice struct {
	Offer           int
	Worth, Min, Max float64
}

// Fill appends the picks of the greatest worth: every floor, and then the best choices that are worth
// anything, until the slots are full. It reorders the choices, and returns the picks best first.
func Fill(dst []Pick, choices []Choice, slots float64) []Pick {
	kept, free := choices[:0], slots
	for _, c := range choices {
		if c.Min > 0 || c.Worth > 0 && c.Max > 0 {
			kept, free = append(kept, c), free-c.Min
		}
	}
	slices.SortFunc(kept, func(a, b Choice) int { return cmp.Or(cmp.Compare(b.Worth, a.Worth), a.Offer-b.Offer) })
	for _, c := range kept {
		extra := 0.0
		if c.Worth > 0 {
			extra = max(min(c.Max-c.Min, free), 0)
		}
		if share := min(c.Min+extra, slots); share > 1e-12 {
			dst, free, slots = append(dst, Pick{Offer: c.Offer, Share: share}), free-extra, slots-share
		}
	}
	return dst
}
