package rpc

import (
	"encoding/binary"
	"math"
	"unicode/utf8"
	"unsafe"

	"google.golang.org/protobuf/encoding/protowire"
)

// A tag is a field's number, shifted past one of these.
const (
	varint    = byte(protowire.VarintType)
	double    = byte(protowire.Fixed64Type)
	delimited = byte(protowire.BytesType)
)

// fields reads an encoded message a field at a time. It knows only the forms that our requests usually take, and
// leaves all else, right or wrong, to protobuf.
type fields struct {
	rest []byte
	// tag is that of the present field, which has either a number or some bytes.
	tag    byte
	number uint64
	bytes  []byte
	// unusual says that it has given up.
	unusual bool
}

func (f *fields) next() bool {
	if len(f.rest) < 2 || f.rest[0] >= 0x80 || f.unusual {
		f.require(len(f.rest) == 0)
		return false
	}
	tag, rest := f.rest[0], f.rest[1:]
	number, size := uint64(rest[0]), 1
	switch kind := tag & 7; {
	case kind == double && len(rest) >= 8:
		number, size = binary.LittleEndian.Uint64(rest), 8
	case kind != varint && kind != delimited:
		size = 0
	case number >= 0x80:
		number, size = binary.Uvarint(rest)
	}
	if size <= 0 || tag&7 == delimited && number > uint64(len(rest)-size) {
		f.unusual = true
		return false
	}
	f.tag, f.number, f.rest = tag, number, rest[size:]
	if tag&7 == delimited {
		f.bytes, f.rest = f.rest[:number], f.rest[number:]
	}
	return true
}

// require gives up unless something is as usual.
func (f *fields) require(usual bool) { f.unusual = f.unusual || !usual }

func (f *fields) double() float64 { return math.Float64frombits(f.number) }

// text shares the message's memory, which must never change.
func (f *fields) text() string {
	f.require(utf8.Valid(f.bytes))
	return unsafe.String(unsafe.SliceData(f.bytes), len(f.bytes))
}
