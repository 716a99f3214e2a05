package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/cockroachdb/pebble/v2/vfs"
	"google.golang.org/grpc"

	pb "example.com/paceline/gen/paceline/v1"
	"example.com/paceline/internal/store/backup"
)

// SaveBackup copies a running server's store to a file, which appears only once it is whole,
// checked and durable. It returns the count of sessions.
func SaveBackup(ctx context.Context, conn grpc.ClientConnInterface, path string) (sessions int, err error) {
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.partial")
	if err != nil {
		return 0, err
	}
	defer func() {
		if err = errors.Join(err, file.Close()); err == nil {
			err = rename(file.Name(), path)
		}
		if err != nil {
			_ = os.Remove(file.Name())
		}
	}()
	if err := download(ctx, conn, file); err != nil {
		return 0, fmt.Errorf("download the backup: %w", err)
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return 0, err
	}
	sessions, err = backup.Verify(file)
	return sessions, errors.Join(err, file.Sync())
}

// rename moves a file within its folder, durably.
func rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	folder, err := vfs.Default.OpenDir(filepath.Dir(to))
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

func download(ctx context.Context, conn grpc.ClientConnInterface, out io.Writer) error {
	stream, err := pb.NewAdminServiceClient(conn).Backup(ctx, &pb.BackupRequest{})
	for err == nil {
		var chunk *pb.BackupResponse
		if chunk, err = stream.Recv(); err == nil {
			_, err = out.Write(chunk.GetData())
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
