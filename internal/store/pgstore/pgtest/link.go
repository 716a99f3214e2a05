//go:build cluster

package pgtest

import (
	"net"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// Link is a TCP proxy on loopback, which can fail as a network does.
type Link struct {
	Address string
	// While the wire is locked, nothing crosses. What was sent meanwhile arrives later, even if its
	// sender has given up, as it can in a network.
	wire sync.RWMutex
	// losing picks the requests whose replies are replaced by the end of their connections.
	losing atomic.Pointer[func(request []byte) bool]
}

// NewLink forwards to a target until the test ends.
func NewLink(t testing.TB, target string) *Link {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, listener.Close()) })
	l := &Link{Address: listener.Addr().String()}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go l.join(near, target)
		}
	}()
	return l
}

// Cut stops all traffic.
func (l *Link) Cut() (heal func()) {
	l.wire.Lock()
	return l.wire.Unlock
}

// LoseReplies ends a connection in place of the reply to each request that is picked.
func (l *Link) LoseReplies(pick func(request []byte) bool) { l.losing.Store(&pick) }

func (l *Link) join(near net.Conn, target string) {
	far, err := net.Dial("tcp", target)
	if err != nil {
		_ = near.Close()
		return
	}
	var doomed atomic.Bool
	go l.carry(far, near, func([]byte) bool { return !doomed.Load() })
	l.carry(near, far, func(request []byte) bool {
		if pick := l.losing.Load(); pick != nil && (*pick)(request) {
			doomed.Store(true)
		}
		return true
	})
}

func (l *Link) carry(from, to net.Conn, passes func([]byte) bool) {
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
