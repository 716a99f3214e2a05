// Package operate is what an operator does to the sessions of a running server. Every change is
// safe to repeat, and none overwrites an edit that it has not seen.
package operate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"example.com/paceline/client"
	pb "example.com/paceline/gen/paceline/v1"
	"example.com/paceline/internal/fault"
)

// Operator calls one server, and writes what it did or found.
type Operator struct {
	Service pb.DecisionServiceClient
	Out     io.Writer
}

const (
	callTimeout   = 30 * time.Second
	maxReplyBytes = 64 << 20
	pageSize      = 1000
	// maxRaces is how often a change is planned again because another edit came first.
	maxRaces = 10
)

// Patience bounds each call, and lets the largest session through.
func Patience(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return invoke(ctx, method, request, reply, conn, append(options, grpc.MaxCallRecvMsgSize(maxReplyBytes))...)
}

// The exit codes of a Failure.
const (
	ExitRefused  = 1
	ExitConflict = 3
	ExitNoAnswer = 4
)

// Failure is an error in an operator's terms.
type Failure struct {
	message string
	code    int
}

func (f *Failure) Error() string { return f.message }

// ExitCode tells a script whether to fix its input, look at the session, or try again.
func (f *Failure) ExitCode() int { return f.code }

func conflict(format string, args ...any) error {
	return &Failure{fmt.Sprintf(format, args...), ExitConflict}
}

// Explain turns a call's error into a Failure. Other errors, and nil, pass through.
func Explain(err error) error {
	var call interface{ GRPCStatus() *status.Status }
	if !errors.As(err, &call) {
		return err
	}
	s := call.GRPCStatus()
	switch code, reason := s.Code(), fault.Reason(client.Reason(err)); {
	case code == codes.Unavailable || code == codes.DeadlineExceeded || code == codes.Canceled || reason == fault.Overloaded:
		return &Failure{"no answer from the server, so a change may or may not have been made; the command is safe to repeat: " + text(s.Message()), ExitNoAnswer}
	case code == codes.Aborted || code == codes.AlreadyExists || reason == fault.HoldsOpen:
		return conflict("%s (%s)", text(s.Message()), reason)
	case reason != "":
		return &Failure{fmt.Sprintf("%s (%s)", text(s.Message()), reason), ExitRefused}
	}
	return &Failure{text(s.Message()), ExitRefused}
}

func refusedAs(err error, reasons ...fault.Reason) bool {
	return slices.Contains(reasons, fault.Reason(client.Reason(err)))
}

// untilSettled repeats a read and the write that rests on it while other edits get in between.
func untilSettled(try func() error) (err error) {
	for range maxRaces {
		if err = try(); !refusedAs(err, fault.StaleRevision, fault.SessionExists) {
			break
		}
	}
	return err
}

func (o Operator) get(ctx context.Context, id string) (*pb.GetSessionResponse, error) {
	return o.Service.GetSession(ctx, &pb.GetSessionRequest{SessionId: id})
}

func (o Operator) say(format string, args ...any) error {
	_, err := fmt.Fprintf(o.Out, format+"\n", args...)
	return err
}

// text quotes what a terminal would act on or hide, such as an escape or a change of direction.
func text(s string) string {
	if strings.ContainsFunc(s, func(r rune) bool { return !strconv.IsGraphic(r) }) {
		return strconv.QuoteToGraphic(s)
	}
	return s
}

type named interface{ GetId() string }

func byID[M named](items []M) map[string]M {
	index := make(map[string]M, len(items))
	for _, item := range items {
		index[item.GetId()] = item
	}
	return index
}
