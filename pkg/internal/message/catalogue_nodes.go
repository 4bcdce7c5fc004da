package message

// Why an input of a node's view is not complete. These are the reasons in a coverage record.
var (
	GapNodes            = define0(statement, "gap-nodes", "The nodes could not be read.")
	GapPods             = define0(statement, "gap-pods", "The pods could not be listed.")
	GapInDump           = define1(statement, "gap-in-dump", "Input is missing: {detail}.", cited("detail"))
	GapNodeUnreachable  = define0(statement, "gap-node-unreachable", "The node has stopped reporting.")
	GapKubelet          = define0(statement, "gap-kubelet", "The kubelet was not reached.")
	GapConfig           = define0(statement, "gap-config", "The kubelet's configuration could not be read.")
	GapConfigInvalid    = define0(statement, "gap-config-invalid", "The kubelet's configuration is not valid.")
	GapSummary          = define0(statement, "gap-summary", "The kubelet's Summary API could not be read.")
	GapSummaryInvalid   = define0(statement, "gap-summary-invalid", "The kubelet's memory metrics are missing or impossible, and were ignored.")
	GapStale            = define0(statement, "gap-stale", "The node's metrics are stale.")
	GapSource           = define1(statement, "gap-source", "No usage could be read from {source}.", text("source"))
	GapNodeSample       = define1(statement, "gap-node-sample", "No usable sample of the node is in {source}.", text("source"))
	GapPodSamples       = define0(statement, "gap-pod-samples", "Prometheus has no samples of the node's pods.")
	GapPodStats         = define0(statement, "gap-pod-stats", "The kubelet has no statistics for any of its pods.")
	GapPodSampleInvalid = define0(statement, "gap-pod-sample-invalid", "The usage of a pod is impossible or outdated, and was ignored.")
	GapPodStale         = define0(statement, "gap-pod-stale", "The metrics of a pod are stale.")
	GapPodPriority      = define0(statement, "gap-pod-priority", "The priority of a pod is unknown.")
	GapDisksAndPIDs     = define0(statement, "gap-disks-and-pids", "The kubelet's disk and PID metrics could not be read.")
)

// Sentences about the snapshot that an answer is from. Target.ClusterWarning and IncompleteDump return them.
var (
	commandsAreForCluster = define1(warning, "snapshot-cluster",
		"These commands are for {cluster}, the cluster that this snapshot was taken from.", text("cluster"))
	commandsNeedContext = define1(warning, "snapshot-cluster/unnamed",
		"This snapshot does not name its cluster. Replace {placeholder} with the kubeconfig context of that cluster.", text("placeholder"))
	dumpIsIncomplete = define2(statement, "dump-incomplete",
		"Input is missing: {detail}. To make a complete dump, run {command}.", cited("detail"), command("command"))
)
