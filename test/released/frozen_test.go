// Package released checks that what the user docs of a release show keeps working: commands, flags, exit codes, JSON fields,
// CSV columns, metrics, note and finding ids, and the types of pkg/report. Nothing else is frozen.
//
// Each file in testdata is a list of promises, one a line. A test works out the same lines from today's
// code, and fails for each that is gone. New lines pass. To add those of a release, run this on its commit:
//
//	go test ./test/released -freeze
//
// That only ever adds lines, and no line is ever taken out by hand. Output is never decoded with our own
// types, since a renamed field would then be renamed on both sides.
package released

import (
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var freeze = flag.Bool("freeze", false, "add what today's code offers to the promises in testdata")

// promised returns the lines of a file in testdata.
func promised(t *testing.T, file string) []string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", file))
	if *freeze && errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil || len(content) == 0 {
		t.Fatalf("testdata/%s holds no promises: %v", file, err)
	}
	return strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' || r == '\r' })
}

// keep fails for each line of the file that is not among those of today.
func keep(t *testing.T, file string, today []string) {
	t.Helper()
	today = sortedSet(today)
	lines := promised(t, file)
	for _, line := range lines {
		if _, kept := slices.BinarySearch(today, line); !kept {
			t.Errorf("released, and now lost or changed (testdata/%s): %s", file, line)
		}
	}
	if !*freeze || t.Failed() {
		return
	}
	content := strings.Join(sortedSet(append(lines, today...)), "\n") + "\n"
	if err := os.WriteFile(filepath.Join("testdata", file), []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func sortedSet(lines []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(lines)))
}
