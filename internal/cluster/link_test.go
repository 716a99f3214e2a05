//go:build cluster

package cluster_test

import (
	"bytes"
	"net"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// link is a TCP proxy on loopback, between one node and etcd or PostgreSQL.
type link struct {
	address string
	// While the wire is locked, nothing crosses. What was sent meanwhile arrives later, even if its
	// sender has given up, as it can in a network.
	wire sync.RWMutex
	// The replies to the next toLose commits are replaced by the end of their connections.
	toLose atomic.Int64
}

func newLink(t testing.TB, target string) *link {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, listener.Close()) })
	l := &link{address: listener.Addr().String()}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go l.join(near, target)
		}
	}()
	return l
}

func (l *link) cut() (heal func()) {
	l.wire.Lock()
	return l.wire.Unlock
}

// isCommit tells a commit from the other statements that name a session by its length.
func isCommit(request []byte) bool {
	return len(request) > 400 && bytes.Contains(request, []byte(sessionPrefix))
}

func (l *link) join(near net.Conn, target string) {
	far, err := net.Dial("tcp", target)
	if err != nil {
		_ = near.Close()
		return
	}
	var doomed atomic.Bool
	go l.carry(far, near, func([]byte) bool { return !doomed.Load() })
	l.carry(near, far, func(request []byte) bool {
		if l.toLose.Load() > 0 && isCommit(request) {
			l.toLose.Add(-1)
			doomed.Store(true)
		}
		return true
	})
}

func (l *link) carry(from, to net.Conn, passes func([]byte) bool) {
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		l.wire.RLock()
		going := err == nil && passes(buffer[:n])
		l.wire.RUnlock()
		if going {
			_, err = to.Write(buffer[:n])
		}
		if !going || err != nil {
			_ = to.Close()
			return
		}
	}
}
