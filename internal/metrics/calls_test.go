package metrics

import (
	"context"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	pb "example.com/paceline/gen/paceline/v1"
	"example.com/paceline/internal/rpc"
	"example.com/paceline/internal/session"
)

func TestCountingACallAllocatesNothing(t *testing.T) {
	registry := prometheus.NewRegistry()
	calls, rounds := NewCalls(registry), NewRounds(registry)
	info, report := &grpc.UnaryServerInfo{FullMethod: pb.DecisionService_Feedback_FullMethodName}, &pb.FeedbackRequest{}
	require.Zero(t, testing.AllocsPerRun(1000, func() {
		_, _ = calls.Intercept(t.Context(), nil, info, func(context.Context, any) (any, error) { return nil, nil })
		rounds.Committed(rpc.Round{Feedback: report, Effect: session.Effect{Fresh: true}})
	}))
}
