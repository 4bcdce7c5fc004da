package snapfile

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

const header = `{"kind":"HeadroomSnapshot","formatVersion":1,"takenAt":"2026-01-01T00:00:00Z"`

func inflate(t *testing.T, packed []byte) []byte {
	t.Helper()
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	content, err := io.ReadAll(r)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// A file of each format version is kept as it was written. Writing it again shows that nothing in it is lost.
func TestEveryFormatVersionOpensWithoutLoss(t *testing.T) {
	for v := 1; v <= FormatVersion; v++ {
		packed, err := os.ReadFile(fmt.Sprintf("testdata/version-%d.json.gz", v))
		if err != nil {
			t.Fatal(err)
		}
		s, err := Decode("it", bytes.NewReader(packed))
		if err != nil {
			t.Fatal(err)
		}
		var rewritten bytes.Buffer
		var before, after any
		if err := Write(&rewritten, s); err != nil || json.Unmarshal(inflate(t, packed), &before) != nil || json.Unmarshal(rewritten.Bytes(), &after) != nil {
			t.Fatal("cannot compare:", err)
		}
		requireKept(t, "", before, after)
		if len(s.Pods) == 0 || v == FormatVersion && !reflect.DeepEqual(before, after) {
			t.Errorf("version %d does not open whole", v)
		}
	}
}

func TestEveryTruncatedFileIsRejected(t *testing.T) {
	for _, whole := range [][]byte{demo, bytes.TrimSpace(inflate(t, demo))} {
		for end := len(whole) - 1; end > 0; end -= len(whole) / 64 {
			if _, err := Decode("x", bytes.NewReader(whole[:end])); err == nil || !strings.Contains(err.Error(), "cut short") {
				t.Fatalf("cut at %d of %d: %v", end, len(whole), err)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for content, want := range map[string]string{
		"":                         "it is empty",
		"apiVersion: v1\n":         "not a snapshot",
		`{"items":[]}`:             "not a snapshot",
		header + `,"pods":[null]}`: "a pod has no name",
		header + `,"nodes":7}`:     "unexpected value at /nodes",
		header + `,"policies":{"quotas":[{"used":{"cpu":"1e-999999999"}}]}}`: "exponent",

		header + `} trailing`:          "damaged",
		`{"kind":"HeadroomSnapshot"}`:  "no formatVersion",
		header + `,"formatVersion":3}`: "upgrade",
	} {
		if _, err := Decode("x", strings.NewReader(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", content, err, want)
		}
	}
}

func TestPowerShellRedirectionOpens(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(header + "}\r\n")
	for _, content := range []string{utf16, "\ufeff" + header + "}"} {
		if s, err := Decode("x", strings.NewReader(content)); err != nil || s.TakenAt.Year() != 2026 {
			t.Errorf("%q: %v", content, err)
		}
	}
}

func TestFailedSaveLeavesTheOldFile(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "old.json")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	unwritable := &snapshot.Snapshot{}
	unwritable.TakenAt = unwritable.TakenAt.AddDate(20000, 0, 0)
	err := Save(t.Context(), path, unwritable)
	content, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(folder); err == nil || string(content) != "old" || len(entries) != 1 {
		t.Errorf("got %v, %q and %d files", err, content, len(entries))
	}
}

// endless repeats its text for ever.
type endless string

func (e endless) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat(string(e), max(len(p)/len(e), 1))), nil
}

// flushing passes each write on, where gzip alone would take in megabytes first.
type flushing struct{ to *gzip.Writer }

func (f flushing) Write(p []byte) (int, error) {
	n, err := f.to.Write(p)
	return n, errors.Join(err, f.to.Flush())
}

func TestEndlessFilesAreRefused(t *testing.T) {
	for name, c := range map[string]struct{ start, rest, want string }{
		"spaces":  {header, " ", "one record"},
		"string":  {header + `,"namespace":"`, "a", "one record"},
		"nesting": {header + `,"other":`, "[", "damaged"},
		"claims":  {header + `,"policies":{"claims":[`, "{},", "more than 600 claims"},
		"nodes":   {header + `,"nodes":[`, "{},", "more than 50 nodes"},
	} {
		content := func() io.Reader { return io.MultiReader(strings.NewReader(c.start), endless(c.rest)) }
		if _, err := decode(content(), small()); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
		reader, writer := io.Pipe()
		go func() { _, _ = io.Copy(flushing{gzip.NewWriter(writer)}, content()) }()
		if _, err := decode(reader, small()); err == nil {
			t.Errorf("%s, compressed: no error", name)
		}
		reader.Close()
	}
}
