package whatif

import (
	"testing"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// deletedPod returns a deleted pod whose owner is of the given kind, or that has no owner if the kind is empty.
func deletedPod(kind string, w simulation.Workload, state simulation.State, replacement *simulation.Pod) *simulation.Pod {
	spec := &snapshot.Pod{Namespace: "shop", Name: "web-1"}
	w.Subject = snapshot.Subject{Kind: snapshot.KindPod, Namespace: "shop", Name: "web-1"}
	if kind != "" {
		spec.Owner.Kind, spec.Owner.Name = kind, "web"
		w.Subject.Kind, w.Subject.Name = kind, "web"
	}
	return &simulation.Pod{Spec: spec, Workload: &w, State: state, Deletion: &simulation.Deletion{}, Replacement: replacement}
}

func TestTheFateOfADeletedPod(t *testing.T) {
	type (
		pod      = simulation.Pod
		workload = simulation.Workload
	)
	const gone, terminating = simulation.Gone, simulation.Terminating
	noRoom := &simulation.SchedulingFailure{Obstacles: []simulation.Obstacle{{Reason: "insufficient memory", Nodes: []string{"b"}}}}
	replacedBy := func(replacement pod) *pod { return deletedPod("ReplicaSet", workload{}, gone, &replacement) }
	tests := []struct {
		name     string
		pod      *pod
		fate     report.Fate
		reasonID string
	}{
		{"a bare pod", deletedPod("", workload{}, gone, nil), report.Lost, "no-controller"},
		{"an operator's pod that is gone", deletedPod("Agent", workload{CustomController: true}, gone, nil), report.Lost, "owner-may-not-replace"},
		{"an operator's Terminating pod", deletedPod("Agent", workload{CustomController: true}, terminating, nil), report.Stuck, "owner-may-wait"},
		{"a ready replacement", replacedBy(pod{State: simulation.Ready}), report.Replaced, ""},
		{"an unready replacement", replacedBy(pod{State: simulation.Unready}), report.Replaced, "replacement-not-ready"},
		{"no room", replacedBy(pod{State: simulation.Pending, SchedulingFailure: noRoom}), report.ReplacementPending, "no-node-fits"},
		{
			"a replacement on the lost node", replacedBy(pod{State: simulation.Waiting, OnFailedNode: true}),
			report.ReplacementPending, "returns-to-lost-node",
		},
		{
			"a volume attached elsewhere", replacedBy(pod{State: simulation.Waiting, Disk: "data", DiskHolder: &pod{Node: "a"}}),
			report.ReplacementPending, "volume-stays-attached",
		},
		{
			"a Job past its backoffLimit",
			deletedPod("Job", workload{Failed: true, Blocked: simulation.Reason{Kind: simulation.JobPastBackoffLimit}}, gone, nil),
			report.Lost, "job-fails",
		},
		{"a Job that waits", deletedPod("Job", workload{WaitsUntilGone: true}, terminating, nil), report.Stuck, "job-waits-for-failure"},
		{"a StatefulSet", deletedPod("StatefulSet", workload{WaitsUntilGone: true}, terminating, nil), report.Stuck, "statefulset-waits"},
		{
			"a full ResourceQuota", deletedPod("ReplicaSet", workload{Blocked: simulation.Reason{Kind: simulation.PodRefused}}, gone, nil),
			report.ReplacementPending, "pod-refused",
		},
		{"a surplus pod", deletedPod("ReplicaSet", workload{Replicas: 2, Ready: 2}, gone, nil), report.Replaced, "enough-pods"},
		{"a workload with no replicas", deletedPod("ReplicaSet", workload{}, gone, nil), report.Lost, "no-more-pods"},
	}
	for _, test := range tests {
		if got := fateOf(test.pod); got.fate != test.fate || got.reason.ID != test.reasonID {
			t.Errorf("%s: got %s (%s), want %s (%s)", test.name, got.fate, got.reason.ID, test.fate, test.reasonID)
		}
	}
}

func TestWhichDisplacedPodsFailOnPending(t *testing.T) {
	ready := func(victims ...*simulation.Pod) *simulation.Pod {
		return &simulation.Pod{State: simulation.Ready, Victims: victims}
	}
	owned := func(replacement *simulation.Pod) *simulation.Pod {
		return deletedPod("ReplicaSet", simulation.Workload{}, simulation.Gone, replacement)
	}
	bare := deletedPod("", simulation.Workload{}, simulation.Gone, nil)
	protected := owned(nil)
	protected.State, protected.Deletion, protected.EvictionRefusal = simulation.Ready, nil, "no disruption is allowed"
	tests := []struct {
		name   string
		mode   Mode
		pod    *simulation.Pod
		harmID string
	}{
		{"a replaced pod", PowerCut, owned(ready()), ""},
		{"a Pending replacement", PowerCut, owned(&simulation.Pod{State: simulation.Pending}), "pod-not-replaced"},
		{"a DaemonSet pod", Drain, deletedPod("DaemonSet", simulation.Workload{}, simulation.Gone, nil), ""},
		{"a bare pod in a power cut", PowerCut, bare, ""},
		{"a bare pod in a drain", Drain, bare, "pod-blocks-drain"},
		{"a PodDisruptionBudget", Drain, protected, "pod-blocks-drain"},
		{"a preempted pod that is replaced", PowerCut, owned(ready(owned(ready()))), ""},
		{"a preempted pod that is not replaced", PowerCut, owned(ready(owned(nil))), "preempted-pod-not-replaced"},
		{"a preempted bare pod", PowerCut, owned(ready(bare)), ""},
	}
	for _, test := range tests {
		o := &outage{query: OutageQuery{Mode: test.mode}}
		if got := o.lastingHarm(test.pod); got.ID != test.harmID {
			t.Errorf("%s: got %q, want %q", test.name, got.ID, test.harmID)
		}
	}
}
