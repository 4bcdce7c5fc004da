package message

import (
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// This file holds the messages that fit and outage share. Their names start with Sim.

// everyName lists all of the names, however many there are.
func everyName(name string) param[[]string] {
	return param[[]string]{name, func(all []string) string { return strings.Join(all, ", ") }}
}

// namespacedWorkload is written as in "Deployment shop/web".
func namespacedWorkload(name string) param[snapshot.Subject] {
	return param[snapshot.Subject]{name, func(s snapshot.Subject) string { return s.Kind + " " + s.Namespace + "/" + s.Name }}
}

// Why the API server refuses an object, or why a controller creates no pod.
var (
	SimPodRefused = define1(statement, "pod-refused/simulation", "The API server refuses the pod: {refusal}.", cited("refusal"))

	SimClaimRefused = define2(caveat, "claim-refused",
		"The API server refuses PersistentVolumeClaim {claim}: {refusal}.", text("claim"), cited("refusal"))

	SimReplicaSetRefused = define1(statement, "replicaset-refused",
		"The API server refuses the new ReplicaSet: {refusal}.", cited("refusal"))

	SimWorkloadRefused = define1(statement, "workload-refused", "The API server refuses the workload: {refusal}.", cited("refusal"))

	SimJobsRefused = define1(statement, "jobs-refused", "The API server refuses the CronJob's Jobs: {refusal}.", cited("refusal"))

	SimImmutableField = define1(statement, "immutable-field",
		"The API server refuses the change, because {field} cannot be changed.", text("field"))

	SimWaitsForEarlierPod = define1(statement, "waits-for-earlier-pod", "The StatefulSet waits for pod {pod} to be ready.", text("pod"))

	SimJobFailsByPolicy = define0(statement, "job-fails/policy", "The Job fails because of its podFailurePolicy.")

	SimJobFailsByIndex = define0(statement, "job-fails/index", "The Job fails because its backoffLimitPerIndex is 0.")

	SimJobFailsByBackoff = define1(statement, "job-fails/backoff",
		"The Job fails because it exceeds its backoffLimit of {limit}.", number("limit"))

	SimRolloutStalled = define0(statement, "rollout-stalled", "The rollout waits for earlier pods that do not become ready.")
)

// Why a pod stays Pending.
var (
	SimNoNodeFits = define1(statement, "no-node-fits", "No node fits: {reasons}.", everyName("reasons"))

	// SimReplacementCannotFit is shorter, because it is printed in a table.
	SimReplacementCannotFit = define1(statement, "no-node-fits/replacement", "Cannot fit: {reasons}.", everyName("reasons"))

	SimNoNodeLeft = define0(statement, "no-node-fits/none-left", "No node is left.")

	SimWaitsOnUnmodelled = define1(statement, "waits-on-unmodelled", "The pod waits on {feature}.", text("feature"))
)

// What happens to a pod that is deleted.
var (
	SimNoController = define0(statement, "no-controller/simulation", "The pod has no controller.")

	SimOwnerMayWait = define1(statement, "owner-may-wait", "The pod stays Terminating, and its {kind} may wait for it.", text("kind"))

	SimOwnerMayNotReplace = define1(statement, "owner-may-not-replace", "The pod's {kind} is not known to replace it.", text("kind"))

	SimReturnsToLostNode = define0(statement, "returns-to-lost-node",
		"The new pod tolerates the taint, so it is scheduled to the lost node again.")

	SimVolumeStaysAttached = define2(statement, "volume-stays-attached",
		"Volume {claim} stays attached to {node}.", text("claim"), text("node"))

	SimReplacementNotReady = define1(statement, "replacement-not-ready",
		"The new pod probably runs on {node}. Like the current pods, it is not ready.", text("node"))

	SimJobWaitsForFailure = define0(statement, "job-waits-for-failure", "The Job replaces only pods that have failed.")

	SimStatefulSetWaits = define0(statement, "statefulset-waits", "It is replaced once the node is back or deleted.")

	SimEnoughPods = define0(statement, "enough-pods", "The workload has enough pods without this one.")

	SimNoMorePods = define0(statement, "no-more-pods", "The controller creates no more pods.")
)

// What may happen to a workload if the same events come in another order.
var (
	SimMayStall = define1(statement, "may-stall", "{workload} may stall.", namespacedWorkload("workload"))

	SimMayEndShort = define1(statement, "may-end-short", "{workload} may end with fewer ready pods.", namespacedWorkload("workload"))

	SimMayGoDown = define1(statement, "may-go-down", "{workload} may have no ready pod for a while.", namespacedWorkload("workload"))

	SimMayBePreempted = define1(statement, "may-be-preempted", "{workload} may have a pod preempted.", namespacedWorkload("workload"))

	SimInOtherOrders = define2(statement, "in-other-orders",
		"This happened in {some} of {all} other orders of events.", number("some"), number("all"))
)

// What keeps a simulation from passing --fail-on.
var (
	SimNotModelled = define1(statement, "feature-not-modelled", "The simulation does not model {feature}.", text("feature"))

	SimKindUnlisted = define1(statement, "kind-unlisted", "The {resource} could not be listed.", text("resource"))

	SimKindNotDumped = define1(statement, "kind-not-dumped", "The simulation needs more objects: {missing}.", cited("missing"))

	SimNoServiceAccounts = define0(statement, "service-accounts-not-saved", "This snapshot's format holds no ServiceAccounts.")

	SimHeadroomUnknown = define1(statement, "headroom-unknown/simulation", "The headroom of {node} is unknown.", text("node"))

	SimUsageUnknown = define1(statement, "usage-unknown/simulation", "The memory usage of pod {pod} is unknown.", pod())
)

// Notes on what a simulation assumed.
var (
	SimProvisioned = define0(caveat, "provisioned",
		"The simulation assumes that each new PersistentVolumeClaim gets a volume in the zone of its pod.")

	SimUnsettled = define1(caveat, "unsettled",
		"The simulation stopped at its maximum of {pods} pods, while the controllers were still creating pods.", number("pods"))

	SimInjected = define1(remark, "injected",
		"The simulation assumes that new pods get the containers that a webhook added to the running pods: {workloads}.",
		names("workloads"))

	SimEnlarged = define1(caveat, "enlarged",
		"The running pods of {workloads} request more than their template says. The simulation uses the template. "+
			"If a webhook such as VPA's raises the requests, the new pods need more room.", names("workloads"))

	SimVersionAssumed = define1(remark, "version-assumed/simulation",
		"The control plane is assumed to run {version}, the version of the newest kubelet.", text("version"))
)

// Notes on what a simulation could not read.
var (
	SimPoliciesUnread = define1(caveat, "policies-unread/simulation",
		"Some resources could not be listed everywhere, so the answer may differ where they apply: {resources}.", everyName("resources"))

	SimNoPoliciesRead = define0(caveat, "policies-unread/simulation-none",
		"PriorityClasses, PodDisruptionBudgets, ResourceQuotas, volumes and workloads were not read, "+
			"so the answer may differ where they apply.")

	SimPoliciesNotDumped = define2(caveat, "policies-not-dumped/simulation",
		"The dump may lack these kinds: {resources}. The answer may differ where they apply. Run {command} to dump them.",
		everyName("resources"), command("command"))

	SimNodesNotDumped = define1(caveat, "nodes-not-dumped/simulation",
		"Free capacity and preemptions may be wrong. {missing}", sentence("missing"))

	SimPodsNotDumped = define1(caveat, "pods-not-dumped/simulation",
		"Free capacity and preemptions may be wrong. {missing}", sentence("missing"))

	SimWorkloadsInferred = define0(caveat, "workloads-inferred/simulation",
		"Where a workload could not be read, its template and its number of replicas are inferred from its running pods.")

	SimOldSnapshot = define0(remark, "old-snapshot/simulation",
		"This snapshot's format holds no workloads, autoscalers, ServiceAccounts or StorageClasses.")

	SimOldSnapshotInferred = define0(caveat, "old-snapshot/simulation-inferred",
		"This snapshot's format holds no workloads, autoscalers, ServiceAccounts or StorageClasses. "+
			"Templates and numbers of replicas are inferred from the running pods.")
)
