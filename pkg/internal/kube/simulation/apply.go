package simulation

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/admission"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/undo"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Change is the desired state of one workload.
type Change struct {
	Workload snapshot.Workload
	// KeepsReplicas is true if an existing workload keeps its current number of replicas.
	KeepsReplicas bool
	// SameTemplate is true if the pod template is known to equal the workload's current template.
	SameTemplate bool
	// ReplicaSet names an existing ReplicaSet of the Deployment that has this template, as in a rollback.
	ReplicaSet string

	// sameNodes keeps a DaemonSet on its current nodes. It is set if the template was copied from a pod, and so lacks the node affinity.
	sameNodes bool
}

// Check returns an error if a change names a PriorityClass or a RuntimeClass that does not exist.
func (c *ControlPlane) Check(change *Change) error {
	_, err := admission.Admit(change.Workload.Namespace, change.Workload.Template, c.snap)
	return err
}

// CountPods returns the number of pods that the workload should have after the change.
func (c *ControlPlane) CountPods(change *Change) int {
	spec := &change.Workload
	if spec.Kind == snapshot.KindDaemonSet {
		return len(c.cluster.Nodes)
	}
	count := replicasOf(spec)
	if w := c.workloads[spec.Subject()]; w != nil && change.KeepsReplicas {
		count = w.replicas()
	}
	for _, autoscaler := range c.snap.Policies.Autoscalers {
		if targetOf(&autoscaler) == spec.Subject() {
			count = max(count, int(autoscaler.Min))
		}
	}
	return count
}

// Apply simulates kubectl apply. Objects are applied in order, each as soon as the control plane has reacted to the previous one.
// Afterwards each CronJob runs once, one at a time.
func (c *ControlPlane) Apply(changes []Change) *Result {
	return c.simulate(true, func(r *run) {
		for _, claim := range c.manifestPolicies.Claims {
			charge := func(usage admission.Usage) string { return r.quotas.Charge(claim.Namespace, usage) }
			if refusal := r.createClaim(claim, charge); !refusal.IsZero() {
				r.result.ClaimRefusals = append(r.result.ClaimRefusals, refusal)
			}
		}
		r.applyAll(changes)
	})
}

func (r *run) applyAll(changes []Change) {
	// Create all records first, so that they hold the state before any change.
	workloads := make([]*workload, len(changes))
	for i := range changes {
		workloads[i] = r.markApplied(&changes[i].Workload)
	}
	for i, w := range workloads {
		r.apply(w, &changes[i])
		r.untilNextApply()
	}
	r.autoscale()
	r.runUntilStable()
	for _, w := range workloads {
		if w.spec.Kind == snapshot.KindCronJob {
			r.runOnce(w)
		}
	}
}

// markApplied records that a workload is in the manifests. A new workload has an empty spec until apply is called.
func (r *run) markApplied(spec *snapshot.Workload) *workload {
	w, exists := r.workloads[spec.Subject()]
	if !exists {
		w = &workload{spec: &snapshot.Workload{Kind: spec.Kind, Namespace: spec.Namespace, Name: spec.Name}}
		w.sizedFor = w.spec
		undo.Put(r.log, r.workloads, spec.Subject(), w)
	}
	record := r.workloadRecord(w)
	if record.Applied {
		return w
	}
	record.Applied = true
	record.Existed = exists
	for _, p := range w.pods {
		record.HadUnreadyPod = record.HadUnreadyPod || p.active() && p.state != Ready
		if p.state.Started() {
			record.Before = append(record.Before, p.info.Pod)
		}
	}
	return w
}

