package message

// The remedies of the findings of `check`.
var (
	FindingFixKubeletSilent = define0(statement, "fix-kubelet-silent",
		"Inspect the node now. A kubelet that has run out of memory stops answering and cannot evict pods.")
	FindingFixNoThreshold = define0(statement, "fix-no-memory-threshold",
		"Add memory.available to the kubelet's evictionHard. Keep the other keys, because the map replaces all the defaults.")
	FindingFixEvicting      = define0(statement, "fix-evicting", "Move pods off the node or add capacity now.")
	FindingFixLowHeadroom   = define0(statement, "fix-low-headroom", "Move pods off the node or add capacity.")
	FindingFixUnderPressure = define0(statement, "fix-under-pressure",
		"Inspect the node now. Its kubelet is evicting pods, or did so in the last few minutes.")
	FindingFixSingleReplica = define0(statement, "fix-fragile-first-to-go", "Run the pod under a controller, with a second replica.")
	FindingFixEvictedFirst  = define0(statement, "fix-exposed-first-to-go",
		"Raise the memory request to the usage. Otherwise this pod is evicted first, whichever pod on the node grows.")
	FindingFixCriticalUnlimited = define0(statement, "fix-exempt-pod-unlimited",
		"Find out whether the pod leaks memory. The kubelet evicts all other pods instead, so only a limit above its normal peak would stop a leak.")
	FindingFixNearLimit = define0(statement, "fix-near-limit", "Find out why the usage grows. If the pod simply needs more memory, raise the limit.")
	FindingFixThrashing = define0(statement, "fix-thrashing",
		"Raise the limit, or free memory on the node. The pod keeps reading back the pages that the kernel reclaims.")
	FindingFixCacheAtLimit = define0(statement, "fix-cache-at-limit",
		"Page cache needs no action, because the kernel drops it first. If this is shared memory, such as /dev/shm, raise the limit.")
	FindingFixThinMargin = define0(statement, "fix-thin-margin",
		"Raise memory.available in evictionHard to the amount that pods can allocate in 10s.")
	FindingFixDaemons = define0(statement, "fix-daemons-over-reserved",
		"Raise kubeReserved or systemReserved. Otherwise the scheduler gives pods memory that the system already uses.")
	FindingFixHugepages = define0(statement, "fix-hugepages-counted-free",
		"Upgrade to 1.37, or set a soft threshold above the hugepages with no grace period. A hard threshold would subtract them from allocatable twice.")
	FindingFixSoftThreshold = define0(statement, "fix-soft-behind-hard",
		"Set the soft threshold above the hard threshold. Otherwise pods never get their grace period.")
	FindingFixUnlikePool = define0(statement, "fix-unlike-pool",
		"Replace the node, or give its kubelet the same configuration as the rest of the node pool.")
	FindingFixResize = define0(statement, "fix-resize-pending",
		"Undo the resize, or make it possible. An increase needs free capacity on the node, and a decrease needs lower usage.")
	FindingFixFarOverRequest = define0(statement, "fix-far-over-request",
		"Raise the memory request to the usage. Pods that are furthest over their request are evicted first.")
	FindingFixNoRequest = define0(statement, "fix-no-request",
		"Set a memory request. A pod without a request is among the first to be evicted, and the scheduler reserves no memory for it.")
	FindingFixDefaultKubelet = define0(statement, "fix-default-kubelet",
		"Reserve memory for system daemons and raise the eviction threshold before the node fills up.")

	FindingSeePlan  = define1(statement, "see-plan", "For the values, run {command}.", command("command"))
	FindingSeeUsage = define1(statement, "see-usage", "To see what the node's pods use, run {command}.", command("command"))
)

// Why `check` does not pass, or cannot decide on a finding.
var (
	FindingsAtLevel = define1(statement, "findings-at-level", "There are findings of level {level} or above.", text("level"))

	FindingNotRuledOut = define3(statement, "finding-not-ruled-out",
		"The finding {id} cannot be ruled out on node {node}. {reason}", text("id"), text("node"), sentence("reason"))
	FindingPressureReported   = define1(statement, "pressure-reported", "The kubelet reports {condition}.", text("condition"))
	FindingRangePastThreshold = define1(statement, "range-past-threshold",
		"The low end of the estimated {resource} headroom is past a threshold.", text("resource"))
	GapNoPodVisible = define0(statement, "gap-no-pod-visible", "No pod could be listed.")
)
