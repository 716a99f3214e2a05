package pebblestore

import (
	"strings"

	"example.com/paceline/internal/store"
)

// The keys in Pebble:
//
//	m <name>                 a count kept by this package
//	r <session> 0x00 <key>   a row
//	s <session>              present while the session exists
var (
	startsKey  = []byte("mstarts")
	batchesKey = []byte("mbatches")

	allRows     = span{[]byte("r"), []byte("s")}
	sessionsEnd = []byte("t")
)

// span is the keys from lower up to but not including upper.
type span struct {
	lower, upper []byte
}

func sessionKey(session string) []byte { return []byte("s" + session) }

func rowKey(session, key string) []byte { return []byte("r" + session + "\x00" + key) }

func splitRowKey(encoded []byte) (session, key string) {
	session, key, _ = strings.Cut(string(encoded[1:]), "\x00")
	return session, key
}

func rowsIn(session string, keys store.Range) span {
	return span{rowKey(session, keys.From), rowKey(session, keys.To)}
}

func rowsOf(session string) span {
	return span{rowKey(session, ""), []byte("r" + session + "\x01")}
}
