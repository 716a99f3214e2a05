package rpc

import (
	"context"
	"fmt"
	"strconv"

	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"

	pb "example.com/paceline/gen/paceline/v1"
	"example.com/paceline/internal/auth"
)

// The headers of a forwarded call. Any caller could send them, so they grant nothing.
const (
	forwardedHeader = "paceline-forwarded-for-bin"
	roomHeader      = "paceline-reply-bytes"
)

// SessionOf returns the session that a request is about, if it is about one.
func SessionOf(req any) (id string, ok bool) {
	switch req := req.(type) {
	case interface{ GetSessionId() string }:
		return req.GetSessionId(), true
	case interface{ GetSession() *pb.Session }:
		return req.GetSession().GetId(), true
	}
	return "", false
}

// Onward returns the context in which to forward a call. It has the caller's own token, so the node
// that serves the call checks the caller's rights for itself.
func Onward(ctx context.Context) context.Context {
	origin := auth.CallerOf(ctx).Name
	if from, ok := peer.FromContext(ctx); ok {
		origin = fmt.Sprint(origin, " at ", from.Addr)
	}
	headers := metadata.Pairs(forwardedHeader, origin, roomHeader, strconv.Itoa(replyRoom(ctx)))
	for _, name := range []string{"authorization", "traceparent", "tracestate"} {
		headers.Set(name, metadata.ValueFromIncomingContext(ctx, name)...)
	}
	return metadata.NewOutgoingContext(ctx, headers)
}

// ForwardedFor returns the caller that another node has named, or "" for a call that came direct.
func ForwardedFor(ctx context.Context) string { return header(ctx, forwardedHeader) }

func header(ctx context.Context, name string) string {
	if values := metadata.ValueFromIncomingContext(ctx, name); len(values) > 0 {
		return values[0]
	}
	return ""
}

type roomKey struct{}

// WithShare returns the context for some of a batch's calls, whose reply gets that share of the room.
func WithShare(ctx context.Context, calls, of int) context.Context {
	return context.WithValue(ctx, roomKey{}, maxReplyBytes/of*calls)
}

// replyRoom is the size at which a batch's reply is full.
func replyRoom(ctx context.Context) int {
	if room, ok := ctx.Value(roomKey{}).(int); ok {
		return room
	}
	if room, err := strconv.Atoi(header(ctx, roomHeader)); err == nil {
		return min(room, maxReplyBytes)
	}
	return maxReplyBytes
}
