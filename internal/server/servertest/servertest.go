// Package servertest starts real servers for tests.
package servertest

import (
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	pb "example.com/paceline/gen/paceline/v1"
	"example.com/paceline/internal/server"
)

// Config returns the config of a server on free loopback ports, with a folder of its own.
func Config(t testing.TB) server.Config {
	return server.Config{Listen: "127.0.0.1:0", MetricsListen: "127.0.0.1:0", DataDir: t.TempDir()}
}

// Start runs a server until the test ends.
func Start(t testing.TB) *server.Server {
	t.Helper()
	s, err := server.Start(t.Context(), Config(t), zap.NewNop())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Stop()) })
	return s
}

// Dial connects to a server until the test ends.
func Dial(t testing.TB, address string) *grpc.ClientConn {
	t.Helper()
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, conn.Close()) })
	return conn
}

// Client starts a server and connects to it.
func Client(t testing.TB) pb.DecisionServiceClient {
	t.Helper()
	return pb.NewDecisionServiceClient(Dial(t, Start(t).Address()))
}
