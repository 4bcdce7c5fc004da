package termination

import (
	"regexp"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// wording is one way in which a death is told. Its pattern matches squeezed text, and its named groups fill in the clue:
// resource, container, emptyDir, node, preemptor, limit, and a refusal's request, used and capacity. A reason is in fixed
// words, and a reasonName is any one word.
type wording struct {
	pattern *regexp.Regexp
	cause   report.Cause
	// actor is the tool whose wording it is.
	actor string
	// resource is given where the words imply it.
	resource string
	// doubtful is true where the same words have other causes too.
	doubtful bool
}

const (
	suffix        = `(?:[KMGTPE]i|[kMGTPm])?`
	quantity      = `-?[\d.]+` + suffix
	wholeQuantity = `\d+` + suffix
	dnsLabel      = `[a-z0-9-]+?`
	nodeName      = `(?P<node>[a-z0-9.-]*[a-z0-9])`
	lowOn         = `waslowonresource:\[?`
)

func says(cause report.Cause, pattern string) wording {
	return wording{cause: cause, pattern: regexp.MustCompile(pattern)}
}

func askedBy(actor, pattern string) wording {
	w := says(report.CauseEvictionAPI, pattern)
	w.actor = actor
	return w
}

func (w wording) about(resource string) wording {
	w.resource = resource
	return w
}

func (w wording) likely() wording {
	w.doubtful = true
	return w
}

// wordings holds every release's words. Of two that match the same place, the first counts.
var wordings = []wording{
	// The eviction manager: evictionMessage, localStorageEviction and Admit.
	says(report.CauseMemoryPressure, lowOn+`(?P<resource>memory)`),
	says(report.CauseDiskPressure, lowOn+`(?P<resource>ephemeral-storage|inodes|nodefs|imagefs)`),
	says(report.CausePIDPressure, lowOn+`(?P<resource>pids)`),
	says(report.CauseStorageLimit, `UsageofEmptyDirvolume(?P<emptyDir>`+dnsLabel+`)exceedsthelimit(?P<limit>`+wholeQuantity+`)`).
		about("ephemeral-storage"),
	says(report.CauseStorageLimit, `Container(?P<container>`+dnsLabel+`)exceededitslocalephemeralstoragelimit(?P<limit>`+wholeQuantity+`)`).
		about("ephemeral-storage"),
	says(report.CauseStorageLimit, `storageusageexceedsthetotallimitofcontainers(?P<limit>`+wholeQuantity+`)?`).
		about("ephemeral-storage"),
	says(report.CauseRefusedUnderPressure, `(?:nodehadcondition:|`+lowOn+`)\[?(?P<resource>(?:(?:Memory|Disk|PID)Pressure)+)`),
	says(report.CauseRefusedUnderPressure, `nodehadcondition:`),

	// The kubelet's other refusals: predicateAdmitHandler and the resource managers.
	says(report.CauseDidNotFit, `Nodedidnthaveenoughresource:(?P<resource>[\w./-]+),`+
		`requested:(?P<request>\d+),used:(?P<used>\d+),capacity:(?P<capacity>\d+)`),
	says(report.CauseRefused, `Predicate(?P<reasonName>\w+?)failed`),
	says(report.CauseRefused, `Allocatefaileddueto|Updatepluginresourcesfaileddueto|recoverfromadmissionfailure`),
	says(report.CauseRefused, `Resourcescannotbeallocatedwith[Tt]opologylocality|SMTAlignmentError:|hasreacheditsvolumeattachmentlimit`),
	says(report.CauseRefused, `forbiddensysctl:|CannotenforceAppArmor|Failedtoadmitpodasthe`),

	// The kubelet's other kills.
	says(report.CausePreemptedByKubelet, `Preemptedinordertoadmitcriticalpod|preemptedbyKubelet`),
	says(report.CauseNodeShutdown, `imminentnodeshutdown|[Nn]odeisshutting(?:down|,evictingpods)|Nodeisinprogressofshuttingdown`),
	says(report.CauseDeadlineExceeded, `(?P<reason>Pod)wasactiveonthenodelongerthanthespecifieddeadline`),
	says(report.CauseProbeFailed, `[Cc]ontainer(?P<container>`+dnsLabel+`)failed(?P<reason>liveness|startup)probe`),
	says(report.CauseProbeFailed, `(?:://(?P<container>`+dnsLabel+`):)?Containerfailed(?P<reason>liveness)probe`),

	// The scheduler: the Preempted event, and the DisruptionTarget condition.
	says(report.CausePreempted, `Preemptedby(?:apod|pod(?:group)?(?P<preemptor>[0-9a-f-]{36})|(?P<preemptor>[\w.-]+/[\w.-]+?))`+
		`onnode`+nodeName),
	says(report.CausePreempted, `preemptingtoaccommodateahigherprioritypod(?::(?P<preemptor>[a-z0-9.-]+/[a-z0-9.-]+))?`),

	// The controllers.
	says(report.CauseDeadlineExceeded, `(?P<reason>Job)wasactivelongerthanspecifieddeadline`),
	says(report.CauseDeviceTainted, `DeviceTaintmanager:deletingduetoNoExecutetaint|DeviceTaintManagerEvictionMarkingfordeletion`),
	says(report.CauseNodeLost, `nodenolongerexists`),
	says(report.CauseNodeLost, `deletingduetoNoExecutetaint|MarkingfordeletionPod|isunresponsive`).likely(),
	says(report.CauseEvictionAPI, `EvictionAPI:evicting`),

	// The tools that remove pods.
	askedBy(karpenter, `Evictedpod(?::(?:(?P<reason>`+karpenterReasons+`)|(?P<reasonName>[A-Z][a-zA-Z]+$))|:?$)`),
	askedBy(karpenter, `Deletingthepodtoaccommodatethe(?P<reason>terminationTime)`),
	askedBy(autoscaler, `deletingpodfornodescaledown`),
	askedBy(descheduler, `podevicted(?:from`+nodeName+`node)?bysigs\.k8s\.io/descheduler(?:\(?(?P<reason>`+strategies+`)\)?)?`),
	askedBy(descheduler, `podevictionfrom`+nodeName+`nodebysigs\.k8s\.io/descheduler`),
	askedBy(vpa, `evictedbyVPAUpdatertoapplyresourcerecommendation`),
	askedBy(vpa, `VPAUpdaterevictedPod`),
	askedBy(kueue, `(?P<reason>Preempted)toaccommodatea(?:workload|higherpriorityWorkload)`),
	askedBy(kueue, `(?P<reason>ExceededthePodsReadytimeout)|The(?P<reason>(?:Cluster|Local)Queueisstopped|workloadisdeactivated)`),
	askedBy(spotHandler, `Podevictedduetonodedrain\(node`+nodeName+`\)`),
}

const karpenterReasons = `Underutilized|Drifted|Empty|Unhealthy|Expired|ForcefulTermination`

// strategies are the descheduler's. No mark separates one from the text that follows, so only known names are read.
const strategies = `NodeTaint|NodeAffinity|InterPodAntiAffinity|PodTopologySpread|TooManyRestarts|FailedPod|PodLifeTime|` +
	`(?:Low|High)NodeUtilization|Remove(?:Duplicate(?:Pod)?s|FailedPods|PodsHavingTooManyRestarts)|` +
	`RemovePodsViolating(?:NodeTaints|NodeAffinity|InterPodAntiAffinity|TopologySpreadConstraint)`

// hints are lone words. Each counts only in a text that says nothing more exact.
var hints = []wording{
	says(report.CauseOOMKilled, `containerinitwasOOM-killed`).about("memory"),
	says(report.CauseOOMKilled, `OOMKilled`).about("memory").likely(),
	says(report.CauseDidNotFit, `OutOf(?P<resource>memory|cpu|pods|ephemeral-storage)`),
	says(report.CauseRefused, `Podwasrejected:|(?P<reason>UnexpectedAdmissionError|TopologyAffinityError)`),
	says(report.CauseNodeRebooted, `Node`+nodeName+`hasbeenrebooted`),
	says(report.CauseUnknown, `[Cc]ode:?137(?:\D|$)`),
}

// The figures of evictionMessage.
var (
	thresholdMet = regexp.MustCompile(`Thresholdquantity:(?P<threshold>` + quantity + `),available:(?P<available>-?` + wholeQuantity + `)`)
	wasUsing     = regexp.MustCompile(`(?P<kind>Container|Pod)(?P<name>[a-z0-9.-]+?)wasusing(?P<usage>` + quantity + `),` +
		`(?:requestis|whichexceedsitsrequestof)(?P<request>` + wholeQuantity + `)`)
)
