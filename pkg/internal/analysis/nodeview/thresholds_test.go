package nodeview

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// reservingNode has 4096Mi, of which 1024Mi is reserved and 100Mi is the threshold. It uses 2600Mi, and its pods 2400Mi.
func reservingNode(podsLimit int64) *snapshot.Node {
	memory := func(limit, used int64) *snapshot.Memory {
		return &snapshot.Memory{Available: new(limit - used), WorkingSet: new(used)}
	}
	return &snapshot.Node{
		Name:        "n",
		Capacity:    snapshot.Resources{Memory: 4096 * mi},
		Allocatable: snapshot.Resources{Memory: 2972 * mi},
		Summary:     &snapshot.Summary{Node: memory(4096*mi, 2600*mi), PodsCgroup: memory(podsLimit, 2400*mi)},
	}
}

func viewAlone(node *snapshot.Node, pods ...*snapshot.Pod) *View {
	return Of(&snapshot.Snapshot{Nodes: []*snapshot.Node{node}, Pods: pods}, Options{}).Node(node.Name)
}

func TestReservedMemoryIsNotTakenForTheThreshold(t *testing.T) {
	enforced := viewAlone(reservingNode(3072 * mi))
	if gauge := enforced.Focus(); *gauge.Headroom != 572*mi || gauge.HeadroomLow != nil {
		t.Errorf("with pods enforced: got %d", *gauge.Headroom)
	}
	// The true headroom is 1396Mi. The threshold can be anything from nothing to the whole gap.
	free := viewAlone(reservingNode(4096 * mi))
	if gauge := free.Focus(); free.Thresholds.Policy != nil || *gauge.HeadroomLow != 372*mi || *gauge.Headroom != 1496*mi {
		t.Errorf("with pods not enforced: got %d to %d, by %q", *gauge.Room(), *gauge.Headroom, free.Thresholds.Origin)
	}
}

func TestContainerFSOnItsOwnDiskTakesTheThresholdsOfNodeFS(t *testing.T) {
	disk := func(capacity, percentFree int64) *snapshot.Filesystem {
		return &snapshot.Filesystem{Capacity: new(capacity * mi), Available: new(capacity * mi * percentFree / 100)}
	}
	root := disk(1000, 50)
	for name, c := range map[string]struct {
		images, layers *snapshot.Filesystem
		signals        int
		want           report.State
	}{
		"three disks":        {disk(2000, 50), disk(3000, 1), 3, report.Evicting},
		"images on the root": {root, disk(3000, 1), 3, report.Evicting},
		"between the two":    {disk(2000, 50), disk(3000, 20), 3, report.OK},
		"one disk":           {root, root, 2, report.OK},
	} {
		node := reservingNode(3072 * mi)
		node.Config = &snapshot.KubeletConfig{
			EvictionHard: map[eviction.Signal]snapshot.Setting{eviction.NodeFSAvailable: "10%", eviction.ImageFSAvailable: "30%"},
		}
		node.Summary.NodeFS, node.Summary.ImageFS, node.Summary.ContainerFS = root, c.images, c.layers
		if gauge := viewAlone(node).Gauge(eviction.Disk); gauge.State != c.want || len(gauge.Signals) != c.signals {
			t.Errorf("%s: %s, with %d signals", name, gauge.State, len(gauge.Signals))
		}
	}
}

func TestAResizeSavedWithoutItsAllocationIsNoted(t *testing.T) {
	node := reservingNode(3072 * mi)
	node.KubeletVersion = "v1.36.0"
	for _, allocated := range []*snapshot.Resources{nil, {Memory: 64 * mi}} {
		pod := &snapshot.Pod{
			Name: "p", Node: node.Name, PodLevel: &snapshot.Requirements{}, PodLevelAllocated: allocated,
			Conditions: []snapshot.Condition{{Type: string(corev1.PodResizePending), Status: corev1.ConditionTrue}},
		}
		saved := &snapshot.Snapshot{Nodes: []*snapshot.Node{node}, Pods: []*snapshot.Pod{pod}, Access: snapshot.Access{Replay: true}}
		noted := slices.ContainsFunc(Of(saved, Options{}).Node(node.Name).Notes, func(n message.Message) bool { return n.ID == "allocation-unknown" })
		if noted != (allocated == nil) {
			t.Errorf("with %v allocated: noted is %v", allocated, noted)
		}
	}
}
