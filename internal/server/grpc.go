package server

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	middleware "github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/auth"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/recovery"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"

	pb "example.com/paceline/gen/paceline/v1"
	"example.com/paceline/internal/fault"
	"example.com/paceline/internal/rpc"
)

const defaultMaxCalls = 4096

// register makes two gRPC servers with the same handlers. The one behind the JSON routes is kept
// apart, since gRPC cannot stop gracefully what it serves through net/http.
func (s *Server) register() {
	service, interceptors := s.observer.service(s.sessions), s.interceptors()
	s.json = grpc.NewServer(append(interceptors, grpc.MaxRecvMsgSize(rpc.MaxMessageBytes), grpc.WaitForHandlers(true))...)
	pb.RegisterDecisionServiceServer(s.json, service)

	options := slices.Concat(TransportOptions(), interceptors)
	if config := s.guard.TLS(); config != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(config)))
	}
	s.grpc = grpc.NewServer(options...)
	pb.RegisterDecisionServiceServer(s.grpc, service)
	pb.RegisterAdminServiceServer(s.grpc, &rpc.Admin{Store: s.store, Logger: s.logger})
	grpc_health_v1.RegisterHealthServer(s.grpc, s.health)
	reflection.Register(s.grpc)
}

// forward comes before the audit, so that a call is logged once, by the node that serves it.
func (s *Server) forward(ctx context.Context, req any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
	if s.node == nil {
		return handler(ctx, req)
	}
	return s.node.Forward(ctx, req, info, handler)
}

// interceptors run in this order, from the connection inwards.
func (s *Server) interceptors() []grpc.ServerOption {
	authenticate := rpc.Authenticate(s.guard)
	recovered := recovery.WithRecoveryHandler(func(cause any) error {
		s.logger.Error("a call panicked", zap.String("cause", fmt.Sprint(cause)), zap.Stack("stack"))
		return fault.ErrInternal
	})
	return append(s.observer.grpcOptions(),
		grpc.ChainUnaryInterceptor(
			rpc.Statuses,
			middleware.UnaryServerInterceptor(authenticate),
			rpc.Shed(cmp.Or(s.config.MaxCalls, defaultMaxCalls)),
			s.forward,
			rpc.Audit(s.logger),
			recovery.UnaryServerInterceptor(recovered),
		),
		grpc.ChainStreamInterceptor(middleware.StreamServerInterceptor(authenticate), recovery.StreamServerInterceptor(recovered)),
	)
}
