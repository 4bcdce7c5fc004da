package termination

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// These are the values of Termination.Actor. Each tool has the name that it gives as the source of its events.
const (
	karpenter   = "karpenter"
	autoscaler  = "cluster-autoscaler"
	descheduler = "sigs.k8s.io.descheduler"
	vpa         = "vpa-updater"
	kueue       = "kueue"
	spotHandler = "aws-node-termination-handler"
	drain       = "drain"
)

// tool is a program that evicts pods, such as an autoscaler. The messages of its pod events are in knownMessages.
type tool struct {
	name string
	// source is a substring of the source field of the tool's events.
	source string
	// nodeReasons are the reasons of the events that the tool records on a node that it drains.
	nodeReasons []string
	// taints are prefixes of the keys of the taints that the tool puts on such a node.
	taints []string
	remedy message.Message
}

var tools = []tool{
	{
		name: karpenter, source: "karpenter",
		nodeReasons: []string{
			"DisruptionTerminating", "DeprovisioningTerminating", "DeprovisioningTerminatingNode",
			"SpotInterrupted", "InstanceTerminating", "InstanceStopping", "InstanceUnhealthy", "TerminatingOnInterruption",
		},
		taints: []string{"karpenter.sh/disrupted", "karpenter.sh/disruption"},
		remedy: message.PreventKarpenter(),
	},
	{
		name: autoscaler, source: "cluster-autoscaler",
		nodeReasons: []string{"ScaleDown"},
		taints:      []string{"ToBeDeletedByClusterAutoscaler"},
		remedy:      message.PreventClusterAutoscaler(),
	},
	{
		name: descheduler, source: descheduler,
		remedy: message.PreventDescheduler(),
	},
	{
		name: vpa, source: "vpa-updater",
		remedy: message.PreventVPA(),
	},
	{
		name: kueue, source: "kueue",
		remedy: message.PreventKueue(),
	},
	{
		name: spotHandler, source: "node-termination-handler",
		nodeReasons: []string{"SpotInterruption", "RebalanceRecommendation", "ScheduledEvent", "ASGLifecycle", "SQSTermination", "StateChange"},
		taints:      []string{"aws-node-termination-handler/"},
		remedy:      message.PreventInstanceReclaim(),
	},
	{
		name:   drain,
		remedy: message.PreventDrain(),
	},
}

func toolWhere(matches func(*tool) bool) *tool {
	for i := range tools {
		if matches(&tools[i]) {
			return &tools[i]
		}
	}
	return nil
}

func toolNamed(name string) *tool { return toolWhere(func(t *tool) bool { return t.name == name }) }

// actorOf returns our name for the tool that recorded an event. For an unknown tool, it returns the event's source.
func actorOf(event *snapshot.Event) string {
	known := toolWhere(func(t *tool) bool { return t.source != "" && strings.Contains(event.Source, t.source) })
	if known != nil {
		return known.name
	}
	return event.Source
}

func requestedBy(actor, reason string, confidence report.Confidence) *observation {
	return &observation{cause: report.CauseEvictionAPI, confidence: confidence, actor: actor, reason: reason}
}

var (
	// These two patterns match events in which a tool says that it did not remove a pod, or has not done so yet.
	noRemovalReason = regexp.MustCompile(`^Fail|Fail(?:ed|ure)$|Violation|Block|Cannot|Unable|Skip|Cancel|Denied|` +
		`Error|Candidate|Waiting|Nominated|Unconsolidatable|DryRun`)
	noRemovalMessage = regexp.MustCompile(`(?i)\b(?:cannot|can't|could not|unable to|failed to|will not|won't|not be|would|dry.?run)\b|descheduler failed`)

	saysEvicted = regexp.MustCompile(`(?i)^evict(?:ed|ing|ion)? |^\w*evicted|\bevict(?:ed|ing)\b`)
	saysRemoved = regexp.MustCompile(`(?i)\b(?:delet|drain|kill|terminat|preempt|reap|rebalanc|deschedul|consolidat|stopp)(?:ed|ing)\b`)
	// builtIn matches the event sources that are part of Kubernetes. Their messages are all in knownMessages, so they need no guessing.
	builtIn = regexp.MustCompile(`^(?:kubelet|(?:node|job|taint-eviction|device-taint-eviction|attachdetach)-controller|controllermanager|` +
		`default-scheduler)`)
)

// reportsNoRemoval reports whether a tool's event is about a removal that failed, was blocked or was only planned.
func reportsNoRemoval(event *snapshot.Event) bool {
	if event.FromKubelet() || snapshot.IsKubeletRejection(event.Reason) {
		return false
	}
	if event.Reason == "Evicted" {
		return false
	}
	return noRemovalReason.MatchString(event.Reason) || noRemovalMessage.MatchString(event.Message)
}

// observeToolEvent returns an observation if the event says that a tool removed the pod, and otherwise nil.
// matched holds the observations that knownMessages gave for the event's message.
func observeToolEvent(event *snapshot.Event, matched []*observation) *observation {
	actor := actorOf(event)
	if len(matched) > 0 {
		return attributeTo(actor, matched[0], event)
	}
	if actor == "" || event.FromKubelet() || builtIn.MatchString(actor) {
		return nil
	}
	text := event.Reason + " " + event.Message
	switch {
	case saysEvicted.MatchString(text):
		return requestedBy(actor, event.Reason, report.Certain)
	case saysRemoved.MatchString(text):
		return requestedBy(actor, event.Reason, report.Likely)
	}
	return nil
}

// attributeTo sets the actor and the reason of an observation that matched a known tool's message.
// The event's source takes priority, because another tool may use the same message. It returns nil if the message is not a tool's.
func attributeTo(source string, matched *observation, event *snapshot.Event) *observation {
	if matched.actor == "" {
		return nil
	}
	if source != "" && !strings.HasSuffix(source, "-controller") {
		matched.actor = source
	}
	// Some tools give their reason, such as the descheduler's strategy, only in the event's reason field.
	if !slices.Contains([]string{"Evicted", "Descheduled", "NotSet", "Stopped"}, event.Reason) {
		matched.reason = cmp.Or(matched.reason, event.Reason)
	}
	return matched
}
