package simulation

import (
	"cmp"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/admission"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/undo"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// workload is the current state of a workload and its pods. A pod without a controller is its own workload.
type workload struct {
	spec *snapshot.Workload
	// inferred is true when the object is not in the snapshot, so that spec is worked out from the pods.
	inferred bool
	// sameNodes is true for a DaemonSet whose template was copied from a pod. It runs only on the nodes where it already has pods.
	sameNodes bool
	// foreign is true if the pods' controller is not built into Kubernetes.
	foreign bool

	// revisions are sorted oldest first. current is the revision of the template in spec, or nil if that is unknown.
	revisions []*revision
	current   *revision
	// stable is the revision from which a StatefulSet makes the pods below its partition.
	stable *revision
	// pods also keeps the pods that are Gone.
	pods  []*pod
	ready int

	// sizedFor is the spec for which a Deployment's ReplicaSets were last scaled.
	sizedFor *snapshot.Workload
	// failures counts a Job's failed pods. ended is true once the workload creates no more pods.
	failures int
	ended    bool

	// record is nil until the simulation affects the workload.
	record *Workload
}

// revision is one template of a workload: a ReplicaSet, or a ControllerRevision.
type revision struct {
	// name is the name of the ReplicaSet, or else the revision hash in the pods' labels.
	name  string
	owner snapshot.Owner
	// template is nil if only the pods are known. examplePod is one of the revision's pods, or nil.
	template   *snapshot.Template
	examplePod *snapshot.Pod
	// injected is what the running pods have in addition to the template.
	injected injection
	// neverReady is true if the revision's pods have had time to start and none is ready. New pods are then assumed to fail too.
	neverReady bool

	// exists is false while a quota refuses the ReplicaSet.
	exists                  bool
	replicas, active, ready int

	// admitted and latest are caches. They are not undone when a simulation ends.
	admitted *admission.Admitted
	latest   *scheduling.PodInfo
}

func (w *workload) replicas() int { return replicasOf(w.spec) }

func replicasOf(spec *snapshot.Workload) int {
	replicas := int(spec.Replicas)
	if spec.Job != nil && spec.Job.Completions != nil {
		replicas = min(replicas, int(*spec.Job.Completions-spec.Job.Succeeded))
	}
	return min(max(replicas, 0), maxPods)
}

func (w *workload) active() (count int) {
	for _, rev := range w.revisions {
		count += rev.active
	}
	return count
}

// missingReplicas counts the missing pods of a workload whose pods are interchangeable, such as a Deployment or a Job.
func (w *workload) missingReplicas() int {
	switch {
	case w.spec.Kind == snapshot.KindDeployment && w.spec.Paused:
		return max(w.sumReplicas()-w.active(), 0)
	case w.spec.Paused, w.ended && !w.record.Failed:
		return 0
	}
	return max(w.replicas()-w.current.active, 0)
}

// waitsUntilGone reports whether the controller replaces a pod only after the pod has finished terminating.
func (w *workload) waitsUntilGone() bool {
	job := w.spec.Job
	onlyReplacesFailed := job != nil && (job.FailurePolicy != nil || job.ReplacementPolicy == batchv1.Failed)
	return w.spec.Kind == snapshot.KindStatefulSet || onlyReplacesFailed
}

// hasOldPods reports whether a pod of an older template still exists. Terminating pods count.
func (w *workload) hasOldPods() bool {
	return slices.ContainsFunc(w.pods, func(p *pod) bool { return p.revision != w.current && p.state != Gone })
}

// enqueue adds a workload to the work queue of its controller.
func (r *run) enqueue(w *workload) {
	if record := r.workloadRecord(w); !record.queued {
		record.queued = true
		r.unsynced = append(r.unsynced, w)
	}
}

// reconcile syncs every queued workload. It reports whether there was any.
func (r *run) reconcile() bool {
	busy := len(r.unsynced) > 0
	for len(r.unsynced) > 0 {
		w := r.unsynced[0]
		r.unsynced = r.unsynced[1:]
		w.record.queued = false
		r.sync(w)
	}
	return busy
}

func (r *run) sync(w *workload) {
	if w.foreign || w.spec.Deleted || w.record.finished {
		return
	}
	switch w.spec.Kind {
	case snapshot.KindDeployment:
		r.syncDeployment(w)
	case snapshot.KindReplicaSet, snapshot.KindReplicationController:
		r.syncReplicaSet(w, w.current, w.replicas())
	case snapshot.KindStatefulSet:
		r.syncStatefulSet(w)
	case snapshot.KindDaemonSet:
		r.syncDaemonSet(w)
	case snapshot.KindJob, snapshot.KindCronJob:
		r.syncJob(w)
	case snapshot.KindPod:
		r.syncBarePod(w)
	}
}

// syncBarePod acts as the user, who deletes any pod of the same name and then tries once to create the pod from the manifest.
func (r *run) syncBarePod(w *workload) {
	if !w.record.Rolls || w.hasOldPods() {
		return
	}
	for !w.ended && w.record.named < w.replicas() {
		if !r.create(w, w.current, "") {
			undo.Set(r.log, &w.ended, true)
			w.record.Failed = true
		}
	}
}

// scaled resolves a number or a percentage of total. A value that does not parse gives 0.
func scaled(bound *intstr.IntOrString, otherwise intstr.IntOrString, total int, roundUp bool) int {
	value, _ := intstr.GetScaledValueFromIntOrPercent(cmp.Or(bound, &otherwise), total, roundUp)
	return max(value, 0)
}

const (
	roundUp   = true
	roundDown = false
)
