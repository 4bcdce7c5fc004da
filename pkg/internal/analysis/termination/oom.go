package termination

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// oomClue tells whose memory ran out, or returns nil if nothing points to the OOM killer.
func (h *history) oomClue(e ending) *clue {
	oomKilled := e.exit.Reason == "OOMKilled"
	if !oomKilled && e.exit.Code != exitSIGKILL {
		return nil
	}
	kill := h.killFor(e)
	named := kill != nil && kill.names(e.record)
	// Exit code 137 has many causes, and a busy node many kills.
	if !oomKilled && (kill == nil || !named && probeClue(e) != nil) {
		return nil
	}

	c := h.judgeByLimit(e)
	if kill != nil {
		c = weigh(c, kill, named, oomKilled)
		c.times = claimRepeats(e.record, kill)
	}
	c.message = cmp.Or(c.message, e.exit.Reason)
	c.resource = "memory"
	if !e.container.StatusOnly {
		c.request = &e.container.Requests.Memory
	}
	return c
}

// judgeByLimit says what the container's limit alone tells of an OOM kill.
func (h *history) judgeByLimit(e ending) *clue {
	limit := memoryLimit(e.record.pod, e.container)
	node := cmp.Or(h.snap.Node(e.record.node()), &snapshot.Node{})
	capacity := node.Capacity.Memory

	c := &clue{cause: report.CauseNodeOOM, confidence: report.Certain}
	if limit > 0 {
		c.limit = &limit
	}
	switch {
	case e.container.StatusOnly:
		c.cause = report.CauseOOMKilled
		c.confidence = report.Likely
		c.evidence = onlyOOMKilled
	case limit == 0:
		c.evidence = "it was OOM-killed and has no limit, so the node or the pods' cgroup ran out"
	case capacity > 0 && limit >= capacity:
		c.evidence = "it was OOM-killed, and cannot have reached a limit of " + units.Bytes(limit) +
			" on a node of " + units.Bytes(capacity)
	default:
		c.cause = report.CauseOOMKilled
		c.confidence = report.Likely
		c.evidence = "it was OOM-killed, it has a limit, and nothing shows the node running out"
	}
	return c
}

const onlyOOMKilled = "the status OOMKilled, which reads the same when the whole node runs out; " +
	"'why POD', or the node's dmesg pasted with this, can tell them apart"

// memoryLimit returns the container's own limit, or failing that its pod's, or zero.
func memoryLimit(pod *snapshot.Pod, container *snapshot.Container) int64 {
	limit := container.InForce().Limits.Memory
	if limit == 0 && pod.PodLevel != nil {
		return pod.PodLevel.Limits.Memory
	}
	return limit
}

// weigh sets the kernel's report against what the limit tells. Unless named, only the time, or being pasted with it, ties the report to the pod.
func weigh(byLimit *clue, kill *oomKill, named, oomKilled bool) *clue {
	c := kill.clue()
	proven := oomKilled && byLimit.confidence == report.Certain
	if proven && c.cause != byLimit.cause && (!named || c.cgroup == "") {
		byLimit.usage = c.usage
		byLimit.process = c.process
		if c.usage != nil {
			byLimit.evidence += "; " + kill.source + " shows " + units.Bytes(c.usage.bytes) + " in use"
		}
		return byLimit
	}
	switch {
	case proven && c.cause == byLimit.cause:
		c.confidence = report.Certain
	case !named && kill.when.time.IsZero():
		c.confidence = report.Likely
		c.evidence += "; it is taken to be of this pod, as they were pasted together"
	case !named:
		c.confidence = report.Likely
		c.evidence = "it was killed at the time of " + c.evidence
	}
	c.limit = cmp.Or(c.limit, byLimit.limit)
	return c
}

// claimRepeats marks a report as explained, with those of the same pod's crash loop, and returns their number.
func claimRepeats(record *podRecord, kill *oomKill) (times int32) {
	if kill.podUID() == "" && !kill.when.time.IsZero() {
		kill.claimed = true
		return 0
	}
	for _, other := range record.kills {
		if other.loop() == kill.loop() {
			other.claimed = true
			times += other.times
		}
	}
	return times
}

// crashLoop is the same for the reports of one container that is killed again and again.
type crashLoop struct {
	pod     types.UID
	process string
	// shared is the cgroup that ran out, unless that was the pod's own, and then limit is its limit.
	shared report.Cgroup
	limit  int64
}

