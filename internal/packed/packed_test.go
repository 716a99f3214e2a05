package packed_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/paceline/internal/packed"
)

func TestTheEncodingIsFixed(t *testing.T) {
	floats, err := packed.Floats{1, 0, math.Copysign(0, -1), 5e-324}.AppendBinary(nil)
	require.NoError(t, err)
	assert.Equal(t, []byte{4, 0b1101, 0, 0, 0, 0, 0, 0, 0xf0, 0x3f, 0, 0, 0, 0, 0, 0, 0, 0x80, 1, 0, 0, 0, 0, 0, 0, 0}, floats)
	counts, err := packed.Counts{0, 1, 2, 3, 300, 0, 0}.AppendBinary(nil)
	require.NoError(t, err)
	assert.Equal(t, []byte{7, 0, 1, 2, 3, 0xd2, 4, 1, 0xd7, 4, 1, 0, 1}, counts)
}

func TestWhatCannotBeReadIsNotWritten(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		_, err := packed.Floats{1, bad}.AppendBinary(nil)
		assert.Error(t, err, bad)
	}
	_, err := packed.Counts{1, -1}.AppendBinary(nil)
	assert.Error(t, err)
}

func TestDamageIsRefused(t *testing.T) {
	for name, data := range map[string][]byte{
		"cut short":      {1, 1, 0, 0, 0},
		"too long":       {1, 0, 0},
		"infinity":       {1, 1, 0, 0, 0, 0, 0, 0, 0xf0, 0x7f},
		"beyond the end": {1, 2, 0, 0, 0, 0, 0, 0, 0xf0, 0x3f},
		"a vast length":  {0xff, 0xff, 0xff, 0xff, 0x7f},
	} {
		assert.Error(t, new(packed.Floats).UnmarshalBinary(data), name)
	}
	for name, data := range map[string][]byte{
		"cut short":     {2, 2, 1},
		"too long":      {1, 2, 2},
		"negative":      {1, 1, 1},
		"a vast length": {0xff, 0xff, 0xff, 0xff, 0x7f, 0, 0xff, 0xff, 0xff, 0xff, 0x7f},
	} {
		assert.Error(t, new(packed.Counts).UnmarshalBinary(data), name)
	}
}

func TestGrowAddsZerosAndNeverShrinks(t *testing.T) {
	vector := packed.Floats{1, 2, 3}[:1]
	vector.Grow(3)
	vector.Grow(2)
	assert.Equal(t, packed.Floats{1, 0, 0}, vector)
}

func FuzzVectorsRoundTrip(f *testing.F) {
	f.Add([]byte{9, 0, 1, 1, 2, 3, 4, 5, 6, 7, 8})
	f.Add([]byte{5, 6, 3, 1, 2})
	f.Fuzz(func(t *testing.T, data []byte) {
		var floats, read packed.Floats
		if floats.UnmarshalBinary(data) == nil {
			written, err := floats.AppendBinary(nil)
			require.NoError(t, err)
			require.NoError(t, read.UnmarshalBinary(written))
			require.Equal(t, floats, read)
		}
		var counts, again packed.Counts
		if counts.UnmarshalBinary(data) == nil {
			written, err := counts.AppendBinary(nil)
			require.NoError(t, err)
			require.NoError(t, again.UnmarshalBinary(written))
			require.Equal(t, counts, again)
		}
	})
}
