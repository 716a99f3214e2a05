package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"

	"go.uber.org/zap"

	"example.com/paceline/internal/bench"
	"example.com/paceline/internal/server"
)

// benchServerCommand is the process that bench starts.
type benchServerCommand struct {
	Floor, Pprof bool
}

func (b *benchServerCommand) Run(ctx context.Context, c console) (err error) {
	server.PaceCollector()
	serve := func(addresses bench.Addresses) error {
		if err := json.NewEncoder(c.out).Encode(addresses); err != nil {
			return err
		}
		_, err := io.Copy(io.Discard, c.in)
		return err
	}
	if b.Floor {
		return bench.ServeFloor(serve)
	}
	folder, err := os.MkdirTemp("", "loadgen-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	logger := zap.NewNop()
	if b.Pprof {
		logger = zap.Must(zap.NewProduction())
	}
	running, err := server.Start(ctx, server.Config{Listen: "127.0.0.1:0", MetricsListen: "127.0.0.1:0", DataDir: folder, ObserveConfig: server.ObserveConfig{Pprof: b.Pprof}}, logger)
	if err != nil {
		return err
	}
	addresses := bench.Addresses{GRPC: running.Address(), Metrics: "http://" + running.MetricsAddress() + "/metrics", DataDir: folder}
	return errors.Join(serve(addresses), running.Stop())
}