func (r *run) apply(w *workload, change *Change) {
	record := w.record
	spec := change.Workload
	if change.SameTemplate && !record.Existed { // The manifest is an existing pod that a controller owns.
		record.Existed = true
		return
	}
	if change.KeepsReplicas && record.Existed {
		spec.Replicas = w.spec.Replicas
	}
	record.Refused = r.refusalOf(w, &spec)
	record.CustomController = spec.Job != nil && isManagedElsewhere(spec.Job)
	if !record.Refused.IsZero() || record.CustomController {
		record.Replicas = replicasOf(&spec)
		return
	}
	r.dropUnknownFields(w, &spec)
	// A Job keeps its status, unless it is deleted and created again.
	if change.SameTemplate && spec.Job != nil && w.spec.Job != nil {
		job := *spec.Job
		job.Succeeded = w.spec.Job.Succeeded
		spec.Job = &job
	}
	record.single = r.CountPods(change) == 1
	before := w.spec
	undo.Set(r.log, &w.spec, &spec)
	undo.Set(r.log, &w.inferred, false)
	undo.Set(r.log, &w.sameNodes, change.sameNodes)
	undo.Set(r.log, &w.foreign, false)
	r.setTemplate(w, change)

	recreated := spec.Job != nil && record.Rolls
	record.Scales = record.Existed && replicasOf(before) != w.replicas() && !recreated
	record.PausedBy = pauseSetting(&spec)
	record.Resumes = record.PausedBy == "" && (pauseSetting(before) != "" || spec.Strategy.Partition < before.Strategy.Partition)
	r.adjustExpected(r.admit(w, w.current).Pod, w.replicas()-replicasOf(before))
	r.enqueue(w)
}

// refusalOf returns a reason if the API server would refuse the workload's object.
func (r *run) refusalOf(w *workload, spec *snapshot.Workload) Reason {
	old := w.spec
	switch {
	case !w.record.Existed:
		return refusedAs(WorkloadRefused, r.quotas.Charge(spec.Namespace, admission.WorkloadUsage(spec.Kind)))
	case old.Selector != nil && spec.Selector != nil && !equality.Semantic.DeepEqual(old.Selector, spec.Selector):
		return Reason{Kind: ImmutableField, Name: "selector"}
	case w.inferred || old.Stateful == nil || spec.Stateful == nil:
		return Reason{}
	case old.Stateful.ServiceName != spec.Stateful.ServiceName:
		return Reason{Kind: ImmutableField, Name: "serviceName"}
	case old.Stateful.Parallel != spec.Stateful.Parallel:
		return Reason{Kind: ImmutableField, Name: "podManagementPolicy"}
	case !equality.Semantic.DeepEqual(old.Stateful.Claims, spec.Stateful.Claims):
		return Reason{Kind: ImmutableField, Name: "volumeClaimTemplates"}
	}
	return Reason{}
}

// dropUnknownFields mirrors the API server's dropping of a field whose feature gate is off.
func (r *run) dropUnknownFields(w *workload, spec *snapshot.Workload) {
	server, err := version.ParseGeneric(r.snap.ServerVersion)
	featureIsOff := err == nil && server.Minor() < maxUnavailableSince && w.spec.Strategy.MaxUnavailable == nil
	if spec.Kind == snapshot.KindStatefulSet && featureIsOff {
		spec.Strategy.MaxUnavailable = nil
	}
}

func pauseSetting(spec *snapshot.Workload) string {
	switch {
	case spec.Paused && spec.Job != nil:
		return "suspend: true"
	case spec.Paused:
		return "paused: true"
	case spec.Strategy.Type == string(appsv1.OnDeleteStatefulSetStrategyType):
		return "updateStrategy OnDelete"
	}
	return ""
}

