package message

// What --fail-on finds in a simulation.
var (
	SimWorkloadStalls = define1(statement, "workload-stalls", "{workload} stalls.", text("workload"))

	SimWorkloadNotModelled = define1(statement, "workload-not-modelled", "{workload} is not modelled.", text("workload"))

	SimPodStaysPending = define1(statement, "pod-stays-pending", "Pod {pod} stays Pending.", pod("pod"))

	SimPodPreempted = define1(statement, "pod-is-preempted", "Pod {pod} is preempted.", pod("pod"))

	SimWorkloadAtRisk = define2(statement, "workload-at-risk", "{workload} is at risk. {risk}", text("workload"), sentence("risk"))

	SimWorkloadRaces = define2(statement, "workload-races",
		"If events come in another order, {workload} may {outcome}.", text("workload"), text("outcome"))

	SimControlPlaneLoses = define1(statement, "control-plane-loses", "The control plane loses {component}.", text("component"))

	SimPodBlocksDrain = define2(statement, "pod-blocks-drain", "Pod {pod} blocks the drain. {reason}", pod("pod"), sentence("reason"))

	SimPodNotReplaced = define1(statement, "pod-not-replaced", "Pod {pod} does not come back.", pod("pod"))

	SimVictimNotReplaced = define1(statement, "pod-not-replaced/preempted", "Pod {pod} is preempted and does not come back.", pod("pod"))

	SimDrainDoesNotFinish = define0(statement, "drain-does-not-finish", "The drain does not finish.")

	SimWorkloadGoesDown = define1(statement, "workload-goes-down", "{workload} has no ready replica at some moment.", text("workload"))

	SimNodeRunsOut = define1(statement, "node-runs-out", "Node {node} would run out of headroom.", text("node"))

	SimInScenario = define3(statement, "in-scenario",
		"The loss of {unit} {name} was simulated. {result}", text("unit"), text("name"), sentence("result"))

	SimRiskEviction = define2(statement, "risk-eviction",
		"Pod {pod} may push node {node} past its eviction threshold.", pod("pod"), text("node"))

	SimHeadroomUnknown = define1(statement, "sim-headroom-unknown", "The headroom of node {node} is unknown.", text("node"))

	SimUsageUnknown = define1(statement, "sim-usage-unknown", "The memory usage of pod {pod} is unknown.", pod("pod"))
)
