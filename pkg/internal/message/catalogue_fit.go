package message

// What a release does to a workload. A setting is one that holds a rollout back, such as "paused: true".
var (
	FitCreates = define1(statement, "creates-pods", "The controller creates {pods}.", count("pods", "new pod"))

	FitCronJobRun = define1(statement, "creates-pods/cronjob", "Each run creates {pods}.", count("pods", "pod"))

	FitScales = define2(statement, "scales", "The replicas change from {before} to {after}.", number("before"), number("after"))

	FitRollsOut = define1(statement, "rolls-out", "The rollout creates {pods}.", count("pods", "new pod"))

	FitNeedsNoPod = define0(statement, "needs-no-pod", "No new pod is needed.")

	FitHeldByAutoscaler = define2(statement, "held-by-autoscaler",
		"HorizontalPodAutoscaler {name} holds the replicas at {replicas}.", text("name"), number("replicas"))

	FitMatchesNoNode = define0(statement, "matches-no-node", "The DaemonSet matches no node, so it runs nowhere.")

	FitJobSuspended = define2(statement, "job-suspended",
		"The Job has {setting}, which deletes its {pods}.", text("setting"), count("pods", "running pod"))

	FitRolloutHeld = define1(statement, "rollout-held",
		"The new template is not rolled out, because the workload has {setting}.", text("setting"))

	FitPodsNotReady = define2(statement, "pods-not-ready/fit", "Not ready: {some} of {all}.", number("some"), count("all", "pod"))

	FitDependsOnUnmodelled = define1(statement, "depends-on-unmodelled", "The pods depend on {feature}.", text("feature"))

	FitCustomController = define0(statement, "custom-controller", "The controller is not built in, and may create pods.")

	FitCustomReplicas = define1(statement, "custom-size/replicas", "The manifest sets {replicas}.", count("replicas", "replica"))

	FitCustomMemory = define1(statement, "custom-size/memory", "Each pod requests {memory}.", bytes("memory"))
)

// Why a workload stalls.
var (
	FitPodsWillNotStart = define2(statement, "pods-will-not-start",
		"As a result, {some} of {all} pods will not become ready.", number("some"), number("all"))

	FitWaitsForOldPod = define1(statement, "waits-for-old-pod",
		"The controller waits for the old pod {pod} to be ready. Delete that pod to let the rollout continue.", text("pod"))

	FitNeverReady = define0(statement, "never-ready",
		"None of the running pods is ready, so the simulation assumes that new pods do not become ready either.")

	FitKubeletGone = define1(statement, "kubelet-gone", "The pod is scheduled to {node}, whose kubelet is gone.", text("node"))

	FitVolumeInUse = define4(statement, "volume-in-use",
		"Volume {claim} stays attached to {oldNode} for pod {oldPod}, and the new pod is scheduled to {newNode}.",
		text("claim"), text("oldNode"), text("oldPod"), text("newNode"))

	FitUseRecreate = define0(statement, "use-recreate", "Set the strategy to Recreate, so that the old pod releases the volume first.")
)

// The risks of a release whose pods are scheduled.
var (
	FitStaysDown = define0(statement, "stays-down", "The running pods are deleted first, and the workload stays down.")

	FitDownForAWhile = define0(statement, "down-for-a-while", "The workload has no ready replica for a while.")

	FitVolumeNeedsNode = define3(statement, "volume-needs-node",
		"Volume {claim} is attached to {node}. Pod {pod} cannot start if it is scheduled to another node.",
		text("claim"), text("node"), text("pod"))

	FitMayCauseEviction = define2(statement, "may-cause-eviction",
		"Pod {pod} may push {node} past its eviction threshold.", pod(), text("node"))

	FitContainerOverLimit = define3(statement, "over-new-limit/container",
		`Container "{container}" uses {usage} now, which is over its new limit of {limit}.`,
		text("container"), size("usage"), bytes("limit"))

	FitPodOverLimit = define2(statement, "over-new-limit/pod",
		"The pod uses {usage} now, which is over its new limit of {limit}.", size("usage"), bytes("limit"))

	FitWillBeOOMKilled = define0(statement, "will-be-oom-killed", "It will be OOMKilled.")

	FitMayBeOOMKilled = define1(statement, "may-be-oom-killed",
		"It will be OOMKilled, unless the usage above its {rss} of RSS is page cache.", bytes("rss"))
)

