package postmortem

import (
	"fmt"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// finish adds what is true where the message misleads, and what to change.
func (d *death) finish() report.Death {
	pressure := d.Cause == report.CauseMemoryPressure || d.Cause == report.CauseDiskPressure && d.inBytes()
	within := d.UsageBytes != nil && d.RequestBytes != nil && *d.UsageBytes <= *d.RequestBytes
	switch {
	case !pressure:
	case within && d.podLevel:
		d.Correction = "the message speaks of larger consumption, but the pod was within its pod-level request"
	case within && *d.UsageBytes+d.unblamed > *d.RequestBytes:
		d.Correction = fmt.Sprintf("the message blames container %s, but the kubelet ranks by the whole pod's request of %s, which the pod may not have passed",
			d.Container, units.Bytes(*d.RequestBytes))
	case within:
		d.Correction = fmt.Sprintf("the message blames container %s, but the kubelet ranks by the whole pod's request of %s, and the pod was within that",
			d.Container, units.Bytes(*d.RequestBytes))
	case d.UsageBytes == nil:
		d.Correction = "no container is blamed: the pod was within its request, had not started, or held its share in a volume"
	}
	d.Remedy = d.remedy(d.UsageBytes != nil && !within)
	return d.Death
}

func (d *death) remedy(overRequest bool) string {
	switch d.Cause {
	case report.CauseMemoryPressure:
		if overRequest {
			return "request " + units.Exact(eviction.SuggestRequest(*d.UsageBytes+d.unblamed)) + " or more of memory to move it back. That usage can be 30s old, and the pod that grew may be another"
		}
		return "find the pod that filled the node, and limit it; a higher priority moves this one back"
	case report.CauseDiskPressure:
		if overRequest {
			return "request " + units.Exact(eviction.SuggestRequest(*d.UsageBytes)) + " of ephemeral-storage, or write less to logs and scratch space"
		}
		return "find what filled the disk with 'kubectl headroom pods -A --resource disk' (or inodes), or give the node a larger one"
	case report.CausePIDPressure:
		return "find the pod that forks with 'kubectl headroom pods -A --resource pids', and set the kubelet's podPidsLimit"
	case report.CauseStorageLimit:
		if d.volume != "" {
			return "raise the sizeLimit of emptyDir " + d.volume + ", or write less to it"
		}
		return "raise its ephemeral-storage limit, or write less to logs and scratch space"
	case report.CauseRefusedUnderPressure:
		return "clear the node's pressure, which lingers 5m by default; a DaemonSet, nodeName or toleration sent the pod there"
	case report.CauseDidNotFit:
		return "lower its request, or let the scheduler choose the node; the kubelet counts requests here, not usage"
	case report.CauseOOMKilled:
		if d.LimitBytes != nil {
			return "raise the memory limit, say to " + units.Exact(eviction.SuggestRequest(*d.LimitBytes)) + ", or find why it grows"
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
	return "look at 'kubectl logs --previous' and 'kubectl describe pod'"
}
