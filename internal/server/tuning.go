package server

import (
	"os"
	"runtime/debug"

	"google.golang.org/grpc"

	"example.com/paceline/internal/rpc"
)

// ballast counts as live heap, but is never touched, so it takes no memory of its own.
var ballast []byte //nolint:unused // Holding it is its use.

// PaceCollector lets the process make 128 MiB of garbage between collections, plus half its live
// heap. GOGC alone cannot suit both a small heap and a large one; where it is set, it is obeyed.
func PaceCollector() {
	if os.Getenv("GOGC") == "" {
		ballast = make([]byte, 256<<20)
		debug.SetGCPercent(50)
	}
}

// streamWorkers keep their stacks from call to call; growing a new one took a twelfth of a call's
// time. A worker is busy until its call is durable, so they must be many. Further calls start their own.
const streamWorkers = 128

// TransportOptions are the server's settings for gRPC itself.
func TransportOptions() []grpc.ServerOption {
	return []grpc.ServerOption{grpc.MaxRecvMsgSize(rpc.MaxMessageBytes), grpc.WaitForHandlers(true), grpc.NumStreamWorkers(streamWorkers)}
}
