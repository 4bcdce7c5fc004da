package simulation

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/undo"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

const defaultBackoffLimit = 6

// failureBackOff is job.DefaultJobPodFailureBackOff. During this delay, any other Pending pod can take the freed capacity.
const failureBackOff = 10 * time.Second

// The exit codes after SIGTERM and after SIGKILL.
const (
	terminatedExit = 143
	killedExit     = 137
)

func isManagedElsewhere(job *snapshot.Job) bool {
	return job.ManagedBy != "" && job.ManagedBy != batchv1.JobControllerName
}

// syncJob mirrors job.manageJob. The run time of a Job's pods is unknown, so they never finish in the simulation.
func (r *run) syncJob(w *workload) {
	job := w.spec.Job
	if job == nil || w.current == nil || w.hasOldPods() {
		return
	}
	wanted := w.replicas()
	switch {
	case w.ended || w.spec.Paused:
		wanted = 0
	case w.record.backingOff, job.Completions == nil && job.Succeeded > 0:
		wanted = min(wanted, w.current.active)
	case w.waitsUntilGone():
		for _, p := range w.pods {
			wanted -= oneIf(p.state == Terminating)
		}
		wanted = max(wanted, min(w.current.active, w.replicas()))
	}
	r.syncReplicaSet(w, w.current, wanted)
}

// countFailure mirrors job.isPodFailed and matchPodFailurePolicy, for a pod that has been deleted.
func (r *run) countFailure(p *pod) {
	w := p.workload
	job := w.spec.Job
	cause := p.record.Deletion.Cause
	if job == nil || w.ended || cause == ByController || cause == Earlier {
		return
	}
	w.record.backingOff = true
	r.addTimer(r.now+failureBackOff, func() {
		w.record.backingOff = false
		r.enqueue(w)
	})
	action := failureAction(job.FailurePolicy)
	if action == batchv1.PodFailurePolicyActionIgnore {
		return
	}
	undo.Set(r.log, &w.failures, w.failures+1)
	limit := int(ptr.Deref(job.BackoffLimit, defaultBackoffLimit))
	perIndex := job.BackoffLimitPerIndex
	switch {
	case action == batchv1.PodFailurePolicyActionFailJob, action == batchv1.PodFailurePolicyActionFailIndex:
		w.record.Blocked = Reason{Kind: JobFailedByPolicy}
	case perIndex != nil && *perIndex == 0:
		w.record.Blocked = Reason{Kind: JobFailedByIndex}
	case w.failures > limit && (perIndex == nil || job.BackoffLimit != nil):
		w.record.Blocked = Reason{Kind: JobPastBackoffLimit, BackoffLimit: limit}
	default:
		return
	}
	w.record.Failed = true
	undo.Set(r.log, &w.ended, true)
}

// failureAction returns the action of the first podFailurePolicy rule that matches a disrupted pod.
func failureAction(policy *batchv1.PodFailurePolicy) batchv1.PodFailurePolicyAction {
	isDisruption := func(pattern batchv1.PodFailurePolicyOnPodConditionsPattern) bool {
		return pattern.Type == corev1.DisruptionTarget && pattern.Status != corev1.ConditionFalse
	}
	for _, rule := range ptr.Deref(policy, batchv1.PodFailurePolicy{}).Rules {
		if slices.ContainsFunc(rule.OnPodConditions, isDisruption) || matchesStop(rule.OnExitCodes) {
			return rule.Action
		}
	}
	return batchv1.PodFailurePolicyActionCount
}

func matchesStop(codes *batchv1.PodFailurePolicyOnExitCodesRequirement) bool {
	if codes == nil {
		return false
	}
	listed := slices.Contains(codes.Values, terminatedExit) || slices.Contains(codes.Values, killedExit)
	return listed == (codes.Operator == batchv1.PodFailurePolicyOnExitCodesOpIn)
}
