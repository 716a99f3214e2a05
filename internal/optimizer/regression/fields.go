package regression

import (
	"math"
	"slices"

	"example.com/paceline/internal/feature"
)

const (
	// MaxFields caps the names that a model knows. A new one then replaces the one that has been absent for longest.
	MaxFields = 1024
	// sampleSize is how many of a number's values its ranks rest on.
	sampleSize = 256
	// The n-th value enters a full sample with a chance of renewal/n. That is a quarter of a fair reservoir's, since
	// weights go stale as ranks move. From longestSample values on, the chance stays as it is.
	renewal       = 64
	longestSample = 1 << 26
)

// Field is what is known of one feature's name.
type Field struct {
	Key  feature.Key
	Name string
	// Count is the outcomes that had it, and Seen is the number of the last.
	Count, Seen int64
	// Varies says that it has been absent, or has had a value other than its First. A constant is left out.
	Varies bool
	First  float64
	// Sample has some of a number's values, in order.
	Sample []float64
	// Alone scales the prior of an arm's feature by itself, and Crossed that of any feature's other terms.
	Alone, Crossed Scale
	// Mean is the fading mean of its terms' sum. Gain is that of the log likelihood that they add.
	Mean, Gain float64
	// Recent is watched for a change, and Restarts counts those that were found.
	Recent   Window
	Restarts uint32

	// sum is zero between outcomes.
	sum float64
}

// Knows says whether a name has been introduced.
func (m *Model) Knows(key feature.Key) bool {
	_, known := m.index[key]
	return known
}

// Introduce makes a name known. The model passes over features whose names it does not know.
func (m *Model) Introduce(name feature.Name) {
	if m.Knows(name.Key) {
		return
	}
	if m.index == nil {
		m.start()
	}
	place := len(m.Fields)
	if place < MaxFields {
		m.Fields = append(m.Fields, Field{})
	} else {
		place = m.stalest()
		delete(m.index, m.Fields[place].Key)
	}
	m.Fields[place] = Field{Key: name.Key, Name: name.Text, Seen: m.Outcomes, Alone: unitScale, Crossed: unitScale}
	m.Fields[place].Varies = name.Key.Source() == feature.BuiltIn
	m.index[name.Key] = place
	m.ChangedFields.Add(place)
}

func (m *Model) stalest() (place int) {
	oldest := int64(math.MaxInt64)
	for i := range m.Fields {
		if f := &m.Fields[i]; f.Seen < oldest && f.Key.Source() != feature.BuiltIn {
			place, oldest = i, f.Seen
		}
	}
	return place
}

// field returns a feature's, or nil if it is unknown or a constant.
func (m *Model) field(key feature.Key) *Field {
	if place, known := m.index[key]; known && m.Fields[place].Varies {
		return &m.Fields[place]
	}
	return nil
}

// note adds the features of the latest outcome to their fields.
func (m *Model) note(features []feature.Feature) {
	for _, f := range features {
		if place, known := m.index[f.Key]; known {
			m.Fields[place].note(f.Value, m.Outcomes)
			m.ChangedFields.Add(place)
		}
	}
}

// mark notes that the fields of some features are about to change.
func (m *Model) mark(features []feature.Feature) {
	for _, f := range features {
		if place, known := m.index[f.Key]; known {
			m.ChangedFields.Add(place)
		}
	}
}

func (f *Field) note(value float64, outcome int64) {
	if f.Count == 0 {
		f.First = value
	}
	f.Varies = f.Varies || value != f.First || outcome > f.Seen+1
	f.Count, f.Seen = f.Count+1, outcome
	if !f.Key.Numeric() {
		return
	}
	if len(f.Sample) == sampleSize {
		draw := mix(uint32(f.Key), uint32(f.Count))
		if int64(draw)*min(f.Count, longestSample) >= renewal<<32 {
			return
		}
		leaving := int(mix(draw, 0) % sampleSize)
		f.Sample = slices.Delete(f.Sample, leaving, leaving+1)
	}
	f.Sample = slices.Insert(f.Sample, below(f.Sample, value), value)
}

// rank returns a number's place among its field's values, between 0 and 1. Equal values have their middle place.
func (f *Field) rank(value float64) float32 {
	first := below(f.Sample, value)
	end := first
	if first < len(f.Sample) && f.Sample[first] == value {
		end += below(f.Sample[first:], math.Nextafter(value, math.Inf(1)))
	}
	return float32(first+end+1) / float32(2*len(f.Sample)+2)
}

// below counts the sorted values that are less than one: first by whole runs, and then within a run. That takes four
// times the comparisons of a binary search, but none of them waits for another.
func below(sorted []float64, value float64) int {
	const run = 16 // The square root of sampleSize.
	first := 0
	for last := run - 1; last < len(sorted); last += run {
		first += run * oneIf(sorted[last] < value)
	}
	count := first
	for _, other := range sorted[first:min(first+run, len(sorted))] {
		count += oneIf(other < value)
	}
	return count
}

// oneIf compiles to no branch.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
