// Package cluster spreads sessions over the nodes that hold a lease in etcd, and forwards each call
// to its session's owner.
//
// Nothing here is needed for safety. If two nodes both believe that they own a session, the store's
// epoch check lets only one of them answer.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	etcd "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"

	"example.com/paceline/internal/auth"
)

// Config is the server's flags for a cluster.
type Config struct {
	Etcd      []string `placeholder:"ADDRS" help:"Addresses of etcd, to run as one of many nodes. For TLS, start each with https://."`
	Advertise string   `placeholder:"ADDR" help:"The host:port at which other nodes reach this one's gRPC."`
	EtcdCA    string   `name:"etcd-ca" placeholder:"FILE" help:"Authorities of etcd's certificate. Default: the system's."`
	EtcdCert  string   `placeholder:"FILE" help:"Client certificate for etcd."`
	EtcdKey   string   `placeholder:"FILE" help:"Its private key."`
}

// Enabled says whether the flags ask for a cluster.
func (c *Config) Enabled() bool { return len(c.Etcd) > 0 }

// Check refuses flags that do not go together.
func (c *Config) Check() error {
	host, port, err := net.SplitHostPort(c.Advertise)
	plain := func(address string) bool { return !strings.HasPrefix(address, "https://") }
	switch {
	case c.Enabled() != (c.Advertise != ""):
		return errors.New("--etcd and --advertise go together")
	case (c.EtcdCert == "") != (c.EtcdKey == ""):
		return errors.New("--etcd-cert and --etcd-key go together")
	case c.EtcdCA+c.EtcdCert != "" && (!c.Enabled() || slices.ContainsFunc(c.Etcd, plain)):
		return errors.New("--etcd-ca and --etcd-cert need --etcd, with https:// before each address")
	case c.Enabled() && (err != nil || host == "" || port == "" || port == "0" || net.ParseIP(host).IsUnspecified()):
		return fmt.Errorf("--advertise must be a host:port at which other nodes can reach this one, and %q is not", c.Advertise)
	}
	return nil
}

// reconnect finds a restarted node or etcd well within a lease, where gRPC's default may take minutes.
var reconnect = grpc.WithConnectParams(grpc.ConnectParams{
	Backoff:           backoff.Config{BaseDelay: 20 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: 500 * time.Millisecond},
	MinConnectTimeout: 3 * time.Second,
})

// Sessions are those that a node holds in memory.
type Sessions interface {
	Adopt(context.Context) error
	Release(context.Context)
}

// Node is one server's part in a cluster.
type Node struct {
	address string
	// prefix holds a key for each member: its address, under its lease.
	prefix string
	etcd   *etcd.Client
	dial   []grpc.DialOption
	logger *zap.Logger

	view    atomic.Pointer[view]
	changed chan struct{}
	unfit   atomic.Bool

	// lease and renewed belong to whoever keeps the membership.
	lease   etcd.LeaseID
	renewed time.Time

	sessions Sessions
	stop     context.CancelFunc
	tasks    sync.WaitGroup
}

// New returns a node that owns nothing until it joins. Nodes are of one cluster if they name one store.
func New(config Config, storeID string, guard *auth.Guard, logger *zap.Logger) (*Node, error) {
	secure, err := auth.Client{CA: config.EtcdCA, Cert: config.EtcdCert, Key: config.EtcdKey}.TLS()
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(config.Etcd[0], "https://") {
		secure = nil
	}
	client, err := etcd.New(etcd.Config{
		Endpoints: config.Etcd, TLS: secure, Logger: zap.NewNop(), DialOptions: []grpc.DialOption{reconnect},
		DialKeepAliveTime: 10 * time.Second, DialKeepAliveTimeout: leaseTime,
	})
	if err != nil {
		return nil, fmt.Errorf("--etcd: %w", err)
	}
	n := &Node{
		address: config.Advertise, prefix: "/paceline/" + storeID + "/", etcd: client, logger: logger,
		dial: append(guard.PeerOptions(), reconnect), changed: make(chan struct{}, 1), stop: func() {},
	}
	n.view.Store(&view{})
	return n, nil
}

// joinPatience is how long a node that starts waits for etcd.
const joinPatience = 10 * time.Second

// Join takes the node's share of the sessions, and keeps it up to date until Leave.
func (n *Node) Join(ctx context.Context, sessions Sessions) error {
	n.sessions = sessions
	for began := time.Now(); ; time.Sleep(renewInterval) {
		err := n.refresh(ctx)
		if err == nil {
			break
		}
		if ctx.Err() != nil || time.Since(began) > joinPatience {
			return fmt.Errorf("join the cluster through etcd at %s: %w", strings.Join(n.etcd.Endpoints(), ","), err)
		}
	}
	ctx, n.stop = context.WithCancel(context.WithoutCancel(ctx))
	news := make(chan struct{}, 1)
	n.tasks.Go(func() { n.watch(ctx, news) })
	n.tasks.Go(func() { n.keepMembership(ctx, news) })
	n.tasks.Go(func() { n.rebalance(ctx) })
	return nil
}

// SetFit says whether the node can reach the store. One that cannot leaves its sessions to the others.
func (n *Node) SetFit(fit bool) { n.unfit.Store(!fit) }

// Check returns an error while the node is no member.
func (n *Node) Check() error {
	if n.view.Load().find(n.address) == nil {
		return errors.New("the node holds no lease in etcd")
	}
	return nil
}

// Owns says whether a session is this node's to serve.
func (n *Node) Owns(session string) bool {
	owner := n.view.Load().owner(session)
	return owner != nil && owner.conn == nil
}

// Leave hands the node's sessions over. It goes on forwarding calls until Close.
func (n *Node) Leave() {
	n.stop()
	n.tasks.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), leaseTime)
	defer cancel()
	if n.publish(n.view.Load().addresses(), false); n.lease != etcd.NoLease {
		n.sessions.Release(ctx)
		n.revoke(ctx)
	}
}

// Close ends the node's connections.
func (n *Node) Close() {
	n.publish(nil, false)
	_ = n.etcd.Close() // It reports only that it was closed.
}
