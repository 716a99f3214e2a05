package metrics

import (
	"context"
	"path"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"google.golang.org/grpc"
	"google.golang.org/grpc/status"
)

// latencyBuckets run from 50 µs to 13 s. The library's own start at 5 ms, which is most of a decision's deadline.
var latencyBuckets = prometheus.ExponentialBuckets(50e-6, 2, 19)

// Calls counts and times gRPC calls.
type Calls struct {
	count   *prometheus.CounterVec
	seconds *prometheus.HistogramVec
}

// NewCalls registers the metrics of calls.
func NewCalls(registry prometheus.Registerer) *Calls {
	factory := promauto.With(registry)
	return &Calls{
		count: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "paceline_calls_total", Help: "The gRPC calls that have ended.",
		}, []string{"method", "code"}),
		seconds: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "paceline_call_duration_seconds", Help: "The time from a gRPC call's arrival to its durable answer.", Buckets: latencyBuckets,
		}, []string{"method"}),
	}
}

// Intercept is a grpc.UnaryServerInterceptor.
func (c *Calls) Intercept(ctx context.Context, req any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
	began := time.Now()
	reply, err := handler(ctx, req)
	method := path.Base(info.FullMethod)
	c.count.WithLabelValues(method, status.Code(err).String()).Inc()
	c.seconds.WithLabelValues(method).Observe(time.Since(began).Seconds())
	return reply, err
}
