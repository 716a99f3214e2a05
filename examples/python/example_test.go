package python_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/paceline/internal/server/servertest"
)

func TestExampleKeepsItsBooksThroughLostReplies(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs python3")
	}
	server := servertest.Start(t)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: server.MetricsAddress()})
	var calls atomic.Int64
	lossy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1)%25 == 0 {
			proxy.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		proxy.ServeHTTP(w, r)
	}))
	defer lossy.Close()
	run := func() (red, blue, spent int) {
		out, err := exec.CommandContext(t.Context(), "python3", "-B", "example.py", lossy.URL).CombinedOutput()
		require.NoError(t, err, "%s", out)
		_, err = fmt.Sscanf(string(out), "red %d, blue %d, spent %d", &red, &blue, &spent)
		require.NoError(t, err, "%s", out)
		return red, blue, spent
	}
	red, blue, spent := run()
	assert.Equal(t, 400*red+900*blue, spent)
	assert.InDelta(t, 100_000-200, spent, 200, "less than the cheaper ad is left, so no hold was stranded")
	red, blue, again := run()
	assert.Equal(t, []int{0, 0, spent}, []int{red, blue, again})
}
