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

// workload is a workload as it stands, with its pods. A pod that has no controller is one on its own.
type workload struct {
	spec *snapshot.Workload
	// inferred is true when the object is not in the snapshot, so that spec is worked out from the pods.
	inferred bool
	// sameNodes is true of a DaemonSet that has a template and still goes by its pods for its nodes.
	sameNodes bool
	// foreign is true when no built-in controller looks after the pods.
	foreign bool

	// revisions are oldest first. current is that of the spec's template, and nil where that is unknown.
	revisions []*revision
	current   *revision
	// stable is the revision from which a StatefulSet makes the pods below its partition.
	stable *revision
	// pods only grows: those that are Gone stay in it.
	pods  []*pod
	ready int

	// sizedFor is the spec for which a Deployment's ReplicaSets were last scaled.
	sizedFor *snapshot.Workload
	// failures counts a Job's failed pods, and ended is true once it makes no more.
	failures int
	ended    bool

	// record is nil until the story touches the workload.
	record *Workload
}

// revision is one template of a workload: a ReplicaSet, or a ControllerRevision.
type revision struct {
	// name is the ReplicaSet's, or the hash in the pods' label.
	name  string
	owner snapshot.Owner
	// template is nil where only the pods are known. model is one of the pods, or nil.
	template *snapshot.Template
	model    *snapshot.Pod
	// injected is what admission webhooks are seen to add to the template.
	injected injection
	// neverReady is true when all its pods run and none is ready, so that more would hardly be.
	neverReady bool

	// exists is false while a quota refuses the ReplicaSet.
	exists                  bool
	replicas, active, ready int

	// These two save work, and outlast a story.
	admitted *admission.Admitted
	latest   *scheduling.PodInfo
}

func (w *workload) replicas() int { return replicasOf(w.spec) }

func replicasOf(spec *snapshot.Workload) int {
	replicas := int(spec.Replicas)
	if spec.Job != nil && spec.Job.Completions != nil {
		replicas = min(replicas, int(*spec.Job.Completions-spec.Job.Succeeded))
	}
	return min(max(replicas, 0), mostPods)
}

func (w *workload) active() (count int) {
	for _, rev := range w.revisions {
		count += rev.active
	}
	return count
}

// missingReplicas counts the pods that a workload of like pods lacks.
func (w *workload) missingReplicas() int {
	switch {
	case w.spec.Kind == snapshot.KindDeployment && w.spec.Paused:
		return max(w.sumReplicas()-w.active(), 0)
	case w.spec.Paused, w.ended && !w.record.Failed:
		return 0
	}
	return max(w.replicas()-w.current.active, 0)
}

// waitsUntilGone reports whether the controller replaces a pod only once that pod has really ended.
func (w *workload) waitsUntilGone() bool {
	job := w.spec.Job
	onlyReplacesFailed := job != nil && (job.FailurePolicy != nil || job.ReplacementPolicy == batchv1.Failed)
	return w.spec.Kind == snapshot.KindStatefulSet || onlyReplacesFailed
}

// hasOldPods reports whether a pod of another template is still there, even terminating.
func (w *workload) hasOldPods() bool {
	return slices.ContainsFunc(w.pods, func(p *pod) bool { return p.revision != w.current && p.state != Gone })
}

// wake has a workload's controller look at it again.
func (r *run) wake(w *workload) {
	if record := r.touch(w); !record.queued {
		record.queued = true
		r.unsynced = append(r.unsynced, w)
	}
}

// reconcile is the controllers' turn.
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
	if w.foreign || w.spec.Deleted || w.record.closed {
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

// syncBarePod stands for the user, who creates a release's pod once, after deleting any namesake.
func (r *run) syncBarePod(w *workload) {
	if !w.record.Rolls || w.hasOldPods() {
		return
	}
	for !w.ended && w.record.made < w.replicas() {
		if !r.create(w, w.current, "") {
			undo.Set(r.log, &w.ended, true)
			w.record.Failed = true
		}
	}
}

// scaled resolves a number or a percentage of total. What does not parse is 0.
func scaled(bound *intstr.IntOrString, otherwise intstr.IntOrString, total int, roundUp bool) int {
	value, _ := intstr.GetScaledValueFromIntOrPercent(cmp.Or(bound, &otherwise), total, roundUp)
	return max(value, 0)
}

const (
	roundUp   = true
	roundDown = false
)