// setTemplate makes the change's template the current one.
func (r *run) setTemplate(w *workload, change *Change) {
	spec := w.spec
	if known := w.revisionNamed(change.ReplicaSet); known != nil && change.ReplicaSet != "" {
		w.record.Rolls = known != w.current
		undo.Set(r.log, &w.current, known)
		return
	}
	if onlyPods := len(w.revisions) == 1 && w.revisions[0].template == nil; change.SameTemplate && onlyPods {
		undo.Set(r.log, &w.current, w.revisions[0]) // Its ReplicaSet could not be read.
	}
	if change.SameTemplate && w.current != nil {
		return
	}
	rev := &revision{name: newHash, owner: ownerOf(spec), template: spec.Template, exists: true}
	if w.current != nil {
		rev.injected = w.current.injected
	}
	w.record.Rolls = !change.SameTemplate || w.active() > 0
	switch spec.Kind {
	case snapshot.KindDeployment:
		rev.owner = snapshot.Owner{Kind: snapshot.KindReplicaSet, Name: spec.Name + "-" + newHash}
		rev.exists = change.SameTemplate // The snapshot omits ReplicaSets with zero replicas.
	case snapshot.KindReplicaSet, snapshot.KindReplicationController:
		if w.current != nil { // A new template does not affect existing pods.
			rev.active, rev.ready = w.current.active, w.current.ready
			undo.Set(r.log, w.current, *rev)
			w.record.Rolls = false
			return
		}
	case snapshot.KindPod, snapshot.KindJob, snapshot.KindCronJob: // These cannot be changed in place.
		for _, p := range w.pods {
			r.delete(p, ByController)
		}
		undo.Set(r.log, &w.failures, 0)
		undo.Set(r.log, &w.ended, spec.Kind == snapshot.KindCronJob)
	}
	undo.Append(r.log, &w.revisions, rev)
	undo.Set(r.log, &w.current, rev)
	undo.Set(r.log, &w.stable, cmp.Or(w.stable, rev))
}

func targetOf(autoscaler *snapshot.Autoscaler) snapshot.Subject {
	return snapshot.Subject{Kind: autoscaler.Target.Kind, Namespace: autoscaler.Namespace, Name: autoscaler.Target.Name}
}

// autoscale mirrors the part of podautoscaler.reconcileAutoscaler that needs no metrics: it enforces minReplicas and maxReplicas.
func (r *run) autoscale() {
	for _, autoscaler := range r.snap.Policies.Autoscalers {
		w := r.workloads[targetOf(&autoscaler)]
		if w == nil || w.foreign || w.spec.Replicas == 0 {
			continue
		}
		applied := w.record != nil && w.record.Applied
		replicas := min(max(w.spec.Replicas, autoscaler.Min), max(autoscaler.Max, autoscaler.Min))
		if !applied && !slices.Contains(r.manifestPolicies.Autoscalers, autoscaler) {
			continue
		}
		if !applied {
			r.markApplied(w.spec)
		}
		if replicas != w.spec.Replicas {
			r.scale(w, replicas)
			w.record.Autoscaler = autoscaler.Name
		}
	}
}

func (r *run) scale(w *workload, replicas int32) {
	spec := *w.spec
	spec.Replicas = replicas
	if w.current == nil && len(w.revisions) > 0 {
		undo.Set(r.log, &w.current, w.revisions[len(w.revisions)-1])
	}
	if w.current != nil {
		r.adjustExpected(r.admit(w, w.current).Pod, int(replicas-w.spec.Replicas))
	}
	undo.Set(r.log, &w.spec, &spec)
	w.record.Scales = w.record.Existed
	r.enqueue(w)
}

// runOnce simulates one run of a CronJob, and then deletes the pods of that run.
func (r *run) runOnce(w *workload) {
	if !w.record.Rolls || w.spec.Paused {
		return
	}
	if refusal := r.quotas.Charge(w.spec.Namespace, admission.WorkloadUsage(snapshot.KindJob)); refusal != "" {
		w.record.Refused = refusedAs(CronJobRunRefused, refusal)
		return
	}
	undo.Set(r.log, &w.ended, false)
	r.enqueue(w)
	r.runUntilStable()
	r.finishWorkload(w, map[equivalenceClass]*SchedulingFailure{})
	for _, p := range w.pods {
		r.delete(p, ByController)
	}
	r.runUntilStable()
}

// Retry simulates the cluster without any change, and tries again to schedule a Pending pod.
func (c *ControlPlane) Retry(pending *snapshot.Pod) (*Result, *Pod) {
	var record *Pod
	result := c.simulate(true, func(r *run) {
		i := slices.IndexFunc(c.cluster.Pods, func(info *scheduling.PodInfo) bool { return info.Pod == pending })
		p := c.pods[c.cluster.Pods[i]]
		record = r.podRecord(p)
		r.retriedPod = p
		r.queue.add(p)
	})
	return result, record
}
