package learning

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/session/sessiontest"
)

func TestOneTotalForEachArmTeachesInAnyUnit(t *testing.T) {
	c, rates := newCaller(t, slate(4, 1)), []float64{0.06, 0.07, 0.08, 0.1}
	for _, sale := range []float64{1e-4, 1, 40, 1e5} {
		teaching := decision.Teaching{ID: "past"}
		for arm, rate := range rates {
			total := decision.Observation{Arm: strconv.Itoa(arm), Picks: 5000, Reward: 5000 * rate * sale}
			teaching.Observations = append(teaching.Observations, total)
		}
		best := c.medianOf(9, func() float64 {
			require.NoError(t, sessiontest.Call(c.session, sessiontest.Rows{}, func() error {
				_, err := c.session.Teach(&teaching, c.now)
				return err
			}))
			return c.play(2000, func(_, arm int) float64 { return sale * c.click(rates[arm]) })[3]
		})
		assert.Greater(t, best, 0.95, "with sales of %g", sale)
	}
}
