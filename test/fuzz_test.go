package test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"k8s.io/cli-runtime/pkg/genericiooptions"
	"pgregory.net/rapid"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/cmd"
	"github.com/kubectl-headroom/kubectl-headroom/test/seeded"
)

var replays = []string{
	"nodes -o wide", "nodes --grow 1Gi", "nodes --group-by pool", "nodes --source metrics-server", "nodes app-1 --grow 1Gi", "nodes edge-1",
	"outage app-1", "outage --each --drain", "outage --zone zone-a --deleted", "fit --requests memory=2Gi --replicas 3 --priority-class system-node-critical",
	"check", "why -A", "why node/app-1", "why data/export", "nodes app-2 --resource disk --grow 1Gi", "nodes --resource inodes", "pods -A --order oom",
	"pod report --resource pids --grow 100", "pod data/postgres-0 --resource disk",
	"pods -A -o wide", "pods deploy/api -n shop", "pod report --grow 1Gi", "pod data/postgres-0 --source metrics-server",
}

// replay runs every command on an arbitrary file. Each command must give an answer or print an error.
func replay(t rapid.TB, file []byte) {
	t.Helper()
	for _, command := range replays {
		var stderr bytes.Buffer
		streams := genericiooptions.IOStreams{In: bytes.NewReader(file), Out: io.Discard, ErrOut: &stderr}
		status := cmd.Run(context.Background(), append(strings.Fields(command), "--from", "-"), streams, cmd.Build{})
		if refused := strings.HasPrefix(stderr.String(), "error: "); refused != (status == 1) || strings.ContainsRune(stderr.String(), 0x1b) {
			t.Fatalf("%s: status %d with %q", command, status, stderr.String())
		}
	}
}

func FuzzReplay(f *testing.F) {
	var demo bytes.Buffer
	cmd.Run(f.Context(), []string{"snapshot", "-", "--from", shop}, genericiooptions.IOStreams{Out: &demo, ErrOut: io.Discard}, cmd.Build{})
	f.Add(demo.Bytes())
	f.Add([]byte(`{"kind":"HeadroomSnapshot","formatVersion":1,"takenAt":"2026-01-01T00:00:00Z","nodes":[{"name":"app-1"}]}`))
	f.Fuzz(func(t *testing.T, file []byte) { replay(t, file) })
}

// Fuzzing bytes rarely keeps a file valid, so this drops and distorts whole values.
func TestAnyFactMayBeMissingOrAbsurd(t *testing.T) {
	demo, _, _ := run(t, "snapshot", "-", "--from", shop)
	seeded.Check(t, func(t *rapid.T) {
		var document map[string]any
		if err := json.Unmarshal([]byte(demo), &document); err != nil {
			t.Fatal(err)
		}
		var fields []func(drop bool, number int64)
		small := []string{"priority", "restarts", "code", "value", "allowed", "maxSkew"}
		var walk func(value any)
		walk = func(value any) {
			switch value := value.(type) {
			case []any:
				for _, element := range value {
					walk(element)
				}
			case map[string]any:
				for _, key := range slices.Sorted(maps.Keys(value)) {
					walk(value[key])
					fields = append(fields, func(drop bool, number int64) {
						if _, isNumber := value[key].(float64); isNumber && !drop && !slices.Contains(small, key) {
							value[key] = number
						} else if key != "name" {
							delete(value, key)
						}
					})
				}
			}
		}
		for _, key := range slices.Sorted(maps.Keys(document)) {
			walk(document[key])
		}
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		for range rapid.IntRange(1, 200).Draw(t, "changes") {
			fields[random.IntN(len(fields))](random.IntN(2) == 0, int64(random.Uint64())>>random.IntN(64))
		}
		file, _ := json.Marshal(document)
		replay(t, file)
	})
}

// shop has the nodes and pods that the command lines name.
const shop = "../pkg/internal/source/snapfile/testdata/version-1.json.gz"
