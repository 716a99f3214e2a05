package client_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/paceline/client"
	"example.com/paceline/internal/server/servertest"
)

func TestTheCallerNamesEachEvent(t *testing.T) {
	r := newRig(t)
	decision := r.decide()
	for i, id := range []string{"sale-1", "sale-2", "sale-2"} {
		reply, err := r.Feedback(t.Context(), bill(decision, id, 5))
		require.NoError(t, err)
		assert.Equal(t, i == 2, reply.GetDuplicate())
	}
	_, err := r.Feedback(t.Context(), bill(decision, "sale-2", 6))
	assert.Equal(t, "REPORT_CONFLICT", client.Reason(err))
	_, err = r.Feedback(t.Context(), bill(decision, "", 5))
	assert.ErrorContains(t, err, "report_id: is required")
	assert.Equal(t, [2]int64{10, 0}, r.books())
}

func TestReportsOnADecisionKeepTheirOrder(t *testing.T) {
	r := newRig(t)
	decision, first := r.decide(), make(chan struct{})
	r.through(func(func() error) error {
		r.tamper.Store(nil)
		close(first)
		time.Sleep(50 * time.Millisecond) // Time for the second report to overtake, were it free to.
		return errReplyLost
	})
	report := bill(decision, "start", 30)
	report.More = true
	r.Report(report)
	<-first
	report.ReportId, report.More = "end", false
	r.Report(report)
	assert.Equal(t, [2]int64{60, 0}, r.books())
	assert.Zero(t, servertest.Budget(t, r.direct(), "s").GetUnheld())
}

func TestEveryUndeliveredReportComesBack(t *testing.T) {
	r := newRig(t, func(c *client.Config) { c.MaxPending = 2 })
	decision := r.decide()
	r.stop()
	for _, id := range []string{"a", "b", "c"} {
		r.Report(bill(decision, id, 1))
	}
	require.ErrorContains(t, r.Close(within(t, 20*time.Millisecond)), "2 reports undelivered")
	r.Report(bill(decision, "d", 1))
	require.Len(t, r.lost, 4)
	for i, want := range []error{client.ErrQueueFull, client.ErrClosed, client.ErrClosed, client.ErrClosed} {
		assert.ErrorIs(t, r.why[i], want)
	}
	_, err := r.Decide(context.Background(), ask())
	assert.ErrorIs(t, err, client.ErrClosed)

	r.start()
	r.Client = connect(t, client.Config{Addresses: []string{r.config.Listen}})
	for _, report := range r.lost {
		r.Report(report)
	}
	assert.Equal(t, [2]int64{4, 0}, r.books())
}
