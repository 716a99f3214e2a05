// Package rounding turns fractional allocations into slates of whole arms.
package rounding

import "math/rand/v2"

// slack is how far a sum of shares may lie from a whole number and still count as that number.
const slack = 1e-6

// Pivotal appends a random slate to dst, in no set order. It picks arm i with probability x[i],
// and the floor or the ceiling of sum x arms in all. Picks are negatively correlated, so a slate
// is worth at least f(x) on average for a multilinear DR-submodular f (Deville and Tillé, 1998;
// Chekuri, Vondrák and Zenklusen, 2010). It allocates only if dst has no room.
func Pivotal(dst []int, x []float64, rng *rand.Rand) []int {
	// One arm at a time is undecided. It duels with the next, which settles one of the two.
	holder, held := 0, 0.0
	for arm, share := range x {
		switch sum := held + share; {
		case share <= 0:
		case share >= 1:
			dst = append(dst, arm)
		case sum < 1:
			if rng.Float64()*sum >= held {
				holder = arm
			}
			held = sum
		case rng.Float64()*(2-sum) < 1-share:
			dst = append(dst, holder)
			holder, held = arm, sum-1
		default:
			dst = append(dst, arm)
			held = sum - 1
		}
	}
	if held >= 1-slack || held > slack && rng.Float64() < held {
		dst = append(dst, holder)
	}
	return dst
}
