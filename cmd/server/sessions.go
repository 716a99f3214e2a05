package main

import (
	"errors"

	"google.golang.org/grpc"

	"example.com/paceline/internal/auth"
)

// sessionCommands act on the sessions of a running server.
type sessionCommands struct{}

// remote is the server that a command calls.
type remote struct {
	Server      string `default:"127.0.0.1:7700" help:"Address of the server."`
	auth.Client `embed:"" group:"Credentials"`
}

func (r remote) with(use func(*grpc.ClientConn) error) error {
	conn, err := r.Dial(r.Server)
	if err != nil {
		return err
	}
	return errors.Join(use(conn), conn.Close())
}
