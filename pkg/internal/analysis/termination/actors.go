package termination

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// The values of a death's actor. Each tool goes by the name that it gives as the source of its events.
const (
	karpenter   = "karpenter"
	autoscaler  = "cluster-autoscaler"
	descheduler = "sigs.k8s.io.descheduler"
	vpa         = "vpa-updater"
	kueue       = "kueue"
	spotHandler = "aws-node-termination-handler"
	drain       = "drain"
)

// tool is one that removes pods. The words of its events on pods are in wordings.
type tool struct {
	name string
	// source is part of the source of each of its events.
	source string
	// nodeReasons are those of the events that it puts on a node as it empties it, and taints are prefixes of its taints' keys.
	nodeReasons []string
	taints      []string
	remedy      string
}

var tools = []tool{
	{
		name: karpenter, source: "karpenter",
		nodeReasons: []string{
			"DisruptionTerminating", "DeprovisioningTerminating", "DeprovisioningTerminatingNode",
			"SpotInterrupted", "InstanceTerminating", "InstanceStopping", "InstanceUnhealthy", "TerminatingOnInterruption",
		},
		taints: []string{"karpenter.sh/disrupted", "karpenter.sh/disruption"},
		remedy: "annotate the pod with karpenter.sh/do-not-disrupt=true (do-not-evict before 0.32), or slow the NodePool " +
			"with consolidateAfter and its disruption budgets",
	},
	{
		name: autoscaler, source: "cluster-autoscaler",
		nodeReasons: []string{"ScaleDown"},
		taints:      []string{"ToBeDeletedByClusterAutoscaler"},
		remedy: "annotate the pod with cluster-autoscaler.kubernetes.io/safe-to-evict=false, which keeps its node; " +
			"or pace it with a PodDisruptionBudget",
	},
	{
		name: descheduler, source: descheduler,
		remedy: "annotate the pod with descheduler.alpha.kubernetes.io/prefer-no-eviction, which binds under noEvictionPolicy: Mandatory; " +
			"or leave it out of the descheduler's policy; a PodDisruptionBudget paces any release",
	},
	{
		name: vpa, source: "vpa-updater",
		remedy: "set the VerticalPodAutoscaler's updateMode to Initial or Off, or pace it with a PodDisruptionBudget",
	},
	{
		name: kueue, source: "kueue",
		remedy: "give the job a higher WorkloadPriorityClass, or change its ClusterQueue's quota or preemption policy",
	},
	{
		name: spotHandler, source: "node-termination-handler",
		nodeReasons: []string{"SpotInterruption", "RebalanceRecommendation", "ScheduledEvent", "ASGLifecycle", "SQSTermination", "StateChange"},
		taints:      []string{"aws-node-termination-handler/"},
		remedy:      reclaimed,
	},
	{
		name:   drain,
		remedy: "someone or an upgrade drained the node; a PodDisruptionBudget paces that, and a second replica covers it",
	},
}

const reclaimed = "the cloud took the machine back, which no annotation or budget stops; " +
	"spread replicas, or keep this pod on on-demand nodes"

func toolWhere(matches func(*tool) bool) *tool {
	for i := range tools {
		if matches(&tools[i]) {
			return &tools[i]
		}
	}
	return nil
}

func toolNamed(name string) *tool { return toolWhere(func(t *tool) bool { return t.name == name }) }

// actorOf names the source of an event: as we know the tool, or else as it names itself.
func actorOf(event *snapshot.Event) string {
	known := toolWhere(func(t *tool) bool { return t.source != "" && strings.Contains(event.Source, t.source) })
	if known != nil {
		return known.name
	}
	return event.Source
}

func requestedBy(actor, reason string, confidence report.Confidence) *clue {
	return &clue{cause: report.CauseEvictionAPI, confidence: confidence, actor: actor, reason: reason}
}

var (
	// These two find the events in which a tool says that it did not, or not yet, remove anything.
	setbackReason  = regexp.MustCompile(`^Fail|Fail(?:ed|ure)$|Violation|Block|Cannot|Unable|Skip|Cancel|Denied|Error|Candidate|Waiting|Nominated|Unconsolidatable|DryRun`)
	setbackMessage = regexp.MustCompile(`(?i)\b(?:cannot|can't|could not|unable to|failed to|will not|won't|not be|would|dry.?run)\b|descheduler failed`)

	saysEvicted = regexp.MustCompile(`(?i)^evict(?:ed|ing|ion)? |^\w*evicted|\bevict(?:ed|ing)\b`)
	saysRemoved = regexp.MustCompile(`(?i)\b(?:delet|drain|kill|terminat|preempt|reap|rebalanc|deschedul|consolidat|stopp)(?:ed|ing)\b`)
	// builtIn finds the sources that are part of Kubernetes, all of whose wordings we have.
	builtIn = regexp.MustCompile(`^(?:kubelet|(?:node|job|taint-eviction|device-taint-eviction|attachdetach)-controller|controllermanager|` +
		`default-scheduler)`)
)

// isSetback recognises a tool's event that is about a removal, but tells of none.
func isSetback(event *snapshot.Event) bool {
	if event.FromKubelet() || snapshot.IsRefusal(event.Reason) {
		return false
	}
	if event.Reason == "Evicted" {
		return false
	}
	return setbackReason.MatchString(event.Reason) || setbackMessage.MatchString(event.Message)
}

// toolClue reads an event as a tool's word that it had a pod removed, or returns nil. worded is what its wording alone gives.
func toolClue(event *snapshot.Event, worded []*clue) *clue {
	actor := actorOf(event)
	if len(worded) > 0 {
		return creditTo(actor, worded[0], event)
	}
	if actor == "" || event.FromKubelet() || builtIn.MatchString(actor) {
		return nil
	}
	words := event.Reason + " " + event.Message
	switch {
	case saysEvicted.MatchString(words):
		return requestedBy(actor, event.Reason, report.Certain)
	case saysRemoved.MatchString(words):
		return requestedBy(actor, event.Reason, report.Likely)
	}
	return nil
}

// creditTo completes a known tool's wording. Another tool may use the same words, and then the source counts.
func creditTo(source string, worded *clue, event *snapshot.Event) *clue {
	if worded.actor == "" {
		return nil
	}
	if source != "" && !strings.HasSuffix(source, "-controller") {
		worded.actor = source
	}
	// Some tools give their reason, such as the descheduler's strategy, only as the event's.
	if !slices.Contains([]string{"Evicted", "Descheduled", "NotSet", "Stopped"}, event.Reason) {
		worded.reason = cmp.Or(worded.reason, event.Reason)
	}
	return worded
}

// actorRemedy says how to keep a tool from doing it again.
func (c *clue) actorRemedy() string {
	known := toolNamed(c.actor)
	switch {
	case c.actor == "":
		return "a drain, an autoscaler or a descheduler asked for it; a PodDisruptionBudget paces those"
	case known == nil:
		return "look at the settings of " + c.actor + "; a PodDisruptionBudget paces it if it uses the Eviction API"
	case c.actor != karpenter:
		return known.remedy
	case strings.Contains(c.reason, "Interrupt"), strings.HasPrefix(c.reason, "Instance"):
		return reclaimed
	case c.reason == "terminationTime":
		return "the NodePool's terminationGracePeriod ran out, which overrides budgets and karpenter.sh/do-not-disrupt; raise it"
	case c.reason == "Forceful Termination", c.reason == "Expired":
		return "the node expired, was interrupted or was deleted, which karpenter.sh/do-not-disrupt does not prevent; " +
			"look at the NodePool's expireAfter, and keep this pod off spot nodes"
	}
	return known.remedy
}
