package test

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

func TestFitNamesTheSchedulersVictim(t *testing.T) {
	fit := answer[report.FitList](t, "fit", "-f", "recordings/preemption/incoming.json", recorded(t, "preemption/before")).Items[0]
	if fit.Verdict != report.Preempts || fit.Node != "worker-a" || len(fit.Victims) != 1 || fit.Victims[0].Name != "queue-0" || fit.Alternatives != nil {
		t.Errorf("got %+v", fit)
	}
}

func TestOutageFollowsTheRecordedTimeline(t *testing.T) {
	timeline := readFile(t, "recordings/node-loss/timeline.txt")
	items := answer[report.OutageList](t, "outage", "worker-b", recorded(t, "node-loss/before")).Items
	fates := map[string]report.Fate{
		"quick": "Replaced", "web": "Replaced", "db": "Stuck", "too": "ReplacementPending", "bare": "Lost", "agent": "Stays", "stubborn": "Stays", "static": "Stays",
	}
	for _, pod := range items {
		workload, _, _ := strings.Cut(pod.Metadata.Name, "-")
		if pod.Fate != fates[workload] || (workload == "web") != (len(pod.Victims) == 1 && pod.Victims[0].Name == "tiny") {
			t.Errorf("got %+v", pod)
		}
		seen := regexp.MustCompile(`(\d+)s pod ` + pod.Metadata.Name + `: Terminating`).FindStringSubmatch(timeline)
		if (seen == nil) != (pod.DeletedAfterSeconds == nil) {
			t.Errorf("%s: deleted after %v, and the timeline has %v", pod.Metadata.Name, pod.DeletedAfterSeconds, seen)
		} else if seen != nil {
			if at, _ := strconv.ParseInt(seen[1], 10, 64); max(at-*pod.DeletedAfterSeconds, *pod.DeletedAfterSeconds-at) > 15 {
				t.Errorf("%s: deleted after %ds, and really after %ds", pod.Metadata.Name, *pod.DeletedAfterSeconds, at)
			}
		}
	}
	if len(items) != len(fates) {
		t.Errorf("got %d pods", len(items))
	}
}
