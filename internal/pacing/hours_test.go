package pacing

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// New York's days of 23 and 25 hours each follow two ordinary ones.
func TestADayClosesAtTheSameLocalHourWhenTheClocksChange(t *testing.T) {
	calendar, err := NewCalendar("America/New_York")
	require.NoError(t, err)
	for month, date := range map[time.Month]int{time.March: 14, time.November: 7} {
		for _, closes := range []int{17, 24} {
			local := func(date, hour int) int64 {
				return time.Date(2027, month, date, hour, 0, 0, 0, calendar.zone).UnixNano()
			}
			h, hours := OverTime(calendar, nil, new(Forecast)), Hours{}
			for _, earlier := range []int{date - 2, date - 1} {
				h.Move(local(earlier, closes-1), 0)
				assert.Equal(t, local(earlier, 24), h.closing(hours), "one early day proves nothing")
				require.True(t, h.Offer(&hours))
			}
			h.Move(local(date, 9), 0)
			assert.Equal(t, local(date, closes), h.closing(hours))
		}
	}
}
