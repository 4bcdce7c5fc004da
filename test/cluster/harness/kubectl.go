//go:build cluster

package harness

import (
	"encoding/json"
	"fmt"
	"testing"
)

// Kubectl runs kubectl as the cluster's admin and returns its standard output.
func (l *Lab) Kubectl(t *testing.T, args ...string) string {
	t.Helper()
	return l.must(t, kubectl(args...))
}

// TryKubectl runs kubectl as the cluster's admin, whatever its exit code.
func (l *Lab) TryKubectl(t *testing.T, args ...string) Output {
	t.Helper()
	out, err := l.run(kubectl(args...))
	if out.ExitCode < 0 {
		t.Fatal(err)
	}
	return out
}

// Apply creates or updates API objects, each of which must carry its apiVersion and kind.
func (l *Lab) Apply(t *testing.T, objects ...any) {
	t.Helper()
	apply := kubectl("apply", "--validate=false", "-f", "-")
	apply.stdin = encode(t, map[string]any{"apiVersion": "v1", "kind": "List", "items": objects})
	l.must(t, apply)
}

// Get decodes the answer at an API path. It returns its error, so that a wait can try again.
func Get[T any](l *Lab, path string) (T, error) {
	var value T
	out, err := l.run(kubectl("get", "--raw", path, "--request-timeout", "30s"))
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal([]byte(out.Stdout), &value); err != nil {
		return value, fmt.Errorf("decoding %s: %w", path, err)
	}
	return value, nil
}

func kubectl(args ...string) call {
	return call{args: append([]string{"exec", "kubectl"}, args...)}
}

func encode(t *testing.T, value any) []byte {
	t.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// RunLine runs a command line as a user who pasted it into a shell would.
func (l *Lab) RunLine(t *testing.T, line string) {
	t.Helper()
	t.Logf("$ %s\n%s", line, l.must(t, call{args: []string{"exec", "sh", "-c", line}}))
}
