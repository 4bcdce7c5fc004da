package advice

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

func TestWhatAPoolIsTold(t *testing.T) {
	const capacity = 4000 + threshold + reserved
	const sameHard = "evictionHard:\n  memory.available: 500Mi\n"
	daemons := func(mib int64) func(*snapshot.Node) {
		return func(node *snapshot.Node) {
			node.Summary.Node.WorkingSet, node.Summary.Node.Available = new(mib*mi), new((capacity-mib)*mi)
		}
	}
	for name, c := range map[string]struct {
		change      func(*snapshot.Node)
		fragment    string
		allocatable int64
	}{
		"daemons within their reservation": {change: daemons(reserved)},
		"large ones get a quarter more": {
			change: daemons(640), fragment: sameHard + "kubeReserved:\n  memory: 800Mi\n", allocatable: capacity - threshold - 800,
		},
		// The lab's used 47Mi, and 69Mi on the next boot.
		"small ones get room to drift": {
			change: func(node *snapshot.Node) {
				daemons(47)(node)
				node.Config.KubeReserved = nil
			},
			fragment: sameHard + "kubeReserved:\n  memory: 112Mi\n", allocatable: capacity - threshold - 112,
		},
		"the reservation that is in use is raised": {
			change: func(node *snapshot.Node) {
				daemons(640)(node)
				node.Config.KubeReserved = nil
				node.Config.SystemReserved = map[corev1.ResourceName]snapshot.Setting{"cpu": "100m", "memory": "300Mi"}
			},
			fragment: sameHard + "systemReserved:\n  cpu: 100m\n  memory: 800Mi\n", allocatable: capacity - threshold - 800,
		},
		"a new threshold keeps the others": {
			change: func(node *snapshot.Node) {
				node.Config.EvictionHard = map[snapshot.Signal]snapshot.Setting{"nodefs.available": "7%"}
			},
			fragment: sameHard + "  nodefs.available: 7%\n", allocatable: capacity - reserved - 500,
		},
		"a reservation that makes it tight brings the threshold along": {
			change: func(node *snapshot.Node) {
				daemons(640 + 3500)(node)
				node.Summary.PodsCgroup.WorkingSet, node.Summary.PodsCgroup.Available = new(3500*mi), new((capacity-reserved-3500)*mi)
				node.Config.EvictionHard = map[snapshot.Signal]snapshot.Setting{"memory.available": "100Mi"}
				node.Allocatable.Memory = (capacity - reserved - 100) * mi
			},
			fragment: sameHard + "kubeReserved:\n  memory: 800Mi\n", allocatable: capacity - 500 - 800,
		},
		"hugepages leave allocatable once": {
			change:      func(node *snapshot.Node) { node.Capacity.Set("hugepages-2Mi", 1024*mi) },
			fragment:    sameHard + "evictionSoft:\n  memory.available: 1524Mi\nevictionSoftGracePeriod:\n  memory.available: 0s\n",
			allocatable: capacity - reserved - threshold - 1024,
		},
	} {
		t.Run(name, func(t *testing.T) {
			snap := clusterOf([]int64{4000})
			c.change(snap.Nodes[0])
			plan, err := New(nodeview.Of(snap, nodeview.Options{}), History{}).Plan(Scope{})
			if err != nil {
				t.Fatal(err)
			}
			var fragment string
			var allocatable int64
			for _, change := range plan.Items {
				fragment, allocatable = change.Pool.KubeletConfig, change.Pool.AllocatableAfterBytes
			}
			if c.fragment != "" {
				c.fragment = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n" + c.fragment
			}
			if fragment != c.fragment || allocatable != c.allocatable*mi {
				t.Errorf("got %dMi with\n%s\nwant %dMi with\n%s", allocatable/mi, fragment, c.allocatable, c.fragment)
			}
		})
	}
}

func TestAPoolIsNeverToldToReserveAllThatItHas(t *testing.T) {
	snap := clusterOf([]int64{1000})
	node := snap.Nodes[0]
	node.Summary.Node.WorkingSet, node.Summary.Node.Available = new(node.Capacity.Memory-(threshold+50)*mi), new((threshold+50)*mi)
	plan, err := New(nodeview.Of(snap, nodeview.Options{}), History{}).Plan(Scope{})
	if err != nil {
		t.Fatal(err)
	}
	if len(plan.Items) != 1 || plan.Items[0].Change != report.ChangeCapacity || plan.Items[0].Pool != nil {
		t.Errorf("got %+v, want a shortage with no settings", plan.Items)
	}
}

// On the lab, the memory of evicted pods was counted outside the pods for five minutes, and the plan reserved that for good.
func TestAReservationRestsOnLastingUsage(t *testing.T) {
	for steps, isRaised := range map[int]bool{8: false, 30: true} {
		snap := clusterOf([]int64{4000})
		history := History{NodeUsage: &snapshot.NodeHistory{Steps: map[string][]snapshot.Step{"n0": make([]snapshot.Step, 60)}}}
		for i := range history.NodeUsage.Steps["n0"] {
			step := &history.NodeUsage.Steps["n0"][i]
			step.Pods.Sample, step.Usage.Sample = snapshot.Sample{Time: now, Bytes: 1000 * mi}, snapshot.Sample{Time: now, Bytes: 1200 * mi}
			if i < steps {
				step.Usage.Bytes = 1600 * mi
			}
		}
		plan, err := New(nodeview.Of(snap, nodeview.Options{}), history).Plan(Scope{})
		if err != nil || (len(plan.Items) > 0) != isRaised {
			t.Errorf("with 600Mi outside the pods in %d of 60 steps, got %q and the error %v", steps, outline(plan), err)
		}
	}
}
