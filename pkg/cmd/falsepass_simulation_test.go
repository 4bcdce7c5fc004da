package cmd

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/test/playback"
)

func TestNoBrokenAnswerPassesFitOrOutage(t *testing.T) {
	checks := []*failingCheck{
		{recording: "preemption/before", line: "fit --requests memory=1Ti --fail-on pending"},
		{recording: "preemption/before", line: "fit --requests memory=400Mi --fail-on preempts"},
		{recording: "memory/before", line: "fit --requests memory=700Mi --fail-on risk"},
		{recording: "node-loss/before", line: "outage worker-b --fail-on pending"},
		{recording: "node-loss/before", line: "outage --each --fail-on risk"},
		{recording: "controllers/drain-sts-ordered", line: "--fail-on downtime"},
		{recording: "controllers/powercut-mixed", line: "--fail-on downtime"},
	}
	// On the real cluster, each of these was blocked by a different kind of object.
	for _, name := range []string{
		"claim-without-provisioner", "quota-surge-deadlock", "roll-anti-deadlock", "roll-rwo-multi-attach", "security-restricted",
		"service-accounts", "sts-limitrange-loses-replica", "hpa-min-replicas",
		"drain-attach-limit", "drain-budget-blocks", "drain-over-quota", "drain-security-tightened", "drain-zonal-volume", "serial-stuck",
	} {
		checks = append(checks, &failingCheck{recording: "controllers/" + name, line: "--fail-on pending"})
	}
	breakOneAnswer(t, checks)
}

// bubbleOnScenario serves a file in test/recordings/controllers, and returns the arguments of the recorded command.
func bubbleOnScenario(t *testing.T, name string) (*bubble, []string) {
	t.Helper()
	recording, err := playback.Read(filepath.Join(recordings, name+playback.Extension))
	if err != nil {
		t.Fatal(err)
	}
	// The server takes its clock from the newest time in the folder.
	folder := t.TempDir()
	clock := fmt.Appendf(nil, `{"time":%q}`, recording.Time.Format(time.RFC3339))
	if err := os.WriteFile(filepath.Join(folder, "clock.json"), clock, 0o600); err != nil {
		t.Fatal(err)
	}
	b := bubbleOn(t, folder)
	for file, content := range recording.Served {
		b.server.SetFile(file, content)
	}
	args, err := recording.Args(folder)
	b.must(err)
	return b, args
}
