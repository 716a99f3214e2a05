package packed

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// Floats are all finite. They are stored as their count, a bit for each that is not zero, and then
// those as little-endian IEEE 754 doubles. Most shares of an allocation are zero.
type Floats []float64

const exponentBits = 0x7ff << 52

// MarshalBinary implements encoding.BinaryMarshaler.
func (f Floats) MarshalBinary() ([]byte, error) {
	if len(f) == 0 {
		return nil, nil
	}
	data := make([]byte, binary.MaxVarintLen32+len(f)/8+1+8*len(f))
	start := binary.PutUvarint(data, uint64(len(f)))
	present, end := data[start:], start+(len(f)+7)/8
	for i, v := range f {
		word := math.Float64bits(v)
		if word&exponentBits == exponentBits {
			return nil, errRange
		}
		// Zeros fall at random, so this is faster than a branch.
		kept := int((word | -word) >> 63)
		binary.LittleEndian.PutUint64(data[end:], word)
		present[i>>3] |= byte(kept) << (i & 7)
		end += 8 * kept
	}
	return data[:end], nil
}

// UnmarshalBinary implements encoding.BinaryUnmarshaler.
func (f *Floats) UnmarshalBinary(data []byte) error {
	if len(data) == 0 {
		*f = Floats{}
		return nil
	}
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
