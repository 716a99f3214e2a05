// Package packed has slices that are stored as one byte string, which is many times faster than
// encoding each element, and smaller where many are zero or alike. Tag an optional one omitzero: for
// omitempty, the CBOR library encodes it twice.
package packed

import "errors"

// maxLength is far above any stored vector. It keeps a damaged one from asking for all memory.
const maxLength = 1 << 20

var (
	errDamaged = errors.New("damaged vector")
	errRange   = errors.New("a vector holds a number that could not be read back")
)
