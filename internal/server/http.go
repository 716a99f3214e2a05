package server

import (
	"net/http"
	"net/http/pprof"
	"time"

	"connectrpc.com/connect"
	"connectrpc.com/vanguard"
	"go.uber.org/zap"
	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/protobuf/proto"

	pb "example.com/paceline/gen/paceline/v1"
	"example.com/paceline/internal/auth"
	"example.com/paceline/internal/rpc"
)

// newHTTP serves health, metrics, the API as JSON, and profiles if asked.
func (s *Server) newHTTP() (*http.Server, error) {
	api, err := transcode(s.json)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", s.serveHealth)
	mux.Handle("GET /metrics", s.guarded(s.observer.metrics(), auth.Read))
	mux.Handle("/v1/", s.guarded(http.MaxBytesHandler(api, rpc.MaxMessageBytes)))
	if s.config.Pprof {
		mux.Handle("GET /debug/pprof/", s.guarded(http.HandlerFunc(pprof.Index), auth.Admin))
		mux.Handle("GET /debug/pprof/profile", s.guarded(http.HandlerFunc(pprof.Profile), auth.Admin))
		mux.Handle("GET /debug/pprof/trace", s.guarded(http.HandlerFunc(pprof.Trace), auth.Admin))
	}
	return &http.Server{Handler: mux, ReadTimeout: time.Minute, ErrorLog: zap.NewStdLog(s.logger.Named("http"))}, err
}

// transcode serves each method of the API as POST /v1/Method.
func transcode(grpc http.Handler) (http.Handler, error) {
	service := pb.DecisionService_ServiceDesc
	var rules []*annotations.HttpRule
	for _, method := range service.Methods {
		rules = append(rules, &annotations.HttpRule{
			Selector: service.ServiceName + "." + method.MethodName, Body: "*", Pattern: &annotations.HttpRule_Post{Post: "/v1/" + method.MethodName},
		})
	}
	return vanguard.NewTranscoder([]*vanguard.Service{vanguard.NewService(service.ServiceName, grpc,
		vanguard.WithTargetProtocols(vanguard.ProtocolGRPC), vanguard.WithTargetCodecs(vanguard.CodecProto), vanguard.WithNoTargetCompression(),
		vanguard.WithMaxMessageBufferBytes(4*rpc.MaxMessageBytes))}, vanguard.WithRules(rules...), vanguard.WithCodec(newStrictJSON))
}

// strictJSON refuses what the library's codec would drop in silence, such as a misspelt limit.
type strictJSON struct{ *vanguard.JSONCodec }

func newStrictJSON(resolver vanguard.TypeResolver) vanguard.Codec {
	codec := vanguard.NewJSONCodec(resolver)
	codec.UnmarshalOptions.DiscardUnknown, codec.MarshalOptions.UseProtoNames = false, true
	return strictJSON{codec}
}

func (c strictJSON) Unmarshal(data []byte, message proto.Message) error {
	if err := c.JSONCodec.Unmarshal(data, message); err != nil {
		return connect.NewError(connect.CodeInvalidArgument, err)
	}
	return nil
}

func (s *Server) serveHealth(w http.ResponseWriter, r *http.Request) {
	reply, _ := s.health.Check(r.Context(), &grpc_health_v1.HealthCheckRequest{}) // The empty service is always known.
	if reply.GetStatus() != grpc_health_v1.HealthCheckResponse_SERVING {
		http.Error(w, "not serving", http.StatusServiceUnavailable)
	}
}

// guarded admits a caller who has these scopes over all sessions.
func (s *Server) guarded(next http.Handler, scopes ...auth.Scope) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.fromWebPage(r) {
			http.Error(w, "requests from web pages, or under a name other than localhost, are refused", http.StatusForbidden)
			return
		}
		caller, err := s.guard.Authenticate(r.Header.Get("Authorization"), r.TLS)
		if err != nil {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, err.Error(), http.StatusUnauthorized)
			return
		}
		for _, scope := range scopes {
			if err := caller.Allow(scope, auth.AllSessions); err != nil {
				http.Error(w, err.Error(), http.StatusForbidden)
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}

// fromWebPage spots a browser that a page is driving. Such a page may also have pointed its own name
// at loopback, which only the Host header gives away.
func (s *Server) fromWebPage(r *http.Request) bool {
	site := r.Header.Get("Sec-Fetch-Site")
	rebound := !s.guard.Authenticates() && !s.guard.TrustMesh && !auth.IsLoopback(r.Host)
	return rebound || r.Header.Get("Origin") != "" || site != "" && site != "none" && site != "same-origin"
}
