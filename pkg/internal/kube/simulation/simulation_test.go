package simulation

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"pgregory.net/rapid"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/nodelifecycle"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/test/seeded"
)

const nodeMemory = 100

func drawWorkload(t *rapid.T, name string) snapshot.Workload {
	kind := rapid.SampledFrom([]string{"Deployment", "StatefulSet", "DaemonSet", "Job"}).Draw(t, "kind")
	w := snapshot.Workload{Kind: kind, Namespace: "n", Name: name, Revision: "1"}
	switch kind {
	case "StatefulSet":
		w.Stateful = &snapshot.Stateful{Parallel: rapid.Bool().Draw(t, "parallel")}
	case "Job":
		w.Job = &snapshot.Job{}
	}
	return redraw(t, w)
}

// redraw gives a workload another template and size.
func redraw(t *rapid.T, w snapshot.Workload) snapshot.Workload {
	own := labels.Set{"app": w.Name}
	memory := snapshot.Resources{Memory: rapid.Int64Range(5, 60).Draw(t, "memory")}
	w.Replicas = rapid.Int32Range(1, 5).Draw(t, "replicas")
	w.Template = &snapshot.Template{
		Labels:        own,
		PriorityClass: rapid.SampledFrom([]string{"", "high"}).Draw(t, "class"),
		Containers:    []snapshot.ContainerTemplate{{Name: "c", Requests: memory.List()}},
	}
	if rapid.Bool().Draw(t, "apart") {
		terms := []corev1.PodAffinityTerm{{TopologyKey: corev1.LabelHostname, LabelSelector: &metav1.LabelSelector{MatchLabels: own}}}
		apart := &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}
		w.Template.Placement.Affinity = &corev1.Affinity{PodAntiAffinity: apart}
	}
	return w
}

// drawCluster returns a cluster on which some workloads have been installed, and those workloads.
func drawCluster(t *rapid.T) (*snapshot.Snapshot, []snapshot.Workload) {
	policies := &snapshot.Policies{PriorityClasses: []snapshot.PriorityClass{{Name: "high", Value: 10}}}
	snap := &snapshot.Snapshot{TakenAt: time.Unix(1e9, 0), Policies: policies}
	for i := range rapid.IntRange(2, 4).Draw(t, "nodes") {
		name := fmt.Sprint("n", i)
		snap.Nodes = append(snap.Nodes, &snapshot.Node{
			Name: name, Labels: labels.Set{corev1.LabelHostname: name},
			Allocatable: snapshot.Resources{Memory: nodeMemory, Other: map[corev1.ResourceName]int64{"pods": 20}},
			Conditions:  []snapshot.Condition{{Type: "Ready", Status: "True"}},
		})
	}
	var workloads []snapshot.Workload
	var changes []Change
	for i := range rapid.IntRange(1, 4).Draw(t, "workloads") {
		workloads = append(workloads, drawWorkload(t, fmt.Sprint("w", i)))
		changes = append(changes, Change{Workload: workloads[i]})
	}
	for _, p := range New(snap, snapshot.Policies{}).Apply(changes).Pods {
		if p.State == Ready || p.State == Pending {
			pod := *p.Spec
			pod.Node, pod.Ready = p.Node, p.State == Ready
			if pod.Ready {
				pod.Phase = corev1.PodRunning
			}
			snap.Pods = append(snap.Pods, &pod)
		}
	}
	snap.Sort()
	return snap, workloads
}

func describe(result *Result) string {
	var text strings.Builder
	for _, p := range result.Pods {
		fmt.Fprintln(&text, p.Spec.Name, p.State, p.Node, len(p.Victims))
	}
	for _, w := range result.Workloads {
		fmt.Fprintln(&text, w.Subject, w.ReadyBefore, w.LeastReady, w.Ready, w.Pending)
	}
	return text.String()
}

func requireInvariants(t *rapid.T, snap *snapshot.Snapshot, result *Result) {
	used := map[string]int64{}
	for _, pod := range snap.Pods {
		used[pod.Node] += pod.Reserves(corev1.ResourceMemory)
	}
	for _, move := range result.Moves {
		used[move.Pod.Node] += int64(2*oneIf(move.Arrives)-1) * move.Pod.Request.Memory
		if used[move.Pod.Node] > nodeMemory {
			t.Fatalf("%s overfills %s", move.Pod.Spec.Name, move.Pod.Node)
		}
	}
	for _, p := range result.Pods {
		if p.Deletion != nil && p.State < Terminating {
			t.Fatalf("%s is deleted, but is not terminating", p.Spec.Name)
		}
		if slices.ContainsFunc(p.Victims, func(victim *Pod) bool { return victim.Spec.Priority >= p.Spec.Priority }) {
			t.Fatalf("%s preempts a pod without a lower priority", p.Spec.Name)
		}
	}
	if result.HitPodLimit {
		t.Fatal("the simulation did not reach a stable state")
	}
}

