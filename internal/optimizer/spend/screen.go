package spend

import (
	"math"

	"example.com/paceline/internal/optimizer/internal/numeric"
)

// Screen keeps the first rounds whose costs are far from the expected ones out of the cost model. While there are
// few rounds each weighs much, so a channel that is down, or a report that is partial or late, would cause a surge, and
// a cost in the wrong unit a drought. Such costs are believed if they keep coming.
type Screen struct {
	// Zero counts the decisions set aside for costing nothing, and Low those that cost too little.
	Zero int64
	Low  int64
	// Last is one more than the number of the last of them, which may be reported an arm at a time.
	Last int64
	// Awaited is cost that has been allowed for, and has not been reported.
	Awaited float64
	// High counts the decisions set aside for costing too much.
	High int64
	// Excess sums by how much costs have passed risenCost times the expected ones, since it was last zero.
	Excess, ExcessSquares float64
}

// All were set by trial on the scenario tests.
const (
	// A cost below lowCost of the expected one is a shortfall. One that is just above raises the next plan by a fifth
	// at most.
	lowCost = 0.8
	// Larger allowances ride out more bad rounds, and underspend for longer where shares really are cheap.
	zeroAllowance = 8
	lowAllowance  = 3
	// A cost above highCost times its worst case is taken for a slip, the first highAllowance times.
	highCost      = 3
	highAllowance = 2
	// awaitedRounds is how many rounds' costs may be late before silence is believed.
	awaitedRounds = 3
	// Costs have risen once the excess is riseProof times its own scatter, which takes at least a dozen of them.
	risenCost, riseProof = 1.25, 3.5
)

// Judge says whether a decision's cost is to be set aside, and counts it if so.
func (s *Screen) Judge(decision int64, expected, worst, actual float64) (aside bool) {
	low, high := actual < lowCost*expected, actual > highCost*worst && actual > highCost*expected
	switch {
	case !low && !high:
		return false
	case s.Last == decision+1:
	case actual == 0 && s.Zero < zeroAllowance:
		s.Zero++
	case actual > 0 && low && s.Low < lowAllowance:
		s.Low++
	case high && s.High < highAllowance:
		s.High++
	default:
		return false
	}
	s.Last = decision + 1
	return true
}

// Risen says that costs keep passing the expected ones, as when they were reported as zero for longer than the
// allowance. It is Page's CUSUM, normalised by its own squares.
func (s *Screen) Risen(expected, actual float64) bool {
	excess := actual - risenCost*expected
	s.Excess, s.ExcessSquares = s.Excess+excess, s.ExcessSquares+excess*excess
	risen := s.Excess > riseProof*math.Sqrt(s.ExcessSquares)
	if risen || s.Excess <= 0 {
		s.Excess, s.ExcessSquares = 0, 0
	}
	return risen
}

// Await returns how much of an expected cost, whose hold was released in silence, is presumed to be on its way.
func (s *Screen) Await(expected float64) (presumed float64) {
	presumed = numeric.Clip(awaitedRounds*expected-s.Awaited, 0, expected)
	s.Awaited += presumed
	return presumed
}

// Arrive returns how much of a late cost has not been allowed for.
func (s *Screen) Arrive(cost float64) (news float64) {
	allowed := numeric.Clip(cost, 0, s.Awaited)
	s.Awaited -= allowed
	return cost - allowed
}
