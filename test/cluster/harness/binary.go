//go:build cluster

package harness

import (
	"encoding/json"
	"slices"
	"testing"
)

// TryHeadroom runs the binary under test against the lab, whatever its exit code.
func (l *Lab) TryHeadroom(t *testing.T, args ...string) Output {
	t.Helper()
	out, err := l.run(call{args: append([]string{"exec", setting(t, "HEADROOM_BINARY")}, args...)})
	if out.ExitCode < 0 {
		t.Fatal(err)
	}
	return out
}

// Headroom runs the binary under test, which must exit with 0.
func (l *Lab) Headroom(t *testing.T, args ...string) Output {
	t.Helper()
	out := l.TryHeadroom(t, args...)
	if out.ExitCode != 0 {
		t.Fatalf("kubectl headroom %q exited with %d:\n%s%s", args, out.ExitCode, out.Stdout, out.Stderr)
	}
	return out
}

// HeadroomJSON runs the binary under test with -o json and decodes its answer.
func HeadroomJSON[T any](t *testing.T, l *Lab, args ...string) T {
	t.Helper()
	out := l.Headroom(t, slices.Concat(args, []string{"-o", "json"})...)
	if out.Stderr != "" {
		t.Logf("kubectl headroom %q noted: %s", args, out.Stderr)
	}
	var answer T
	if err := json.Unmarshal([]byte(out.Stdout), &answer); err != nil {
		t.Fatalf("kubectl headroom %q: %v in:\n%s", args, err, out.Stdout)
	}
	return answer
}

// ExplainJSON gives a text to `why --message -`, and decodes its answer.
func ExplainJSON[T any](t *testing.T, l *Lab, text string) T {
	t.Helper()
	out := l.must(t, call{args: []string{"exec", setting(t, "HEADROOM_BINARY"), "why", "--message", "-", "-o", "json"}, stdin: []byte(text)})
	var answer T
	if err := json.Unmarshal([]byte(out), &answer); err != nil {
		t.Fatalf("why --message: %v in:\n%s", err, out)
	}
	return answer
}
