package rpc

import (
	"slices"

	"google.golang.org/grpc/encoding"
	protocodec "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"

	pb "example.com/paceline/gen/paceline/v1"
	"example.com/paceline/internal/fault"
)

// The tags of a round's long lists.
const (
	candidatesTag = 3<<3 | delimited
	featuresTag   = 7<<3 | delimited
	outcomesTag   = 7<<3 | delimited
)

// Codec is gRPC's own, except that it leaves the candidates, features and outcomes of a round encoded, as unknown
// fields of its request. To build their messages and maps would take longer than to decide, so they are read straight
// into a session's terms. A request is whole again once it is forwarded, or by way of Decoded.
type Codec struct{ encoding.CodecV2 }

// NewCodec returns one for a server.
func NewCodec() Codec { return Codec{encoding.GetCodecV2(protocodec.Name)} }

// Unmarshal implements encoding.CodecV2.
func (c Codec) Unmarshal(data mem.BufferSlice, message any) error {
	switch message.(type) {
	case *pb.DecideRequest, *pb.FeedbackRequest, *pb.BatchRequest:
		buffer := data.MaterializeToBuffer(mem.DefaultBufferPool())
		defer buffer.Free()
		s := splitter{size: buffer.Len()}
		if s.read(buffer.ReadOnlyData(), message.(proto.Message)) {
			return nil
		}
	}
	return c.CodecV2.Unmarshal(data, message)
}

// Decoded returns a request with none of its lists left encoded.
func Decoded[M proto.Message](request M) (M, error) {
	lists := request.ProtoReflect().GetUnknown()
	if len(lists) == 0 {
		return request, nil
	}
	whole := proto.CloneOf(request)
	whole.ProtoReflect().SetUnknown(nil)
	if err := (proto.UnmarshalOptions{Merge: true}).Unmarshal(lists, whole); err != nil {
		return request, fault.Invalid("", "the request cannot be decoded: %v", err)
	}
	return whole, nil
}

// splitter parts the fields of the requests in one message.
type splitter struct {
	// lists keeps those of all its requests, and needs no more than the message's size.
	lists []byte
	size  int
	// others is the rest of one request.
	others []byte
}

// read says whether a message was in its usual form.
func (s *splitter) read(encoded []byte, message proto.Message) bool {
	switch message := message.(type) {
	case *pb.DecideRequest:
		return s.readRequest(encoded, message, candidatesTag, featuresTag)
	case *pb.FeedbackRequest:
		return s.readRequest(encoded, message, outcomesTag)
	case *pb.BatchRequest:
		return s.readBatch(encoded, message)
	}
	return false
}

func (s *splitter) readRequest(encoded []byte, request proto.Message, listTags ...byte) bool {
	first, f := len(s.lists), fields{rest: encoded}
	s.others = s.others[:0]
	for before := f.rest; f.next(); before = f.rest {
		field := before[:len(before)-len(f.rest)]
		if slices.Contains(listTags, f.tag) {
			s.lists = append(slices.Grow(s.lists, s.size-len(s.lists)), field...)
		} else {
			s.others = append(s.others, field...)
		}
	}
	if f.unusual || proto.Unmarshal(s.others, request) != nil || len(request.ProtoReflect().GetUnknown()) > 0 {
		return false
	}
	request.ProtoReflect().SetUnknown(slices.Clip(s.lists[first:]))
	return true
}

func (s *splitter) readBatch(encoded []byte, batch *pb.BatchRequest) bool {
	f := fields{rest: encoded}
	for f.next() {
		kind := fields{rest: f.bytes}
		f.require(f.tag == 1<<3|delimited && kind.next() && len(kind.rest) == 0 && len(batch.Calls) < MaxBatchCalls)
		// One allocation serves for the three parts of a call.
		switch kind.tag {
		case 1<<3 | delimited:
			c := new(struct {
				pb.Call
				kind    pb.Call_Decide
				request pb.DecideRequest
			})
			c.kind.Decide, c.Call.Call, batch.Calls = &c.request, &c.kind, append(batch.Calls, &c.Call)
			f.require(s.read(kind.bytes, &c.request))
		case 2<<3 | delimited:
			c := new(struct {
				pb.Call
				kind    pb.Call_Feedback
				request pb.FeedbackRequest
			})
			c.kind.Feedback, c.Call.Call, batch.Calls = &c.request, &c.kind, append(batch.Calls, &c.Call)
			f.require(s.read(kind.bytes, &c.request))
		default:
			return false
		}
	}
	return !f.unusual
}
