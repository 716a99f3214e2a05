package session

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"

	"example.com/paceline/internal/packed"
	"example.com/paceline/internal/store"
)

// The keys of a session's rows, whose values are MessagePack. Rows in capitals are read when the session
// is loaded. The others are cold: they grow with its history, and are read one at a time.
const (
	configRow    = "A"
	headerRow    = "B"
	forecastRow  = "C"
	retentionRow = "D"
	learnerRow   = "E"
	playsRow     = "F"
	rewardsRow   = "G"
	pairwiseRow  = "H"
	// These are followed by a number.
	costRows   = "I"
	armRows    = "J"
	budgetRows = "K"
	termRows   = "L"
	openRows   = "M"

	adjustmentRows = "a"
	settledRows    = "d"
	orderRows      = "o"
	requestRows    = "r"
	spendRows      = "s"
)

var residentRows = store.Range{From: "A", To: "Z"}

func numberedKey(prefix string, number int64) string {
	return string(binary.BigEndian.AppendUint64(append(make([]byte, 0, 16), prefix...), uint64(number)))
}

// Reader reads one session's durable rows.
type Reader interface {
	Get(key string) ([]byte, error)
	Scan(keys store.Range, limit int) ([]store.Row, error)
}

// scanPage is how many rows are read at once.
const scanPage = 4096

func scanAll(r Reader, keys store.Range, visit func(store.Row) error) error {
	for {
		rows, err := r.Scan(keys, scanPage)
		if err != nil {
			return err
		}
		for _, row := range rows {
			if err := visit(row); err != nil {
				return err
			}
		}
		if len(rows) < scanPage {
			return nil
		}
		keys.From = rows[len(rows)-1].Key + "\x00"
	}
}

var (
	// ErrDamaged marks stored rows that no version of the program can have written.
	ErrDamaged = errors.New("stored session is damaged")
	// ErrBug marks a fault of the program's own, as against one of a request or of the store.
	ErrBug = errors.New("internal fault")
)

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}

func appendRow(buffer []byte, state packed.Row) []byte {
	buffer, err := state.MarshalMsg(buffer)
	if err != nil {
		panic(err) // A vector that is not finite could not be read back, and must never be stored.
	}
	return buffer
}

var scratchRows = sync.Pool{New: func() any { return new([]byte) }}

// encode returns a row with no spare room, as it may be kept for long.
func encode(state packed.Row) []byte {
	scratch := scratchRows.Get().(*[]byte)
	defer scratchRows.Put(scratch)
	*scratch = appendRow((*scratch)[:0], state)
	return slices.Clone(*scratch)
}

func decode(row []byte, state packed.Row) error {
	if rest, err := state.UnmarshalMsg(row); err != nil {
		return damaged("%v", err)
	} else if len(rest) > 0 {
		return damaged("a row has %d bytes too many", len(rest))
	}
	return nil
}

// read returns a cold row as it will be once all changes are durable.
func (s *Session) read(key string) ([]byte, error) {
	if row, ok := s.changes.rows[key]; ok {
		return row, nil
	}
	if row, ok := s.changes.flushed[key]; ok {
		return row, nil
	}
	return s.reader.Get(key)
}

// readInto decodes a cold row, and says whether there is one.
func (s *Session) readInto(key string, state packed.Row) (bool, error) {
	row, err := s.read(key)
	if row == nil {
		return false, err
	}
	return true, decode(row, state)
}

// state returns what is stored under a key that has no number, or nil.
func (s *Session) state(key string) packed.Row {
	switch key {
	case configRow:
		return &s.config
	case headerRow:
		return &s.header
	case forecastRow:
		return s.learntTraffic()
	case retentionRow:
		return &s.retention
	}
	return s.policy.row(key)
}
