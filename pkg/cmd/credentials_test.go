package cmd

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-headroom/kubectl-headroom/test/apiserver"
)

// The plugin gives s3cr3t-token-x, then s3cr3t-token-xx, and so on.
const credentialPlugin = `printf x >> "$0"
printf '{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential",'
printf '"status":{"token":"s3cr3t-token-%s"}}' "$(cat "$0")"`

// runSignedIn runs a command as a user with a credential plugin. A kubeconfig's user applies only over TLS.
func runSignedIn(t *testing.T, uri string, h handler, args ...string) (output string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the plugin is a shell script")
	}
	recording, err := apiserver.StartInMemory("../../test/recordings/memory/before")
	if err != nil {
		t.Fatal(err)
	}
	defer recording.Close()
	recording.Fail(apiserver.Fault{Match: regexp.MustCompile(uri), Handler: h})
	server := httptest.NewTLSServer(recording)
	defer server.Close()

	pluginArgs, _ := json.Marshal([]string{"-c", credentialPlugin, filepath.Join(t.TempDir(), "runs")})
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	content := fmt.Sprintf(`{"apiVersion": "v1", "kind": "Config", "current-context": "c",
"clusters": [{"name": "c", "cluster": {"server": %q, "insecure-skip-tls-verify": true}}],
"contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
"users": [{"name": "u", "user": {"exec": {"apiVersion": "client.authentication.k8s.io/v1",
"interactiveMode": "Never", "command": "sh", "args": %s}}}]}`, server.URL, pluginArgs)
	if err := os.WriteFile(kubeconfig, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}

	var out bytes.Buffer
	args = append(args, "--kubeconfig", kubeconfig, "--request-timeout=1h", "--kubelet-timeout=1h")
	if status := Run(t.Context(), args, genericiooptions.IOStreams{Out: &out, ErrOut: &out}, Build{}); status != ExitOK {
		t.Fatalf("it ended with %d: %s", status, &out)
	}
	return out.String()
}

func TestATokenThatExpiresInMidRunIsReplaced(t *testing.T) {
	expire := func(w http.ResponseWriter, r *http.Request, recording http.HandlerFunc) {
		if strings.HasSuffix(r.Header.Get("Authorization"), "-x") {
			http.Error(w, `{"kind":"Status","status":"Failure","message":"Unauthorized"}`, http.StatusUnauthorized)
			return
		}
		recording(w, r)
	}
	expectMatches(t, runSignedIn(t, "/proxy/", expire, "nodes", "--strict"), 1, `^reserved +ok +pods-cgroup +617Mi +100Mi +517Mi `)
}

func TestAnEchoedTokenIsNotSaved(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
		http.Error(w, "bad request with "+r.Header.Get("Authorization"), http.StatusBadRequest)
	}
	saved := runSignedIn(t, "/proxy/|events", echo, "snapshot", "-")
	expectMatches(t, saved, 5, `"HTTP 400: bad request with Bearer \[redacted\]"`)
	expectMatches(t, saved, 0, `s3cr3t`)
}

func TestProgressLeavesTheTerminalToAPrompt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out lockedBuffer
		var prompting atomic.Bool
		stop := progress{out: &out, count: func() (int64, int64) { return 1, 1 }, signingIn: prompting.Load}.start()
		for _, prompt := range []bool{true, false, true} {
			prompting.Store(prompt)
			time.Sleep(time.Minute + progressEvery/4)
			if written := out.take(); (written == "") != prompt {
				t.Errorf("with a prompt (%t) it wrote %q", prompt, written)
			}
		}
		stop()
		if written := out.take(); written != "" {
			t.Errorf("it cleared the prompt with %q", written)
		}
	})
}
