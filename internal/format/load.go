package format

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// A loader reads protobuf's wire format straight into a live value. To build each record as a message first would
// double the time that recovery takes. It returns the length of what it has read, or an error.
type loader func(live reflect.Value, data []byte) (length int, err error)

var errMalformed = Damaged("a row is malformed")

// structLoader reads all of its data. A number or a list that is left out gets its usual value, and a struct is left
// as it is. It skips a field whose number has been reserved, and refuses one that it does not know.
func structLoader(live, record reflect.Type) loader {
	fields := pairFields(live, record)
	if len(fields) > 64 {
		panic(fmt.Sprintf("format: %v has too many fields", record))
	}
	type step struct {
		index int
		wire  protowire.Type
		load  loader
		reset func(live reflect.Value)
	}
	steps, placeOf := make([]step, len(fields)), []int{}
	for place, f := range fields {
		steps[place] = step{f.live.Index[0], wireTypeOf(f.descriptor), fieldLoader(f), resetter(f)}
		number := int(f.descriptor.Number())
		placeOf = append(placeOf, make([]int, max(number+1-len(placeOf), 0))...)
		placeOf[number] = place + 1
	}
	retired := descriptorOf(record).ReservedRanges()
	return func(value reflect.Value, data []byte) (int, error) {
		var seen uint64
		for rest := data; len(rest) > 0; {
			number, wire, tagLength := protowire.ConsumeTag(rest)
			if tagLength < 0 || int(number) >= len(placeOf) || placeOf[number] == 0 {
				_, _, length := protowire.ConsumeField(rest)
				if length < 0 || !retired.Has(number) {
					return 0, unknownField(record, rest)
				}
				rest = rest[length:]
				continue
			}
			place := placeOf[number] - 1
			if wire != steps[place].wire || seen&(1<<place) != 0 {
				return 0, errMalformed
			}
			length, err := steps[place].load(value.Field(steps[place].index), rest[tagLength:])
			if err != nil {
				return 0, err
			}
			seen, rest = seen|1<<place, rest[tagLength+length:]
		}
		for place := range steps {
			if s := &steps[place]; seen&(1<<place) == 0 && s.reset != nil {
				s.reset(value.Field(s.index))
			}
		}
		return len(data), nil
	}
}

// unknownField tells a later release's field from damage.
func unknownField(record reflect.Type, rest []byte) error {
	for len(rest) > 0 {
		_, _, length := protowire.ConsumeField(rest)
		if length < 0 {
			return errMalformed
		}
		rest = rest[length:]
	}
	return fmt.Errorf("%w: a %s has a field that is not known", ErrNewer, record.Name())
}

// resetter gives a field that was left out its usual value. It is nil for a struct.
func resetter(f field) func(live reflect.Value) {
	if usual, tagged := f.usual(); tagged {
		return func(live reflect.Value) { *(*uint64)(live.Addr().UnsafePointer()) = usual }
	}
	if kind := f.live.Type.Kind(); kind == reflect.Struct || kind == reflect.Pointer {
		return nil
	}
	return reflect.Value.SetZero
}

// fieldLoader reads what follows a field's first tag.
func fieldLoader(f field) loader {
	d, live := f.descriptor, f.live.Type
	tag := protowire.EncodeTag(d.Number(), protowire.BytesType)
	switch kind := d.Kind(); {
	case d.IsMap():
		return mapLoader(tag)
	case d.IsPacked():
		return within(packedLoader(kind, numberLoader(live.Elem().Kind(), kind)))
	case kind == protoreflect.BytesKind:
		return within(loadBytes)
	case kind == protoreflect.StringKind && d.IsList():
		return repeatedLoader(tag, within(loadText))
	case kind == protoreflect.StringKind:
		return within(loadText)
	case kind != protoreflect.MessageKind:
		return numberLoader(live.Kind(), kind)
	case d.IsList():
		return repeatedLoader(tag, within(structLoader(live.Elem(), f.record.Type.Elem().Elem())))
	case live.Kind() == reflect.Pointer:
		load := within(structLoader(live.Elem(), f.record.Type.Elem()))
		return func(pointer reflect.Value, data []byte) (int, error) {
			pointer.Set(reflect.New(live.Elem()))
			return load(pointer.Elem(), data)
		}
	}
	return within(structLoader(live, f.record.Type.Elem()))
}

// within reads a length, and then so much content.
func within(load loader) loader {
	return func(live reflect.Value, data []byte) (int, error) {
		content, length := protowire.ConsumeBytes(data)
		if length < 0 {
			return 0, errMalformed
		}
		_, err := load(live, content)
		return length, err
	}
}

