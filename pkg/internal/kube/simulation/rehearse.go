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

// manyNodes is the most on which a rehearsal replaces a DaemonSet's pods one by one. Its nodes do not bear on each other.
const manyNodes = 100

// Unchanged returns the change that rolls a workload out as it is, to be edited. Where only its pods are known,
// the newest stands in for its template. It returns false if there is no such workload.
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
		change.Workload.Strategy = hurried(w.spec.Strategy)
	}
	return change, true
}

// templateOf takes off what a controller gives each of its pods.
func templateOf(pod *snapshot.Pod) *snapshot.Template {
	template := pod.Unresized().AsTemplate()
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

func hurried(strategy snapshot.Strategy) snapshot.Strategy {
	quarter := new(intstr.FromString("25%"))
	if scaled(strategy.MaxSurge, intstr.FromInt32(0), manyNodes, roundUp) > 0 {
		strategy.MaxSurge = quarter
	} else {
		strategy.MaxUnavailable = quarter
	}
	return strategy
}

// Pace is how a user runs a list of commands.
type Pace int

const (
	// AtOnce is all of them pasted together.
	AtOnce Pace = iota
	// InTurn waits for each rollout to finish.
	InTurn
)

// RollOut is Apply after a user has deleted some pods. It looks at no more nodes than the scheduler does.
func (c *ControlPlane) RollOut(deleted []*snapshot.Pod, changes []Change, pace Pace) *Result {
	return c.play(true, func(r *run) {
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
