// Package feature has the categories and numbers that describe a request or an arm: as a caller gives them, hashed as
// a model takes them, and packed as a decision keeps them. Its hashes are part of the stored format.
package feature

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// Source says what a feature describes.
type Source uint32

// The sources.
const (
	OfRequest Source = iota
	OfArm
	OfCandidate
	// BuiltIn is what a pick has without being told, such as its arm's id.
	BuiltIn
)

// Key is the hash of a feature's name. Its low bits say whether it is a number, and give its source.
type Key uint32

// KeyOf returns a name's key.
func KeyOf(source Source, name string, numeric bool) Key {
	key := Key(xxhash.Sum64String(name))<<3 | Key(source)<<1
	if numeric {
		key |= 1
	}
	return key
}

// Numeric says that the feature is a number, and not a category.
func (k Key) Numeric() bool { return k&1 != 0 }

// Source returns what the feature describes.
func (k Key) Source() Source { return Source(k >> 1 & 3) }

// Feature is a number, or the hash of a category.
type Feature struct {
	Key   Key
	Value float64
}

// Category returns the value that stands for a category: 32 bits of its hash.
func Category(text string) float64 { return float64(uint32(xxhash.Sum64String(text))) }

// Name tells a model what a key stands for.
type Name struct {
	Key  Key
	Text string
}

// Given is a feature as its caller gave it.
type Given struct {
	Name, Category string
	Number         float64
	Numeric        bool
}

// Set is the features of one request, arm or candidate.
type Set struct {
	Given []Given
	// Hashed follows from Given. It is sorted, so that sums over it do not follow the order of a caller's map.
	Hashed []Feature `record:"-"`
}

// NewSet returns the hashed set of some features, which it sorts, or nil if there are none.
func NewSet(source Source, given []Given) *Set {
	if len(given) == 0 {
		return nil
	}
	// A category and a number may have one name, and the stable sort keeps them in the caller's order.
	slices.SortStableFunc(given, func(a, b Given) int { return cmp.Compare(a.Name, b.Name) })
	s := &Set{Given: given}
	s.Hash(nil, source)
	return s
}

// Hash fills in Hashed. It appends to a buffer, which it returns.
func (s *Set) Hash(buffer []Feature, source Source) []Feature {
	first := len(buffer)
	buffer = slices.Grow(buffer, len(s.Given))
	for i := range s.Given {
		given := &s.Given[i]
		f := Feature{KeyOf(source, given.Name, given.Numeric), given.Number}
		if !given.Numeric {
			f.Value = Category(given.Category)
		}
		buffer = append(buffer, f)
	}
	s.Hashed = slices.Clip(buffer[first:])
	slices.SortFunc(s.Hashed, func(a, b Feature) int {
		if a.Key != b.Key {
			return cmp.Compare(a.Key, b.Key)
		}
		return cmp.Compare(a.Value, b.Value)
	})
	return buffer
}

// All returns the hashed features of a set, which may be nil.
func (s *Set) All() []Feature {
	if s == nil {
		return nil
	}
	return s.Hashed
}

// Repeats says whether two features of a set, which may be nil, have one key.
func (s *Set) Repeats() bool {
	all := s.All()
	for i := 1; i < len(all); i++ {
		if all[i].Key == all[i-1].Key {
			return true
		}
	}
	return false
}

// NameOf returns the name of one of a set's keys. It is a copy, as the set's own may hold a whole request in memory.
func (s *Set) NameOf(key Key) Name {
	for _, given := range s.Given {
		if KeyOf(key.Source(), given.Name, given.Numeric) == key {
			return Name{key, strings.Clone(given.Name)}
		}
	}
	return Name{Key: key}
}

// givenBytes is about the memory that a feature takes, beside its text.
const givenBytes = 80

// Bytes is about the memory that a set takes.
func (s *Set) Bytes() (bytes int) {
	for i := 0; s != nil && i < len(s.Given); i++ {
		bytes += givenBytes + len(s.Given[i].Name) + len(s.Given[i].Category)
	}
	return bytes
}