// resize gives a slice so many zeros. An array must have that many already.
func resize(list reflect.Value, length int) error {
	if list.Kind() == reflect.Slice {
		list.SetZero()
		list.Grow(length)
		list.SetLen(length)
	} else if length != list.Len() {
		return Damaged("a list has %d values, and must have %d", length, list.Len())
	}
	return nil
}

// nextOfRun returns the length of the element that data starts with, and of the tag after it if that is the same.
func nextOfRun(tag uint64, data []byte) (length int, more bool) {
	_, length = protowire.ConsumeBytes(data)
	if length < 0 {
		return length, false
	}
	if next, tagLength := protowire.ConsumeVarint(data[length:]); tagLength > 0 && next == tag {
		return length + tagLength, true
	}
	return length, false
}

// eachOfRun visits the elements of a repeated field, which follow one another, and returns their length.
func eachOfRun(tag uint64, data []byte, visit func(i int, element []byte) error) (read int, err error) {
	for i, more := 0, true; more && err == nil; i++ {
		var length int
		length, more = nextOfRun(tag, data[read:])
		if length < 0 {
			return 0, errMalformed
		}
		err = visit(i, data[read:])
		read += length
	}
	return read, err
}

func repeatedLoader(tag uint64, load loader) loader {
	return func(list reflect.Value, data []byte) (int, error) {
		count := 0
		_, err := eachOfRun(tag, data, func(int, []byte) error {
			count++
			return nil
		})
		if err = cmp.Or(err, resize(list, count)); err != nil {
			return 0, err
		}
		return eachOfRun(tag, data, func(i int, element []byte) error {
			_, err := load(list.Index(i), element)
			return err
		})
	}
}

// mapLoader reads a map from text to numbers.
func mapLoader(tag uint64) loader {
	const keyTag, valueTag = 1<<3 | byte(protowire.BytesType), 2<<3 | byte(protowire.Fixed64Type)
	return func(live reflect.Value, data []byte) (int, error) {
		byKey := map[string]float64{}
		live.Set(reflect.ValueOf(byKey))
		return eachOfRun(tag, data, func(_ int, element []byte) error {
			entry, _ := protowire.ConsumeBytes(element)
			key, length := protowire.ConsumeString(entry[min(1, len(entry)):])
			if length < 0 || len(entry) != 1+length+1+8 || entry[0] != keyTag || entry[1+length] != valueTag ||
				!utf8.ValidString(key) {
				return errMalformed
			}
			bits, _ := protowire.ConsumeFixed64(entry[len(entry)-8:])
			byKey[key] = math.Float64frombits(bits)
			return nil
		})
	}
}

func packedLoader(stored protoreflect.Kind, load loader) loader {
	width := map[protowire.Type]int{protowire.Fixed64Type: 8, protowire.Fixed32Type: 4}[numberWireType(stored)]
	return func(list reflect.Value, data []byte) (read int, err error) {
		count := len(data) / max(width, 1)
		for i := 0; width == 0 && i < len(data); i++ {
			count -= int(data[i] >> 7) // All but a varint's last byte have this bit.
		}
		err = resize(list, count)
		for i := 0; err == nil && i < count; i++ {
			var length int
			length, err = load(list.Index(i), data[read:])
			read += length
		}
		if err == nil && read < len(data) {
			return 0, errMalformed
		}
		return read, err
	}
}

func loadBytes(list reflect.Value, data []byte) (int, error) {
	if err := resize(list, len(data)); err != nil {
		return 0, err
	}
	return copy(list.Bytes(), data), nil
}

func loadText(text reflect.Value, data []byte) (int, error) {
	if !utf8.Valid(data) {
		return 0, errMalformed
	}
	text.SetString(string(data))
	return len(data), nil
}

func numberLoader(live reflect.Kind, stored protoreflect.Kind) loader {
	consume := protowire.ConsumeVarint
	switch numberWireType(stored) {
	case protowire.Fixed64Type:
		consume = protowire.ConsumeFixed64
	case protowire.Fixed32Type:
		consume = func(data []byte) (uint64, int) {
			bits, length := protowire.ConsumeFixed32(data)
			return uint64(bits), length
		}
	}
	return func(number reflect.Value, data []byte) (int, error) {
		bits, length := consume(data)
		switch {
		case length < 0:
			return 0, errMalformed
		case live == reflect.Float64:
			number.SetFloat(math.Float64frombits(bits))
		case live == reflect.Float32:
			number.SetFloat(float64(math.Float32frombits(uint32(bits))))
		case live == reflect.Bool:
			number.SetBool(bits != 0)
		case number.CanInt() && !number.OverflowInt(int64(bits)):
			number.SetInt(int64(bits))
		case number.CanUint() && !number.OverflowUint(bits):
			number.SetUint(bits)
		default:
			return 0, Damaged("%d is too large for a %v", bits, number.Type())
		}
		return length, nil
	}
}
