package session

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"example.com/paceline/internal/fault"
)

// receipt records that a report was applied to one arm, or to the decision as a whole. Both numbers
// are hashes, so how they are made is part of the stored format. A decision's are ordered by Key.
type receipt struct {
	Key     uint64 `msg:"1"`
	Content uint64 `msg:"2"`
}

func byKey(a, b receipt) int { return cmp.Compare(a.Key, b.Key) }

// wholeDecision stands in for a part in a receipt's key.
const wholeDecision = -1

// unapplied returns what is new in a report; it has no receipts if nothing is. It reuses outcomes.
func unapplied(d *decision, given *Report, outcomes []outcome) (*report, error) {
	r := &report{Report: Report{More: given.More}, outcomes: outcomes[:0], receipts: make([]receipt, 0, len(outcomes)+1)}
	sum, conflict := new(digest), false
	isNew := func(part int, content func(*digest)) bool {
		var key digest
		key.Reset()
		key.text(given.ID)
		key.number(int64(part))
		sum.Reset()
		sum.flag(given.More)
		content(sum)
		mine := receipt{Key: key.Sum64(), Content: sum.Sum64()}
		at, found := slices.BinarySearchFunc(d.Receipts, mine, byKey)
		if !found {
			r.receipts = append(r.receipts, mine)
		}
		conflict = conflict || found && d.Receipts[at] != mine
		return !found
	}
	if given.whole() && isNew(wholeDecision, given.hash) {
		r.Report = *given
	}
	for _, o := range outcomes {
		if isNew(o.part, o.hash) {
			r.outcomes = append(r.outcomes, o)
		}
	}
	if conflict {
		return nil, fault.New(fault.ReportConflict, "report_id", "%q was applied with other content; give each report on a decision its own id", given.ID)
	}
	if limit := MaxReports + ReportsPerArm*len(d.Arms); len(d.Receipts)+len(r.receipts) > limit {
		return nil, fault.New(fault.LimitExceeded, "report_id", "the decision has had its %d reports; book further cost with AdjustSpend", limit)
	}
	return r, nil
}

func (r *Report) hash(h *digest) {
	h.flag(r.Unused)
	if h.flag(r.Gradient != nil); r.Gradient != nil {
		h.floats([]float64{r.Gradient.Value})
		h.floats(r.Gradient.AtAllocation)
		h.floats(r.Gradient.AtProbe)
	}
	if h.flag(r.Function != nil); r.Function != nil {
		h.floats(r.Function.Linear)
		h.floats(r.Function.Pairwise)
		h.number(int64(len(r.Function.Coverage)))
		for _, c := range r.Function.Coverage {
			h.floats([]float64{c.Weight})
			h.floats(c.Probabilities)
			for _, arm := range c.Arms {
				h.number(int64(arm))
			}
		}
		h.number(int64(len(r.Function.Saturation)))
		for _, s := range r.Function.Saturation {
			h.floats([]float64{s.Scale, s.Rate})
		}
	}
	for _, cost := range r.Costs {
		h.amount(cost.Amount)
		h.floats(cost.Gradient)
	}
}

func (o *Outcome) hash(h *digest) {
	h.floats([]float64{o.Reward})
	h.flag(o.Unused)
	h.flag(o.Lost)
	for _, cost := range o.Costs {
		h.amount(cost)
	}
}

// digest hashes values so that no two sequences of them run together. Its writes cannot fail.
type digest struct{ xxhash.Digest }

func (h *digest) number(v int64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], uint64(v))
	_, _ = h.Write(word[:])
}

func (h *digest) flag(set bool) {
	if set {
		h.number(1)
	} else {
		h.number(0)
	}
}

func (h *digest) text(s string) {
	h.number(int64(len(s)))
	_, _ = h.WriteString(s)
}

func (h *digest) amount(a Amount) {
	h.text(a.Resource)
	h.number(a.Amount)
}

func (h *digest) floats(values []float64) {
	h.number(int64(len(values)))
	var block [256]byte
	for chunk := range slices.Chunk(values, len(block)/8) {
		for i, v := range chunk {
			binary.LittleEndian.PutUint64(block[8*i:], math.Float64bits(v))
		}
		_, _ = h.Write(block[:8*len(chunk)])
	}
}
