// Package backup copies a store to a stream and back, whatever keeps the store.
//
// A backup is the line "paceline backup format N", then these records under gzip, whose checksum
// covers them all. Each string is preceded by its length as a uvarint.
//
//	S <id>            starts a session
//	R <key> <value>   is a row of that session
//	E                 ends the backup
package backup

import (
	"bufio"
	"compress/gzip"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"example.com/paceline/internal/store"
)

const (
	header = "paceline backup format %d\n"

	sessionTag = 'S'
	rowTag     = 'R'
	endTag     = 'E'

	// maxStringBytes bounds the memory that a damaged length can claim.
	maxStringBytes = 256 << 20
)

// The reasons for which a backup or its target is refused.
var (
	ErrNewer    = errors.New("the backup has a newer format")
	ErrDamaged  = errors.New("the backup is truncated or damaged")
	ErrNotEmpty = errors.New("the target of the restore is not empty")
)

// Write copies the store as of one instant, while it goes on taking writes. What a failed Write
// leaves in w has no end, and is refused. A session with no rows is left out.
func Write(ctx context.Context, w io.Writer, s store.Store) error {
	buffered := bufio.NewWriterSize(w, 64<<10) // gzip writes a few hundred bytes at a time.
	if _, err := fmt.Fprintf(buffered, header, store.FormatVersion); err != nil {
		return err
	}
	body, err := gzip.NewWriterLevel(buffered, gzip.BestSpeed)
	if err != nil {
		return err
	}
	var current string
	started := false
	err = s.Export(ctx, func(session string, row store.Row) error {
		if !started || session != current {
			started, current = true, session
			if err := writeRecord(body, sessionTag, []byte(session)); err != nil {
				return err
			}
		}
		return writeRecord(body, rowTag, []byte(row.Key), row.Value)
	})
	if err != nil {
		return err
	}
	if err := errors.Join(writeRecord(body, endTag), body.Close()); err != nil {
		return err
	}
	return buffered.Flush()
}

func writeRecord(w io.Writer, tag byte, fields ...[]byte) error {
	record := []byte{tag}
	for _, field := range fields {
		if len(field) > maxStringBytes {
			return fmt.Errorf("a row has %d bytes, and a backup's limit is %d", len(field), maxStringBytes)
		}
		record = append(binary.AppendUvarint(record, uint64(len(field))), field...)
	}
	_, err := w.Write(record)
	return err
}
