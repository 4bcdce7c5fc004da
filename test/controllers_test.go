package test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kubectl-headroom/kubectl-headroom/test/playback"
	"github.com/kubectl-headroom/kubectl-headroom/test/scenario"
)

const controllerRecordings = "recordings/controllers"

// TestControllers holds fit and outage to what the real controllers did in each of test/scenarios.
func TestControllers(t *testing.T) {
	for _, path := range recordingsIn(t, controllerRecordings) {
		t.Run(recordingName(path), func(t *testing.T) {
			t.Parallel()
			comparison := compareWith(t, path)
			if !comparison.Agrees() {
				t.Errorf("%s\n%s", comparison, howToServe(t, path))
			}
		})
	}
}

// TestOtherRecordings replays the folder that HEADROOM_REPLAY names, such as the generated cases of a long run.
func TestOtherRecordings(t *testing.T) {
	folder := os.Getenv("HEADROOM_REPLAY")
	if folder == "" {
		t.Skip("HEADROOM_REPLAY names no folder")
	}
	var tally playback.Tally
	for _, path := range recordingsIn(t, folder) {
		t.Run(recordingName(path), func(t *testing.T) {
			comparison := compareWith(t, path)
			tally.Add(comparison)
			switch {
			case comparison.Agrees():
			case comparison.IsRace():
				t.Logf("a race: %s\n%s", comparison, howToServe(t, path))
			default:
				t.Errorf("%s\n%s", comparison, howToServe(t, path))
			}
		})
	}
	t.Log(&tally)
}

func TestEveryScenarioIsRecordedAsItIsWritten(t *testing.T) {
	scenarios, err := scenario.ReadAll("scenarios")
	if err != nil {
		t.Fatal(err)
	}
	excused := 0
	for _, s := range scenarios {
		recording, err := playback.Read(filepath.Join(controllerRecordings, s.Name+playback.Extension))
		if err != nil {
			t.Fatal(err)
		}
		input, err := s.Manifest()
		if err != nil {
			t.Fatal(err)
		}
		sameCommand := strings.HasPrefix(strings.Join(recording.Command, " "), s.Command)
		if !sameCommand || recording.Input != input || !slices.Equal(recording.NotModelled, s.NotModelled) {
			t.Errorf("%s has changed since it was recorded: see scenarios/README.md", s.Name)
		}
		if len(s.NotModelled) > 0 {
			excused++
		}
	}
	if recorded := len(recordingsIn(t, controllerRecordings)); recorded != len(scenarios) {
		t.Errorf("there are %d recordings of %d scenarios", recorded, len(scenarios))
	}
	if excused > 5 {
		t.Errorf("%d scenarios may say that they are not modelled, and five is the most", excused)
	}
}

func recordingsIn(t *testing.T, folder string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(folder, "*"+playback.Extension))
	if err != nil || len(paths) == 0 {
		t.Fatalf("%s holds no recordings (%v)", folder, err)
	}
	return paths
}

func recordingName(path string) string {
	return strings.TrimSuffix(filepath.Base(path), playback.Extension)
}

func compareWith(t *testing.T, path string) *playback.Comparison {
	t.Helper()
	recording, err := playback.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	server := recording.Serve()
	defer server.Close()
	folder := t.TempDir()
	kubeconfig := filepath.Join(folder, "kubeconfig")
	if err := os.WriteFile(kubeconfig, []byte(server.Kubeconfig()), 0o600); err != nil {
		t.Fatal(err)
	}
	args, err := recording.Args(folder)
	if err != nil {
		t.Fatal(err)
	}
	stdout, stderr, _ := run(t, append(args, recordedFlag+kubeconfig, "-o", "json")...)
	comparison, err := playback.Compare(recording, []byte(stdout))
	if err != nil {
		t.Fatalf("%v\n%s%s", err, stderr, howToServe(t, path))
	}
	return comparison
}

func howToServe(t *testing.T, path string) string {
	t.Helper()
	absolute, err := filepath.Abs(path)
	if err != nil {
		t.Fatal(err)
	}
	return "for its timeline and a server: go run ./test/playback/serve " + absolute + " FOLDER"
}
