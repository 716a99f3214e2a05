// Package packed has slices that are stored as one byte string, which is many times faster than
// encoding each element.
package packed

import (
	"encoding/binary"
	"errors"
	"math"
)

// What could not be read back is refused when it is written, too.
var (
	errDamaged   = errors.New("damaged vector")
	errNotFinite = errors.New("a vector holds NaN or infinity")
	errNegative  = errors.New("a vector holds a negative count")
)

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// Floats is stored as little-endian IEEE 754 doubles, all finite.
type Floats []float64

// MarshalBinary implements encoding.BinaryMarshaler.
func (f Floats) MarshalBinary() ([]byte, error) {
	data := make([]byte, 8*len(f))
	for i, v := range f {
		if !finite(v) {
			return nil, errNotFinite
		}
		binary.LittleEndian.PutUint64(data[8*i:], math.Float64bits(v))
	}
	return data, nil
}

// UnmarshalBinary implements encoding.BinaryUnmarshaler.
func (f *Floats) UnmarshalBinary(data []byte) error {
	if len(data)%8 != 0 {
		return errDamaged
	}
	values := make(Floats, len(data)/8)
	for i := range values {
		values[i] = math.Float64frombits(binary.LittleEndian.Uint64(data[8*i:]))
		if !finite(values[i]) {
			return errNotFinite
		}
	}
	*f = values
	return nil
}

// Grow extends the vector with zeros to length n.
func (f *Floats) Grow(n int) {
	*f = append(*f, make(Floats, max(n-len(*f), 0))...)
}

// Counts is stored as varints. No element is negative.
type Counts []int64

// MarshalBinary implements encoding.BinaryMarshaler.
func (c Counts) MarshalBinary() ([]byte, error) {
	data := make([]byte, 0, 2*len(c)+8)
	for _, v := range c {
		if v < 0 {
			return nil, errNegative
		}
		data = binary.AppendUvarint(data, uint64(v))
	}
	return data, nil
}

// UnmarshalBinary implements encoding.BinaryUnmarshaler.
func (c *Counts) UnmarshalBinary(data []byte) error {
	values := make(Counts, 0, len(data))
	for len(data) > 0 {
		v, n := binary.Uvarint(data)
		if n <= 0 || v > math.MaxInt64 {
			return errDamaged
		}
		values, data = append(values, int64(v)), data[n:]
	}
	*c = values
	return nil
}

// Sum adds up the elements.
func (c Counts) Sum() (sum int64) {
	for _, v := range c {
		sum += v
	}
	return sum
}
