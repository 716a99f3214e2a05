//go:build cluster

package cluster_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"example.com/paceline/client"
	pb "example.com/paceline/gen/paceline/v1"
	"example.com/paceline/internal/server/servertest"
	"example.com/paceline/internal/store/pgstore/pgtest"
)

// outage keeps the busiest node out until the others have served its sessions for a while.
func outage(begin func(*node) (end func())) func(*rig) {
	return func(r *rig) {
		victim, others := r.busiest()
		end := begin(victim)
		r.awaitOwners(others)
		time.Sleep(time.Second)
		end()
		r.awaitOwners(r.nodes)
	}
}

func kill(n *node) func() {
	n.end(syscall.SIGKILL)
	return n.start
}

func freeze(n *node) func() {
	n.signal(syscall.SIGSTOP)
	return func() { n.signal(syscall.SIGCONT) }
}

func loseReplies(r *rig) {
	victim, _ := r.busiest()
	victim.toPostgres.toLose.Store(20)
	eventually(r, "the replies are lost", func() bool { return victim.toPostgres.toLose.Load() <= 0 })
}

func restartInTurn(r *rig) {
	for _, n := range r.nodes {
		n.end(syscall.SIGTERM)
		n.start()
		r.awaitOwners(r.nodes)
	}
}

// restartService keeps a service down until every node has left the cluster.
func restartService(r *rig, stop, start func()) {
	stop()
	eventually(r, "no node is healthy", func() bool { return !slices.ContainsFunc(r.nodes, (*node).isReady) })
	start()
	r.awaitOwners(r.nodes)
}

func TestPromisesHoldThroughFaults(t *testing.T) {
	t.Parallel()
	s := startServices(t)
	for name, strike := range map[string]func(*rig){
		"Killed":            outage(kill),
		"Frozen":            outage(freeze),
		"CutFromEtcd":       outage(func(n *node) func() { return n.toEtcd.cut() }),
		"CutFromPostgres":   outage(func(n *node) func() { return n.toPostgres.cut() }),
		"CommitRepliesLost": loseReplies,
		"RollingRestart":    restartInTurn,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			require.NoError(t, newRig(t, s, true).underLoad(strike))
		})
	}
}

func TestPromisesHoldThroughRestartsOfEtcdAndPostgres(t *testing.T) {
	t.Parallel()
	require.NoError(t, newRig(t, startServices(t), true).underLoad(func(r *rig) {
		restartService(r, r.postgres.Crash, func() { r.postgres.Start(t) })
		restartService(r, func() { r.etcd.end(syscall.SIGKILL) }, r.etcd.start)
	}))
}

// Two servers on one database without etcd each believe that they own every session.
func TestTheEpochCheckAloneKeepsThePromises(t *testing.T) {
	t.Parallel()
	s, fight := startServices(t), func(*rig) { time.Sleep(time.Second) }
	require.NoError(t, newRig(t, s, false).underLoad(fight))

	r := newRig(t, s, false)
	checked := pgtest.Query[string](t, r.url, `SELECT pg_get_functiondef('paceline_commit'::regproc)`)
	pgtest.Query[string](t, r.url, strings.Replace(checked, "IF fenced IS NOT NULL", "IF false", 1))
	require.ErrorIs(t, r.underLoad(fight), errNotLinearizable, "with the check off")
}

// throughClient strikes while the Go client decides and reports, and returns its first error and the
// time of its slowest round. With no error, the ledger must match the client's bill.
func (r *rig) throughClient(timeout time.Duration, strike func(*rig)) (slowest time.Duration, err error) {
	config := client.Config{Timeout: timeout}
	for _, n := range r.nodes {
		config.Addresses = append(config.Addresses, n.address)
	}
	c, err := client.New(config)
	require.NoError(r, err)
	var callers errgroup.Group
	var stopped atomic.Bool
	bills, longest := make([]int64, 16), make([]time.Duration, 16)
	for i := range bills {
		id := fmt.Sprint(sessionPrefix, i)
		r.create(servertest.Capped(id, unlimited))
		callers.Go(func() error {
			for ; !stopped.Load(); time.Sleep(5 * time.Millisecond) {
				began := time.Now()
				if err := round(r.Context(), c, id); err != nil {
					return err
				}
				bills[i], longest[i] = bills[i]+price, max(longest[i], time.Since(began))
			}
			return nil
		})
	}
	strike(r)
	stopped.Store(true)
	if err = callers.Wait(); err == nil {
		for i, id := range r.sessions {
			budget := servertest.Budget(r, c.Service(), id)
			require.Equal(r, []int64{bills[i], 0}, []int64{budget.GetSpent(), budget.GetHeld()})
		}
	}
	require.NoError(r, c.Close(r.Context()))
	return slices.Max(longest), err
}

func round(ctx context.Context, c *client.Client, session string) error {
	decision, err := c.Decide(ctx, &pb.DecideRequest{SessionId: session})
	if err == nil {
		bill := servertest.Bill(session, decision, price)
		bill.ReportId = "bill"
		_, err = c.Feedback(ctx, bill)
	}
	return err
}

func TestARollingRestartGivesTheClientNoError(t *testing.T) {
	t.Parallel()
	_, err := newRig(t, startServices(t), true).throughClient(patience, restartInTurn)
	require.NoError(t, err)
}
