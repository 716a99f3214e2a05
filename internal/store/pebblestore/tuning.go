package pebblestore

import (
	"math"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/sstable"
	"go.uber.org/zap"
)

func pebbleOptions(disk *guardedFS, opts Options) *pebble.Options {
	o := &pebble.Options{
		FS:     disk,
		Logger: pebbleLogger{opts.Logger.Named("pebble").Sugar()},
		Merger: adder,
		// Named, so that an upgrade of Pebble cannot change the format unasked.
		FormatMajorVersion: pebble.FormatTableFormatV6,
		// Pebble takes the write buffers out of the cache. A start after a crash waits until they have been written
		// out, so larger ones would slow it.
		CacheSize:                   opts.MemoryBytes,
		MemTableSize:                uint64(opts.MemoryBytes / 16), //nolint:gosec // open has made it positive.
		MemTableStopWritesThreshold: 4,
		// Each flush spans every session, so each compaction of level 0 rewrites the whole level below.
		// By the time that it has this many, checkpoints have deleted most of their journals. More costs every read.
		L0CompactionThreshold: 16,
		// A writer that waited for a compaction would wait for ever on a disk that fails reads.
		L0StopWritesThreshold:      math.MaxInt32,
		CompactionConcurrencyRange: func() (int, int) { return 1, 3 },
		EventListener: &pebble.EventListener{
			BackgroundError: disk.record,
			DataCorruption:  func(info pebble.DataCorruptionInfo) { disk.fail(damaged(info.Details)) },
		},
	}
	// Only the last level, which holds nearly all of a large store, is worth compressing. The others
	// hold mostly learners' doubles, which do not compress, and are soon written over.
	compression := pebble.DBCompressionNone
	compression.Levels[len(compression.Levels)-1] = sstable.SnappyCompression
	o.ApplyCompressionSettings(func() pebble.DBCompressionSettings { return compression })
	// The other levels inherit these.
	o.Levels[0].FilterPolicy, o.Levels[0].BlockSize, o.TargetFileSizes[0] = bloom.FilterPolicy(10), 16<<10, 8<<20
	o.EnsureDefaults()
	return o
}

// pebbleLogger demotes Pebble's routine messages. Behind a guardedFS, Fatalf is left to Pebble's
// own broken invariants, and still ends the process.
type pebbleLogger struct{ *zap.SugaredLogger }

func (l pebbleLogger) Infof(format string, args ...any) { l.Debugf(format, args...) }
