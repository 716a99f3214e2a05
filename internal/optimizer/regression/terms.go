package regression

import (
	"cmp"
	"math"
	"slices"

	"example.com/paceline/internal/feature"
)

// kind is a way to make a term of one feature or two.
type kind uint8

const (
	category kind = iota
	// A number's rank enters as a slope, and as bins of three widths.
	slope
	wideBin
	middleBin
	narrowBin
	// A pair enters as the product of its slopes or categories, and as its cell in two grids.
	product
	wideCell
	narrowCell
	kinds
)

// term is a factor of a regression's term: one side's part of it.
type term struct {
	key uint32
	x   float32
	// precision is its part of the prior's.
	precision float32
	kind      kind
}

// origin is the fields that a term was made of. The second is nil but for a pair.
type origin [2]*Field

// value is a feature as pairs take it.
type value struct {
	field *Field
	key   uint32
	rank  float32
}

// centre turns a rank into a slope's input, which has a mean of 0 and a variance of 1.
func centre(rank float32) float32 { return (rank - 0.5) * 3.4641 }

// bin returns a rank's. Each grid has its own offset, so together they are finer than any one (Albus's CMAC, 1975).
func bin(rank, bins float32, grid uint32) uint32 { return uint32(rank*bins + float32(grid&0xff)/256) }

// appendNumber adds a number's terms, with no precision yet.
func appendNumber(dst []term, key uint32, rank float32) []term {
	dst = append(dst, term{key: key, x: centre(rank), kind: slope})
	for k := wideBin; k <= narrowBin; k++ {
		grid := mix(key, uint32(k))
		dst = append(dst, term{key: mix(grid, bin(rank, float32(bins[k]), grid)), x: 1, kind: k})
	}
	return dst
}

// expand makes the request's terms: those of single features, and then those of pairs.
func (p *Predictor) expand(request []feature.Feature) {
	m := p.model
	p.terms, p.origins, p.values, p.novel = p.terms[:0], p.origins[:0], p.values[:0], p.novel[:0]
	for _, f := range request {
		field := m.field(f.Key)
		if field == nil {
			continue
		}
		v, first := value{field: field}, len(p.terms)
		if f.Key.Numeric() {
			v.key, v.rank = mix(field.key(), 0), field.rank(f.Value)
			p.terms = appendNumber(p.terms, v.key, v.rank)
		} else if v.key = mix(field.key(), uint32(f.Value)); field.Count < youngField || p.recurs(v.key) {
			p.terms = append(p.terms, term{key: v.key, x: 1, kind: category})
		} else {
			p.novel = append(p.novel, v.key)
			continue
		}
		for i := first; i < len(p.terms); i++ {
			p.terms[i].precision = float32(1 / (p.priors[p.terms[i].kind] * field.Crossed.Factor))
			p.origins = append(p.origins, origin{field})
		}
		p.values = append(p.values, v)
	}
	p.singles = len(p.terms)
	p.expandPairs()
}

// recurs says whether one of a request's categories has been seen before. The first time leaves only a mark, with no
// mean, so ids that never repeat cost one weight each. An amendment must not take its own mark for an earlier one.
func (p *Predictor) recurs(key uint32) bool {
	e := p.model.Weights.get(key)
	return e != 0 && (!p.amending || e.shift() != 0)
}

// expandPairs pairs the features that matter most.
func (p *Predictor) expandPairs() {
	values := p.values
	slices.SortFunc(values, func(a, b value) int {
		return cmp.Or(cmp.Compare(b.field.Crossed.Factor, a.field.Crossed.Factor), cmp.Compare(a.key, b.key))
	})
	values = values[:min(len(values), int(mostPaired))]
	widest := max(p.priors[product], p.priors[wideCell], p.priors[narrowCell])
	for i := range values {
		for j := range i {
			factor := values[i].field.Crossed.Factor * values[j].field.Crossed.Factor
			if factor*widest < p.leastPair {
				break
			}
			p.addPair(&values[i], &values[j], factor)
		}
	}
}

func (p *Predictor) addPair(a, b *value, factor float64) {
	if a.field.Key > b.field.Key {
		a, b = b, a
	}
	key := mix(a.key, b.key)
	for k := product; k < kinds; k++ {
		variance := factor * p.priors[k]
		if variance < p.leastPair || k != wideCell && !a.field.Key.Numeric() && !b.field.Key.Numeric() {
			continue
		}
		t := term{key: key, x: 1, precision: float32(1 / variance), kind: k}
		if k == product {
			t.x = a.slope() * b.slope()
		} else {
			// A category's rank is zero, so it has one bin.
			grid, n := mix(key, uint32(k)), float32(bins[k])
			t.key = mix(grid, bin(a.rank, n, grid)<<8|bin(b.rank, n, grid>>8))
		}
		p.terms, p.origins = append(p.terms, t), append(p.origins, origin{a.field, b.field})
	}
}

func (v *value) slope() float32 {
	if v.field.Key.Numeric() {
		return centre(v.rank)
	}
	return 1
}

// setPriors works out each kind's prior variance. It falls with the number of features, or their sum's would grow.
func (p *Predictor) setPriors() {
	m := p.model
	width := float64(max(m.Width, 1))
	single, pair := m.All.Factor/math.Sqrt(width), m.All.Factor*m.Pairs.Factor/min(width, mostPaired)
	for k := range kinds {
		p.priors[k] = requestPriors[k] * m.RequestKinds[k].Factor * single
		if k >= product {
			p.priors[k] = requestPriors[k] * m.RequestKinds[k].Factor * pair
		}
	}
}
