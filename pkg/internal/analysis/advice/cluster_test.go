package advice

import (
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const (
	mi        = units.Mi
	namespace = "shop"
	// Each node has these beyond its allocatable, in MiB.
	threshold, reserved = 500, 300
)

var now = time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC)

// app is a Deployment with one container. Sizes are in MiB, and zero is not set.
type app struct {
	name                 string
	request, limit, uses int64
	// on has a node's number for each replica.
	on       []int
	priority int32
}

func memory(mib int64) corev1.ResourceList {
	if mib == 0 {
		return nil
	}
	return corev1.ResourceList{corev1.ResourceMemory: *resource.NewQuantity(mib*mi, resource.BinarySI)}
}

func clusterOf(allocatables []int64, apps ...app) *snapshot.Snapshot {
	snap := &snapshot.Snapshot{TakenAt: now, ServerVersion: "v1.34.3", Policies: &snapshot.Policies{}}
	snap.Policies.Namespaces = []snapshot.Namespace{{Name: namespace}}
	snap.Policies.ServiceAccounts = []snapshot.ServiceAccount{{Namespace: namespace, Name: "default"}}
	snap.Policies.PriorityClasses = []snapshot.PriorityClass{{Name: "p0"}, {Name: "p1000", Value: 1000}}
	for i, allocatable := range allocatables {
		node := &snapshot.Node{Name: fmt.Sprint("n", i), KubeletVersion: "v1.34.3"}
		node.Capacity = snapshot.Resources{Memory: (allocatable + threshold + reserved) * mi}
		node.Allocatable = snapshot.Resources{Memory: allocatable * mi}
		node.Allocatable.Set(corev1.ResourcePods, 110)
		node.Conditions = []snapshot.Condition{{Type: "Ready", Status: corev1.ConditionTrue}}
		node.Config = &snapshot.KubeletConfig{
			EvictionHard:           map[snapshot.Signal]snapshot.Setting{"memory.available": snapshot.Setting(units.Exact(threshold * mi))},
			KubeReserved:           map[corev1.ResourceName]snapshot.Setting{"memory": snapshot.Setting(units.Exact(reserved * mi))},
			EnforceNodeAllocatable: []string{"pods"},
		}
		node.Summary = &snapshot.Summary{
			Node:       &snapshot.Memory{Time: now, Available: new(node.Capacity.Memory - 200*mi), WorkingSet: new(200 * mi)},
			PodsCgroup: &snapshot.Memory{Time: now, Available: new((allocatable + threshold) * mi), WorkingSet: new(int64)},
		}
		snap.Nodes = append(snap.Nodes, node)
	}
	for _, each := range apps {
		each.addTo(snap)
	}
	snap.Sort()
	return snap
}

func (a app) addTo(snap *snapshot.Snapshot) {
	const hash = "5d4f8b7c9"
	created := metav1.NewTime(now.Add(-24 * time.Hour))
	ownedBy := func(kind, name string) []metav1.OwnerReference {
		return []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: kind, Name: name, Controller: new(true)}}
	}
	template := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": a.name}}}
	template.Spec.PriorityClassName = fmt.Sprint("p", a.priority)
	resources := corev1.ResourceRequirements{Requests: memory(a.request), Limits: memory(a.limit)}
	template.Spec.Containers = []corev1.Container{{Name: "app", Resources: resources}}
	selector := &metav1.LabelSelector{MatchLabels: template.Labels}
	replicas := new(int32(len(a.on)))

	deployment := appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: a.name, CreationTimestamp: created}}
	deployment.Spec = appsv1.DeploymentSpec{Replicas: replicas, Selector: selector, Template: template}
	template.Labels = map[string]string{"app": a.name, appsv1.DefaultDeploymentUniqueLabelKey: hash}
	set := appsv1.ReplicaSet{ObjectMeta: deployment.ObjectMeta, Spec: appsv1.ReplicaSetSpec{Replicas: replicas, Selector: selector, Template: template}}
	set.Name, set.Labels, set.OwnerReferences = a.name+"-"+hash, template.Labels, ownedBy("Deployment", a.name)
	snap.Policies.Workloads = append(snap.Policies.Workloads, snapshot.NewDeployment(&deployment), snapshot.NewReplicaSet(&set))

	for i, number := range a.on {
		node := snap.Nodes[number]
		pod := corev1.Pod{ObjectMeta: set.ObjectMeta, Spec: template.Spec}
		pod.Name, pod.OwnerReferences = fmt.Sprintf("%s-%05d", set.Name, i), ownedBy("ReplicaSet", set.Name)
		pod.UID, pod.Spec.NodeName, pod.Spec.Priority = types.UID(pod.Name), node.Name, &a.priority
		pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, StartTime: &created}
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		running := corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: created}}
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "app", State: running, Ready: true}}
		snap.Pods = append(snap.Pods, snapshot.NewPod(&pod))

		used := a.uses * mi
		stats := snapshot.PodStats{UID: pod.UID, WorkingSet: &used, Containers: []snapshot.ContainerStats{{Name: "app", WorkingSet: &used}}}
		node.Summary.Pods = append(node.Summary.Pods, stats)
		for _, cgroup := range []*snapshot.Memory{node.Summary.Node, node.Summary.PodsCgroup} {
			*cgroup.WorkingSet += used
			*cgroup.Available -= used
		}
	}
}

