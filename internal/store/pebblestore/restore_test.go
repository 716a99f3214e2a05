package pebblestore

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"example.com/paceline/internal/store/backup"
	"example.com/paceline/internal/store/storetest"
)

func someBackup(t *testing.T) ([]byte, storetest.Contents) {
	t.Helper()
	s := mustOpen(t, vfs.NewMem())
	for _, session := range []string{"a", "b", "c"} {
		mustCreate(t, s, session, "k", session)
	}
	var file bytes.Buffer
	require.NoError(t, backup.Write(t.Context(), &file, s))
	return file.Bytes(), storetest.Dump(t, s)
}

func TestRestoreIntoAVolume(t *testing.T) {
	file, want := someBackup(t)
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "lost+found"), 0o700))

	_, err := Restore(t.Context(), bytes.NewReader(file[:len(file)-1]), dir)
	require.ErrorIs(t, err, backup.ErrDamaged)
	_, err = Open(dir, Options{})
	require.ErrorIs(t, err, ErrUnfinished)

	sessions, err := Restore(t.Context(), bytes.NewReader(file), dir)
	require.NoError(t, err)
	require.Len(t, want, sessions)
	_, err = Restore(t.Context(), bytes.NewReader(file), dir)
	require.ErrorIs(t, err, backup.ErrNotEmpty)

	s, err := Open(dir, Options{})
	require.NoError(t, err)
	require.Equal(t, want, storetest.Dump(t, s))
	require.NoError(t, s.Close())
}

func TestACrashAnywhereInARestoreLeavesNoPartialStore(t *testing.T) {
	file, want := someBackup(t)
	for n := 0; ; n++ {
		disk := vfs.NewCrashableMem()
		fs, reached := failFrom(disk, n)
		_, failure := restore(t.Context(), bytes.NewReader(file), testDir, tiny(fs))
		disk = crash(disk, 50*(n%3), uint64(n))

		names, _ := disk.List(testDir)
		s, err := Open(testDir, tiny(disk))
		if err != nil {
			require.ErrorIs(t, err, ErrUnfinished)
			require.Error(t, failure)
			_, err = restore(t.Context(), bytes.NewReader(file), testDir, tiny(disk))
			require.NoError(t, err)
			s = mustOpen(t, disk)
		}
		if got := storetest.Dump(t, s); len(got) == 0 {
			require.Error(t, failure)
			require.Subset(t, []string{lockName, scratchName}, names, "the restore had begun")
		} else {
			require.Equal(t, want, got)
		}
		require.NoError(t, s.Close())
		if !reached() {
			return
		}
	}
}
