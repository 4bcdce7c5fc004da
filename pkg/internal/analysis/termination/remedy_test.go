package termination

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// The reasons and messages are those that the kubelet writes to a pod's status.
func TestCorrectionAndRemedyForAFailedPod(t *testing.T) {
	const (
		lowMemory = "The node was low on resource: memory. Threshold quantity: 750Mi, available: 650Mi. "
		lowDisk   = "The node was low on resource: ephemeral-storage. Threshold quantity: 30Gi, available: 20Gi. "
	)
	for _, test := range []struct{ reason, message, correction, remedy string }{
		{"Evicted", lowMemory, "no-container-named", "find-memory-user"},
		{"Evicted", lowMemory + "Container app was using 200Mi, request is 50Mi, ", "", "request-more-memory"},
		{"Evicted", lowMemory + "Container app was using 9Mi, request is 0, ", "usage-too-small", "find-memory-user"},
		{"Evicted", lowMemory + "Pod p was using 40Mi, request is 50Mi, ", "within-pod-level-request", "find-memory-user"},
		{"Evicted", lowDisk + "Container app was using 2Mi, request is 0, ", "usage-too-small", "find-disk-user"},
		{"Evicted", "The node was low on resource: pids. ", "", "find-pid-user"},
		{"Evicted", "", "", "find-evicted-resource"},
		{"Evicted", `Usage of EmptyDir volume "d" exceeds the limit "10Mi". `, "", "raise-empty-dir-limit"},
		{"Evicted", `Container app exceeded its local ephemeral storage limit "1Gi". `, "", "raise-storage-limit"},
		{"Evicted", "Pod was rejected: The node had condition: [DiskPressure]. ", "", "clear-node-pressure"},
		{"OutOfpods", "", "", "raise-max-pods"},
		{"OutOfmemory", "", "", "lower-request-to-fit"},
		{"NodeAffinity", "Pod was rejected: Predicate NodeAffinity failed", "", "check-node-labels"},
		{"NodePorts", "Pod was rejected: Predicate NodePorts failed", "", "free-host-port"},
		{"SomethingNew", "Pod was rejected: for a new reason", "", "change-pod-or-node"},
		{"Preempting", "Preempted in order to admit critical pod", "", "leave-room-for-critical-pods"},
		{"Terminated", "Pod was terminated in response to imminent node shutdown.", "", "survive-node-shutdown"},
		{"DeadlineExceeded", "Pod was active on the node longer than the specified deadline", "", "raise-deadline"},
		{"SomethingNew", "", "", "read-pod-logs"},
	} {
		pod := &snapshot.Pod{Name: "p", Phase: corev1.PodFailed, Reason: test.reason, Message: test.message}
		found := Find(&snapshot.Snapshot{Pods: []*snapshot.Pod{pod}}, "p")
		if len(found) != 1 {
			t.Fatalf("%s %q: got %+v", test.reason, test.message, found)
		}
		if got := found[0].Report(); got.EvidenceID != "pod-status" || got.CorrectionID != test.correction || got.RemedyID != test.remedy {
			t.Errorf("%s %q: got the ids %q, %q and %q", test.reason, test.message, got.EvidenceID, got.CorrectionID, got.RemedyID)
		}
	}
}

func TestRemedyForAnEvictionByATool(t *testing.T) {
	for _, test := range []struct{ actor, reason, want string }{
		{"", "", "add-disruption-budget"},
		{"acme", "", "check-tool-settings"},
		{drain, "", "survive-drain"},
		{autoscaler, "ScaleDown", "autoscaler-safe-to-evict"},
		{descheduler, "LowNodeUtilization", "descheduler-no-eviction"},
		{vpa, "", "vpa-update-mode"},
		{kueue, "Preempted", "kueue-priority"},
		{spotHandler, "", "survive-instance-reclaim"},
		{karpenter, "Underutilized", "karpenter-do-not-disrupt"},
		{karpenter, "SpotInterrupted", "survive-instance-reclaim"},
		{karpenter, "terminationTime", "karpenter-grace-period"},
		{karpenter, "Expired", "karpenter-forced"},
	} {
		obs := observation{actor: test.actor, reason: test.reason}
		if got := obs.toolRemedy().ID; got != test.want {
			t.Errorf("%s, %s: got %s, want %s", test.actor, test.reason, got, test.want)
		}
	}
}
