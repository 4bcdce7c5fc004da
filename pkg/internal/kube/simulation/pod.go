package simulation

import (
	"cmp"
	"slices"
	"sort"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/admission"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/undo"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// pod is the current state of a pod. It uses node capacity, quota and volumes until it is Gone.
type pod struct {
	info     *scheduling.PodInfo
	workload *workload
	revision *revision
	// slot is what a replacement takes over: a StatefulSet pod's name, or a DaemonSet pod's node. Other pods have none.
	slot string
	// ordinal is the number in a StatefulSet pod's name.
	ordinal int

	state      State
	node       string
	readySince time.Time
	// attached is true once its disks are attached to its node.
	attached bool
	// overdue is true once the pod's grace period is over. A ResourceQuota then counts the object, but not its CPU and memory.
	overdue bool
	// record is nil until the simulation affects the pod.
	record *Pod
}

// active mirrors IsPodActive.
func (p *pod) active() bool { return p.state < Terminating }

func (p *pod) tiedToNode() bool {
	return p.info.Pod.Static || p.workload.spec.Kind == snapshot.KindDaemonSet
}

// setState is the only place where a pod's state changes. It updates all counters, and enqueues the pod's workload.
func (r *run) setState(p *pod, state State) {
	w := p.workload
	record := r.podRecord(p).Workload
	readyDelta := oneIf(state == Ready) - oneIf(p.state == Ready)
	activeDelta := oneIf(state < Terminating) - oneIf(p.state != NotCreated && p.active())
	undo.Set(r.log, &p.state, state)
	if activeDelta != 0 {
		undo.Set(r.log, &p.revision.active, p.revision.active+activeDelta)
	}
	if readyDelta != 0 {
		undo.Set(r.log, &p.revision.ready, p.revision.ready+readyDelta)
		undo.Set(r.log, &w.ready, w.ready+readyDelta)
		r.adjustHealthy(p, readyDelta)
	}
	if state == Ready {
		undo.Set(r.log, &p.readySince, r.clock())
	}
	if !record.finished {
		record.LeastReady = min(record.LeastReady, w.ready)
	}
	if w.ready > 0 && record.LeastReady == 0 && record.BackAt == nil {
		record.BackAt = new(r.now)
	}
	// Syncing a DaemonSet visits every node, and changes nothing for a pod on a failed node, so skip it.
	if !p.tiedToNode() || !r.failed.Has(p.node) {
		r.enqueue(w)
	}
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// create creates a pod from a revision's template, and runs admission. It reports whether the API server accepted the pod.
func (r *run) create(w *workload, from *revision, slot string) bool {
	record := r.workloadRecord(w)
	if r.created >= maxPods {
		r.result.HitPodLimit = true
		return false
	}
	named, namedOld := record.named, record.namedOld
	predecessor := record.unreplacedAt(slot)
	spec, admitted := r.buildPod(w, from, slot, predecessor)
	refusal := cmp.Or(r.createStatefulClaims(w, spec), refusedAs(PodRefused, admitted.Refusal))
	if refusal.IsZero() {
		refusal = refusedAs(PodRefused, r.charge(w, admitted.Usage()))
	}
	record.Blocked = refusal
	if !refusal.IsZero() {
		record.named, record.namedOld = named, namedOld // The name is free again.
		return false
	}
	r.created++
	r.createEphemeralClaims(w, spec)

	from.latest = from.latest.Sibling(spec)
	p := &pod{info: from.latest, workload: w, revision: from, slot: slot, ordinal: ordinalOf(slot)}
	undo.Put(r.log, r.pods, p.info, p)
	undo.Append(r.log, &w.pods, p)
	r.podRecord(p).New = true
	if predecessor != nil {
		record.recordReplacement(predecessor, p)
	}
	r.setState(p, Pending)
	r.queue.add(p)
	return true
}

// delete starts a pod's graceful deletion. A pod without a node is removed at once.
func (r *run) delete(p *pod, cause Cause) {
	r.cluster.Terminate(p.info, cause == ByPreemption)
	if !p.active() {
		return
	}
	record := r.podRecord(p)
	record.Deletion = &Deletion{At: r.now, Cause: cause}
	workload := record.Workload
	switch {
	case cause != ByController:
		workload.Disrupted = true
		workload.unreplaced = slices.Insert(workload.unreplaced, workload.countDisrupted(), p)
	case p.node != "":
		workload.unreplaced = append(workload.unreplaced, p)
	}
	r.setState(p, Terminating)
	r.queue.podsChanged()
	if !p.workload.waitsUntilGone() {
		r.countFailure(p)
	}
	switch {
	case p.node == "":
		r.remove(p)
	case r.hasKubelet(p.node):
		r.stopping = append(r.stopping, p)
	default:
		r.addTimer(r.now+corev1.DefaultTerminationGracePeriodSeconds*time.Second, func() { r.expire(p) })
	}
}

// expire ends a pod's grace period, which returns its CPU and memory to the ResourceQuotas.
func (r *run) expire(p *pod) {
	if !p.overdue {
		undo.Set(r.log, &p.overdue, true)
		r.releaseQuota(p.info.Pod.Namespace, admission.PodComputeUsage(p.info.Pod))
	}
}

// remove removes the Pod object of a deleted pod.
func (r *run) remove(p *pod) {
	if p.state == Gone {
		return
	}
	spec := p.info.Pod
	if p.info.Node() != nil || p.info.Nominated() {
		r.queue.capacityFreed()
	}
	if p.node != "" {
		r.result.Moves = append(r.result.Moves, Move{Pod: r.podRecord(p)})
	}
	r.cluster.Remove(p.info)
	r.setState(p, Gone)
	r.expire(p)
	r.releaseQuota(spec.Namespace, admission.PodObjectUsage(spec))
	r.releaseEphemeralClaims(spec)
	if p.workload.waitsUntilGone() {
		r.countFailure(p)
	}
}

// countDisrupted counts the unreplaced pods that their own controller did not delete. They are at the start of the list.
func (w *Workload) countDisrupted() int {
	return sort.Search(len(w.unreplaced), func(i int) bool { return w.unreplaced[i].record.Deletion.Cause == ByController })
}

// unreplacedAt returns the deleted pod that a new pod in that slot replaces, or nil.
func (w *Workload) unreplacedAt(slot string) *pod {
	for _, p := range w.unreplaced {
		if p.slot == slot {
			return p
		}
	}
	return nil
}

func (w *Workload) recordReplacement(deleted, replacement *pod) {
	if i := slices.Index(w.unreplaced, deleted); i == 0 {
		w.unreplaced = w.unreplaced[1:]
	} else {
		w.unreplaced = slices.Delete(w.unreplaced, i, i+1)
	}
	deleted.record.Replacement = replacement.record
	replacement.record.Predecessor = deleted.record
}
