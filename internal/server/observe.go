package server

import (
	"context"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.uber.org/zap"
	"google.golang.org/grpc"

	"example.com/paceline/internal/metrics"
	"example.com/paceline/internal/rpc"
	"example.com/paceline/internal/session"
)

// ObserveConfig is the flags for what a server shows of its work.
type ObserveConfig struct {
	Pprof bool `help:"Serve Go's profiles at /debug/pprof/, beside the metrics."`
}

// observer is the server's metrics.
type observer struct {
	registry *prometheus.Registry
	calls    *metrics.Calls
}

func newObserver(context.Context, ObserveConfig, *zap.Logger) (*observer, error) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return &observer{registry: registry, calls: metrics.NewCalls(registry)}, nil
}

// sessionOptions adds the observer's hooks to a manager's options.
func (o *observer) sessionOptions(options session.Options) session.Options { return options }

// service returns the API over some sessions, observed.
func (o *observer) service(sessions *session.Manager) *rpc.Service {
	o.registry.MustRegister(metrics.NewSessions(sessions))
	return &rpc.Service{Sessions: sessions}
}

// grpcOptions come before all other interceptors, so that they see every refusal.
func (o *observer) grpcOptions() []grpc.ServerOption {
	return []grpc.ServerOption{grpc.ChainUnaryInterceptor(o.calls.Intercept)}
}

func (o *observer) metrics() http.Handler {
	return promhttp.HandlerFor(o.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4})
}

func (o *observer) close() error { return nil }