func TestSimulationsKeepInvariantsAndAreUndone(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		snap, workloads := drawCluster(t)
		var changes []Change
		for _, w := range workloads {
			changes = append(changes, Change{Workload: redraw(t, w)})
		}
		loss := NodeFailure{Nodes: snap.Nodes[:1], Deleted: rapid.Bool().Draw(t, "deleted"), Timings: nodelifecycle.DefaultTimings()}
		used := New(snap, snapshot.Policies{})
		for _, simulate := range []func(*ControlPlane) *Result{
			func(c *ControlPlane) *Result { return c.Upgrade(snap.Nodes, 1) },
			func(c *ControlPlane) *Result { return c.FailNodes(loss, true) },
			func(c *ControlPlane) *Result { return c.Apply(changes) },
			func(c *ControlPlane) *Result { return c.Drain(snap.Nodes[1:2], true) },
		} {
			result := simulate(used)
			if fresh := describe(simulate(New(snap, snapshot.Policies{}))); describe(result) != fresh {
				t.Fatalf("after other simulations:\n%s\nand on a fresh copy:\n%s", describe(result), fresh)
			}
			for _, each := range append(used.RandomOrders(result, func() *Result { return simulate(used) }), result) {
				requireInvariants(t, snap, each)
			}
		}
	})
}

// On a cluster with room, a Deployment never has fewer than its replicas minus maxUnavailable, in any order of events.
func TestARolloutKeepsItsMinimum(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		replicas := rapid.IntRange(1, 12).Draw(t, "replicas")
		surge := intstr.FromInt(rapid.IntRange(0, 3).Draw(t, "surge"))
		unavailable := intstr.FromInt(rapid.IntRange(1-min(surge.IntValue(), 1), 3).Draw(t, "unavailable"))
		snap := &snapshot.Snapshot{Nodes: []*snapshot.Node{{
			Name: "n", Allocatable: snapshot.Resources{Other: map[corev1.ResourceName]int64{"pods": 50}},
		}}}
		for i := range replicas {
			snap.Pods = append(snap.Pods, &snapshot.Pod{
				Name: fmt.Sprint("a-1-", i), Node: "n", Ready: true,
				Owner: snapshot.Owner{Kind: "ReplicaSet", Name: "a-1"}, Labels: labels.Set{"pod-template-hash": "1"},
			})
		}
		changes := []Change{{KeepsReplicas: true, Workload: snapshot.Workload{
			Kind: "Deployment", Name: "a", Template: &snapshot.Template{},
			Strategy: snapshot.Strategy{MaxSurge: &surge, MaxUnavailable: &unavailable},
		}}}
		c := New(snap, snapshot.Policies{})
		defaultOrder := c.Apply(changes)
		for _, result := range append(c.RandomOrders(defaultOrder, func() *Result { return c.Apply(changes) }), defaultOrder) {
			w := result.Workloads[0]
			stale := slices.ContainsFunc(w.After, func(p *Pod) bool { return !p.New })
			if w.LeastReady != max(replicas-unavailable.IntValue(), 0) || w.Ready != replicas || stale {
				t.Fatalf("got:\n%s", describe(result))
			}
		}
	})
}

// A mesh adds its proxy to each pod as it is created, so a rollout needs room for the proxy too.
func TestNewPodsGetWhatAWebhookGaveTheRunningOnes(t *testing.T) {
	for proxy, wanted := range map[int64]State{10: Ready, 30: Pending} {
		app := snapshot.Resources{Memory: 30}
		template := &snapshot.Template{Containers: []snapshot.ContainerTemplate{{Name: "app", Requests: app.List()}}}
		deployment := snapshot.Workload{Kind: "Deployment", Name: "a", Replicas: 1, Revision: "1", Template: template}
		set := snapshot.Workload{Kind: "ReplicaSet", Name: "a-1", Replicas: 1, Revision: "1", Template: template}
		set.Owner = snapshot.Owner{Kind: "Deployment", Name: "a"}
		snap := &snapshot.Snapshot{
			Policies: &snapshot.Policies{Workloads: []snapshot.Workload{deployment, set}},
			Nodes: []*snapshot.Node{{
				Name: "n", Allocatable: snapshot.Resources{Memory: nodeMemory, Other: map[corev1.ResourceName]int64{"pods": 5}},
			}},
			Pods: []*snapshot.Pod{{
				Name: "a-1-x", Node: "n", Ready: true, Owner: snapshot.Owner{Kind: "ReplicaSet", Name: "a-1"},
				Containers: []snapshot.Container{{Name: "app", Requests: app}, {Name: "proxy", Requests: snapshot.Resources{Memory: proxy}}},
			}},
		}
		result := New(snap, snapshot.Policies{}).Apply([]Change{{Workload: deployment}})
		made := result.Pods[slices.IndexFunc(result.Pods, func(p *Pod) bool { return p.New })]
		if made.State != wanted || made.Request.Memory != app.Memory+proxy {
			t.Errorf("with a proxy of %d:\n%s", proxy, describe(result))
		}
	}
}
