// Package server puts a store, the sessions, the API and the metrics together.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/pprof"
	"sync"
	"time"

	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/recovery"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"

	pb "example.com/paceline/gen/paceline/v1"
	"example.com/paceline/internal/fault"
	"example.com/paceline/internal/metrics"
	"example.com/paceline/internal/rpc"
	"example.com/paceline/internal/session"
	"example.com/paceline/internal/store"
	"example.com/paceline/internal/store/pebblestore"
)

// Config is the server's flags. In code, a zero limit is the default and an empty MetricsListen is off.
type Config struct {
	Listen        string `default:"127.0.0.1:7700" help:"Address for gRPC."`
	MetricsListen string `default:"127.0.0.1:7701" help:"Address for Prometheus's /metrics; empty for none."`
	DataDir       string `default:"paceline-data" help:"Folder of the store."`
	MaxSessions   int    `default:"1000000" help:"Most sessions to hold."`
	MaxCalls      int    `default:"4096" help:"Most calls to run at once; more are refused."`
	Pprof         bool   `help:"Serve Go's profiles at /debug/pprof/, beside the metrics."`
}

const (
	defaultMaxCalls = 4096
	healthInterval  = 500 * time.Millisecond
	// stopGrace is how long a stop waits for calls to end.
	stopGrace = 10 * time.Second
)

// Server is a running server.
type Server struct {
	logger   *zap.Logger
	store    store.Store
	sessions *session.Manager
	health   *health.Server
	grpc     *grpc.Server
	http     *http.Server

	address, metricsAddress string
	failed                  chan error
	stopBackground          context.CancelFunc
	background              sync.WaitGroup
}

// Start opens the store in the data folder, and serves it.
func Start(ctx context.Context, config Config, logger *zap.Logger) (*Server, error) {
	opened, err := pebblestore.Open(config.DataDir, pebblestore.Options{Logger: logger})
	if err != nil {
		return nil, err
	}
	return Serve(ctx, config, opened, logger)
}

// Serve serves a store, which it closes when it stops or fails to start.
func Serve(ctx context.Context, config Config, opened store.Store, logger *zap.Logger) (*Server, error) {
	sessions, err := session.Open(ctx, opened, session.Options{Logger: logger, MaxSessions: config.MaxSessions})
	if err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	s := &Server{logger: logger, store: opened, sessions: sessions, health: health.NewServer(), failed: make(chan error, 2)}
	registry := prometheus.NewRegistry()
	registry.MustRegister(metrics.NewSessions(sessions), collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	s.grpc = s.newGRPC(config, metrics.NewCalls(registry))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4}))
	if config.Pprof {
		mux.HandleFunc("GET /debug/pprof/", pprof.Index)
		mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
		mux.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	}
	s.http = &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}

	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	s.stopBackground = stop
	for _, task := range []func(context.Context){sessions.Sweep, sessions.SolveRegrets, s.watchHealth} {
		s.background.Go(func() { task(background) })
	}
	if config.MetricsListen != "" {
		s.metricsAddress, err = s.listen(config.MetricsListen, s.http.Serve)
	}
	if err == nil {
		s.address, err = s.listen(config.Listen, s.grpc.Serve)
	}
	if err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	logger.Info("serving", zap.String("grpc", s.address), zap.String("metrics", s.metricsAddress), zap.Int("sessions", sessions.Count()))
	return s, nil
}

func (s *Server) newGRPC(config Config, calls *metrics.Calls) *grpc.Server {
	recovered := recovery.WithRecoveryHandler(func(cause any) error {
		s.logger.Error("a call panicked", zap.String("cause", fmt.Sprint(cause)), zap.Stack("stack"))
		return fault.ErrInternal
	})
	server := grpc.NewServer(append(TransportOptions(),
		grpc.ChainUnaryInterceptor(calls.Intercept, rpc.Statuses, rpc.Shed(cmp.Or(config.MaxCalls, defaultMaxCalls)), recovery.UnaryServerInterceptor(recovered)),
		grpc.ChainStreamInterceptor(recovery.StreamServerInterceptor(recovered)),
	)...)
	pb.RegisterDecisionServiceServer(server, &rpc.Service{Sessions: s.sessions})
	pb.RegisterAdminServiceServer(server, &rpc.Admin{Store: s.store})
	grpc_health_v1.RegisterHealthServer(server, s.health)
	s.setHealth(grpc_health_v1.HealthCheckResponse_SERVING)
	reflection.Register(server)
	return server
}

func (s *Server) listen(address string, serve func(net.Listener) error) (string, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return "", err
	}
	go func() { s.failed <- serve(listener) }()
	return listener.Addr().String(), nil
}

func (s *Server) setHealth(state grpc_health_v1.HealthCheckResponse_ServingStatus) {
	s.health.SetServingStatus("", state)
	s.health.SetServingStatus(pb.DecisionService_ServiceDesc.ServiceName, state)
}

// watchHealth follows the store, whose Check also lets it recover while no calls come.
func (s *Server) watchHealth(ctx context.Context) {
	for healthy, ticks := true, time.Tick(healthInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		err := s.store.Check(ctx)
		switch {
		case err != nil && healthy && ctx.Err() == nil:
			s.logger.Error("the store cannot take writes", zap.Error(err))
			s.setHealth(grpc_health_v1.HealthCheckResponse_NOT_SERVING)
		case err == nil && !healthy:
			s.logger.Info("the store has recovered")
			s.setHealth(grpc_health_v1.HealthCheckResponse_SERVING)
		}
		healthy = err == nil
	}
}

// Address is where gRPC is served.
func (s *Server) Address() string { return s.address }

// MetricsAddress is where /metrics is served.
func (s *Server) MetricsAddress() string { return s.metricsAddress }

// Run serves until the context ends or a listener fails, and then stops.
func (s *Server) Run(ctx context.Context) error {
	select {
	case <-ctx.Done():
		s.logger.Info("stopping")
		return s.Stop()
	case err := <-s.failed:
		return errors.Join(err, s.Stop())
	}
}

// Stop lets running calls end, and closes the store.
func (s *Server) Stop() error {
	s.health.Shutdown()
	impatient := time.AfterFunc(stopGrace, s.grpc.Stop)
	defer impatient.Stop()
	s.grpc.GracefulStop()
	err := s.http.Close()
	s.stopBackground()
	s.background.Wait()
	s.sessions.Close()
	return errors.Join(err, s.store.Close())
}
