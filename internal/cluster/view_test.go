package cluster

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSharesAreEvenAndANewMemberMovesOnlyItsOwn(t *testing.T) {
	const sessions = 50_000
	var members view
	for i := range 5 {
		members = append(members, newMember(fmt.Sprintf("10.0.0.%d:7700", i)))
	}
	shares := map[*member]int{}
	for i := range sessions {
		id := fmt.Sprint("campaign-", i)
		owner := members.owner(id)
		if shares[owner]++; owner != members[4] {
			require.Same(t, members[:4].owner(id), owner)
		}
	}
	for _, m := range members {
		assert.InEpsilon(t, sessions/len(members), shares[m], 0.03, m.address)
	}
}

func TestFlagsThatCannotWorkAreRefused(t *testing.T) {
	etcd := []string{"127.0.0.1:2379"}
	for cause, config := range map[string]Config{
		"go together":  {Etcd: etcd},
		`":7700"`:      {Etcd: etcd, Advertise: ":7700"},
		`"0.0.0.0:77"`: {Etcd: etcd, Advertise: "0.0.0.0:77"},
		`"node"`:       {Etcd: etcd, Advertise: "node"},
		"https://":     {Etcd: etcd, Advertise: "node:7700", EtcdCA: "ca.pem"},
	} {
		assert.ErrorContains(t, config.Check(), cause)
	}
}
