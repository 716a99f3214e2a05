package decisionlog

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	pb "example.com/paceline/gen/paceline/v1"
	"example.com/paceline/internal/rpc"
)

// roundOf has a line of a little over so many bytes.
func roundOf(size int) rpc.Round {
	return rpc.Round{Decide: &pb.DecideRequest{SessionId: strings.Repeat("s", size)}, Reply: &pb.DecideResponse{}}
}

// disk can stall, or be full after half of a write.
type disk struct {
	bytes.Buffer
	stall sync.Mutex
	full  atomic.Bool
}

func (d *disk) Write(text []byte) (int, error) {
	d.stall.Lock()
	defer d.stall.Unlock()
	if d.full.Load() {
		done, _ := d.Buffer.Write(text[:len(text)/2])
		return done, syscall.ENOSPC
	}
	return d.Buffer.Write(text)
}

func (*disk) Close() error { return nil }

// requireAccounted closes a log, and checks that the file, the counters and the logger agree on what is lost.
func requireAccounted(t *testing.T, log *Log, d *disk, said *observer.ObservedLogs, added float64) {
	require.NoError(t, log.Close())
	var written, marked, warned float64
	for text := range bytes.Lines(d.Bytes()) {
		var line Line
		if json.Unmarshal(text, &line) == nil && line.Event == Decide {
			written++
		}
		marked += float64(line.Lines)
	}
	for _, entry := range said.All() {
		warned += float64(entry.ContextMap()["lines"].(int64))
	}
	require.Positive(t, marked)
	require.Equal(t, added, written+marked)
	require.Equal(t, []float64{written, marked, marked}, []float64{log.Written(), log.Lost(), warned})
}

func startOn(t *testing.T, d *disk) (*Log, *observer.ObservedLogs) {
	core, said := observer.New(zap.ErrorLevel)
	log, err := start(d, zap.New(core))
	require.NoError(t, err)
	return log, said
}

func TestAStalledDiskBlocksNoCallAndItsLossesAreCounted(t *testing.T) {
	d := &disk{}
	log, said := startOn(t, d)
	d.stall.Lock()
	added := 0.0
	for ; log.Lost() < 3; added++ {
		require.Less(t, added, float64(3*maxQueued>>20))
		log.Add(roundOf(1 << 20))
	}
	d.stall.Unlock()
	requireAccounted(t, log, d, said, added)
}

func TestAFullDiskIsCountedAndTheLogGoesOn(t *testing.T) {
	d := &disk{}
	log, said := startOn(t, d)
	d.full.Store(true)
	for range 5 {
		log.Add(roundOf(10))
	}
	require.Eventually(t, func() bool { return log.Lost()+log.Written() == 5 }, time.Minute, time.Millisecond)
	d.full.Store(false)
	log.Add(roundOf(10))
	requireAccounted(t, log, d, said, 6)
	require.Contains(t, said.All()[0].ContextMap()["error"], "no space")
}

func TestTheFolderIsPrivateAndBounded(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "decisions.jsonl"), nil, 0o644))
	log, err := Open(folder, files, zap.NewNop())
	require.NoError(t, err)
	for i := range 12 {
		log.Add(roundOf(900 << 10))
		require.Eventually(t, func() bool { return log.Written() > float64(i) }, time.Minute, time.Millisecond)
	}
	require.NoError(t, log.Close())
	var names []string
	require.Eventually(t, func() bool {
		names, _ = filepath.Glob(filepath.Join(folder, stem+"*"+extension))
		return len(names) == files
	}, time.Minute, time.Millisecond)
	require.Equal(t, "decisions.jsonl", filepath.Base(names[files-1]))
	for _, name := range names {
		info, err := os.Stat(name)
		require.NoError(t, err)
		require.EqualValues(t, 0o600, info.Mode())
		require.LessOrEqual(t, info.Size(), int64(1<<20))
	}
}
