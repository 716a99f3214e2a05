package server

import (
	"os"
	"runtime/debug"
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
