package dump

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/snapfile"
)

const created = `"creationTimestamp":"2026-03-01T10:00:00Z"`

func object(apiVersion, kind, namespace, name, rest string) string {
	return fmt.Sprintf(`{"apiVersion":%q,"kind":%q,"metadata":{"namespace":%q,"name":%q,%s}%s}`,
		apiVersion, kind, namespace, name, created, rest)
}

func node(name string) string { return object("v1", "Node", "", name, "") }

func podOn(host, namespace, name string) string {
	return object("v1", "Pod", namespace, name, `,"spec":{"nodeName":"`+host+`"},"status":{"phase":"Running"}`)
}

func pod(namespace, name string) string { return podOn("a", namespace, name) }

func event(namespace string) string { return object("v1", "Event", namespace, "e", "") }

func typedList(kind string, items ...string) string {
	return `{"kind":"` + kind + `List","apiVersion":"v1","items":[` + strings.Join(items, ",") + "]}\n"
}

func list(items ...string) string { return typedList("", items...) }

func mustDecode(t *testing.T, content string) *snapshot.Snapshot {
	t.Helper()
	dump, err := Decode("x", strings.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	return dump.Snapshot
}

func saved(t *testing.T, snap *snapshot.Snapshot) string {
	t.Helper()
	var file strings.Builder
	if err := snapfile.Write(&file, snap); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

// files are the contents of a folder, by path.
type files map[string]string

func (f files) with(more files) files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

func (f files) archive(t testing.TB) string {
	t.Helper()
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if err := w.WriteHeader(&tar.Header{Name: name, Size: int64(len(f[name]))}); err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(w, f[name])
	}
	_ = w.Close()
	return archive.String()
}

func (f files) folder(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	for name, content := range f {
		path := filepath.Join(folder, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func gzipped(content string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, content)
	_ = w.Close()
	return packed.String()
}

// recorded returns a dump of the test cluster, decompressed.
func recorded(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("../../../../test/testdata/dumps", name))
	if inflated, notPacked := gzip.NewReader(bytes.NewReader(content)); notPacked == nil {
		content, err = io.ReadAll(inflated)
	}
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func unpacked(t *testing.T, archive string) files {
	t.Helper()
	all := files{}
	r := tar.NewReader(strings.NewReader(archive))
	for entry, err := r.Next(); err == nil; entry, err = r.Next() {
		if entry.Typeflag == tar.TypeReg {
			content, _ := io.ReadAll(r)
			all[entry.Name] = string(content)
		}
	}
	return all
}

func encodings() map[string]func(string) string {
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf(text))
			return encoded
		}
	}
	return map[string]func(string) string{
		"CRLF":               crlf,
		"a BOM":              func(text string) string { return "\ufeff" + text },
		"UTF-16":             utf16(unicode.LittleEndian),
		"big-endian UTF-16":  utf16(unicode.BigEndian),
		"no last line break": func(text string) string { return strings.TrimSuffix(text, "\n") },
	}
}

func TestFileEncodingDoesNotChangeTheSnapshot(t *testing.T) {
	changes := encodings()
	changes["gzip"] = gzipped
	changes["UTF-16 in gzip"] = func(text string) string { return gzipped(changes["UTF-16"](text)) }
	changes["a prompt"] = func(text string) string { return "$ kubectl get\nWarning: old: API\n" + text + "$ \n" }
	changes["a fence"] = func(text string) string { return "```\n" + text + "```\n" }
	changes["twice, with BOMs"] = func(text string) string { return "\ufeff" + text + "\ufeff" + text }
	for _, name := range []string{"pod.yaml", "get-all.yaml.gz", "get-all.json.gz", "cluster-info-all.json.gz", "cluster-info-all.yaml.gz"} {
		clean := recorded(t, name)
		want := saved(t, mustDecode(t, clean))
		for change, apply := range changes {
			t.Run(name+" with "+change, func(t *testing.T) {
				if got := saved(t, mustDecode(t, apply(clean))); got != want {
					t.Errorf("got\n%s\nwant\n%s", got, want)
				}
			})
		}
	}
}

func TestFolderAndArchiveGiveTheSameSnapshot(t *testing.T) {
	for _, name := range []string{"bundle.tar.gz", "cluster-info-all.tar.gz", "cluster-info-shop.tar.gz"} {
		archive := recorded(t, name)
		want := saved(t, mustDecode(t, archive))
		for change, apply := range encodings() {
			contents := unpacked(t, archive)
			for path, content := range contents {
				contents[path] = apply(content)
			}
			dump, err := LoadFolder(contents.folder(t))
			if err != nil || saved(t, dump.Snapshot) != want {
				t.Errorf("%s with %s differs: %v", name, change, err)
			}
		}
	}
}

