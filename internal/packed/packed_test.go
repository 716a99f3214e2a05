package packed_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/paceline/internal/packed"
)

func TestTheEncodingIsFixed(t *testing.T) {
	floats, err := packed.Floats{1, math.Copysign(0, -1), 5e-324}.MarshalBinary()
	require.NoError(t, err)
	assert.Equal(t, []byte{0, 0, 0, 0, 0, 0, 0xf0, 0x3f, 0, 0, 0, 0, 0, 0, 0, 0x80, 1, 0, 0, 0, 0, 0, 0, 0}, floats)
	counts, err := packed.Counts{0, 127, 300}.MarshalBinary()
	require.NoError(t, err)
	assert.Equal(t, []byte{0, 127, 0xac, 2}, counts)
}

func TestWhatCannotBeReadIsNotWritten(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		_, err := packed.Floats{1, bad}.MarshalBinary()
		assert.Error(t, err, bad)
	}
	_, err := packed.Counts{1, -1}.MarshalBinary()
	assert.Error(t, err)
}

func TestDamageIsRefused(t *testing.T) {
	assert.Error(t, new(packed.Floats).UnmarshalBinary(make([]byte, 9)), "cut short")
	assert.Error(t, new(packed.Floats).UnmarshalBinary([]byte{0, 0, 0, 0, 0, 0, 0xf0, 0x7f}), "infinity")
	assert.Error(t, new(packed.Counts).UnmarshalBinary([]byte{1, 0x80}), "cut short")
	assert.Error(t, new(packed.Counts).UnmarshalBinary([]byte{0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 1}), "2^63")
}

func TestGrowAddsZerosAndNeverShrinks(t *testing.T) {
	vector := packed.Floats{1, 2, 3}[:1]
	vector.Grow(3)
	vector.Grow(2)
	assert.Equal(t, packed.Floats{1, 0, 0}, vector)
}

func FuzzVectorsRoundTrip(f *testing.F) {
	f.Add([]byte{0, 0, 0, 0, 0, 0, 0, 0x80, 1, 2, 3, 4, 5, 6, 7, 8})
	f.Add([]byte{0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f})
	f.Fuzz(func(t *testing.T, data []byte) {
		var floats packed.Floats
		if floats.UnmarshalBinary(data) == nil {
			written, err := floats.MarshalBinary()
			require.NoError(t, err)
			require.Equal(t, string(data), string(written))
		}
		var counts, again packed.Counts
		if counts.UnmarshalBinary(data) == nil {
			written, err := counts.MarshalBinary()
			require.NoError(t, err)
			require.NoError(t, again.UnmarshalBinary(written))
			require.Equal(t, counts, again)
		}
	})
}
