package cluster

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFlagsThatCannotWorkAreRefused(t *testing.T) {
	etcd := []string{"127.0.0.1:2379"}
	for cause, config := range map[string]Config{
		"go together":  {Etcd: etcd},
		`":7700"`:      {Etcd: etcd, Advertise: ":7700"},
		`"0.0.0.0:77"`: {Etcd: etcd, Advertise: "0.0.0.0:77"},
		`"node"`:       {Etcd: etcd, Advertise: "node"},
		"or none":      {Etcd: []string{etcd[0], "https://127.0.0.1:2380"}, Advertise: "node:7700"},
		"https://":     {Etcd: etcd, Advertise: "node:7700", EtcdCA: "ca.pem"},
	} {
		assert.ErrorContains(t, config.Check(), cause)
	}
}
