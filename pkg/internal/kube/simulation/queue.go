package simulation

import (
	"cmp"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// queue is the scheduling queue. Pods are sorted by priority, then by age. An unschedulable pod waits for an event that could help it.
type queue struct {
	active        []queued
	unschedulable []queued
	added         int

	// now counts the cluster events so far. retried is the value of now when the unschedulable pods were last checked.
	now, retried eventCounts
	// failedAt says when a pod of each class last failed to schedule. Other pods of that class then skip the attempt.
	failedAt map[equivalenceClass]eventCounts
}

type queued struct {
	pod   *pod
	order int
	// failedAt is the event count when the pod was found unschedulable.
	failedAt eventCounts
}

// eventCounts counts the cluster events that free capacity, and all cluster events.
type eventCounts struct{ capacityFreed, all int }

// couldHelp mirrors the plugins' queueing hints, roughly.
func (c eventCounts) couldHelp(p *pod, since eventCounts) bool {
	return c.capacityFreed != since.capacityFreed || c.all != since.all && p.info.DependsOnOtherPods()
}

// equivalenceClass is equal for pods that the scheduler cannot tell apart.
type equivalenceClass struct {
	revision    *revision
	cpu, memory int64
	new         bool
	// only is set for a pod that needs a class of its own.
	only *pod
}

func (p *pod) class() equivalenceClass {
	spec := p.info.Pod
	hasClaim := slices.ContainsFunc(spec.Volumes, func(volume snapshot.Volume) bool { return volume.Claim != "" })
	if hasClaim || p.tiedToNode() || p.workload.foreign || p.info.Nominated() {
		return equivalenceClass{only: p}
	}
	return equivalenceClass{revision: p.revision, cpu: p.info.Request.CPU, memory: p.info.Request.Memory, new: spec.UID == ""}
}

func newQueue() queue { return queue{failedAt: map[equivalenceClass]eventCounts{}} }

func (q *queue) add(p *pod) {
	q.added++
	q.active = append(q.active, queued{pod: p, order: q.added})
}

func (q *queue) addUnschedulable(p *pod) {
	q.added++
	q.unschedulable = append(q.unschedulable, queued{pod: p, order: q.added, failedAt: q.now})
}

func (q *queue) podsChanged() { q.now.all++ }

func (q *queue) capacityFreed() {
	q.now.capacityFreed++
	q.now.all++
}

// take returns the pods that are due for an attempt, in their order.
func (q *queue) take() []queued {
	due := q.active
	q.active = nil
	if q.retried != q.now {
		q.retried = q.now
		unschedulable := q.unschedulable
		q.unschedulable = nil
		for _, entry := range unschedulable {
			switch {
			case entry.pod.state != Pending:
			case q.now.couldHelp(entry.pod, entry.failedAt):
				due = append(due, entry)
			default:
				q.unschedulable = append(q.unschedulable, entry)
			}
		}
	}
	slices.SortFunc(due, func(a, b queued) int {
		return cmp.Or(cmp.Compare(b.pod.info.Pod.Priority, a.pod.info.Pod.Priority), cmp.Compare(a.order, b.order))
	})
	return due
}
