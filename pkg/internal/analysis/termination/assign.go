package termination

import (
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// killLag is how far apart the kernel's report and the runtime's may be.
const killLag = 30 * time.Second

// assignKills gives each pod the kernel's reports that may be of it.
func (h *history) assignKills() {
	if len(h.kills) == 0 {
		return
	}
	h.learnUIDs()
	suspects := slices.DeleteFunc(slices.Clone(h.records), func(record *podRecord) bool {
		return record.pod == nil || !slices.ContainsFunc(record.pod.Containers, mayBeOOMKilled)
	})
	onNode := map[string][]*podRecord{}
	for _, record := range suspects {
		onNode[record.node()] = append(onNode[record.node()], record)
	}
	var undated []*oomKill
	for _, kill := range h.kills {
		record := h.recordWithUID(kill.podUID())
		switch {
		case record != nil:
			record.kills = append(record.kills, kill)
		case kill.isOutsidePods():
		case kill.when.time.IsZero():
			undated = append(undated, kill)
		case kill.podUID() == "":
			// An event names no pod, so it goes to each that lost a container on that node; the time then decides.
			for _, suspect := range onNode[kill.node] {
				suspect.kills = append(suspect.kills, kill)
			}
		}
	}
	assignPastedKills(undated, suspects)
}

// learnUIDs gives a described pod, which shows no UID, the one in a report that names its container.
func (h *history) learnUIDs() {
	byContainer := map[string]*podRecord{}
	for _, record := range h.records {
		if record.pod == nil {
			continue
		}
		for _, container := range record.pod.Containers {
			byContainer[container.ID] = record
		}
	}
	delete(byContainer, "")
	for _, kill := range h.kills {
		if record := byContainer[kill.containerID()]; record != nil && kill.podUID() != "" {
			record.uid = kill.podUID()
			h.byUID[record.uid] = record
		}
	}
}

func mayBeOOMKilled(container snapshot.Container) bool {
	return slices.ContainsFunc(container.Exits, func(exit snapshot.Exit) bool {
		return exit.Reason == "OOMKilled" || exit.Code == exitSIGKILL
	})
}

// assignPastedKills takes reports to be of the pod that they were pasted with, where that leaves no choice.
func assignPastedKills(kills []*oomKill, suspects []*podRecord) {
	suspects = slices.DeleteFunc(suspects, func(record *podRecord) bool { return len(record.kills) > 0 })
	if len(suspects) != 1 || len(kills) == 0 {
		return
	}
	record := suspects[0]
	uid := kills[0].podUID()
	ofOnePod := !slices.ContainsFunc(kills, func(kill *oomKill) bool { return kill.podUID() != uid })
	ofAnotherPod := uid != "" && !snapshot.IsStandIn(record.uid)
	if ofOnePod && !ofAnotherPod && sameNode(kills[0].node, record.node()) {
		record.kills = kills
	}
}

// names reports whether the report itself says that it is of this pod.
func (k *oomKill) names(record *podRecord) bool { return k.podUID() != "" && k.podUID() == record.uid }

// killFor returns the report that explains an exit, or nil.
func (h *history) killFor(e ending) *oomKill {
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

// isNearer takes the later of two reports that have no date, as a status shows only the last exit.
func (k *oomKill) isNearer(other *oomKill, exit time.Time) bool {
	if k.when.time.IsZero() || exit.IsZero() {
		return !k.when.clock.Before(other.when.clock)
	}
	return k.when.time.Sub(exit).Abs() <= other.when.time.Sub(exit).Abs()
}

// contradicts reports whether the report's figures cannot be those of a container.
func (k *oomKill) contradicts(e ending) bool {
	if e.container.StatusOnly {
		return false
	}
	limit := memoryLimit(e.record.pod, e.container)
	switch {
	case limit > 0 && k.held != nil && *k.held > limit+limit/10:
		return true
	case k.limit == nil || !k.isOfOwnLimit():
		return false
	case k.cgroup() == report.CgroupContainer:
		return !isSameLimit(*k.limit, limit)
	}
	// A pod's cgroup also holds its overhead, which a description does not show.
	return !k.names(e.record) && !isSameLimit(*k.limit, limit) && !isSameLimit(*k.limit, eviction.ImpliedPodLimit(e.record.pod))
}

// isSameLimit allows for the kernel's rounding down to a page.
func isSameLimit(inKernel, inSpec int64) bool {
	const largestPage = 64 << 10
	return inKernel <= inSpec && inKernel > inSpec-largestPage
}
