package regression

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"example.com/paceline/internal/prefetch"
	"example.com/paceline/internal/tracked"
)

const (
	ways        = 4
	pageBuckets = 64
	// MaxWeights caps the table, at 12 bytes for each.
	MaxWeights = 1 << 20
	// MaxPages counts the parts of a full table that are each stored in one piece.
	MaxPages = MaxWeights / ways / pageBuckets
	// PageBytes is the stored size of one.
	PageBytes = 12 * ways * pageBuckets
)

// evidence is what outcomes have said of one weight, apart from its prior: a precision, and the precision times the
// mean. So a change of the prior applies at once to every weight that has it. The two float32 share a word, which
// lets a lookup choose among a bucket's ways without a branch.
type evidence uint64

func evidenceOf(precision, shift float32) evidence {
	return evidence(math.Float32bits(precision))<<32 | evidence(math.Float32bits(shift))
}

func (e evidence) precision() float32 { return math.Float32frombits(uint32(e >> 32)) }
func (e evidence) shift() float32     { return math.Float32frombits(uint32(e)) }

func (e evidence) times(factor float32) evidence {
	return evidenceOf(factor*e.precision(), factor*e.shift())
}

type bucket struct {
	keys     [ways]uint32
	evidence [ways]evidence
}

// Weights is a set-associative hash table that doubles until it has MaxWeights. Keys are told apart, so that a flood
// of rare ones adds no noise to the rest.
type Weights struct {
	buckets []bucket
	used    int
	// Changed has the pages that have.
	Changed tracked.Set
}

func (b *bucket) find(key uint32) (e evidence) {
	e0, e1, e2, e3 := b.evidence[0], b.evidence[1], b.evidence[2], b.evidence[3]
	if b.keys[3] == key {
		e = e3
	}
	if b.keys[2] == key {
		e = e2
	}
	if b.keys[1] == key {
		e = e1
	}
	if b.keys[0] == key {
		e = e0
	}
	return e
}

func (w *Weights) index(key uint32) int { return int(key) & (len(w.buckets) - 1) }

func (w *Weights) get(key uint32) evidence { return w.buckets[w.index(key)].find(key) }

func (w *Weights) prefetch(key uint32) { prefetch.Value(&w.buckets[w.index(key)]) }

// put stores a weight's evidence. In a full bucket, a new one wears down the weakest and takes its place once that is
// worth less, as in Misra and Gries's count of frequent items (1982).
func (w *Weights) put(key uint32, e evidence) {
	index := w.index(key)
	w.Changed.Add(index / pageBuckets)
	b, weakest := &w.buckets[index], 0
	for way := range ways {
		if b.keys[way] == key && b.evidence[way] != 0 {
			b.evidence[way] = e
			return
		}
	}
	for way := range ways {
		if b.evidence[way] < b.evidence[weakest] {
			weakest = way
		}
	}
	old := b.evidence[weakest]
	if old.precision() > 2*e.precision() {
		b.evidence[weakest] = old.times(1 - e.precision()/old.precision())
		return
	}
	if old == 0 {
		w.used++
	}
	b.keys[weakest], b.evidence[weakest] = key, e
}

// makeRoom keeps the table under 3/8 full while it may grow. Up to there, 98% of keys find a free way.
func (w *Weights) makeRoom() {
	if size := ways * len(w.buckets); size >= MaxWeights || 8*w.used < 3*size {
		return
	}
	old := w.buckets
	w.buckets, w.used = make([]bucket, max(2*len(old), pageBuckets)), 0
	w.refill(old, 1)
}

// scale multiplies all the evidence.
func (w *Weights) scale(factor float32) {
	old := w.buckets
	w.buckets, w.used = make([]bucket, len(old)), 0
	w.refill(old, factor)
}

// shrink divides every weight's mean and deviation by a factor.
func (w *Weights) shrink(factor float32) {
	for i := range w.buckets {
		for way, e := range w.buckets[i].evidence {
			w.buckets[i].evidence[way] = evidenceOf(factor*factor*e.precision(), factor*e.shift())
		}
		w.Changed.Add(i / pageBuckets)
	}
}

func (w *Weights) refill(from []bucket, factor float32) {
	for i := range from {
		for way, e := range from[i].evidence {
			if e = e.times(factor); e.precision() > 1e-12 {
				w.put(from[i].keys[way], e)
			}
		}
	}
	for page := range w.Pages() {
		w.Changed.Add(page)
	}
}

// Pages returns how many the table has.
func (w *Weights) Pages() int { return len(w.buckets) / pageBuckets }

// AppendPage appends the PageBytes of one page.
func (w *Weights) AppendPage(dst []byte, page int) []byte {
	dst = slices.Grow(dst, PageBytes)
	for i := range pageBuckets {
		b := &w.buckets[page*pageBuckets+i]
		for way := range ways {
			dst = binary.LittleEndian.AppendUint32(dst, b.keys[way])
			dst = binary.LittleEndian.AppendUint64(dst, uint64(b.evidence[way]))
		}
	}
	return dst
}

// LoadPage adds the next page to a table that is being read back.
func (w *Weights) LoadPage(page int, stored []byte) error {
	if page != w.Pages() || len(stored) != PageBytes {
		return errors.New("a page of its weights is missing or cut short")
	}
	for range pageBuckets {
		var b bucket
		for way := range ways {
			b.keys[way] = binary.LittleEndian.Uint32(stored)
			b.evidence[way] = evidence(binary.LittleEndian.Uint64(stored[4:]))
			stored = stored[12:]
			if b.evidence[way] != 0 {
				w.used++
			}
		}
		w.buckets = append(w.buckets, b)
	}
	return nil
}

// mix hashes two words into one, by the finaliser of SplitMix64.
func mix(a, b uint32) uint32 {
	x := (uint64(a)<<32 | uint64(b)) + 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return uint32(x >> 32)
}
