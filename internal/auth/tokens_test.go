package auth_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"example.com/paceline/internal/auth"
	"example.com/paceline/internal/auth/authtest"
)

// entry grants the token that equals its name.
func entry(name, more string) string {
	return fmt.Sprintf("- name: %s\n  scopes: [serve]\n  sha256: %x\n  %s\n", name, sha256.Sum256([]byte(name)), more)
}

func save(t *testing.T, path, text string) {
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

func TestATokensFileIsReadWholeOrRefused(t *testing.T) {
	config := auth.Config{Tokens: filepath.Join(t.TempDir(), "tokens.yaml")}
	for text, cause := range map[string]string{
		"":                           "holds no token",
		entry("a", "prefix:"):        "prefix",
		entry("a", `prefix: ""`):     "prefix",
		entry("a", "prefix: [b, c]"): "prefix",
		entry("a", "prefx: b"):       "prefx",
		"-\tname: a":                 "plain spaces",
	} {
		save(t, config.Tokens, text)
		_, err := auth.NewGuard(config)
		assert.ErrorContains(t, err, cause, text)
	}

	save(t, config.Tokens, entry("a", "")+"---\n"+entry("b", "prefix: 007"))
	minted, err := auth.Mint(config.Tokens, auth.Caller{Name: "c", Scopes: []auth.Scope{auth.Read}, Prefix: "null"})
	require.NoError(t, err)
	guard, err := auth.NewGuard(config)
	require.NoError(t, err)
	for token, prefix := range map[string]string{"a": "", "b": "007", minted: "null"} {
		caller, err := guard.Authenticate("Bearer "+token, nil)
		require.NoError(t, err)
		assert.Equal(t, prefix, caller.Prefix)
	}
}

func TestASaveRevokesNoTokenAndAMissingKeyKeepsNone(t *testing.T) {
	own := authtest.NewAuthority(t)
	synctest.Test(t, func(t *testing.T) {
		config := auth.Config{TLSCert: own.Cert, TLSKey: own.Key, Tokens: filepath.Join(t.TempDir(), "tokens.yaml")}
		save(t, config.Tokens, entry("a", ""))
		guard, err := auth.NewGuard(config)
		require.NoError(t, err)
		go guard.Watch(t.Context(), zap.NewNop())
		admittedAfter := func(wait time.Duration) bool {
			time.Sleep(wait)
			synctest.Wait()
			_, err := guard.Authenticate("Bearer a", nil)
			return err == nil
		}
		time.Sleep(990 * time.Millisecond)
		save(t, config.Tokens, "")
		assert.True(t, admittedAfter(20*time.Millisecond))
		save(t, config.Tokens, entry("a", "")+entry("b", ""))
		assert.True(t, admittedAfter(time.Second))

		require.NoError(t, os.Remove(config.TLSKey))
		save(t, config.Tokens, "")
		assert.False(t, admittedAfter(time.Second))
	})
}
