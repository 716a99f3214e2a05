package server

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/recovery"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/tap"

	pb "example.com/paceline/gen/paceline/v1"
	"example.com/paceline/internal/fault"
	"example.com/paceline/internal/rpc"
)

const (
	defaultMaxCalls = 4096
	// streamWorkers keep their stacks from call to call; growing a new one took a twelfth of a call's
	// time. A worker is busy until its call is durable, so they must be many. Further calls start their own.
	streamWorkers = 128
	// handshakeTime is short since even a forced stop waits for handshakes, by default for two minutes.
	handshakeTime = 5 * time.Second
	// maxHeaderBytes bounds what is read of a call before its caller is known. The default is 16 MiB.
	maxHeaderBytes = 64 << 10
)

// pings lets a client ping as often as grpc-go's can, with room to spare. By default, one that pings
// more than once in five minutes is cut off, and the answers to its running calls are lost.
var pings = keepalive.EnforcementPolicy{MinTime: 5 * time.Second, PermitWithoutStream: true}

// TransportOptions are the server's settings for gRPC itself.
func TransportOptions() []grpc.ServerOption {
	return []grpc.ServerOption{
		grpc.MaxRecvMsgSize(rpc.MaxMessageBytes), grpc.MaxHeaderListSize(maxHeaderBytes),
		grpc.NumStreamWorkers(streamWorkers),
		grpc.ConnectionTimeout(handshakeTime), grpc.KeepaliveEnforcementPolicy(pings), grpc.WaitForHandlers(true),
	}
}

// register makes two gRPC servers with the same handlers. The one behind the JSON routes is kept
// apart, since gRPC cannot stop gracefully what it serves through net/http.
func (s *Server) register() {
	common := append(s.interceptors(), grpc.ForceServerCodecV2(rpc.NewCodec()))
	behindJSON := []grpc.ServerOption{grpc.MaxRecvMsgSize(rpc.MaxMessageBytes), grpc.WaitForHandlers(true)}
	s.json = grpc.NewServer(slices.Concat(common, behindJSON)...)
	pb.RegisterDecisionServiceServer(s.json, s.service)

	options := slices.Concat(TransportOptions(), common)
	if config := s.guard.TLS(); config != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(config)))
	}
	s.grpc = grpc.NewServer(options...)
	pb.RegisterDecisionServiceServer(s.grpc, s.service)
	pb.RegisterAdminServiceServer(s.grpc, &rpc.Admin{Store: s.store, Logger: s.logger})
	grpc_health_v1.RegisterHealthServer(s.grpc, s.health)
	reflection.Register(s.grpc)
}

// admit runs before a call's message is read. It counts the calls that it refuses, since they reach no interceptor.
func (s *Server) admit(ctx context.Context, call *tap.Info) (context.Context, error) {
	ctx, err := rpc.Authenticate(ctx, s.guard, call)
	if err == nil {
		err = s.governor.Admit(call.FullMethodName)
	}
	if err != nil {
		s.observer.calls.Ended(call.FullMethodName, 0, err)
	}
	return ctx, err
}

// forward comes before the audit, so that a call is logged once, by the node that serves it.
func (s *Server) forward(
	ctx context.Context, req any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler,
) (any, error) {
	if s.node == nil {
		return handler(ctx, req)
	}
	return s.node.Forward(ctx, req, info, handler)
}

// interceptors run in this order, from the connection inwards, once the caller is authenticated.
func (s *Server) interceptors() []grpc.ServerOption {
	recovered := recovery.WithRecoveryHandler(func(cause any) error {
		s.logger.Error("a call panicked", zap.String("cause", fmt.Sprint(cause)), zap.Stack("stack"))
		return fault.ErrInternal
	})
	return append(s.observer.grpcOptions(),
		grpc.InTapHandle(s.admit),
		grpc.ChainUnaryInterceptor(
			rpc.Statuses,
			rpc.Shed(cmp.Or(s.config.MaxCalls, defaultMaxCalls)),
			s.forward,
			s.governor.Shed,
			rpc.Audit(s.logger),
			recovery.UnaryServerInterceptor(recovered),
		),
		grpc.ChainStreamInterceptor(recovery.StreamServerInterceptor(recovered)),
	)
}
