package format

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// field is one of a live struct's, with the field of its record that stores it.
type field struct {
	live, record reflect.StructField
	descriptor   protoreflect.FieldDescriptor
}

// usual returns the bits of the value that a number has when its record leaves it out. That is zero, unless the live
// field has a tag such as `usual:"1"`; its record's field is then optional, so that a zero can be written.
func (f field) usual() (bits uint64, tagged bool) {
	text, tagged := f.live.Tag.Lookup("usual")
	if tagged != f.descriptor.HasOptionalKeyword() {
		panic(fmt.Sprintf("format: %s must be optional if, and only if, it has a usual value", f.descriptor.FullName()))
	}
	if !tagged {
		return 0, false
	}
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil || f.live.Type.Size() != 8 {
		panic(fmt.Sprintf("format: %s cannot usually be %q", f.descriptor.FullName(), text))
	}
	if f.live.Type.Kind() == reflect.Float64 {
		return math.Float64bits(float64(number)), true
	}
	return uint64(number), true
}

// pairFields matches the exported fields of a live struct and of its record by name. A field with no counterpart
// panics when the program starts, so that state cannot be left out of the format by mistake, and a change to a live
// type cannot change the format. A live field that is not to be stored has the tag `record:"-"`.
func pairFields(live, record reflect.Type) (pairs []field) {
	liveFields, recordFields := exportedFields(live), exportedFields(record)
	descriptors := descriptorOf(record).Fields()
	for i := range descriptors.Len() {
		name := strings.ReplaceAll(string(descriptors.Get(i).Name()), "_", "")
		if _, found := liveFields[name]; !found {
			panic(fmt.Sprintf("format: %v has no field for %s", live, descriptors.Get(i).FullName()))
		}
		if held := liveFields[name].Type; !stores(descriptors.Get(i), held) {
			panic(fmt.Sprintf("format: %s cannot store a %v", descriptors.Get(i).FullName(), held))
		}
		pairs = append(pairs, field{liveFields[name], recordFields[name], descriptors.Get(i)})
		delete(liveFields, name)
	}
	for _, unpaired := range liveFields {
		panic(fmt.Sprintf("format: %v has no field for %v.%s", record, live, unpaired.Name))
	}
	return pairs
}

func descriptorOf(record reflect.Type) protoreflect.MessageDescriptor {
	return reflect.New(record).Interface().(proto.Message).ProtoReflect().Descriptor()
}

// storedKinds are the live kinds that each kind of field holds whole, in the encoding that the appender writes.
var storedKinds = map[protoreflect.Kind][]reflect.Kind{
	protoreflect.BoolKind:    {reflect.Bool},
	protoreflect.Int32Kind:   {reflect.Int32},
	protoreflect.Int64Kind:   {reflect.Int, reflect.Int32, reflect.Int64},
	protoreflect.Uint32Kind:  {reflect.Uint8, reflect.Uint32},
	protoreflect.Uint64Kind:  {reflect.Uint8, reflect.Uint32, reflect.Uint64},
	protoreflect.Fixed64Kind: {reflect.Uint64},
	protoreflect.FloatKind:   {reflect.Float32},
	protoreflect.DoubleKind:  {reflect.Float64},
	protoreflect.StringKind:  {reflect.String},
	protoreflect.MessageKind: {reflect.Struct, reflect.Pointer},
}

// stores says whether a field can hold a live type. The appender reads memory on the strength of this.
func stores(d protoreflect.FieldDescriptor, live reflect.Type) bool {
	isList := live.Kind() == reflect.Slice || live.Kind() == reflect.Array
	switch {
	case d.IsMap():
		return live == reflect.TypeFor[map[string]float64]() &&
			d.MapKey().Kind() == protoreflect.StringKind && d.MapValue().Kind() == protoreflect.DoubleKind
	case d.Kind() == protoreflect.BytesKind:
		return isList && !d.IsList() && live.Elem().Kind() == reflect.Uint8
	case d.IsList():
		return isList && slices.Contains(storedKinds[d.Kind()], live.Elem().Kind())
	}
	return slices.Contains(storedKinds[d.Kind()], live.Kind())
}

func wireTypeOf(d protoreflect.FieldDescriptor) protowire.Type {
	switch d.Kind() {
	case protoreflect.MessageKind, protoreflect.StringKind, protoreflect.BytesKind:
		return protowire.BytesType
	}
	if d.IsList() {
		return protowire.BytesType
	}
	return numberWireType(d.Kind())
}

func numberWireType(kind protoreflect.Kind) protowire.Type {
	switch kind {
	case protoreflect.DoubleKind, protoreflect.Fixed64Kind:
		return protowire.Fixed64Type
	case protoreflect.FloatKind:
		return protowire.Fixed32Type
	}
	return protowire.VarintType
}

func exportedFields(t reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for f := range t.Fields() {
		if f.IsExported() && f.Tag.Get("record") != "-" {
			fields[strings.ToLower(f.Name)] = f
		}
	}
	return fields
}
