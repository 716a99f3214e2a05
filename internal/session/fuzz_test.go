package session_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/paceline/internal/fault"
	"example.com/paceline/internal/optimizer"
	"example.com/paceline/internal/session"
	"example.com/paceline/internal/store"
)

func FuzzDecisionID(f *testing.F) {
	r := newRig(f, cappedSpec(session.Slate, 1))
	issued := r.decide(session.Request{})
	for _, id := range []string{issued.ID, issued.ID + "=", issued.ID[:21] + "\n", issued.ID[1:] + "A", "", "AAAAAAAAAAAAAAAAAAAAAA"} {
		f.Add(id)
	}
	f.Fuzz(func(t *testing.T, id string) {
		report := billFor(issued, 1)
		report.DecisionID = id
		if err := r.report(report); id == issued.ID {
			require.NoError(t, err)
		} else {
			require.Contains(t, []fault.Reason{fault.InvalidField, fault.DecisionNotFound}, fault.ReasonOf(err))
		}
	})
}

// sortedRows is a session.Reader.
type sortedRows []store.Row

func (s sortedRows) Get(key string) ([]byte, error) {
	if rows, _ := s.Scan(store.Range{From: key, To: key + "\x00"}, 1); len(rows) > 0 {
		return rows[0].Value, nil
	}
	return nil, nil
}

func (s sortedRows) Scan(keys store.Range, limit int) ([]store.Row, error) {
	rows := slices.DeleteFunc(slices.Clone(s), func(row store.Row) bool { return row.Key < keys.From || row.Key >= keys.To })
	return rows[:min(len(rows), limit)], nil
}

// sample is a session with every kind of row, and calls that read them all.
type sample struct {
	rows    sortedRows
	request session.Request
	reports []session.Report
	now     int64
}

func newSample(tb testing.TB, action session.Action, algorithm optimizer.Algorithm) sample {
	spec := cappedSpec(action, 2)
	spec.Algorithm, spec.Rounds, spec.Budgets[0].Pacing = algorithm, 100, session.Even
	r := newRig(tb, spec)
	s := sample{request: session.Request{Restricted: true, Candidates: []session.Candidate{{Arm: "0", Scored: action >= session.Ranking, Score: 1}}}, now: r.clock.Load()}
	for _, s.request.ID = range []string{"settled", "open"} {
		report := billFor(r.decide(s.request), 10)
		if action <= session.Slate {
			coverage := []optimizer.Coverage{{Weight: 1, Arms: []int{0, 1}, Probabilities: []float64{0.5, 0.5}}}
			report.Outcomes[0].Reward, report.Function = 0, &optimizer.Function{Linear: []float64{1, 2}, Pairwise: []float64{-1}, Coverage: coverage}
		}
		s.reports = append(s.reports, report)
	}
	require.NoError(tb, r.report(s.reports[0]))
	var err error
	s.rows, err = r.store.Scan(tb.Context(), "s", store.Range{From: "\x00", To: "\xff"}, math.MaxInt)
	require.NoError(tb, err)
	return s
}

// A row with any bytes at all is refused as damaged, or else the session still answers calls.
func FuzzStoredRow(f *testing.F) {
	samples := []sample{
		newSample(f, session.Slate, 0), newSample(f, session.Bid, 0), newSample(f, session.Allocation, optimizer.Paced),
		newSample(f, session.Allocation, optimizer.DualAscent), newSample(f, session.Allocation, optimizer.FrankWolfe),
	}
	for i, s := range samples {
		for k, row := range s.rows {
			f.Add(uint8(i), uint8(k), row.Value)
			f.Add(uint8(i), uint8(k), []byte{0x80})
			f.Add(uint8(i), uint8(k), []byte{0xc0})
		}
	}
	f.Fuzz(func(t *testing.T, which, place uint8, value []byte) {
		from := samples[int(which)%len(samples)]
		rows := slices.Clone(from.rows)
		rows[int(place)%len(rows)].Value = value
		s, err := session.Load(rows)
		if err == nil {
			err = from.use(s)
		}
		if err != nil && fault.ReasonOf(err) == "" {
			require.ErrorIs(t, err, session.ErrDamaged)
		}
	})
}

func (from sample) use(s *session.Session) error {
	if _, err := s.Decide(&from.request, from.now); err != nil {
		return err
	}
	for i := range from.reports {
		if _, err := s.Feedback(&from.reports[i], from.now); err != nil {
			return err
		}
	}
	s.Status()
	query, err := s.QuerySpend("", "")
	if err == nil {
		_, _, err = query.Page(10)
	}
	if err == nil {
		err = s.Tick(from.now + int64(1000*time.Hour))
	}
	return err
}