// grow adds to the usage of a pod on the first node.
func grow(snap *snapshot.Snapshot, pod string, mib int64) {
	summary := snap.Nodes[0].Summary
	for _, stats := range summary.Pods {
		if string(stats.UID) == pod {
			*stats.WorkingSet += mib * mi // Its container shares this value.
		}
	}
	for _, cgroup := range []*snapshot.Memory{summary.Node, summary.PodsCgroup} {
		*cgroup.WorkingSet += mib * mi
		*cgroup.Available -= mib * mi
	}
}

// leaksIn returns a history in which each named pod was steady at 40Mi for ten minutes, and then grew for twenty minutes to its usage now.
// Every other pod has always used what it does now.
func leaksIn(snap *snapshot.Snapshot, pods ...string) History {
	history := History{Window: time.Hour, Covered: time.Hour}
	views := nodeview.Of(snap, nodeview.Options{})
	for _, pod := range snap.Pods {
		used := *views.Node(pod.Node).Pod(pod).Usage.WorkingSet
		before := used
		if slices.Contains(pods, pod.Name) {
			before = 40 * mi
		}
		curve := curveOf(pod.Name, pod.Node)
		for ago := int64(60); ago >= 0; ago-- {
			curve.Spans = append(curve.Spans, snapshot.Measurement(now.Add(-time.Duration(ago)*30*time.Second), used-(used-before)*min(ago, 40)/40))
		}
		history.Curves = append(history.Curves, curve)
	}
	return history
}

func curveOf(pod, node string) snapshot.Curve {
	return snapshot.Curve{Consumer: snapshot.Consumer{Node: node, Resource: snapshot.MemoryResource, Namespace: namespace, Pod: pod}}
}

// leaksFromTheStart returns a history in which the first replica of each named app has grown for two hours, and was never seen healthy.
func leaksFromTheStart(snap *snapshot.Snapshot, apps ...string) History {
	history := leaksIn(snap)
	for i := range history.Curves {
		if curve := &history.Curves[i]; slices.ContainsFunc(apps, func(app string) bool { return firstPodOf(app) == curve.Pod }) {
			used := curve.Spans[0].High
			curve.Spans = nil
			for ago := int64(120); ago >= 0; ago-- {
				curve.Spans = append(curve.Spans, snapshot.Measurement(now.Add(-time.Duration(ago)*time.Minute), used-used*ago/130))
			}
		}
	}
	return history
}

// firstPodOf names the first replica of an app.
func firstPodOf(name string) string { return name + "-5d4f8b7c9-00000" }

// planForLeaks plans with a history in which the first replica of each named app leaks.
func planForLeaks(t failer, snap *snapshot.Snapshot, apps ...string) *report.Plan {
	var pods []string
	for _, name := range apps {
		pods = append(pods, firstPodOf(name))
	}
	return planOf(t, snap, leaksIn(snap, pods...))
}

type failer interface{ Fatal(...any) }

func planOf(t failer, snap *snapshot.Snapshot, history History) *report.Plan {
	plan, err := New(nodeview.Of(snap, nodeview.Options{}), history).Plan(Scope{Pods: snapshot.PodQuery{Namespace: namespace}})
	if err != nil {
		t.Fatal(err)
	}
	return plan
}
