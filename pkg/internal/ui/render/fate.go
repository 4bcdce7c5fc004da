package render

import (
	"cmp"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// fate says how a pod was terminated. The caller puts the pod's name before it.
func fate(d *report.Death) string {
	evicted := "was evicted"
	if d.UnderWay {
		evicted = "is being evicted"
	}
	switch d.Cause {
	case report.CauseMemoryPressure:
		return evicted + " because its node was low on memory"
	case report.CauseDiskPressure:
		return evicted + " because its node was low on " + d.Resource
	case report.CausePIDPressure:
		return evicted + " because its node was low on process IDs"
	case report.CauseStorageLimit:
		return evicted + " for passing a storage limit of its own"
	case report.CauseKubeletEviction:
		return evicted + " by the kubelet"
	case report.CauseRefusedUnderPressure:
		return "never ran: the kubelet refused it under " + cmp.Or(d.Resource, "pressure")
	case report.CauseDidNotFit:
		if d.Resource == "pods" {
			return "never ran: the kubelet refused it, as the node had all the pods that it takes"
		}
		return "never ran: its request for " + cmp.Or(d.Resource, "a resource") + " did not fit the node"
	case report.CauseRefused:
		return "never ran: the kubelet refused it" + inBrackets(d.Reason)
	case report.CausePreempted:
		return "was preempted by the scheduler to make room for " + cmp.Or(d.Preemptor, "a pod of higher priority")
	case report.CausePreemptedByKubelet:
		return "was preempted by the kubelet to admit a critical pod"
	case report.CauseDeadlineExceeded:
		if d.Reason == "Job" {
			return "was stopped because its Job passed its deadline"
		}
		return "was stopped because it passed its deadline"
	case report.CauseNodeLost:
		return "was deleted because its node was lost"
	case report.CauseDeviceTainted:
		return "was deleted because a device that it used was tainted"
	case report.CauseEvictionAPI:
		return requested(d)
	case report.CauseNodeShutdown:
		return "was stopped because its node shut down"
	}
	return containerFate(d)
}

func requested(d *report.Death) string {
	switch d.Actor {
	case "":
		return "was evicted on request, as in a drain"
	case "drain":
		return "was evicted in a drain of its node"
	}
	return "was evicted by " + d.Actor + inBrackets(d.Reason)
}

func containerFate(d *report.Death) string {
	part := killedPart(d)
	switch {
	case d.Cause == report.CauseOOMKilled, d.Cause == report.CauseNodeOOM:
		return "had " + part + " " + oomKill(d)
	case d.Cause == report.CauseProbeFailed:
		return "had " + part + " restarted by its " + strings.ToLower(cmp.Or(d.Reason, "liveness")) + " probe"
	case d.Cause == report.CauseNodeRebooted:
		return "lost " + part + " when its node restarted"
	case d.Container != "":
		return "lost " + part + " to no known cause"
	}
	return "ended for no known cause"
}

func oomKill(d *report.Death) string {
	switch {
	case d.Cause == report.CauseNodeOOM && d.Cgroup == report.CgroupPods:
		return "OOM-killed because the node's pods together ran out of memory"
	case d.Cause == report.CauseNodeOOM:
		return "OOM-killed because its node ran out of memory"
	case d.AtStart:
		return "OOM-killed as it started: its memory limit is too low to start"
	case d.Metadata.Name == "" && d.Process != "" && d.Cgroup == "":
		return "OOM-killed at a cgroup's memory limit"
	}
	return "OOM-killed at its own memory limit"
}

func killedPart(d *report.Death) string {
	switch {
	case d.Container != "":
		return "container " + d.Container
	case d.Process != "":
		return "process " + d.Process
	}
	return "a container"
}

func inBrackets(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}
