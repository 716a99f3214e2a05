package format

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"unsafe"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// An appender writes a live value in protobuf's wire format. A round writes four records, and to build each as a
// message first would take longer than to decide. So each type gets, once, a list of its fields' offsets and of the
// functions that write them. pairFields has checked the types by then, and a test checks the bytes
// against protobuf's own.
type appender func(row []byte, value unsafe.Pointer) []byte

// structAppender writes the fields that do not have their usual values. Most do, and are passed over with no call.
func structAppender(live, record reflect.Type) appender {
	type step struct {
		// If the field has a telling word, it is left out when the word at that offset is the usual one.
		offset, telling uintptr
		usual           uint64
		tells           bool
		write           appender
	}
	var steps []step
	for _, f := range pairFields(live, record) {
		s := step{offset: f.live.Offset, write: fieldAppender(f)}
		s.usual, _ = f.usual()
		s.telling, s.tells = tellingWord(f.live.Type)
		steps = append(steps, s)
	}
	return func(row []byte, value unsafe.Pointer) []byte {
		for i := range steps {
			s := &steps[i]
			if field := unsafe.Add(value, s.offset); !s.tells || *(*uint64)(unsafe.Add(field, s.telling)) != s.usual {
				row = s.write(row, field)
			}
		}
		return row
	}
}

// tellingWord returns the offset of the eight bytes that are zero if a value is empty, where it has such.
func tellingWord(t reflect.Type) (offset uintptr, ok bool) {
	switch t.Kind() {
	case reflect.Slice, reflect.String:
		return 8, strconv.IntSize == 64 // The length.
	case reflect.Struct, reflect.Array:
		return 0, false
	}
	return 0, t.Size() == 8
}

func fieldAppender(f field) appender {
	tag := protowire.EncodeTag(f.descriptor.Number(), protowire.BytesType)
	live := f.live.Type
	switch kind := f.descriptor.Kind(); {
	case f.descriptor.IsMap():
		return mapAppender(tag)
	case f.descriptor.IsPacked():
		return delimited(tag, packedAppender(live, kind), false)
	case kind == protoreflect.BytesKind && live.Kind() == reflect.Slice:
		return delimited(tag, appendBytes, false)
	case kind == protoreflect.BytesKind:
		return delimited(tag, listAppender(live, appendByte), false)
	case kind == protoreflect.StringKind && f.descriptor.IsList():
		return listAppender(live, delimited(tag, appendText, true))
	case kind == protoreflect.StringKind:
		return delimited(tag, appendText, false)
	case kind != protoreflect.MessageKind:
		return scalarAppender(f)
	case f.descriptor.IsList():
		return listAppender(live, delimited(tag, structAppender(live.Elem(), f.record.Type.Elem().Elem()), true))
	case live.Kind() == reflect.Pointer:
		return ifPresent(delimited(tag, structAppender(live.Elem(), f.record.Type.Elem()), true))
	}
	// A struct that is left out is read as all zeros, so one with other usual values is written even if it is empty.
	hasUsual := func(f field) bool { return f.descriptor.HasOptionalKeyword() }
	keep := slices.ContainsFunc(pairFields(live, f.record.Type.Elem()), hasUsual)
	return delimited(tag, structAppender(live, f.record.Type.Elem()), keep)
}

// packedAppender writes a list of numbers. The types of the long ones have loops of their own.
func packedAppender(list reflect.Type, stored protoreflect.Kind) appender {
	switch list {
	case reflect.TypeFor[[]float64]():
		return appendDoubles
	case reflect.TypeFor[[]int]():
		return appendVarints[int]
	case reflect.TypeFor[[]int64]():
		return appendVarints[int64]
	}
	return listAppender(list, numberAppender(list.Elem().Kind(), stored))
}

func appendDoubles(row []byte, list unsafe.Pointer) []byte {
	values := *(*[]float64)(list)
	row = slices.Grow(row, 8*len(values))
	for _, v := range values {
		row = binary.LittleEndian.AppendUint64(row, math.Float64bits(v))
	}
	return row
}

func appendVarints[T int | int64](row []byte, list unsafe.Pointer) []byte {
	for _, v := range *(*[]T)(list) {
		row = binary.AppendUvarint(row, uint64(v))
	}
	return row
}

