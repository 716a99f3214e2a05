package scenario

import (
	"testing"

	"github.com/stretchr/testify/require"

	pb "example.com/paceline/gen/paceline/v1"
)

// figure is a measurement with its bounds.
type figure struct {
	what             string
	value, low, high float64
}

func (f figure) check(t *testing.T) {
	t.Helper()
	if f.value >= f.low && f.value <= f.high {
		t.Logf("%s: %.4g", f.what, f.value)
	} else {
		t.Errorf("%s: %.4g, WANT %.4g to %.4g", f.what, f.value, f.low, f.high)
	}
}

// sample is one seed's run of a test.
type sample struct {
	seed    uint64
	figures []figure
}

func (s *sample) launch(t *testing.T, session *pb.Session) *replay {
	r := launchSeeded(t, session, s.seed)
	r.sample = s
	return r
}

func (s *sample) note(what string, value, low, high float64) {
	s.figures = append(s.figures, figure{what, value, low, high})
}

// onSeeds runs a test on several seeds, and checks the mean of each figure. It is for figures that rest
// on so few picks that chance alone can take one run out of bounds.
func onSeeds(t *testing.T, seeds int, test func(*testing.T, *sample)) {
	var sums []figure
	for i := range seeds {
		s := &sample{seed: *seed + 1000*uint64(i)}
		test(t, s)
		if i == 0 {
			sums = s.figures
			continue
		}
		require.Len(t, s.figures, len(sums))
		for k, f := range s.figures {
			require.Equal(t, sums[k].what, f.what)
			sums[k].value += f.value
		}
	}
	for _, f := range sums {
		f.value /= float64(seeds)
		f.check(t)
	}
}

// onMean is onSeeds for a test of each action.
func onMean(seeds int, test func(*testing.T, pb.Action, *sample)) func(*testing.T, pb.Action) {
	return func(t *testing.T, action pb.Action) {
		onSeeds(t, seeds, func(t *testing.T, s *sample) { test(t, action, s) })
	}
}
