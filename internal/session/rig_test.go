package session

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"example.com/paceline/internal/ledger"
	"example.com/paceline/internal/store"
)

const someTime = int64(20_000 * 24 * time.Hour)

// memory holds a session's rows, and counts the single ones that are read.
type memory struct {
	rows map[string][]byte
	gets int
}

func newMemory() *memory { return &memory{rows: map[string][]byte{}} }

func (m *memory) Get(key string) ([]byte, error) {
	m.gets++
	return m.rows[key], nil
}

func (m *memory) Scan(keys store.Range, limit int) (rows []store.Row, _ error) {
	for _, key := range slices.Sorted(maps.Keys(m.rows)) {
		if key >= keys.From && key < keys.To && len(rows) < limit {
			rows = append(rows, store.Row{Key: key, Value: m.rows[key]})
		}
	}
	return rows, nil
}

func (m *memory) commit(s *Session) {
	change := s.Flush(new(Buffer))
	for _, row := range change.Rows {
		if m.rows[row.Key] = row.Value; row.Value == nil {
			delete(m.rows, row.Key)
		}
	}
	for _, keys := range change.Clear {
		maps.DeleteFunc(m.rows, func(key string, _ []byte) bool { return key >= keys.From && key < keys.To })
	}
	s.Committed()
}

// cappedSpec has arms "0", "1"... that cost up to 100 usd each, under one cap.
func cappedSpec(action Action, arms int) Spec {
	spec := Spec{ID: "s", Action: action, Seed: 1, OnSilence: AssumeSpent, Budgets: []Budget{
		{ID: "b", Resource: "usd", AllArms: true, Pacing: ASAP, Limits: ledger.Limits{Total: 1e12, Daily: ledger.Unlimited}},
	}}
	for i := range arms {
		spec.Arms = append(spec.Arms, Arm{ID: strconv.Itoa(i), MaxShare: 1, MaxCost: []Amount{{"usd", 100}}})
	}
	return spec
}

func billFor(answer *Answer) Report {
	return Report{DecisionID: answer.ID, Outcomes: []Outcome{{Arm: "0", Costs: []Amount{{"usd", 10}}}}}
}
