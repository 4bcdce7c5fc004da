package test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/cmd"
	"github.com/kubectl-headroom/kubectl-headroom/test/apiserver"
)

// patience puts the timeouts out of reach of a busy machine. What depends on time is tested
// in pkg/cmd, under testing/synctest.
func patience() []string { return []string{"--request-timeout=1h", "--kubelet-timeout=1h"} }

const recordedFlag = "--kubeconfig="

// recorded serves a recording and returns the flag that points at it.
func recorded(t *testing.T, recording string, faults ...apiserver.Fault) string {
	t.Helper()
	s, err := apiserver.Start(filepath.Join("recordings", recording))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	for _, fault := range faults {
		s.Fail(fault)
	}
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	if err := os.WriteFile(kubeconfig, []byte(s.Kubeconfig()), 0o600); err != nil {
		t.Fatal(err)
	}
	return recordedFlag + kubeconfig
}

func run(t *testing.T, args ...string) (stdout, stderr string, status int) {
	t.Helper()
	if slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, recordedFlag) }) {
		args = append(patience(), args...)
	}
	var out, errOut bytes.Buffer
	streams := genericiooptions.IOStreams{In: strings.NewReader(""), Out: &out, ErrOut: &errOut}
	status = cmd.Run(t.Context(), args, streams, cmd.Build{})
	return out.String(), errOut.String(), status
}

// answer runs a command with -o json and decodes what it prints.
func answer[Report any](t *testing.T, args ...string) Report {
	t.Helper()
	stdout, stderr, _ := run(t, append(args, "-o", "json")...)
	var decoded Report
	if err := json.Unmarshal([]byte(stdout), &decoded); err != nil {
		t.Fatalf("%v: %v\n%s", args, err, stderr)
	}
	return decoded
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}
