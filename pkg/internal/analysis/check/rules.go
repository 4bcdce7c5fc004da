package check

import "slices"

// rule is one kind of finding. Its id is released.
type rule struct {
	id, remedy string
}

// with returns the rule with the remedy for one cause.
func (r rule) with(remedy string) rule {
	r.remedy = remedy
	return r
}

var (
	kubeletSilent = rule{"kubelet-silent",
		"look at the node now: a kubelet that is starved of memory stops answering, and cannot evict"}
	kubeletNotReached = rule{id: "kubelet-not-reached"}
	noThreshold       = rule{"no-memory-threshold",
		"add memory.available to the kubelet's evictionHard, and keep its other keys: the map replaces the defaults"}
	evicting = rule{"evicting",
		"move pods off the node or add capacity now"}
	lowHeadroom = rule{"low-headroom",
		"move pods or add capacity"}
	underPressure = rule{"under-pressure",
		"look at the node now: its kubelet is evicting, or was in the last few minutes"}
	fragileHead = rule{"fragile-first-to-go",
		"give it a controller and a second replica"}
	exposedHead = rule{"exposed-first-to-go",
		"raise the memory request to the usage: any growth on the node takes this pod first"}
	exemptUnlimited = rule{"exempt-pod-unlimited",
		"find out whether it leaks: the kubelet evicts every other pod and never this one, so only a limit above its healthy peak would stop it"}
	nearLimit = rule{"near-limit",
		"find why it grows; if it only needs more, raise the limit"}
	thrashing = rule{"thrashing",
		"raise its limit, or free memory on its node: it keeps reading back what the kernel reclaims"}
	cacheAtLimit = rule{"cache-at-limit",
		"none, as cache is dropped first; but raise the limit if that is shared memory, such as /dev/shm"}
	thinMargin = rule{"thin-margin",
		"raise evictionHard's memory.available to what pods can allocate in 10s"}
	daemonsOver = rule{"daemons-over-reserved",
		"raise kubeReserved or systemReserved, or the scheduler hands out memory that is not there"}
	hugepagesFree = rule{"hugepages-counted-free",
		"cover them with a soft threshold of no grace, as a hard one would take them out of allocatable twice; or upgrade to 1.37"}
	softBehindHard = rule{"soft-behind-hard",
		"set the soft threshold above the hard one, or pods never get their grace period"}
	unlikePool = rule{"unlike-pool",
		"replace the node, or bring its kubelet's configuration in line"}
	resizePending = rule{"resize-pending",
		"resize it back to what it has, or let the kubelet apply it: growing needs room on the node, and shrinking less usage"}
	farOverRequest = rule{"far-over-request",
		"raise the memory request to the usage: overage is what puts a pod at the head of the queue"}
	noRequest = rule{"no-request",
		"set a memory request: without one a pod is always over it, and the scheduler counts it as nothing"}
	defaultKubelet = rule{"default-kubelet",
		"reserve memory for the system's daemons, and raise the threshold, before the node fills up"}
)

// isAboutRequests reports whether advice on a workload is a finding's remedy.
func isAboutRequests(id string) bool {
	return slices.Contains([]string{fragileHead.id, exposedHead.id, exemptUnlimited.id, farOverRequest.id, noRequest.id}, id)
}

// isAboutKubelets reports whether a plan for a node has the figures for a finding's remedy.
func isAboutKubelets(id string) bool {
	return slices.Contains([]string{noThreshold.id, thinMargin.id, daemonsOver.id, hugepagesFree.id}, id)
}

// IDs returns the ID of every kind of finding, most serious first within a level.
func IDs() []string {
	var ids []string
	for _, r := range []rule{
		kubeletSilent, kubeletNotReached, noThreshold, evicting, underPressure, lowHeadroom, fragileHead, exposedHead,
		exemptUnlimited, nearLimit, thrashing, thinMargin, daemonsOver, hugepagesFree, softBehindHard, unlikePool,
		resizePending, farOverRequest, noRequest, cacheAtLimit, defaultKubelet,
	} {
		ids = append(ids, r.id)
	}
	return ids
}
