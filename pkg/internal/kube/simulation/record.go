package simulation

import (
	"cmp"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/undo"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// workloadRecord returns the workload's entry in the result. The first call creates the entry from the workload's current state.
func (r *run) workloadRecord(w *workload) *Workload {
	if w.record != nil {
		return w.record
	}
	undo.Set(r.log, &w.record, &Workload{
		Subject:          w.spec.Subject(),
		Existed:          true,
		Inferred:         w.inferred,
		CustomController: w.foreign,
		NamesAccount:     w.spec.Template != nil && w.spec.Template.ServiceAccount != "",
		ReplicasBefore:   w.replicas(),
		ReadyBefore:      w.ready,
		LeastReady:       w.ready,
	})
	r.result.Workloads = append(r.result.Workloads, w.record)
	return w.record
}

// podRecord returns the pod's entry in the result. The first call creates the entry.
func (r *run) podRecord(p *pod) *Pod {
	if p.record != nil {
		return p.record
	}
	record := &Pod{Spec: p.info.Pod, Request: p.info.Request, Workload: r.workloadRecord(p.workload), source: p}
	if p.state == Terminating {
		record.Deletion = &Deletion{Cause: Earlier}
	}
	undo.Set(r.log, &p.record, record)
	r.result.Pods = append(r.result.Pods, record)
	return record
}

// finish writes the final state of every workload and pod into the result.
func (r *run) finish() {
	slices.SortStableFunc(r.result.Workloads, func(a, b *Workload) int { return trueFirst(a.Applied, b.Applied) })
	explained := map[equivalenceClass]*SchedulingFailure{}
	for _, record := range r.result.Workloads {
		if w := r.workloads[record.Subject]; w != nil && w.record == record {
			r.finishWorkload(w, explained)
		}
	}
	// finishPod can append to the list, by adding the pod that holds a volume.
	for i := 0; i < len(r.result.Pods); i++ {
		r.finishPod(r.result.Pods[i], explained)
	}
}

func (r *run) finishWorkload(w *workload, explained map[equivalenceClass]*SchedulingFailure) {
	record := w.record
	if record.finished {
		return
	}
	record.finished = true
	record.Ready = w.ready
	record.Replicas = cmp.Or(record.Replicas, w.replicas())
	record.WaitsUntilGone = w.waitsUntilGone()
	for _, p := range w.pods {
		if p.state == Pending || p.state == Waiting {
			record.Pending++
		}
		if record.Applied && p.active() {
			record.After = append(record.After, r.podRecord(p))
			r.finishPod(p.record, explained)
		}
	}
	if record.Applied && record.Refused.IsZero() && !record.CustomController && w.current != nil {
		r.listMissingPods(w)
	}
}

// listMissingPods adds to Workload.After the pods that the controller should have created, but did not.
func (r *run) listMissingPods(w *workload) {
	record := w.record
	var slots []string
	switch w.spec.Kind {
	case snapshot.KindStatefulSet:
		slots = w.missingOrdinals()
	case snapshot.KindDaemonSet:
		slots, record.Replicas = r.missingDaemons(w)
	default:
		slots = make([]string, w.missingReplicas())
	}
	for _, slot := range slots {
		spec, _ := r.buildPod(w, w.current, slot, nil)
		record.After = append(record.After, &Pod{
			Spec:       spec,
			Request:    scheduling.RequestOf(spec),
			Workload:   record,
			New:        true,
			State:      NotCreated,
			NotCreated: cmp.Or(record.Blocked, Reason{Kind: RolloutStalled}),
		})
	}
}

func (r *run) finishPod(record *Pod, explained map[equivalenceClass]*SchedulingFailure) {
	p := record.source
	if p == nil {
		return
	}
	record.source = nil
	record.State = p.state
	record.Node = p.node
	record.Outdated = p.revision != p.workload.current
	if record.New || p.state == Pending {
		record.NotModelled = r.cluster.NotModelled(record.Spec)
	}
	if record.New {
		provisioned := func(info *scheduling.ClaimInfo) bool { return info.Provisioned }
		record.Provisioned = slices.ContainsFunc(r.cluster.Storage.ClaimsOf(record.Spec), provisioned)
	}
	switch {
	case p.state == Waiting:
		record.OnFailedNode = !r.hasKubelet(p.node)
		if claim, holder := r.diskElsewhere(p); holder != nil {
			record.Disk = claim
			record.DiskHolder = r.podRecord(holder)
		}
	case p.state == Pending && (r.explain || r.sampled):
		if explained[p.class()] == nil {
			explained[p.class()] = r.explainFailure(p)
		}
		record.SchedulingFailure = explained[p.class()]
	}
}

// explainFailure groups the nodes by the reason why the pod does not fit them. It skips nodes that are drained or have failed.
func (r *run) explainFailure(p *pod) *SchedulingFailure {
	why := r.cluster.Explain(p.info)
	only := r.cluster.Node(scheduling.TargetNode(p.info.Pod))
	places := map[string]int{}
	h := &SchedulingFailure{}
	for _, node := range r.cluster.Nodes {
		if only != nil && node != only || only == nil && r.lost.Has(node.Name()) {
			continue
		}
		for _, refusal := range why.Refusals(node) {
			reason := refusal.Reason()
			if _, listed := places[reason]; !listed {
				places[reason] = len(h.Obstacles)
				h.Obstacles = append(h.Obstacles, Obstacle{Reason: reason, resolvable: refusal.Resolvable()})
			}
			obstacle := &h.Obstacles[places[reason]]
			obstacle.Nodes = append(obstacle.Nodes, node.Name())
		}
	}
	slices.SortStableFunc(h.Obstacles, func(a, b Obstacle) int {
		return cmp.Or(trueFirst(a.resolvable, b.resolvable), cmp.Compare(len(b.Nodes), len(a.Nodes)))
	})
	h.PartialFits = why.PartialFits()
	if len(h.PartialFits) > 0 {
		h.Smaller = slices.MaxFunc(h.PartialFits, func(a, b PartialFit) int { return cmp.Compare(a.Share, b.Share) }).Request
	}
	return h
}

// trueFirst sorts true before false.
func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
