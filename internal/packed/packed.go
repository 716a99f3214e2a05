// Package packed has what stored rows are made of. A row is a struct whose fields have msg tags, in
// MessagePack; .ci/generate writes its encoders. Vectors are stored as one byte string, which is many
// times faster than encoding each element, and smaller where many are zero or alike.
package packed

import (
	"errors"

	"github.com/tinylib/msgp/msgp"
)

// Row is a value that is stored under one key.
type Row interface {
	msgp.Marshaler
	msgp.Unmarshaler
}

var (
	errDamaged = errors.New("damaged vector")
	errRange   = errors.New("a vector holds a number that could not be read back")
)
