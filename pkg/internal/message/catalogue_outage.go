package message

// What happens to a pod on a lost node.
var (
	OutageGoesWithNode = define0(statement, "goes-with-node", "The pod is deleted with its node.")

	OutageToleratesCordon = define0(statement, "tolerates-cordon", "The new pod tolerates the cordon, and returns to the drained node.")

	OutageVolumeDetachesLate = define1(statement, "volume-stays-attached/lost-node",
		"Volume {claim} stays attached for at least 6m more, possibly until someone acts.", text("claim"))

	OutageStaticPod = define0(statement, "static-pod/outage", "The pod is a static pod.")

	OutageDaemonSetPod = define0(statement, "daemonset-pod/outage", "The pod belongs to a DaemonSet.")

	OutageNoControlPlane = define0(statement, "no-control-plane", "No control plane is left to replace the pod.")

	OutageToleratesForever = define0(statement, "tolerates-forever", "It tolerates the taint forever.")

	OutageEvictionPaused = define0(statement, "eviction-paused", "So many nodes are down that the controller evicts nothing.")
)

// Why kubectl drain stops at a pod.
var (
	OutageEvictionRefused = define1(statement, "eviction-refused", "Eviction is refused: {refusal}.", cited("refusal"))

	OutageDeletionUnconfirmed = define0(statement, "deletion-unconfirmed", "No kubelet is running to confirm the pod's deletion.")

	OutageNeedsFlags = define1(statement, "needs-drain-flags", "The drain needs {flags}.", everyName("flags"))
)

// The warnings above the commands that free a pod from an unreachable node.
var (
	OutageForceDeleteRisk = define0(warning, "force-delete-risk",
		"Make sure that the machine is powered off before you run this command. "+
			"If it still runs, two copies of the pod can write to the same data.")

	OutageDetachRisk = define0(warning, "detach-risk",
		"Make sure that the machine is powered off before you run this command. Detaching a disk that is in use can corrupt its data.")
)

// What --fail-on finds in an outage.
var (
	OutageControlPlaneLoses = define1(statement, "control-plane-loses", "The control plane loses {component}.", text("component"))

	OutagePodBlocksDrain = define2(statement, "pod-blocks-drain", "Pod {pod} blocks the drain. {reason}", pod(), sentence("reason"))

	OutagePodNotReplaced = define1(statement, "pod-not-replaced", "Pod {pod} does not come back.", pod())

	OutageVictimNotReplaced = define1(statement, "preempted-pod-not-replaced", "Pod {pod} is preempted and does not come back.", pod())

	OutageDrainDoesNotFinish = define0(statement, "drain-does-not-finish", "The drain does not finish.")

	OutageWorkloadGoesDown = define1(statement, "workload-goes-down",
		"{workload} has no ready replica at some moment.", namespacedWorkload("workload"))

	OutageNodeRunsOut = define1(statement, "node-runs-out", "Node {node} would run out of headroom.", text("node"))

	OutageInScenario = define3(statement, "in-scenario",
		"{problem} This applies to the loss of {unit} {name}.", sentence("problem"), text("unit"), text("name"))
)

// Notes on an outage.
var (
	OutageEstimates = define0(caveat, "assumed-timings", "The times and the nodes of the replacement pods are estimates.")

	OutageScenarioEstimates = define0(caveat, "assumed-timings/each",
		"The nodes of the replacement pods are estimates, and so is the remaining headroom.")

	OutageAutoscaler = define1(remark, "autoscaler/outage",
		"The Pending replacement pods may get a new node from {autoscaler}.", text("autoscaler"))

	OutageUnknownOwner = define1(caveat, "unknown-owner/outage",
		"Only built-in controllers are simulated, and some pods belong to {kinds}. "+
			"Such an owner may replace its pods, or keep them on their node.", names("kinds"))
)
