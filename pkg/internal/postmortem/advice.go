package postmortem

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/paste"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

func (v *verdict) withinRequest() bool {
	usage := v.death.UsageBytes
	request := v.death.RequestBytes
	return usage != nil && request != nil && *usage <= *request
}

func (v *verdict) overRequest() bool { return v.death.UsageBytes != nil && !v.withinRequest() }

// mostUsed is the most that the whole pod can have used. It needs a known usage.
func (v *verdict) mostUsed() int64 { return *v.death.UsageBytes + v.unblamedRequests }

// correction says what is true where an eviction message misleads, or returns "".
func (v *verdict) correction() string {
	death := &v.death
	rankedByRequest := death.Cause == report.CauseMemoryPressure || (death.Cause == report.CauseDiskPressure && v.inBytes())
	switch {
	case !rankedByRequest || v.overRequest():
		return ""
	case death.UsageBytes == nil:
		return "no container is blamed: the pod was within its request, had not started, or held its share in a volume"
	case v.podLevel:
		return "the message speaks of larger consumption, but the pod was within its pod-level request"
	}
	ranking := fmt.Sprintf("the message blames container %s, but the kubelet ranks by the whole pod's request of %s",
		death.Container, units.Bytes(*death.RequestBytes))
	if v.mostUsed() > *death.RequestBytes {
		return ranking + ", which the pod may not have passed"
	}
	return ranking + ", and the pod was within that"
}

// remedy says what to change.
func (v *verdict) remedy(aim paste.Aim) string {
	death := &v.death
	switch death.Cause {
	case report.CauseMemoryPressure:
		if v.overRequest() {
			return "request " + roomFor(v.mostUsed()) + " or more of memory to move it back. " +
				"That usage can be 30s old, and the pod that grew may be another"
		}
		return "find the pod that filled the node, and limit it; a higher priority moves this one back"
	case report.CauseDiskPressure:
		if v.overRequest() {
			return "request " + roomFor(*death.UsageBytes) + " of ephemeral-storage, or write less to logs and scratch space"
		}
		return "find what filled the disk with '" + aim.Headroom("pods", "-A", "--resource", "disk") + "' (or inodes), " +
			"or give the node a larger one"
	case report.CausePIDPressure:
		return "find the pod that forks with '" + aim.Headroom("pods", "-A", "--resource", "pids") + "', " +
			"and set the kubelet's podPidsLimit"
	case report.CauseStorageLimit:
		if v.emptyDir != "" {
			return "raise the sizeLimit of emptyDir " + v.emptyDir + ", or write less to it"
		}
		return "raise its ephemeral-storage limit, or write less to logs and scratch space"
	case report.CauseRefusedUnderPressure:
		return "clear the node's pressure, which lingers 5m by default; a DaemonSet, nodeName or toleration sent the pod there"
	case report.CauseDidNotFit:
		return "lower its request, or let the scheduler choose the node; the kubelet counts requests here, not usage"
	case report.CauseOOMKilled:
		if death.LimitBytes != nil {
			return "raise the memory limit, say to " + roomFor(*death.LimitBytes) + ", or find why it grows"
		}
		return "raise the container's memory limit, or find why it grows"
	case report.CauseNodeOOM:
		return "limit the pod that grew, and give the kubelet a larger eviction-hard margin so that it acts before the kernel"
	case report.CausePreempted:
		return "give it a priority no lower than the preemptor's, or add capacity"
	case report.CausePreemptedByKubelet:
		return "leave room on the node for its static and critical pods"
	case report.CauseNodeLost:
		return "look at the node, not the pod; spread replicas over nodes and zones"
	case report.CauseEvictionAPI:
		return "a drain, an autoscaler or a descheduler asked for it; a PodDisruptionBudget paces those"
	case report.CauseNodeShutdown:
		return "the node was shut down or reclaimed; spread replicas, or keep this one off spot nodes"
	}
	pod := []string{cmp.Or(paste.Name(death.Metadata.Name), "POD"), "-n", cmp.Or(death.Metadata.Namespace, "NAMESPACE")}
	logs := aim.Look(slices.Concat([]string{"logs", "--previous"}, pod)...)
	describe := aim.Look(slices.Concat([]string{"describe", "pod"}, pod)...)
	return "look at '" + logs + "' and '" + describe + "'"
}

// roomFor words an amount that holds this many bytes with some to spare.
func roomFor(bytes int64) string { return units.Exact(eviction.SuggestRequest(bytes)) }
