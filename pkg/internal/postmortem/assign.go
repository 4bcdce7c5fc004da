package postmortem

import (
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// killLag is how far apart the kernel's report and the runtime's may be.
const killLag = 30 * time.Second

// assignKills gives each pod the kernel's reports that may be of it.
func (h *history) assignKills() {
	if len(h.kills) == 0 {
		return
	}
	suspects := h.suspectsByNode()
	var unplaced []*oomKill
	for _, kill := range h.kills {
		if record := h.recordNamedBy(kill, suspects); record != nil {
			record.kills = append(record.kills, kill)
		} else if !kill.isOutsidePods() {
			unplaced = append(unplaced, kill)
		}
	}
	if h.pasted() {
		h.assignPastedKills(unplaced, suspects[""])
		return
	}
	// An event names no pod, so it goes to each that lost a container on that node; the time then decides.
	for _, kill := range unplaced {
		for _, record := range suspects[kill.node] {
			if kill.podUID() == "" {
				record.kills = append(record.kills, kill)
			}
		}
	}
}

// suspectsByNode returns the pods with a container that the kernel may have killed. All those of a text are under "".
func (h *history) suspectsByNode() map[string][]*podRecord {
	suspects := map[string][]*podRecord{}
	for _, record := range h.records {
		if record.pod == nil || !slices.ContainsFunc(record.pod.Containers, mayBeOOMKilled) {
			continue
		}
		node := record.node()
		if h.pasted() {
			node = ""
		}
		suspects[node] = append(suspects[node], record)
	}
	return suspects
}

func mayBeOOMKilled(container snapshot.Container) bool {
	return slices.ContainsFunc(container.Exits, func(exit snapshot.Exit) bool {
		return exit.Reason == "OOMKilled" || exit.Code == exitSIGKILL
	})
}

// recordNamedBy finds the pod by the UID or the container's ID in the victim's cgroup, or returns nil.
func (h *history) recordNamedBy(kill *oomKill, suspects map[string][]*podRecord) *podRecord {
	if record := h.recordWithUID(kill.podUID()); record != nil {
		return record
	}
	id := kill.containerID()
	if id == "" {
		return nil
	}
	for _, record := range suspects[""] {
		if slices.ContainsFunc(record.pod.Containers, func(c snapshot.Container) bool { return c.ID == id }) {
			record.uid = kill.podUID()
			h.byUID[record.uid] = record
			return record
		}
	}
	return nil
}

// assignPastedKills takes reports to be of the pod that they were pasted with, where that leaves no choice.
func (h *history) assignPastedKills(kills []*oomKill, suspects []*podRecord) {
	var strangers []*oomKill
	for _, kill := range kills {
		// A container's ID may since have given its pod's UID.
		if record := h.recordWithUID(kill.podUID()); record != nil {
			record.kills = append(record.kills, kill)
		} else {
			strangers = append(strangers, kill)
		}
	}
	suspects = slices.DeleteFunc(slices.Clone(suspects), func(record *podRecord) bool { return len(record.kills) > 0 })
	if len(suspects) != 1 || len(strangers) == 0 {
		return
	}
	record := suspects[0]
	uid := strangers[0].podUID()
	ofOnePod := !slices.ContainsFunc(strangers, func(kill *oomKill) bool { return kill.podUID() != uid })
	ofAnotherPod := uid != "" && record.pod.UID != "" && !snapshot.IsStandIn(record.pod.UID)
	if ofOnePod && !ofAnotherPod && sameName(strangers[0].node, record.node()) {
		record.kills = strangers
	}
}

// killFor returns the report that explains an exit, or nil.
func (h *history) killFor(e ending) *oomKill {
	var best *oomKill
	for _, kill := range e.record.kills {
		if !near(kill.when.time, e.exit.Time, killLag, killLag) || kill.contradicts(e) {
			continue
		}
		if best == nil || kill.when.time.Sub(e.exit.Time).Abs() <= best.when.time.Sub(e.exit.Time).Abs() {
			best = kill
		}
	}
	return best
}

// contradicts reports whether the report is of a container with another limit.
func (k *oomKill) contradicts(e ending) bool {
	limit := e.container.InForce().Limits.Memory
	const page = 64 << 10
	if k.limit == nil || e.container.StatusOnly || k.ranOut != k.victimIn {
		return false
	}
	return *k.limit > limit || *k.limit < limit-page
}
