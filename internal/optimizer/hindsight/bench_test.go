package hindsight_test

import (
	"testing"

	"example.com/paceline/internal/optimizer/hindsight"
)

func BenchmarkSolve(b *testing.B) {
	for _, bc := range []struct {
		name    string
		problem hindsight.Problem
	}{
		{"linear/weight=1", jokes(1, 1, false)},
		{"linear/weight=400", jokes(1, 400, false)},
		{"pairwise/weight=1", jokes(1, 1, true)},
		{"pairwise/weight=400", jokes(1, 400, true)},
		{"sparse/arms=20000", sparse(20_000)},
	} {
		b.Run(bc.name, func(b *testing.B) {
			var s hindsight.Solution
			for b.Loop() {
				s = hindsight.Solve(b.Context(), bc.problem)
			}
			b.ReportMetric(s.Value, "value")
		})
	}
}
