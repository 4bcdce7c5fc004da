package termination

import (
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// killLag is the largest difference between the times that the kernel and the container runtime give for one OOM kill.
const killLag = 30 * time.Second

// assignKills adds each OOM kill that the kernel reported to the pods that it may belong to.
func (ix *index) assignKills() {
	if len(ix.kills) == 0 {
		return
	}
	ix.learnUIDs()
	candidates := slices.DeleteFunc(slices.Clone(ix.records), func(record *podRecord) bool {
		return record.pod == nil || !slices.ContainsFunc(record.pod.Containers, mayBeOOMKilled)
	})
	onNode := map[string][]*podRecord{}
	for _, record := range candidates {
		onNode[record.node()] = append(onNode[record.node()], record)
	}
	var undated []*oomKill
	for _, kill := range ix.kills {
		record := ix.recordWithUID(kill.podUID())
		switch {
		case record != nil:
			record.kills = append(record.kills, kill)
		case kill.isOutsidePods():
		case kill.when.time.IsZero():
			undated = append(undated, kill)
		case kill.podUID() == "":
			// This kill names no pod. Add it to every pod on the node that may have been OOMKilled, and let killFor choose by the time.
			for _, candidate := range onNode[kill.node] {
				candidate.kills = append(candidate.kills, kill)
			}
		}
	}
	assignPastedKills(undated, candidates)
}

// learnUIDs finds the UID of a pod from the output of 'kubectl describe', which does not show UIDs.
// It takes the UID from a kernel report that has the ID of one of the pod's containers.
func (ix *index) learnUIDs() {
	byContainer := map[string]*podRecord{}
	for _, record := range ix.records {
		if record.pod == nil {
			continue
		}
		for _, container := range record.pod.Containers {
			byContainer[container.ID] = record
		}
	}
	delete(byContainer, "")
	for _, kill := range ix.kills {
		if record := byContainer[kill.containerID()]; record != nil && kill.podUID() != "" {
			record.uid = kill.podUID()
			ix.byUID[record.uid] = record
		}
	}
}

func mayBeOOMKilled(container snapshot.Container) bool {
	return slices.ContainsFunc(container.Exits, func(exit snapshot.Exit) bool {
		return exit.Reason == "OOMKilled" || exit.Code == exitSIGKILL
	})
}

// assignPastedKills assigns OOM kills that have no date to the pod that was pasted with them.
// It does so only if exactly one pod is a candidate, and nothing in the kills points to another pod or node.
func assignPastedKills(kills []*oomKill, candidates []*podRecord) {
	candidates = slices.DeleteFunc(candidates, func(record *podRecord) bool { return len(record.kills) > 0 })
	if len(candidates) != 1 || len(kills) == 0 {
		return
	}
	record := candidates[0]
	uid := kills[0].podUID()
	ofOnePod := !slices.ContainsFunc(kills, func(kill *oomKill) bool { return kill.podUID() != uid })
	ofAnotherPod := uid != "" && !snapshot.IsPlaceholderUID(record.uid)
	if ofOnePod && !ofAnotherPod && sameNode(kills[0].node, record.node()) {
		record.kills = kills
	}
}

// namesPod reports whether the kernel's report has the UID of this pod.
func (k *oomKill) namesPod(record *podRecord) bool {
	return k.podUID() != "" && k.podUID() == record.uid
}

// killFor returns the OOM kill that explains a container's exit, or nil.
func (ix *index) killFor(e containerExit) *oomKill {
	var best *oomKill
	for _, kill := range e.record.kills {
		if e.container.ID != "" && kill.containerID() == e.container.ID {
			return kill
		}
		inTime := near(kill.when.time, e.exit.Time, killLag, killLag) && kill.when.mayBeAt(e.exit.Time)
		if inTime && !kill.contradicts(e) && (best == nil || kill.isNearer(best, e.exit.Time)) {
			best = kill
		}
	}
	return best
}

// isNearer reports whether this kill is closer in time to the exit than the other kill.
// Without dates it prefers the later kill, because a container's status shows only the last exit.
func (k *oomKill) isNearer(other *oomKill, exit time.Time) bool {
	if k.when.time.IsZero() || exit.IsZero() {
		return !k.when.clock.Before(other.when.clock)
	}
	return k.when.time.Sub(exit).Abs() <= other.when.time.Sub(exit).Abs()
}

// contradicts reports whether the usage or the limit in the kernel's report is impossible for this container.
func (k *oomKill) contradicts(e containerExit) bool {
	if e.container.StatusOnly {
		return false
	}
	limit := memoryLimit(e.record.pod, e.container)
	switch {
	case limit > 0 && k.unreclaimable != nil && *k.unreclaimable > limit+limit/10:
		return true
	case k.limit == nil || !k.isAtOwnLimit():
		return false
	case k.cgroup() == report.CgroupContainer:
		return !isSameLimit(*k.limit, limit)
	}
	// The limit of a pod's cgroup includes the pod overhead, which 'kubectl describe' does not show.
	// So a different limit counts against the kill only if the report does not name the pod.
	return !k.namesPod(e.record) && !isSameLimit(*k.limit, limit) && !isSameLimit(*k.limit, eviction.ImpliedPodLimit(e.record.pod))
}

// isSameLimit compares two memory limits, and allows for the kernel rounding a limit down to a whole page.
func isSameLimit(inKernel, inSpec int64) bool {
	const largestPage = 64 << 10
	return inKernel <= inSpec && inKernel > inSpec-largestPage
}
