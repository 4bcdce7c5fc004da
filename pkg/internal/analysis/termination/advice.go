package termination

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

func (c *clue) overRequest() bool {
	return c.usage != nil && (c.request == nil || c.usage.bytes > *c.request)
}

// mostUsed is the most that the whole pod can have used, if othersUnbounded is not set.
func (u *usage) mostUsed() int64 { return u.bytes + u.othersAtMost }

// isBystander reports whether what the pod is known to have used is a trifle beside the node's shortfall.
func (c *clue) isBystander() bool {
	if c.usage == nil || c.threshold == nil || c.available == nil {
		return false
	}
	return c.usage.mostUsed() < (*c.threshold-*c.available)/10
}

// correction says what is true where a message misleads, or returns "".
func (c *clue) correction() string {
	rankedByRequest := c.cause == report.CauseMemoryPressure || c.cause == report.CauseDiskPressure && c.inBytes()
	switch {
	case !rankedByRequest:
		return c.caveat
	case c.usage == nil && c.unworded:
		return ""
	case c.usage == nil:
		return "no container is blamed: the pod was within its request, had not started, or held its share in a volume"
	case c.isBystander():
		return fmt.Sprintf("the node was %s short, which the %s named here did not cause; the message counts no volume",
			units.Bytes(*c.threshold-*c.available), units.Bytes(c.usage.bytes))
	case c.overRequest():
		return ""
	case c.usage.podLevel:
		return "the message speaks of larger consumption, but the pod was within its pod-level request"
	}
	ranking := fmt.Sprintf("the message blames container %s, but the kubelet ranks by the whole pod's request of %s",
		strings.Join(c.usage.blamed, ","), units.Bytes(*c.request))
	if c.usage.othersUnbounded || c.usage.mostUsed() > *c.request {
		return ranking + ", which the pod may not have passed"
	}
	return ranking + ", and the pod was within that"
}

// remedy says what to change.
func (c *clue) remedy(aim message.Target, death *Termination) string {
	switch c.cause {
	case report.CauseMemoryPressure:
		return c.memoryRemedy()
	case report.CauseDiskPressure:
		return "find what filled the disk with '" + aim.HeadroomCommand("pods", "-A", "--resource", "disk") + "' (or inodes), " +
			"or give the node a larger one" + c.diskRequest()
	case report.CausePIDPressure:
		return "find the pod that forks with '" + aim.HeadroomCommand("pods", "-A", "--resource", "pids") + "', " +
			"and set the kubelet's podPidsLimit"
	case report.CauseKubeletEviction:
		return "the resource is in the Message of '" + lookAt(aim, death, "describe", "pod") + "', " +
			"and in the kubelet's line \"must evict pod(s) to reclaim\""
	case report.CauseStorageLimit:
		if c.emptyDir != "" {
			return "raise the sizeLimit of emptyDir " + c.emptyDir + ", or write less to it"
		}
		return "raise its ephemeral-storage limit, or write less to logs and scratch space"
	case report.CauseRefusedUnderPressure:
		return "clear the node's pressure, which lingers 5m by default; a DaemonSet, nodeName or toleration sent the pod there"
	case report.CauseDidNotFit:
		if c.resource == "pods" {
			return "the node had no place left for a pod of any size: raise the kubelet's maxPods, or add a node"
		}
		return "lower its request, or let the scheduler choose the node; the kubelet counts requests here, not usage"
	case report.CauseRefused:
		return refusalRemedy(c.reason)
	case report.CauseOOMKilled:
		return c.limitRemedy()
	case report.CauseNodeOOM:
		return "find the pod that grew, and give the kubelet a larger eviction-hard margin so that it acts before the kernel"
	case report.CauseProbeFailed:
		return "see why the probe fails in '" + lookAt(aim, death, "describe", "pod") + "'. If the app is only slow, " + c.probeSlack()
	case report.CauseDeadlineExceeded:
		return "raise the activeDeadlineSeconds of the " + cmp.Or(c.reason, "pod or its Job") + ", or find why it ran so long"
	case report.CausePreempted:
		return "give it a priority no lower than the preemptor's, or add capacity"
	case report.CausePreemptedByKubelet:
		return "leave room on the node for its static and critical pods"
	case report.CauseNodeLost:
		return "look at the node, not the pod; spread replicas over nodes and zones"
	case report.CauseNodeRebooted:
		return "look at the node, not the pod: 'journalctl -b -1 -e' there shows how its last boot ended"
	case report.CauseDeviceTainted:
		return "see who tainted the device with '" + aim.ReadCommand("get", "devicetaintrules,resourceslices") + "', " +
			"or tolerate the taint in the pod's ResourceClaim"
	case report.CauseEvictionAPI:
		return c.actorRemedy()
	case report.CauseNodeShutdown:
		return "the node was shut down or reclaimed; spread replicas, or keep this one off spot nodes"
	}
	if c.forgotten {
		return "an OOM kill would be in the node's 'dmesg', or after a reboot in 'journalctl -k -b -1': " +
			"give that to 'kubectl headroom why --message -'"
	}
	return "look at '" + lookAt(aim, death, "logs", "--previous") + "' and '" + lookAt(aim, death, "describe", "pod") + "'"
}

