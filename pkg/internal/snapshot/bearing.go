package snapshot

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// reasonsKept are the reasons whose events are kept with their whole message.
var reasonsKept = []string{
	"Evicted", "Preempted", "Preempting", "TaintManagerEviction", "DeviceTaintManagerEviction", "NodeShutdown",
	"DeadlineExceeded", "Killing", "Scheduled", "SuccessfulCreate", "SuccessfulDelete",
	"SystemOOM", "OOMKilling", "Rebooted", "NodeNotReady", "NodeNotSchedulable", "NodeSchedulable",
}

// refusals are the reasons with which a kubelet's admit handlers turn a pod away, less those that start with OutOf.
var refusals = []string{
	"NodeAffinity", "NodeName", "NodePorts", "TaintToleration", "MatchNodeSelector", "PodFitsHostPorts",
	"UnexpectedAdmissionError", "UnexpectedPredicateFailureType", "InvalidNodeInfo", "UnknownReason",
	"TopologyAffinityError", "SMTAlignmentError", "SysctlForbidden", "AppArmor", "EmptyPodSharedPoolError", "VolumeAttachmentLimitExceeded",
	"PodOSNotSupported", "PodOSSelectorNodeLabelDoesNotMatch", "PodFeatureUnsupported", "PodLevelResourcesNotSupported",
	"InitContainerRestartPolicyForbidden", "SupplementalGroupsPolicyNotSupported",
}

// IsRefusal reports whether a pod's or an event's reason says that the kubelet turned the pod away.
func IsRefusal(reason string) bool {
	return strings.HasPrefix(reason, "OutOf") || slices.Contains(refusals, reason)
}

var (
	// A probe's output and a container's last words can hold anything, so only a fixed phrase of them is kept.
	probeFailed = regexp.MustCompile(`^(?:Liveness|Startup) probe (?:failed|errored)`)
	noRoomToRun = regexp.MustCompile(`container init was OOM-killed|the memory limit could be too low|` +
		`unable to set memory limit|set memory limit \d+ too low`)

	// removal is the vocabulary of any tool that takes pods off nodes.
	removal = regexp.MustCompile(`(?i)evict|drain|deschedul|preempt|disrupt|rebalanc|consolidat|terminat|interrupt|` +
		`scale.?down|deprovision|delet|kill|reap|maintenance|stopped`)
)

// startFailure returns the phrase in which a runtime says that memory was too short to start a container, or "".
func startFailure(message string) string { return noRoomToRun.FindString(message) }

// bearing returns what is kept of an event's message, and whether the event can bear on a death at all.
func bearing(event *corev1.Event) (message string, bears bool) {
	switch event.Reason {
	case "Unhealthy":
		message = probeFailed.FindString(event.Message)
		return message, message != ""
	case "Failed", "FailedCreatePodSandBox":
		message = startFailure(event.Message)
		return message, message != ""
	case "FailedScheduling", "NotTriggerScaleUp":
		return "", false
	}
	if slices.Contains(reasonsKept, event.Reason) || IsRefusal(event.Reason) {
		return event.Message, true
	}
	return event.Message, isFromRemover(event)
}

// isFromRemover recognises the event of a tool that may have had a pod removed.
func isFromRemover(event *corev1.Event) bool {
	if event.Source.Component == "kubelet" {
		return false
	}
	switch event.InvolvedObject.Kind {
	case "Pod", "Node", "Job":
		return removal.MatchString(event.Reason) || removal.MatchString(event.Message)
	}
	return false
}
