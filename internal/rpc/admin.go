package rpc

import (
	"bufio"
	"bytes"

	"go.uber.org/zap"
	"google.golang.org/grpc"

	pb "example.com/paceline/gen/paceline/v1"
	"example.com/paceline/internal/auth"
	"example.com/paceline/internal/fault"
	"example.com/paceline/internal/store"
	"example.com/paceline/internal/store/backup"
)

// Admin implements AdminService.
type Admin struct {
	pb.UnimplementedAdminServiceServer
	Store  store.Store
	Logger *zap.Logger
}

const backupChunk = 256 << 10

// Backup implements the API.
func (a *Admin) Backup(_ *pb.BackupRequest, stream grpc.ServerStreamingServer[pb.BackupResponse]) (err error) {
	defer func() { audit(stream.Context(), a.Logger, "Backup", err) }()
	if err := allow(stream.Context(), auth.Admin, auth.AllSessions); err != nil {
		return statusOf(err).Err()
	}
	out := bufio.NewWriterSize(backupStream{stream}, backupChunk)
	if err := backup.Write(stream.Context(), out, a.Store); err != nil {
		return statusOf(fault.New(fault.StoreUnavailable, "", "the backup failed: %v", err)).Err()
	}
	return out.Flush()
}

type backupStream struct {
	grpc.ServerStreamingServer[pb.BackupResponse]
}

func (s backupStream) Write(data []byte) (int, error) {
	return len(data), s.Send(&pb.BackupResponse{Data: bytes.Clone(data)})
}
