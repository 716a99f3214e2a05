package session

import (
	"math"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"example.com/paceline/internal/fault"
	"example.com/paceline/internal/ledger"
)

// The limits on one session. docs/limits.md lists them for users.
const (
	MaxArms      = 20_000
	MaxBudgets   = 20_000
	MaxSlots     = 4000
	MaxResources = 32
	// MaxEntries bounds the arms, and the budgets, counting removed ones that are still remembered.
	MaxEntries = 200_000
	// MaxLinks bounds the pairs of a budget and an arm that draws on it, and of a group and an arm.
	MaxLinks = 1_000_000
	// MaxOpenBytes bounds the memory of the open decisions: about four million of one pick.
	MaxOpenBytes = 1 << 30
	// MaxReports bounds the reports on a decision, with ReportsPerArm more for each arm in it.
	MaxReports    = 4096
	ReportsPerArm = 8
	MaxIDBytes    = 256
	MaxReasonSize = 1024
	MaxRounds     = 1_000_000_000_000_000
	MaxWindow     = 400 * 24 * time.Hour
	// MaxMagnitude bounds rewards, scores, slopes and weights, so that their squares can be summed.
	MaxMagnitude = 1e15
)

// Instants lie in this range, where no sum of an instant and a window overflows.
var (
	EarliestTime = time.Date(1970, 1, 3, 0, 0, 0, 0, time.UTC)
	LatestTime   = time.Date(2200, 1, 1, 0, 0, 0, 0, time.UTC)
)

// CheckID refuses a name that is missing or too long, or that is not one line of text.
func CheckID(field, id string) error {
	switch {
	case id == "":
		return fault.Invalid(field, "is required")
	case len(id) > MaxIDBytes:
		return fault.New(fault.LimitExceeded, field, "has %d bytes, and the limit is %d", len(id), MaxIDBytes)
	case !utf8.ValidString(id) || strings.ContainsFunc(id, unicode.IsControl):
		return fault.Invalid(field, "must be text without control characters")
	}
	return nil
}

func checkOptionalID(field, id string) error {
	if id == "" {
		return nil
	}
	return CheckID(field, id)
}

// span is the range that a number must lie in.
type span struct{ low, high float64 }

var (
	anySize     = span{-MaxMagnitude, MaxMagnitude}
	notNegative = span{0, MaxMagnitude}
	notPositive = span{-MaxMagnitude, 0}
	probability = span{0, 1}
	reach       = span{0, math.Nextafter(1, 0)}
)

func (s span) check(field string, v float64) error {
	if v >= s.low && v <= s.high {
		return nil
	}
	return fault.Invalid(field, "is %v, but must be a number from %v to %v", v, s.low, s.high)
}

func (s span) checkVector(field string, values []float64, length int) error {
	if len(values) != length {
		return fault.Invalid(field, "has %d values, but must have %d", len(values), length)
	}
	for i, v := range values {
		if !(v >= s.low && v <= s.high) {
			return fault.Within(field, i, s.check("", v))
		}
	}
	return nil
}

func (s span) checkOptionalVector(field string, values []float64, length int) error {
	if len(values) == 0 {
		return nil
	}
	return s.checkVector(field, values, length)
}

func checkAmount(field string, a Amount) error {
	switch {
	case a.Amount < 0:
		return fault.Invalid(field, "%q is %d, but must not be negative", a.Resource, a.Amount)
	case a.Amount > ledger.MaxAmount:
		return fault.New(fault.AmountOverflow, field, "%q is %d, and the limit is %d", a.Resource, a.Amount, ledger.MaxAmount)
	}
	return nil
}
