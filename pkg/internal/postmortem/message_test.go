package postmortem

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
	"github.com/kubectl-headroom/kubectl-headroom/test/seeded"
)

const evicted = "The node was low on resource: memory. Threshold quantity: 750Mi, available: 760780Ki. " +
	"Container app was using 154132Ki, request is 50Mi, has larger consumption of memory. "

func TestEveryReleasesWording(t *testing.T) {
	for message, want := range map[string]report.Cause{
		"The node was low on resource: memory\nStatus: Failed": "MemoryPressure",
		evicted: "MemoryPressure",
		"The node was low on resource: memory. Container app was using 100Ki, which exceeds its request of 0. ": "MemoryPressure",
		"The node was low on resource: ephemeral-storage. Threshold quantity: 2486206562, available: -1Ki.":     "DiskPressure",
		"The node was low on resource: inodes":                                                             "DiskPressure",
		"The node was low on resource: pids. Threshold quantity: 2k, available: 1999. ":                    "PIDPressure",
		`Usage of EmptyDir volume "d" exceeds the limit "10Mi". `:                                          "StorageLimit",
		"Pod ephemeral local storage usage exceeds the total limit of containers 1Gi. ":                    "StorageLimit",
		`Container app exceeded its local ephemeral storage limit "1Gi". `:                                 "StorageLimit",
		"Pod was rejected: The node had condition: [MemoryPressure DiskPressure]. ":                        "RefusedUnderPressure",
		"Pod The node had condition: [DiskPressure]. ":                                                     "RefusedUnderPressure",
		"Node didn't have enough resource: cpu, requested: 500, used: 900, capacity: 1000":                 "DidNotFit",
		"Preempted by shop/urgent on node worker-a":                                                        "Preempted",
		"Preempted by a pod on node worker-a":                                                              "Preempted",
		"Preempted by podgroup 0e631385-a8f2-4ca1-a76c-29935a5e0d1f on node a (in kube-scheduler memory).": "Preempted",
		"default-scheduler: preempting to accommodate a higher priority pod":                               "Preempted",
		"Preempted in order to admit critical pod":                                                         "PreemptedByKubelet",
		"Pod was preempted by Kubelet to accommodate a critical pod.":                                      "PreemptedByKubelet",
		"Taint manager: deleting due to NoExecute taint":                                                   "NodeLost",
		"PodGC: node no longer exists":                                                                     "NodeLost",
		"Eviction API: evicting":                                                                           "EvictionAPI",
		"Pod was terminated in response to imminent node shutdown.":                                        "NodeShutdown",
		"System OOM encountered, victim process: hog, pid: 401":                                            "NodeOOM",
		"Reason: OOMKilled\nExit Code: 137":                                                                "OOMKilled",
		"Reason: Error\nExit Code: 137":                                                                    "Unknown",
	} {
		if got, err := Explain(message); err != nil || got.Cause != want {
			t.Errorf("%q: got %s, %v; want %s", message, got.Cause, err, want)
		}
	}
	if _, err := Explain("Back-off restarting failed container"); err == nil {
		t.Error("an unrelated message got a verdict")
	}
}

func TestPastingChangesNothing(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		width, lineBreak := rapid.IntRange(1, 120).Draw(t, "width"), rapid.SampledFrom([]string{"\n", "\r\n", "\n      ", "\n> "}).Draw(t, "break")
		var pasted strings.Builder
		for i, r := range rapid.SampledFrom([]string{"Message:  " + evicted, "“" + evicted + "”", evicted + "\nEvents: " + evicted}).Draw(t, "text") {
			if pasted.WriteRune(r); i%width == 0 {
				pasted.WriteString(lineBreak)
			}
		}
		d, err := Explain(pasted.String())
		if err != nil || *d.ThresholdBytes != 750<<20 || *d.AvailableBytes != 760780<<10 || *d.UsageBytes != 154132<<10 || *d.RequestBytes != 50<<20 {
			t.Fatalf("%q: got %+v, %v", pasted.String(), d, err)
		}
	})
}

func FuzzExplain(f *testing.F) {
	f.Add(evicted)
	f.Add("Node didn't have enough resource: memory, requested: 1, used: 2, capacity: 3")
	f.Fuzz(func(t *testing.T, text string) {
		if d, err := Explain(text); err == nil && (d.Cause == "" || d.Evidence == "" || d.Remedy == "") {
			t.Errorf("%q: got %+v", text, d)
		}
	})
}
