package storetest

import (
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
)

// Intercept returns a disk that calls before ahead of each operation, which fails if before does.
func Intercept(disk vfs.FS, before func(errorfs.Op) error) vfs.FS {
	return intercepted{errorfs.Wrap(disk, errorfs.InjectorFunc(before)), before}
}

// IsLogSync says whether an operation is the one that makes Pebble's writes durable.
func IsLogSync(op errorfs.Op) bool {
	return op.Kind == errorfs.OpFileSyncData && strings.HasSuffix(op.Path, ".log")
}

// intercepted also covers recycled logs, which errorfs hands out unwrapped.
type intercepted struct {
	vfs.FS
	before func(errorfs.Op) error
}

func (d intercepted) ReuseForWrite(old, path string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := d.FS.ReuseForWrite(old, path, category)
	if err != nil {
		return nil, err
	}
	return errorfs.WrapFile(file, errorfs.InjectorFunc(func(op errorfs.Op) error {
		op.Path = path
		return d.before(op)
	})), nil
}
