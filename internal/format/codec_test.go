package format

import (
	"math"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"example.com/paceline/internal/fact"
	"example.com/paceline/internal/format/record"
	"example.com/paceline/internal/ledger"
	"example.com/paceline/internal/optimizer/yield"
	"example.com/paceline/internal/store"
)

// randomize fills all that is stored of a value. A quarter of it stays zero, and some lists and texts are long enough
// to need a length of two bytes.
func randomize(v reflect.Value, rng *rand.Rand) {
	if rng.IntN(4) == 0 {
		return
	}
	bits := rng.Uint64() >> rng.IntN(64)
	switch v.Kind() {
	case reflect.Struct:
		for f := range v.Type().Fields() {
			if usual, err := strconv.ParseInt(f.Tag.Get("usual"), 10, 64); err == nil && rng.IntN(2) == 0 {
				v.FieldByIndex(f.Index).Set(reflect.ValueOf(usual).Convert(f.Type))
			} else if f.IsExported() && f.Tag.Get("record") != "-" {
				randomize(v.FieldByIndex(f.Index), rng)
			}
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		randomize(v.Elem(), rng)
	case reflect.Slice, reflect.Array:
		n := 1 + rng.IntN(3)
		if v.Kind() == reflect.Slice {
			if v.Type().Elem().Kind() != reflect.Struct {
				n *= n * n
			}
			v.Set(reflect.MakeSlice(v.Type(), n, n))
		}
		for i := range v.Len() {
			randomize(v.Index(i), rng)
		}
	case reflect.Map:
		v.Set(reflect.ValueOf(map[string]float64{"": 0, "é": rng.NormFloat64(), "a": 1}))
	case reflect.String:
		v.SetString(strings.Repeat("é", rng.IntN(100)))
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Float32, reflect.Float64:
		v.SetFloat([]float64{rng.NormFloat64(), math.Inf(1), math.Copysign(0, -1), 1e-40}[rng.IntN(4)])
	case reflect.Int, reflect.Int32, reflect.Int64:
		v.SetInt(int64(bits) * int64(1-2*rng.IntN(2)))
	default:
		v.SetUint(bits)
	}
}

// roundTrip has protobuf's own library read what a codec writes.
func (c Codec[T]) roundTrip(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 50 {
		var written, read T
		randomize(reflect.ValueOf(&written).Elem(), rng)
		row, message := c.Encode(&written), reflect.New(c.record).Interface().(proto.Message)
		require.NoError(t, proto.Unmarshal(row[1:], message))
		require.Equal(t, len(row)-1, proto.Size(message))
		require.NoError(t, c.Decode(row, &read))
		require.Equal(t, written, read)
		require.NoError(t, c.Decode(rowOf(t, message), &read), "what protobuf writes, over an earlier value")
		require.Equal(t, written, read)

		// A row that is cut short or has a wrong byte is never taken for one that protobuf would refuse.
		row = row[:1+rng.IntN(len(row))]
		row[rng.IntN(len(row))] ^= byte(rng.IntN(2) << rng.IntN(8))
		row[0] = version
		if c.Decode(row, new(T)) == nil {
			require.NoError(t, proto.Unmarshal(row[1:], message))
		}
	}
}

// Other records are reached through these.
func TestProtobufReadsBackWhatEachCodecWrites(t *testing.T) {
	for _, codec := range []interface{ roundTrip(*testing.T) }{
		Decisions, Answers, ArmOrders, Adjustments, Tallies, FormerArms, FormerBudgets, Revisions,
		facts, entries, heads, armEntries, budgetEntries, progresses, registers, accounts,
		traffics, paces, costModels, outcomes, shared, armRecords,
		pacedLearners, dualAscentLearners, frankWolfeLearners, plays, rewards, pairwise, terms,
	} {
		name := reflect.TypeOf(codec).Name()
		t.Run(name[strings.LastIndex(name, "/")+1:len(name)-1], codec.roundTrip)
	}
}

type wrapped[T any] struct{ Value T }

func TestATypeThatItsRecordCannotHoldPanicsAtStartUp(t *testing.T) {
	require.NotPanics(t, func() { codecOf[wrapped[float64]](&wrapperspb.DoubleValue{}) })
	for name, pair := range map[string]func(){
		"float32 as double": func() { codecOf[wrapped[float32]](&wrapperspb.DoubleValue{}) },
		"float64 as float":  func() { codecOf[wrapped[float64]](&wrapperspb.FloatValue{}) },
		"int64 as int32":    func() { codecOf[wrapped[int64]](&wrapperspb.Int32Value{}) },
		"uint64 as uint32":  func() { codecOf[wrapped[uint64]](&wrapperspb.UInt32Value{}) },
		"int64 as uint64":   func() { codecOf[wrapped[int64]](&wrapperspb.UInt64Value{}) },
		"int64 as string":   func() { codecOf[wrapped[int64]](&wrapperspb.StringValue{}) },
		"[]uint32 as bytes": func() { codecOf[wrapped[[]uint32]](&wrapperspb.BytesValue{}) },
		"a list as one":     func() { codecOf[wrapped[[]float64]](&wrapperspb.DoubleValue{}) },
		"no live field":     func() { codecOf[struct{}](&wrapperspb.DoubleValue{}) },
		"no stored field":   func() { codecOf[struct{ Value, Cap float64 }](&wrapperspb.DoubleValue{}) },
	} {
		assert.Panics(t, pair, name)
	}
}

func rowOf(t *testing.T, message proto.Message) []byte {
	row, err := proto.MarshalOptions{}.MarshalAppend([]byte{version}, message)
	require.NoError(t, err)
	return row
}

func withUnknownField[M proto.Message](message M) M {
	field := protowire.AppendVarint(protowire.AppendTag(nil, 999, protowire.VarintType), 1)
	message.ProtoReflect().SetUnknown(protoreflect.RawFields(field))
	return message
}

func TestARowFromALaterReleaseIsRefused(t *testing.T) {
	var tally ledger.Tally
	require.NoError(t, Tallies.Decode(rowOf(t, &record.Tally{Spent: 1}), &tally))
	assert.ErrorIs(t, Tallies.Decode(rowOf(t, withUnknownField(&record.Tally{Spent: 1})), &tally), ErrNewer)
	assert.ErrorIs(t, Tallies.Decode([]byte{version + 1}, &tally), ErrNewer)
}

func TestAFactFromALaterReleaseIsRefused(t *testing.T) {
	read := func(f *record.Fact) error {
		stored := Stored{journal: []store.Row{{Value: rowOf(t, &record.Entry{Facts: []*record.Fact{f}})}}}
		for _, err := range stored.Facts() {
			if err != nil {
				return err
			}
		}
		return nil
	}
	require.NoError(t, read(&record.Fact{Time: 1, Expired: &record.Expired{}}))
	assert.ErrorIs(t, read(withUnknownField(&record.Fact{Time: 1})), ErrNewer, "a new kind")
	assert.ErrorIs(t, read(&record.Fact{Time: 1, Expired: withUnknownField(&record.Expired{})}),
		ErrNewer, "a new field")
}

func TestANumberThatWouldWrapIsDamage(t *testing.T) {
	row := rowOf(t, &record.Fact{Edited: &record.Change{Settings: &record.Settings{Action: 256}}})
	assert.ErrorIs(t, facts.Decode(row, new(fact.Fact)), ErrDamaged)
}

func TestAFieldThatWasRetiredIsSkipped(t *testing.T) {
	row := protowire.AppendBytes(protowire.AppendTag([]byte{version}, 9, protowire.BytesType), []byte{0x28, 1})
	row = append(row, rowOf(t, &record.RewardMoments{Count: 7})[1:]...)
	var read yield.Rewards
	require.NoError(t, moments.Decode(row, &read))
	assert.Equal(t, yield.Rewards{Count: 7}, read)
}
