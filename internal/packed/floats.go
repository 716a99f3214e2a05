package packed

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// Floats are all finite. They are stored as their count, a bit for each that is not zero, and then
// those as little-endian IEEE 754 doubles. Most shares of an allocation are zero.
type Floats []float64

const exponentBits = 0x7ff << 52

// AppendBinary implements encoding.BinaryAppender.
func (f Floats) AppendBinary(data []byte) ([]byte, error) {
	data = binary.AppendUvarint(data, uint64(len(f)))
	groups := (len(f) + 7) / 8
	start, end := len(data), len(data)+groups
	data = slices.Grow(data, groups+8*len(f))[:end+8*len(f)]
	var exponents uint64
	for group := range groups {
		present := uint64(0)
		for i, v := range f[8*group : min(8*group+8, len(f))] {
			// Zeros fall at random, so this is faster than a branch.
			word := math.Float64bits(v)
			kept := (word | -word) >> 63
			binary.LittleEndian.PutUint64(data[end:], word)
			present, end = present|kept<<(i&7), end+8*int(kept)
			exponents = max(exponents, word&exponentBits)
		}
		data[start+group] = byte(present)
	}
	if exponents == exponentBits {
		return nil, errRange
	}
	return data[:end], nil
}

// IsZero says whether there is nothing to store.
func (f Floats) IsZero() bool { return len(f) == 0 }

// UnmarshalBinary implements encoding.BinaryUnmarshaler.
func (f *Floats) UnmarshalBinary(data []byte) error {
	length, start := binary.Uvarint(data)
	if start <= 0 || length > 8*uint64(len(data)-start) {
		return errDamaged
	}
	values, end := make(Floats, length), start+int(length+7)/8
	for group, present := range data[start:end] {
		for ; present != 0; present, end = present&(present-1), end+8 {
			i := 8*group + bits.TrailingZeros8(present)
			if i >= len(values) || end+8 > len(data) {
				return errDamaged
			}
			word := binary.LittleEndian.Uint64(data[end:])
			if values[i] = math.Float64frombits(word); word&exponentBits == exponentBits {
				return errDamaged
			}
		}
	}
	if end != len(data) {
		return errDamaged
	}
	*f = values
	return nil
}

// Grow extends the vector with zeros to length n.
func (f *Floats) Grow(n int) {
	*f = append(*f, make(Floats, max(n-len(*f), 0))...)
}
