package nodeview

import (
	"bytes"
	"os"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/snapfile"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const mi = units.Mi

// sharedDemo is the demo with its replicas sharing memory, as they do on a live read.
func sharedDemo(t rapid.TB) *snapshot.Snapshot {
	file, err := os.ReadFile("../../source/snapfile/testdata/version-1.json.gz")
	if err != nil {
		t.Fatal(err)
	}
	snap, err := snapfile.Decode("the released demo", bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	for i := 1; i < len(snap.Pods); i++ {
		snap.Pods[i].ShareWith(snap.Pods[i-1])
	}
	return snap
}

// addUsage changes the memory that the pods on a node use, as the kubelet would report it.
func addUsage(node *snapshot.Node, bytes int64) {
	for _, cgroup := range []*snapshot.Memory{node.Summary.Node, node.Summary.PodsCgroup} {
		*cgroup.Available -= bytes
		*cgroup.WorkingSet += bytes
		*cgroup.Usage += bytes
	}
}

func TestViewFollowsChangesToPods(t *testing.T) {
	const name = "app-1"
	before := Of(sharedDemo(t), Options{}).Node(name)
	first := before.Order.Candidates[0]
	// change edits a new copy of the demo, and returns the node's view and the headroom that it gained.
	change := func(edit func(*snapshot.Snapshot)) (*View, int64) {
		snap := sharedDemo(t)
		edit(snap)
		snap.Sort()
		after := Of(snap, Options{}).Node(name)
		return after, *after.Focus().Headroom - *before.Focus().Headroom
	}

	after, gain := change(func(snap *snapshot.Snapshot) {
		snap.Pods = slices.DeleteFunc(snap.Pods, func(pod *snapshot.Pod) bool { return pod.Ref() == first.Pod.Ref() })
		addUsage(snap.Node(name), -first.Usage)
	})
	if gain != first.Usage || after.EvictedFirst().Ref() != before.Order.Candidates[1].Pod.Ref() {
		t.Errorf("removing %d bytes gained %d, and left %s first", first.Usage, gain, after.EvictedFirst().Key())
	}

	after, gain = change(func(snap *snapshot.Snapshot) {
		pod := &snapshot.Pod{Namespace: "default", Name: "large", UID: "large", Node: name, Priority: -100, Phase: corev1.PodRunning}
		snap.Pods = append(snap.Pods, pod)
		node := snap.Node(name)
		node.Summary.Pods = append(node.Summary.Pods, snapshot.PodStats{UID: pod.UID, WorkingSet: new(300 * mi)})
		addUsage(node, 300*mi)
	})
	if gain != -300*mi || after.State != report.Evicting || after.EvictedFirst().Name != "large" {
		t.Errorf("adding 300Mi gained %d: %s, with %s first", gain, after.State, after.EvictedFirst().Key())
	}

	after, _ = change(func(snap *snapshot.Snapshot) {
		node := snap.Node(name)
		addUsage(node, *node.Summary.Node.Available)
	})
	if after.State != report.Evicting {
		t.Errorf("a node with no memory available is %s", after.State)
	}

	after, gain = change(func(snap *snapshot.Snapshot) {
		pod := snap.Pod(first.Pod.Ref())
		pod.Containers = slices.Clone(pod.Containers)
		pod.Containers[0].Requests.Memory = 2 * first.Usage
	})
	i := slices.IndexFunc(after.Order.Candidates, func(c eviction.Candidate) bool { return c.Pod.Ref() == first.Pod.Ref() })
	if resized := after.Order.Candidates[i]; gain != 0 || resized.Group() != eviction.WithinRequest {
		t.Errorf("raising the request gained %d, and the pod is %+v", gain, resized)
	}
}

// The demo's QoS classes were set by a real API server.
func TestComputedQOSMatchesTheAPIServer(t *testing.T) {
	for _, pod := range sharedDemo(t).Pods {
		if got := pod.ComputeQOS(); got != pod.QOS {
			t.Errorf("%s: %s, and the API server said %s", pod.Key(), got, pod.QOS)
		}
	}
}