func (k *oomKill) loop() crashLoop {
	loop := crashLoop{pod: k.podUID(), process: k.process}
	if k.isOfOwnLimit() {
		loop.limit = ptr.Deref(k.limit, 0)
	} else {
		loop.shared = k.cgroup()
	}
	return loop
}

func (k *oomKill) isOfOwnLimit() bool {
	return k.cgroup() != report.CgroupNode && k.cgroup() != report.CgroupPods
}

// clue is what the report tells by itself.
func (k *oomKill) clue() *clue {
	c := &clue{
		cause: report.CauseOOMKilled, confidence: report.Certain, message: k.message,
		podUID: k.podUID(), process: k.process, when: k.when, node: k.node, times: k.times,
		resource: "memory", cgroup: k.cgroup(),
		// runc goes by this name until it runs the container's command.
		atStart: strings.HasPrefix(k.process, "runc:["),
	}
	if k.held != nil {
		c.usage = &usage{bytes: *k.held, partial: true}
	}
	if !k.isOfOwnLimit() {
		c.cause = report.CauseNodeOOM
	} else if k.limit != nil {
		c.limit = k.limit
		c.usage = &usage{bytes: *cmp.Or(k.usage, k.limit)}
	}
	switch c.cgroup {
	case report.CgroupContainer:
		c.evidence = k.source + ", which names the container's own cgroup"
	case report.CgroupPod:
		c.evidence = k.source + ", which names the pod's own cgroup; that holds its containers' limits together"
	case report.CgroupPods:
		c.evidence = k.source + ", which names the cgroup that all pods share"
		if k.limit != nil {
			c.evidence += ", full at " + units.Bytes(*k.limit)
		}
	case report.CgroupNode:
		c.evidence = k.source + ", which says that the whole node ran out"
	default:
		c.confidence = report.Likely
		c.evidence = k.source + ", which does not say which cgroup ran out: its own, or the one that all pods share"
	}
	if k.isOutsidePods() && c.cgroup == report.CgroupContainer {
		c.cgroup = ""
		c.evidence = k.source + ", which names the cgroup " + k.ranOut
	}
	if k.isOutsidePods() {
		c.caveat = "the process was in no pod: it ran in " + k.victimIn
	}
	return c
}

// killsWithoutExit returns the kills that name a pod whose status does not show them, as when only a child process died.
func (h *history) killsWithoutExit(record *podRecord, explained []*clue) []*clue {
	if !h.pasted() && slices.ContainsFunc(explained, (*clue).isOOM) {
		return nil
	}
	var clues []*clue
	for _, kill := range slices.Backward(record.kills) {
		if kill.claimed || !kill.names(record) {
			continue
		}
		c := kill.clue()
		c.times = claimRepeats(record, kill)
		clues = append(clues, c)
	}
	return clues
}

// startClue recognises a container whose limit was too low for the runtime to start it, or returns nil.
func startClue(e ending) *clue {
	if e.exit.Message == "" {
		return nil
	}
	return killedAtStart(e.record, e.container.Name, e.exit.Message)
}

// startKills returns the same from events, which are all that a pod whose sandbox cannot start has.
func startKills(record *podRecord) []*clue {
	event := record.lastEvent(func(event *snapshot.Event) bool {
		return event.Reason == "Failed" || event.Reason == "FailedCreatePodSandBox"
	})
	if event == nil {
		return nil
	}
	c := killedAtStart(record, event.Container, event.Message)
	c.when = momentOf(event)
	c.times = event.Count
	return []*clue{c}
}

func killedAtStart(record *podRecord, name, phrase string) *clue {
	c := &clue{cause: report.CauseOOMKilled, confidence: report.Certain, atStart: true, container: name, resource: "memory"}
	c.citing("the runtime's words: "+phrase, phrase)
	if record.pod == nil {
		return c
	}
	var total int64
	for i := range record.pod.Containers {
		container := &record.pod.Containers[i]
		if name == container.Name || name == "" && container.Role != snapshot.Init {
			total += memoryLimit(record.pod, container)
		}
	}
	if total > 0 {
		c.limit = &total
	} else if hasSpec(record.pod) {
		c.cause = report.CauseNodeOOM
		c.evidence += "; it has no limit, so the node or the pods' cgroup ran out"
	}
	return c
}