// delimited writes a tag and a length before some content. Unless it is to be kept, empty content is left out.
func delimited(tag uint64, content appender, keepEmpty bool) appender {
	return func(row []byte, value unsafe.Pointer) []byte {
		before := len(row)
		row = append(binary.AppendUvarint(row, tag), 0)
		start := len(row)
		row = content(row, value)
		switch length := len(row) - start; {
		case length == 0 && !keepEmpty:
			return row[:before]
		case length < 0x80:
			row[start-1] = byte(length)
			return row
		default:
			var prefix [binary.MaxVarintLen64]byte
			return slices.Replace(row, start-1, start, binary.AppendUvarint(prefix[:0], uint64(length))...)
		}
	}
}

func ifPresent(write appender) appender {
	return func(row []byte, pointer unsafe.Pointer) []byte {
		if value := *(*unsafe.Pointer)(pointer); value != nil {
			return write(row, value)
		}
		return row
	}
}

// listAppender writes each element of a slice or an array.
func listAppender(list reflect.Type, element appender) appender {
	size, isArray, length := int(list.Elem().Size()), list.Kind() == reflect.Array, 0
	if isArray {
		length = list.Len()
	}
	return func(row []byte, value unsafe.Pointer) []byte {
		first, n := value, length
		if !isArray {
			header := *(*[]byte)(value) // All slices have the same header.
			first, n = unsafe.Pointer(unsafe.SliceData(header)), len(header)
		}
		for i := range n {
			row = element(row, unsafe.Add(first, i*size))
		}
		return row
	}
}

func appendText(row []byte, value unsafe.Pointer) []byte { return append(row, *(*string)(value)...) }

func appendBytes(row []byte, value unsafe.Pointer) []byte { return append(row, *(*[]byte)(value)...) }

func appendByte(row []byte, value unsafe.Pointer) []byte { return append(row, *(*byte)(value)) }

// mapAppender writes a map from text to numbers, in order.
func mapAppender(tag uint64) appender {
	return func(row []byte, value unsafe.Pointer) []byte {
		byKey := *(*map[string]float64)(value)
		if len(byKey) == 0 {
			return row
		}
		for _, key := range slices.Sorted(maps.Keys(byKey)) {
			entry := protowire.AppendString(protowire.AppendTag(nil, 1, protowire.BytesType), key)
			entry = protowire.AppendTag(entry, 2, protowire.Fixed64Type)
			row = protowire.AppendBytes(binary.AppendUvarint(row, tag),
				protowire.AppendFixed64(entry, math.Float64bits(byKey[key])))
		}
		return row
	}
}

// scalarAppender writes a number unless it is zero. Its struct has made that test of one that has eight bytes.
func scalarAppender(f field) appender {
	tag := protowire.EncodeTag(f.descriptor.Number(), wireTypeOf(f.descriptor))
	number := numberAppender(f.live.Type.Kind(), f.descriptor.Kind())
	switch f.live.Type.Size() {
	case 1:
		return unlessZero[uint8](tag, number)
	case 4:
		return unlessZero[uint32](tag, number)
	}
	return func(row []byte, value unsafe.Pointer) []byte { return number(binary.AppendUvarint(row, tag), value) }
}

func unlessZero[Bits uint8 | uint32](tag uint64, number appender) appender {
	return func(row []byte, value unsafe.Pointer) []byte {
		if *(*Bits)(value) == 0 {
			return row
		}
		return number(binary.AppendUvarint(row, tag), value)
	}
}

func numberAppender(live reflect.Kind, stored protoreflect.Kind) appender {
	switch {
	case live == reflect.Float64, live == reflect.Uint64 && stored == protoreflect.Fixed64Kind:
		return func(row []byte, v unsafe.Pointer) []byte { return binary.LittleEndian.AppendUint64(row, *(*uint64)(v)) }
	case live == reflect.Float32:
		return func(row []byte, v unsafe.Pointer) []byte { return binary.LittleEndian.AppendUint32(row, *(*uint32)(v)) }
	case live == reflect.Int:
		return appendVarint[int]
	case live == reflect.Int64, live == reflect.Uint64:
		return appendVarint[uint64]
	case live == reflect.Int32:
		return appendVarint[int32]
	case live == reflect.Uint32:
		return appendVarint[uint32]
	case live == reflect.Uint8, live == reflect.Bool:
		return appendVarint[uint8]
	}
	panic(fmt.Sprintf("format: a %v cannot be stored as a %v", live, stored))
}

func appendVarint[T int | int32 | uint8 | uint32 | uint64](row []byte, value unsafe.Pointer) []byte {
	return binary.AppendUvarint(row, uint64(*(*T)(value)))
}
