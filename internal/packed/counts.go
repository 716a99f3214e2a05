package packed

import "encoding/binary"

// Counts are not negative. They are stored as varints: their count, and then each run of equal
// steps as the step and the run's length. So 0, 1, 2... and a settled decision's zeros take a few bytes.
type Counts []int64

// maxLength is far above any stored vector. It keeps a damaged run from asking for all memory.
const maxLength = 1 << 20

// AppendBinary implements encoding.BinaryAppender.
func (c Counts) AppendBinary(data []byte) ([]byte, error) {
	data = binary.AppendUvarint(data, uint64(len(c)))
	for i, last := 0, int64(0); i < len(c); {
		step, first := c[i]-last, i
		for ; i < len(c) && c[i]-last == step; i++ {
			if last = c[i]; last < 0 {
				return nil, errRange
			}
		}
		data = binary.AppendUvarint(binary.AppendVarint(data, step), uint64(i-first))
	}
	return data, nil
}

// IsZero says whether there is nothing to store.
func (c Counts) IsZero() bool { return len(c) == 0 }

// UnmarshalBinary implements encoding.BinaryUnmarshaler.
func (c *Counts) UnmarshalBinary(data []byte) error {
	length, n := binary.Uvarint(data)
	if n <= 0 || length > maxLength {
		return errDamaged
	}
	values, last := make(Counts, 0, length), int64(0)
	for data = data[n:]; len(data) > 0; {
		step, n := binary.Varint(data)
		run, m := binary.Uvarint(data[max(n, 0):])
		if n <= 0 || m <= 0 || run > length-uint64(len(values)) {
			return errDamaged
		}
		for range run {
			if last += step; last < 0 {
				return errDamaged
			}
			values = append(values, last)
		}
		data = data[n+m:]
	}
	if uint64(len(values)) != length {
		return errDamaged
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