func TestSupportedLayoutsOfTwoPods(t *testing.T) {
	a, b := pod("shop", "a"), pod("shop", "b")
	untyped := func(object string) string { return strings.Replace(object, `"apiVersion":"v1","kind":"Pod",`, "", 1) }
	yamlList := func(kind, indent string, items ...string) string {
		return "apiVersion: v1\nitems:\n" + indent + "- " + strings.Join(items, "\n\n# next\n"+indent+"- ") + "\nkind: " + kind + "\n"
	}
	logs := func(log string) string {
		return logsStart + "app of pod shop/a ====\n" + log + logsEnd + "app of pod shop/a ====\n"
	}
	strangers := list(object("longhorn.io/v1beta2", "Node", "storage", "a", ""), object("v1", "Secret", "shop", "s", ""), "7", "null")
	for name, content := range map[string]string{
		"a List":                 list(a, b),
		"a typed list":           typedList("Pod", untyped(a), untyped(b)),
		"single objects":         a + b,
		"an array":               "[" + a + "," + b + "]",
		"an array of lists":      "[" + list(a) + "," + list(b) + "]",
		"one of them twice":      list(a, b) + a,
		"among other kinds":      strangers + a + b,
		"YAML documents":         "---\n" + a + "\n--- # next\n" + b + "\n---\n",
		"YAML, typed":            yamlList("PodList", "", untyped(a), untyped(b)),
		"YAML, indented":         yamlList("List", "  ", a, b),
		"YAML lists joined":      yamlList("List", "", a) + yamlList("List", "", b),
		"YAML after JSON":        list(a) + yamlList("List", "", b),
		"JSON after YAML":        yamlList("List", "", a) + list(b),
		"a pod in a log":         list(a) + logs(pod("shop", "c")+"\n") + list(b),
		"a log with no last end": list(a) + logs("unfinished") + list(b),
		"a log across two reads": list(a) + logs(strings.Repeat("x", 3*pieceBytes-10)) + list(b),
	} {
		t.Run(name, func(t *testing.T) {
			snap := mustDecode(t, content)
			if len(snap.Pods) != 2 || snap.Pods[1].Key() != "shop/b" || len(snap.Nodes) != 1 || !snap.Nodes[0].NameOnly {
				t.Errorf("got %s", saved(t, snap))
			}
		})
	}
}

func TestTakenAtIsTheLatestPastTimestamp(t *testing.T) {
	deleted := strings.Replace(pod("shop", "b"), created,
		created+`,"deletionTimestamp":"2026-03-01T12:05:00Z","deletionGracePeriodSeconds":7200`, 1)
	for content, want := range map[string]string{
		"":      "10:00:00",
		deleted: "10:05:00",
		object("v1", "Event", "shop", "e", `,"series":{"lastObservedTime":"2026-03-01T10:06:00.500000Z"}`):            "10:06:00",
		object("v1", "Node", "", "a", `,"status":{"conditions":[{"lastHeartbeatTime":"2026-03-01T12:07:00+02:00"}]}`): "10:07:00",
		object("coordination.k8s.io/v1", "Lease", "shop", "l", `,"spec":{"renewTime":"2026-03-01T10:08:00.000000Z"}`): "10:08:00",
	} {
		if got := mustDecode(t, pod("shop", "a")+content).TakenAt.Format("15:04:05"); got != want {
			t.Errorf("%s gave %s, want %s", content, got, want)
		}
	}
}

func TestMetricsAreAttachedToNodesAndPods(t *testing.T) {
	snap := mustDecode(t, list(
		object("metrics.k8s.io/v1beta1", "NodeMetrics", "", "a", `,"usage":{"memory":"3Ki"}`),
		object("metrics.k8s.io/v1beta1", "PodMetrics", "shop", "a", `,"containers":[{"usage":{"memory":"1Ki"}},{"usage":{"memory":"1Ki"}}]`),
		node("a"), pod("shop", "a")))
	if snap.Nodes[0].Metrics.WorkingSet != 3072 || snap.Pods[0].Metrics.WorkingSet != 2048 {
		t.Errorf("got %s", saved(t, snap))
	}
}

// Whatever is read must make a snapshot that can be saved and opened.
func FuzzDecode(f *testing.F) {
	f.Add(recorded(f, "pod.yaml"))
	f.Add(list(node("a"), pod("shop", "a"), event("data")) + logsStart + "c ====\nlog" + logsEnd + "c ====\n")
	f.Add("apiVersion: v1\nitems:\n- metadata: &a\n    name: a\n  status:\n" + indented(killedStatus, "    ") + "kind: PodList\n")
	f.Add(list(pod("shop", "a"), object("apps/v1", "Deployment", "shop", "d", `,"spec":{"template":{"spec":{"overhead":{"cpu":"1e9"}}}}`)))
	f.Add(smallBundle().archive(f))
	f.Fuzz(func(t *testing.T, content string) {
		if snap, err := Excerpt(content); (snap == nil) == (err == nil) {
			t.Errorf("the excerpt gave %v and %v", snap, err)
		}
		dump, err := Decode("x", strings.NewReader(content))
		if err != nil {
			return
		}
		if _, err := snapfile.Decode("its snapshot", strings.NewReader(saved(t, dump.Snapshot))); err != nil {
			t.Error(err)
		}
	})
}