// What --fail-on finds in a release.
var (
	FitWorkloadStalls = define1(statement, "workload-stalls", "{workload} stalls.", namespacedWorkload("workload"))

	FitWorkloadNotModelled = define1(statement, "workload-not-modelled", "{workload} is not modelled.", namespacedWorkload("workload"))

	FitPodStaysPending = define1(statement, "pod-stays-pending", "Pod {pod} stays Pending.", pod())

	FitPodPreempted = define1(statement, "pod-is-preempted", "Pod {pod} is preempted.", pod())

	FitWorkloadAtRisk = define2(statement, "workload-at-risk",
		"{workload} is at risk. {risk}", namespacedWorkload("workload"), sentence("risk"))

	FitMayStayUnready = define1(statement, "may-stay-unready",
		"{workload} has pods that are not ready, and the release may leave them unchanged.", text("workload"))
)

// Notes on the manifests. A workload is written as in "Deployment web".
var (
	FitUnknownField = define1(caveat, "unknown-field",
		"{finding}. The simulation ignores the field, but kubectl apply would refuse it.", cited("finding"))

	FitSketch = define1(remark, "sketch", "{workload} names no image, so kubectl apply would refuse it.", text("workload"))

	FitNamespaceMissing = define1(caveat, "namespace-missing",
		"Namespace {name} does not exist. Create it first, or add it to the manifests.", text("name"))

	FitPodExists = define1(caveat, "exists/same-pod",
		"{pod} exists with the same resources, node selector and claims. Nothing else was compared. "+
			"The API server refuses any change to a pod except to its images.", text("pod"))

	FitDeletedFirst = define1(remark, "exists/immutable",
		"{workload} exists and cannot be changed in place, so the simulation deletes it first.", text("workload"))

	FitRolloutAssumed = define1(caveat, "rollout/fit",
		"The simulation assumes a rollout of {workload}, because the live object is not available for comparison. "+
			"If the template is the same, no pod is replaced.", text("workload"))

	FitHeld = define2(remark, "held/fit",
		"{workload} has {setting}. Remove that setting from the manifest to simulate the rollout.", text("workload"), text("setting"))

	FitNoNode = define1(remark, "no-node/fit",
		"{workload} matches no node. Check its nodeSelector, affinity and tolerations.", text("workload"))

	FitCustomNotCounted = define1(caveat, "not-modelled/fit",
		"{resource} was not counted, so the other workloads may have less room.", text("resource"))

	FitLimitUnchecked = define1(caveat, "limit-unchecked",
		"The memory usage of {workload} is unknown, so its lower limit could not be checked.", text("workload"))
)

// Notes on the scheduler's choices.
var (
	FitLikeliestNode = define0(caveat, "likeliest-node", "The scheduler could choose other nodes than the likeliest.")

	FitPreemptionSampled = define0(caveat, "preemption-sampled",
		"Preemption is possible on so many nodes that the scheduler examines only a random sample of them.")

	FitFurtherPreemption = define1(remark, "knock-on", "Other pods also cause preemptions. The first preempted pod is {pod}.", pod())
)

// Notes on the answer of `size`.
var (
	SizeCapacityAssumed = define0(caveat, "capacity-assumed",
		"A real node's capacity is a few percent under the advertised size. Give the real value with --capacity.")

	SizeEKSMaxPods = define0(remark, "eks-max-pods",
		"On EKS, --max-pods is the number of pods that memory is reserved for. "+
			"Amazon Linux 2 and 2023 take it from the instance type (17 on a t3.medium), whatever maxPods is. "+
			"Bottlerocket uses its max-pods setting, and Karpenter follows the image.")

	SizeEKSNoFormula = define0(remark, "eks-no-formula", "No formula is known for EKS Auto Mode, and none applies to Fargate.")
)
