package rpc_test

import (
	"context"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/genproto/googleapis/rpc/code"

	pb "example.com/paceline/gen/paceline/v1"
	"example.com/paceline/internal/fault"
	"example.com/paceline/internal/rpc"
	"example.com/paceline/internal/server/servertest"
	"example.com/paceline/internal/session/manager"
	"example.com/paceline/internal/store/pebblestore"
)

func matchesIn(t *testing.T, path, pattern string) [][]string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return regexp.MustCompile(pattern).FindAllStringSubmatch(string(text), -1)
}

func TestEveryReasonHasACodeAndIsDocumented(t *testing.T) {
	declared, documented := map[string]string{}, map[string]string{}
	for _, match := range matchesIn(t, "../fault/fault.go", `Reason = "(\w+)"`) {
		declared[match[1]] = code.Code(rpc.CodeOf[fault.Reason(match[1])]).String()
	}
	for _, match := range matchesIn(t, "../../docs/errors.md", "(?m)^\\| `([A-Z_]+)` \\| `([A-Z_]+)` \\|") {
		documented[match[1]] = match[2]
	}
	assert.Len(t, declared, len(rpc.CodeOf))
	assert.Equal(t, declared, documented)
}

func TestACallerWhoHasGivenUpIsGivenNoHold(t *testing.T) {
	opened, err := pebblestore.Open(t.TempDir(), pebblestore.Options{})
	require.NoError(t, err)
	defer func() { require.NoError(t, opened.Close()) }()
	sessions, err := manager.Open(t.Context(), opened, manager.Options{})
	require.NoError(t, err)
	defer sessions.Close()
	service := &rpc.Service{Sessions: sessions}
	_, err = service.CreateSession(t.Context(), servertest.Capped("s", 1000))
	require.NoError(t, err)

	over, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = service.Decide(over, &pb.DecideRequest{SessionId: "s"})
	require.ErrorIs(t, err, context.Canceled)
	_, status, err := sessions.Get(t.Context(), "s", false)
	require.NoError(t, err)
	assert.Zero(t, status.Budgets[0].Held)
}
