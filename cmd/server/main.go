// Command server is Paceline's decision service.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"example.com/paceline/internal/server"
	"example.com/paceline/internal/store/pebblestore"
)

type commands struct {
	Serve   serve   `cmd:"" default:"withargs" help:"Serve decisions. This is the default."`
	Backup  backup  `cmd:"" help:"Save a consistent copy of a running server to a file."`
	Restore restore `cmd:"" help:"Make a data folder from a backup."`
}

type serve struct {
	server.Config `embed:""`
	LogLevel      zapcore.Level `default:"info" help:"Least level to log: debug, info, warn or error."`
}

func (c *serve) Run(ctx context.Context) error {
	logging := zap.NewProductionConfig()
	logging.Level.SetLevel(c.LogLevel)
	logging.DisableStacktrace, logging.EncoderConfig.EncodeTime = true, zapcore.RFC3339NanoTimeEncoder
	logger, err := logging.Build()
	if err != nil {
		return err
	}
	server.PaceCollector()
	running, err := server.Start(ctx, c.Config, logger)
	if err != nil {
		return err
	}
	return running.Run(ctx)
}

type backup struct {
	Server string `default:"127.0.0.1:7700" help:"Address of the server."`
	File   string `arg:"" help:"File to write."`
}

func (c *backup) Run(ctx context.Context) error {
	conn, err := grpc.NewClient(c.Server, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	sessions, err := server.SaveBackup(ctx, conn, c.File)
	if err == nil {
		fmt.Printf("saved %d sessions to %s\n", sessions, c.File)
	}
	return err
}

type restore struct {
	DataDir string   `default:"paceline-data" help:"Folder to make the store in; new or empty."`
	File    *os.File `arg:"" help:"Backup to read, or - for standard input."`
}

func (c *restore) Run(ctx context.Context) error {
	sessions, err := pebblestore.Restore(ctx, c.File, c.DataDir)
	if err == nil {
		fmt.Printf("restored %d sessions to %s\n", sessions, c.DataDir)
	}
	return err
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	parsed := kong.Parse(&commands{},
		kong.Description("Paceline decides what to show or how to split traffic, under budgets that it never overspends."),
		kong.DefaultEnvars("PACELINE"), kong.BindTo(ctx, (*context.Context)(nil)))
	parsed.FatalIfErrorf(parsed.Run())
}
