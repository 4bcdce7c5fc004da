package nodeview

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// ruleGaps says where the figures, however well they were read, do not settle what the kubelet does.
func ruleGaps(f facts, focus *Gauge) []message.Message {
	switch {
	case focus.Resource == eviction.PIDs && focus.Known():
		return []message.Message{message.Remark("pids-lower-bound", "pods count processes and the node counts threads, "+
			"so what an eviction frees is a lower bound: a turn may come later, and fewer pods may go")}
	case focus.Resource != eviction.Memory:
		return nil
	case f.node.Windows() && !f.rules.CommitMemory:
		return f.caveat("windows-unsupported", "memory eviction is not supported on Windows before 1.31: "+
			"the kubelet does not watch commit memory, so allocations can fail while it shows headroom")
	case f.rules.AllocatedPodLevel && slices.ContainsFunc(f.pods, lacksAllocation):
		return f.caveat("allocation-unknown", "a pod with pod-level resources has a resize pending, "+
			"and what it was granted is unknown; it is ranked by its spec, and may go sooner or later")
	}
	return nil
}

// lacksAllocation is true of a pod that an older release saved during a resize.
func lacksAllocation(pod *snapshot.Pod) bool {
	pending := pod.Condition(corev1.PodResizePending).Status == corev1.ConditionTrue
	return pending && pod.PodLevel != nil && pod.PodLevelAllocated == nil
}
