package simulation

import (
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// manyNodes is the largest cluster in which Unchanged keeps a DaemonSet's update strategy. In larger clusters, pods are replaced in
// bigger batches to save time. The outcome is the same, because a DaemonSet's nodes do not affect each other.
const manyNodes = 100

// Unchanged returns a Change that rolls out a workload with its current spec, for the caller to edit.
// If only the workload's pods are known, the template is copied from the newest pod. It returns false if there is no such workload.
func (c *ControlPlane) Unchanged(subject snapshot.Subject) (Change, bool) {
	w := c.workloads[subject]
	if w == nil || w.inferred && len(w.pods) == 0 {
		return Change{}, false
	}
	change := Change{Workload: *w.spec, KeepsReplicas: true, sameNodes: w.inferred}
	if w.inferred {
		newest := slices.MaxFunc(w.pods, func(a, b *pod) int { return a.info.Pod.Created.Compare(b.info.Pod.Created) })
		change.Workload.Template = templateOf(newest.info.Pod)
	}
	if subject.Kind == snapshot.KindDaemonSet && len(c.cluster.Nodes) > manyNodes {
		change.Workload.Strategy = withLargerBatches(w.spec.Strategy)
	}
	return change, true
}

// templateOf turns a pod back into a template, by removing the labels and the node affinity that its controller added.
func templateOf(pod *snapshot.Pod) *snapshot.Template {
	template := pod.BeforeResize().AsTemplate()
	template.Labels = maps.Clone(template.Labels)
	for _, label := range []string{
		appsv1.DefaultDeploymentUniqueLabelKey, appsv1.ControllerRevisionHashLabelKey, appsv1.StatefulSetPodNameLabel, appsv1.PodIndexLabel,
	} {
		delete(template.Labels, label)
	}
	if pod.Owner.Kind == snapshot.KindDaemonSet {
		affinity := ptr.Deref(template.Placement.Affinity, corev1.Affinity{})
		affinity.NodeAffinity = nil
		template.Placement.Affinity = &affinity
	}
	return template
}

func withLargerBatches(strategy snapshot.Strategy) snapshot.Strategy {
	quarter := new(intstr.FromString("25%"))
	if scaled(strategy.MaxSurge, intstr.FromInt32(0), manyNodes, roundUp) > 0 {
		strategy.MaxSurge = quarter
	} else {
		strategy.MaxUnavailable = quarter
	}
	return strategy
}

// Pace says whether the user waits between the commands of a list.
type Pace int

const (
	// AtOnce runs all commands without waiting.
	AtOnce Pace = iota
	// InTurn waits for each rollout to finish.
	InTurn
)

// RollOut deletes some pods, and then applies the changes. Unlike Apply, it examines no more nodes than the real scheduler does.
func (c *ControlPlane) RollOut(deleted []*snapshot.Pod, changes []Change, pace Pace) *Result {
	return c.simulate(true, func(r *run) {
		r.sampled = true
		r.pace = pace
		for _, spec := range deleted {
			for _, p := range c.workloadOf(SubjectOf(spec)).pods {
				if p.info.Pod.Ref() == spec.Ref() {
					r.delete(p, ByEviction)
				}
			}
			r.untilNextApply()
		}
		r.applyAll(changes)
	})
}
