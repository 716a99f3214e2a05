// Package operate is what an operator does to the sessions of a running server. Every change is
// safe to repeat, and none overwrites an edit that it has not seen.
package operate

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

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
	callTimeout = 30 * time.Second
	pageSize    = 1000
	// maxRaces is how often a change is planned again because another edit came first.
	maxRaces = 10
)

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

// missing returns the items whose ids are not among the others.
func missing[M named](items, others []M) []M {
	known := byID(others)
	return slices.DeleteFunc(slices.Clone(items), func(item M) bool {
		_, found := known[item.GetId()]
		return found
	})
}
