package test

import (
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
	"github.com/kubectl-headroom/kubectl-headroom/test/apiserver"
)

// The causes are from the kubelets' logs, the timeline and the recordings' README.
func TestWhyListsExactlyTheRecordedTerminations(t *testing.T) {
	// These kubelets did not answer during the recording. Fail at once, so that the test does not wait for a timeout.
	frozen := apiserver.Fault{Match: regexp.MustCompile(`/(soft|no-threshold)/proxy`), Action: "plain500"}
	for recording, causes := range map[string]map[report.Cause]string{
		"memory/before": {},
		"memory/after":  {"MemoryPressure": "tmpfs-cache burstable-over besteffort-small besteffort-high over-a-little low-under with-sidecar pod-level big-init"},
		"edges/after": {
			"MemoryPressure": "never-pulls shm-from-init plain-over guaranteed-low burstable-high",
			"DiskPressure":   "scratch-big rootfs-small scratch-within",
			"StorageLimit":   "over-size-limit", "OOMKilled": "hits-own-limit", "DidNotFit": "leak-no-threshold",
		},
		"preemption/after": {"Preempted": "queue-0"},
		"node-loss/after": {
			"Preempted": "queue-0 tiny",
			"NodeLost":  "quick-67c6cbb95d-pxbnn db-0 too-big-85c4df4859-csv2l bare web-6b6ff5f86f-ccw2r",
		},
	} {
		want, got := map[string]report.Cause{}, map[string]report.Cause{}
		for cause, names := range causes {
			for name := range strings.FieldsSeq(names) {
				want[name] = cause
			}
		}
		list := answer[report.DeathList](t, "why", "-A", recorded(t, recording, frozen))
		for _, item := range list.Items {
			got[item.Metadata.Name] = item.Cause
		}
		if !maps.Equal(got, want) || len(list.Items) != len(want) {
			t.Errorf("%s: got %v\nwant %v", recording, got, want)
		}
	}
}