// lookAt writes a kubectl command about the pod, with placeholders for what a text left out.
func lookAt(aim message.Target, death *Termination, verb ...string) string {
	pod := []string{cmp.Or(message.SafeName(death.Metadata.Name), "POD"), "-n", cmp.Or(death.Metadata.Namespace, "NAMESPACE")}
	return aim.ReadCommand(slices.Concat(verb, pod)...)
}

// memoryRemedy is for a death of which nothing else is known, as in a pasted text.
func (c *clue) memoryRemedy() string {
	if !c.overRequest() || c.isBystander() {
		return "find the pod that filled the node"
	}
	used, whose := c.usage.mostUsed(), "the pod"
	if len(c.usage.blamed) == 1 {
		used, whose = c.usage.bytes, "container "+c.usage.blamed[0]
	}
	request := eviction.SuggestRequest(used)
	change := "find out whether it leaks. If it does not, request " + units.Exact(request) + " of memory for " + whose
	if limit := c.usage.blamedLimit; limit > 0 && request > limit {
		change += ", and raise its limit to match"
	}
	return change + " (sized from one sample, and not tried on a cluster)"
}

func (c *clue) diskRequest() string {
	if !c.overRequest() || c.isBystander() {
		return ""
	}
	return ". A request for ephemeral-storage of " + roomFor(c.usage.bytes) + ", plus what its volumes hold, moves this pod back"
}

func (c *clue) limitRemedy() string {
	// runc needs several megabytes of its own before it runs the container's command.
	const enoughToStart = 32 * units.Mi
	switch {
	case c.atStart && c.limit != nil:
		return "the limit is too low to start: raise it, say to " + units.Exact(max(eviction.SuggestRequest(*c.limit), enoughToStart)) +
			", and check its unit, as 100m is a tenth of a byte"
	case c.atStart:
		return "the memory limit is too low to start: raise it, and check its unit, as 100m is a tenth of a byte"
	case c.limit != nil:
		return "find why it grows, as a leak would fill a higher limit too. If it only needs more, raise the memory limit, say to " + roomFor(*c.limit)
	}
	return "find why it grows; if it only needs more, raise the container's memory limit"
}

func (c *clue) probeSlack() string {
	if strings.EqualFold(c.reason, "startup") {
		return "raise the startupProbe's failureThreshold"
	}
	return "raise the livenessProbe's timeoutSeconds or failureThreshold, or add a startupProbe"
}

func refusalRemedy(reason string) string {
	switch reason {
	case "NodeAffinity", "MatchNodeSelector":
		return "the node's labels did not match its selector or affinity, as can happen briefly when a node restarts; " +
			"delete the failed pod, and check the labels if it recurs"
	case "NodePorts", "PodFitsHostPorts":
		return "another pod on the node holds its hostPort; free the port, or let the scheduler choose the node"
	case "TaintToleration":
		return "tolerate the node's NoExecute taint, or let the scheduler choose the node"
	case "UnexpectedAdmissionError":
		return "the kubelet could not allocate its devices, CPUs or memory; check the node's device plugins, then delete the failed pod"
	case "TopologyAffinityError":
		return "no one NUMA node had room for it; ask for less, or relax the kubelet's topologyManagerPolicy"
	case "SMTAlignmentError":
		return "ask for a number of CPUs that fills whole cores"
	case "SysctlForbidden":
		return "drop the sysctl, or list it in the kubelet's allowedUnsafeSysctls"
	}
	return "the node cannot give what the pod asks for, as the message says; change the pod, or send it to another node"
}

// roomFor words an amount that holds this many bytes with some to spare.
func roomFor(bytes int64) string { return units.Exact(eviction.SuggestRequest(bytes)) }
