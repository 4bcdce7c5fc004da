package test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kubectl-headroom/kubectl-headroom/test/apiserver"
	"github.com/kubectl-headroom/kubectl-headroom/test/playback"
	"github.com/kubectl-headroom/kubectl-headroom/test/scenario"
)

const controllerRecordings = "recordings/controllers"

// TestControllers compares fit and outage with what the real controllers did in each of test/scenarios.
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

// A snapshot holds less than the cluster, and that must never let a release pass --fail-on.
func TestAStalledReleaseFailsTheCheckFromASnapshot(t *testing.T) {
	stalled := func(w playback.Workload) bool { return w.Outcome == playback.Stalls }
	tried := 0
	for _, path := range recordingsIn(t, controllerRecordings) {
		s := serveRecording(t, path)
		if !slices.ContainsFunc(s.recording.Result.Workloads, stalled) {
			continue
		}
		tried++
		file := filepath.Join(t.TempDir(), "snapshot.json")
		run(t, "snapshot", file, s.cluster)
		stdout, stderr, status := run(t, append(s.args, "--from", file, "--fail-on", "pending")...)
		if status != 2 {
			t.Errorf("%s: exit status %d\n%s%s", recordingName(path), status, stdout, stderr)
		}
	}
	if tried == 0 {
		t.Error("no release stalled")
	}
}

// The cluster refused both releases, and only the forbidden resource shows why.
func TestAForbiddenResourceFailsTheCheck(t *testing.T) {
	for name, resource := range map[string]string{"sts-service-name": "statefulsets", "service-accounts": "serviceaccounts"} {
		s := serveRecording(t, filepath.Join(controllerRecordings, name+playback.Extension))
		s.server.Fail(apiserver.Fault{Match: regexp.MustCompile("/" + resource), Action: "403", Message: "forbidden"})
		stdout, stderr, status := run(t, append(s.args, s.cluster, "--fail-on", "pending", "-o", "jsonpath={.undecidedIds}{.undecided}")...)
		if status != 2 || !strings.Contains(stdout, "kind-unlisted") || !strings.Contains(stdout, resource) {
			t.Errorf("%s: exit status %d\n%s%s", name, status, stdout, stderr)
		}
	}
}

func TestAStatefulSetThatWaitsNamesThePodToDelete(t *testing.T) {
	s := serveRecording(t, filepath.Join(controllerRecordings, "sts-waits-for-old-pod"+playback.Extension))
	stdout, _, _ := run(t, append(s.args, s.cluster, "-o", "jsonpath={.workloads[0].reasonId}: {.workloads[0].reason}")...)
	if !strings.HasPrefix(stdout, "waits-for-old-pod: ") || !strings.Contains(stdout, "db-0") {
		t.Errorf("got %q", stdout)
	}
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

// served is a recording's cluster as it was before the recorded action.
type served struct {
	recording *playback.Recording
	server    *apiserver.Server
	// args is the recorded command, and cluster is the flag that points it at the server.
	args    []string
	cluster string
}

func serveRecording(t *testing.T, path string) served {
	t.Helper()
	recording, err := playback.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	server := recording.Serve()
	t.Cleanup(server.Close)
	folder := t.TempDir()
	kubeconfig := filepath.Join(folder, "kubeconfig")
	if err := os.WriteFile(kubeconfig, []byte(server.Kubeconfig()), 0o600); err != nil {
		t.Fatal(err)
	}
	args, err := recording.Args(folder)
	if err != nil {
		t.Fatal(err)
	}
	return served{recording: recording, server: server, args: slices.Clip(args), cluster: recordedFlag + kubeconfig}
}

func compareWith(t *testing.T, path string) *playback.Comparison {
	t.Helper()
	s := serveRecording(t, path)
	stdout, stderr, _ := run(t, append(s.args, s.cluster, "-o", "json")...)
	comparison, err := playback.Compare(s.recording, []byte(stdout))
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
