package released

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/cmd"
	"github.com/kubectl-headroom/kubectl-headroom/test/apiserver"
)

type result struct {
	stdout, stderr string
	status         int
}

// screen is standard output. It calls written after each write.
type screen struct {
	text    bytes.Buffer
	written func()
}

func (s *screen) Write(p []byte) (int, error) {
	defer s.written()
	return s.text.Write(p)
}

// run runs a command line. A watch is interrupted once it has printed its first round.
func run(t *testing.T, args ...string) result {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	out := &screen{written: func() {}}
	if slices.Contains(args, "-w") {
		out.written = interrupt
	}
	var errOut bytes.Buffer
	streams := genericiooptions.IOStreams{In: strings.NewReader(""), Out: out, ErrOut: &errOut}
	status := cmd.Run(ctx, args, streams, cmd.Build{})
	return result{stdout: out.text.String(), stderr: errOut.String(), status: status}
}

// change alters a recording as it is served.
type change func(*apiserver.Server) error

func edit(file, pattern, replacement string) change {
	return func(s *apiserver.Server) error { return s.Edit(file, pattern, replacement) }
}

func fail(uri, action string) change {
	return func(s *apiserver.Server) error {
		s.Fail(apiserver.Fault{Match: regexp.MustCompile(uri), Action: action, Message: "injected"})
		return nil
	}
}

// These stand in for the name of a recording. The demo's nodes and pods are no promise, so a line that names one runs on the file that was released.
const (
	demo         = "demo"
	releasedDemo = "../../pkg/internal/source/snapfile/testdata/version-1.json.gz"
)

// serve starts a recording, or opens a snapshot file, and returns a function that runs a command line on it.
func serve(t *testing.T, recording string, changes ...change) func(line string) result {
	t.Helper()
	var flags []string
	switch {
	case recording == demo:
		flags = []string{"--demo", "--kubeconfig", os.DevNull}
	case strings.HasSuffix(recording, ".json.gz"):
		flags = []string{"--from", recording, "--kubeconfig", os.DevNull}
	default:
		flags = []string{"--kubelet-timeout", "1h", "--kubeconfig", startServer(t, recording, changes)}
	}
	return func(line string) result { return run(t, append(strings.Fields(line), flags...)...) }
}

func startServer(t *testing.T, recording string, changes []change) (kubeconfig string) {
	t.Helper()
	server, err := apiserver.Start(filepath.Join("..", "recordings", recording))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	for _, change := range changes {
		if err := change(server); err != nil {
			t.Fatal(err)
		}
	}
	kubeconfig = filepath.Join(t.TempDir(), "kubeconfig")
	if err := os.WriteFile(kubeconfig, []byte(server.Kubeconfig()), 0o600); err != nil {
		t.Fatal(err)
	}
	return kubeconfig
}

// quietWatch keeps every watch open with no events.
func quietWatch() change { return fail("watch=true", "hang") }
