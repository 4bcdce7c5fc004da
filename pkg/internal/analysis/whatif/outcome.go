package whatif

import (
	"cmp"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/simreason"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// addWorkload reports one workload of the release, and its pods.
func (f *fitter) addWorkload(w *simulation.Workload, mayBeUnchanged bool) {
	fit := report.WorkloadFit{Kind: w.Subject.Kind, Namespace: w.Subject.Namespace, Name: w.Subject.Name}
	outcome, reason := report.NotModelled, message.FitCustomController()
	if !w.CustomController {
		for _, p := range w.After {
			if isIncoming(p) {
				f.add(p, f.describePod(p))
			}
		}
		outcome, reason = outcomeOf(w)
		if feature := unmodelledIn(w); feature != "" && outcome != report.Stalls {
			outcome, reason = report.NotModelled, message.FitDependsOnUnmodelled(feature)
		}
		fit.Replicas, fit.Readiness, fit.Risks = &w.Replicas, readinessOf(w), f.risksOf(w)
		f.noteWorkload(w, mayBeUnchanged)
	}
	switch outcome {
	case report.Stalls:
		f.found.add(OnPending, message.FitWorkloadStalls(w.Subject))
	case report.NotModelled:
		f.unmodelled = append(f.unmodelled, w.Subject)
	}
	fit.Outcome, fit.Reason, fit.ReasonID = outcome, reason.Text, reason.ID
	f.list.Workloads = append(f.list.Workloads, fit)
}

// isIncoming reports whether a pod has the release's template and is not running yet.
func isIncoming(p *simulation.Pod) bool {
	if p.Outdated && p.Workload.Rolls && p.Workload.PausedBy == "" {
		return false
	}
	return p.New || p.Choice != nil || isStuck(p)
}

// isStuck reports whether a pod never starts: it is not created, is not scheduled, waits for a volume, or is on a lost node.
func isStuck(p *simulation.Pod) bool {
	return p.State <= simulation.Pending || p.Disk != "" || p.OnFailedNode
}

// isNotUp reports whether a pod is stuck, or is a new pod that starts and does not become ready.
func isNotUp(p *simulation.Pod) bool { return isStuck(p) || p.New && p.State != simulation.Ready }

// unmodelledIn returns a scheduling feature that the workload's new pods use and that is not modelled, or "".
func unmodelledIn(w *simulation.Workload) string {
	for _, p := range w.After {
		if features := scheduling.UnmodelledFeatures(p.Spec); features != nil && isIncoming(p) {
			return features[0]
		}
	}
	return ""
}

func outcomeOf(w *simulation.Workload) (report.WorkloadOutcome, message.Message) {
	if stalls(w) {
		return report.Stalls, cmp.Or(simreason.Explain(w.Refused), whyItStalls(w))
	}
	created := 0
	for _, p := range w.After {
		if p.New {
			created++
		}
	}
	switch {
	case w.Subject.Kind == snapshot.KindDaemonSet && w.Replicas == 0 && w.Rolls:
		return report.Completes, message.FitMatchesNoNode()
	case w.PausedBy != "" && w.Subject.Kind == snapshot.KindJob && len(w.Before) > 0:
		return report.Completes, message.FitJobSuspended(w.PausedBy, len(w.Before))
	case w.PausedBy != "" && created == 0 && !w.Scales && w.Rolls:
		return report.Unchanged, message.FitRolloutHeld(w.PausedBy)
	case !w.Existed || w.Rolls || w.Scales || w.Resumes && created > 0:
		return report.Completes, message.Paragraph(describeChange(w, created), heldByAutoscaler(w))
	case w.Ready < len(w.After):
		return report.Unchanged, message.FitPodsNotReady(len(w.After)-w.Ready, len(w.After))
	}
	return report.Unchanged, message.Message{}
}

func describeChange(w *simulation.Workload, created int) message.Message {
	switch {
	case w.Subject.Kind == snapshot.KindCronJob:
		return message.FitCronJobRun(created)
	case !w.Existed:
		return message.FitCreates(created)
	case w.Scales && w.Rolls:
		return message.Paragraph(message.FitScales(w.ReplicasBefore, w.Replicas), message.FitRollsOut(created))
	case w.Scales:
		return message.FitScales(w.ReplicasBefore, w.Replicas)
	case created == 0:
		return message.FitNeedsNoPod()
	}
	return message.FitRollsOut(created)
}

func heldByAutoscaler(w *simulation.Workload) message.Message {
	if w.Autoscaler == "" {
		return message.Message{}
	}
	return message.FitHeldByAutoscaler(w.Autoscaler, w.Replicas)
}

// whyItStalls explains the pod that causes a stall, and not the pods that only wait for that pod.
// The message is empty if every pod becomes ready.
func whyItStalls(w *simulation.Workload) message.Message {
	missing := 0
	var cause *simulation.Pod
	for _, p := range w.After {
		if !isNotUp(p) {
			continue
		}
		if isIncoming(p) {
			missing++
		}
		if cause == nil || causeRank(p) < causeRank(cause) {
			cause = p
		}
	}
	if cause == nil {
		return message.Message{}
	}
	var extent message.Message
	if w.Replicas > 1 {
		extent = message.FitPodsWillNotStart(max(missing, 1), w.Replicas)
	}
	return message.Paragraph(whyNotUp(cause), extent, heldByAutoscaler(w))
}

// causeRank is lowest for the pod that best explains a stall.
func causeRank(p *simulation.Pod) int {
	switch {
	case p.State != simulation.NotCreated && !p.Outdated:
		return 0
	case p.State == simulation.NotCreated && !p.Workload.Blocked.IsZero() && !p.Workload.WaitsForPod:
		return 1
	case p.State != simulation.NotCreated:
		return 2
	}
	return 3
}

func whyNotUp(p *simulation.Pod) message.Message {
	w := p.Workload
	// An ordered StatefulSet never replaces a pod that is not ready, not even with a template that would fix the pod.
	firstUnready := slices.IndexFunc(w.After, func(p *simulation.Pod) bool { return !p.New && p.State != simulation.Ready })
	switch {
	case w.WaitsForPod && w.Rolls && firstUnready >= 0 && w.After[firstUnready].Outdated:
		return message.FitWaitsForOldPod(w.After[firstUnready].Spec.Name)
	case p.State == simulation.NotCreated:
		return simreason.Explain(p.NotCreated)
	case p.State == simulation.Pending && !w.WaitsForPod:
		return message.Paragraph(whyUnschedulable(p, message.SimNoNodeFits), simreason.Explain(w.Blocked))
	case p.State == simulation.Pending:
		return whyUnschedulable(p, message.SimNoNodeFits)
	case p.State == simulation.Waiting:
		return whyItWaits(p)
	}
	return message.FitNeverReady()
}

func (f *fitter) noteWorkload(w *simulation.Workload, mayBeUnchanged bool) {
	name := kindAndName(w.Subject)
	immutable := w.Subject.Kind == snapshot.KindPod || w.Subject.Kind == snapshot.KindJob
	switch {
	case w.Existed && !w.Rolls && w.Subject.Kind == snapshot.KindPod:
		f.notes.Add(message.FitPodExists(name).About(name))
	case !w.Existed || !w.Rolls:
	case immutable:
		f.notes.Add(message.FitDeletedFirst(name).About(name))
	case mayBeUnchanged && !changesResources(w):
		f.notes.Add(message.FitRolloutAssumed(name).About(name))
		if w.HadUnreadyPod {
			f.leaveUndecided(message.FitMayStayUnready(name))
		}
	}
	if w.PausedBy != "" && w.Rolls {
		f.notes.Add(message.FitHeld(name, w.PausedBy).About(name))
	}
	if matchesNoNode(w) {
		f.notes.Add(message.FitNoNode(name).About(name))
	}
}

// changesResources reports whether the new pods' requests or limits differ from those of every running pod.
// If they do, the template has certainly changed.
func changesResources(w *simulation.Workload) bool {
	i := slices.IndexFunc(w.After, func(p *simulation.Pod) bool { return p.New && !p.Outdated })
	if i < 0 || len(w.Before) == 0 {
		return false
	}
	sizeOf := func(pod *snapshot.Pod, name string) [4]int64 {
		for _, c := range pod.Containers {
			if c.Name == name {
				return [4]int64{c.Requests.CPU, c.Requests.Memory, c.Limits.CPU, c.Limits.Memory}
			}
		}
		return [4]int64{}
	}
	incoming := w.After[i].Spec
	return !slices.ContainsFunc(w.Before, func(running *snapshot.Pod) bool {
		differs := func(c snapshot.Container) bool { return sizeOf(running, c.Name) != sizeOf(incoming, c.Name) }
		return !slices.ContainsFunc(incoming.Containers, differs)
	})
}

func (f *fitter) addCustom(custom snapshot.CustomResource) {
	var replicas, memory message.Message
	if custom.Replicas != nil {
		replicas = message.FitCustomReplicas(int(*custom.Replicas))
	}
	if custom.Memory > 0 {
		memory = message.FitCustomMemory(custom.Memory)
	}
	reason := message.Paragraph(message.FitCustomController(), replicas, memory)
	f.list.Workloads = append(f.list.Workloads, report.WorkloadFit{
		Kind:      custom.Kind,
		Namespace: custom.Namespace,
		Name:      custom.Name,
		Outcome:   report.NotModelled,
		Reason:    reason.Text,
		ReasonID:  reason.ID,
	})
	f.found.add(OnPending, message.FitWorkloadNotModelled(snapshot.Subject{Kind: custom.Kind, Namespace: custom.Namespace, Name: custom.Name}))
	name := custom.Kind + "/" + custom.Name
	f.notes.Add(message.Paragraph(message.FitCustomNotCounted(name), replicas, memory).About(name))
}
