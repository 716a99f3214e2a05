package session

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fxamacker/cbor/v2"

	"example.com/paceline/internal/optimizer"
	"example.com/paceline/internal/store"
)

// The keys of a session's rows, whose values are CBOR. Rows in capitals are read when the session
// is loaded. The others are cold: they grow with its history, and are read one at a time.
const (
	configRow    = "A"
	headerRow    = "B"
	forecastRow  = "C"
	retentionRow = "D"
	costsRow     = "E"
	learnerRow   = "F"
	playsRow     = "G"
	rewardsRow   = "H"
	pairwiseRow  = "I"
	// These are followed by a number.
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

// ErrDamaged marks stored rows that no version of the program can have written.
var ErrDamaged = errors.New("stored session is damaged")

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}

var decoder, _ = cbor.DecOptions{MaxArrayElements: MaxLinks}.DecMode()

func encode(state any) []byte {
	row, err := cbor.Marshal(state)
	if err != nil {
		panic(err) // A vector that is not finite could not be read back, and must never be stored.
	}
	return row
}

func decode(row []byte, state any) error {
	if err := decoder.Unmarshal(row, state); err != nil {
		return damaged("%v", err)
	}
	return nil
}

// changes is what has changed since the last flush.
type changes struct {
	// states are the keys of changed rows that are encoded only when flushed.
	states  []string
	budgets optimizer.Marks
	// rows are encoded already; nil deletes. flushed are those of the commit in flight.
	rows, flushed map[string][]byte
	clear         []store.Range
	flushes       uint32
}

func (c *changes) mark(keys ...string) {
	for _, key := range keys {
		if !slices.Contains(c.states, key) {
			c.states = append(c.states, key)
		}
	}
}

func (c *changes) put(key string, row []byte) {
	if c.rows == nil {
		c.rows = map[string][]byte{}
	}
	c.rows[key] = row
	c.mark(headerRow)
}

func (c *changes) remove(key string, stored bool) {
	if c.put(key, nil); !stored {
		delete(c.rows, key)
	}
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
func (s *Session) readInto(key string, state any) (bool, error) {
	row, err := s.read(key)
	if row == nil {
		return false, err
	}
	return true, decode(row, state)
}

// state returns what is stored under a key that has no number, or nil.
func (s *Session) state(key string) any {
	switch key {
	case configRow:
		return &s.config
	case headerRow:
		return &s.header
	case forecastRow:
		return &s.forecast
	case retentionRow:
		return &s.retention
	case costsRow:
		return &s.costs
	}
	return s.policy.row(key)
}

// Changed says whether there is anything to flush. Every change touches the header.
func (s *Session) Changed() bool { return len(s.changes.states) > 0 }

// Flush returns all changes since the last flush, as one atomic write. Committed must follow before
// the next.
func (s *Session) Flush() store.Change {
	s.flushSpend()
	c := &s.changes
	rows := make([]store.Row, 0, len(c.states)+c.budgets.Len()+s.picker.Changed.Len()+len(c.rows))
	add := func(key string, state any) { rows = append(rows, store.Row{Key: key, Value: encode(state)}) }
	for _, key := range c.states {
		add(key, s.state(key))
	}
	for _, slot := range c.budgets.Drain() {
		add(numberedKey(budgetRows, int64(slot)), &s.budgets[slot].budgetState)
	}
	for _, slot := range s.picker.Changed.Drain() {
		add(numberedKey(armRows, int64(slot)), &s.picker.Records[slot])
	}
	if terms, ok := s.policy.row(termRows).(*optimizer.Terms); ok {
		for _, place := range terms.Changed.Drain() {
			add(numberedKey(termRows, int64(place)), &terms.List[place])
		}
	}
	for key, row := range c.rows {
		rows = append(rows, store.Row{Key: key, Value: row})
	}
	// A store inserts neighbours faster in order.
	slices.SortFunc(rows, func(a, b store.Row) int { return strings.Compare(a.Key, b.Key) })
	change := store.Change{Session: s.config.Spec.ID, Rows: rows, Clear: c.clear}
	c.states, c.clear, c.rows, c.flushed = c.states[:0], nil, nil, c.rows
	c.flushes++
	return change
}

// Committed says that the last flush is durable.
func (s *Session) Committed() { s.changes.flushed = nil }
