// Package bench measures a server's speed against the floor: a gRPC server that does nothing, but
// takes and returns messages of the same sizes. Both run as processes of their own, in turns, so
// that a ratio between them holds still while the machine's speed does not.
package bench
