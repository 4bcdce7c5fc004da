package whatif

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/manifest"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// addWorkload reports one workload of the release, and its pods.
func (f *fitter) addWorkload(w *simulation.Workload, mayBeUnchanged bool) {
	fit := report.WorkloadFit{Kind: w.Subject.Kind, Namespace: w.Subject.Namespace, Name: w.Subject.Name}
	if w.Foreign {
		fit.Outcome = report.NotModelled
		fit.Reason = "its controller is not built in"
		f.unmodelled = append(f.unmodelled, w.Subject)
		f.list.Workloads = append(f.list.Workloads, fit)
		return
	}
	first := len(f.list.Items)
	for _, p := range w.After {
		if isIncoming(p) {
			f.add(p, f.describePod(p))
		}
	}
	items := f.list.Items[first:]
	fit.Replicas = &w.Replicas
	fit.Readiness = readinessOf(w)
	fit.Outcome, fit.Reason = outcomeOf(w)
	if gap := unmodelledIn(w); gap != "" && fit.Outcome != report.Stalls {
		fit.Outcome = report.NotModelled
		fit.Reason = "its pods depend on " + gap
		f.unmodelled = append(f.unmodelled, w.Subject)
	}
	if fit.Outcome == report.Stalls {
		f.found.add(OnPending, message.SimWorkloadStalls(fullName(w.Subject)))
	}
	fit.Risks = f.risksOf(w, items)
	f.list.Workloads = append(f.list.Workloads, fit)
	f.noteWorkload(w, mayBeUnchanged)
}

// isIncoming is true of a pod of the release's template that does not run today.
func isIncoming(p *simulation.Pod) bool {
	if p.Outdated && p.Workload.Rolls && p.Workload.Held == "" {
		return false
	}
	return p.New || p.Choice != nil || isStuck(p)
}

// isStuck is true of a pod that is to run, and never will for a reason that the story knows.
func isStuck(p *simulation.Pod) bool {
	return p.State <= simulation.Pending || p.Disk != "" || p.OnDeadNode
}

// isNotUp is also true of a new pod that starts, and is not ready.
func isNotUp(p *simulation.Pod) bool { return isStuck(p) || p.New && p.State != simulation.Ready }

func unmodelledIn(w *simulation.Workload) string {
	for _, p := range w.After {
		if asks := scheduling.UnmodelledAsks(p.Spec); asks != nil && isIncoming(p) {
			return asks[0]
		}
	}
	return ""
}

func outcomeOf(w *simulation.Workload) (report.WorkloadOutcome, string) {
	if w.RefusesRun {
		return report.Stalls, "the API server refuses its Jobs, as " + w.Refusal
	}
	if w.Refusal != "" {
		return report.Stalls, "the API server refuses it, as " + w.Refusal
	}
	if reason := whyItStalls(w); reason != "" {
		return report.Stalls, reason
	}
	made := 0
	for _, p := range w.After {
		made += oneIf(p.New)
	}
	switch {
	case w.Subject.Kind == snapshot.KindDaemonSet && w.Replicas == 0 && w.Rolls:
		return report.Completes, "it matches no node"
	case w.Held != "" && w.Subject.Kind == snapshot.KindJob && len(w.Before) > 0:
		return report.Completes, "it has " + w.Held + ", which deletes its " + units.Count(len(w.Before), "running pod")
	case w.Held != "" && made == 0 && !w.Scales && w.Rolls:
		return report.Unchanged, "it has " + w.Held + ", so the template waits"
	case !w.Existed || w.Rolls || w.Scales || w.Resumes && made > 0:
		return report.Completes, whatItDoes(w, made)
	case w.Ready < len(w.After):
		return report.Unchanged, fmt.Sprintf("%d of %s are not ready", len(w.After)-w.Ready, units.Count(len(w.After), "pod"))
	}
	return report.Unchanged, ""
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func whatItDoes(w *simulation.Workload, made int) string {
	pods := units.Count(made, "new pod")
	var text string
	switch {
	case w.Subject.Kind == snapshot.KindCronJob:
		text = "one run has " + units.Count(made, "pod")
	case !w.Existed:
		text = pods
	case w.Scales && w.Rolls:
		text = fmt.Sprintf("it scales from %d to %d, and rolls out %s", w.ReplicasBefore, w.Replicas, pods)
	case w.Scales:
		text = fmt.Sprintf("it scales from %d to %d", w.ReplicasBefore, w.Replicas)
	case made == 0:
		text = "it needs no new pod"
	default:
		text = "it rolls out " + pods
	}
	return text + byAutoscaler(w)
}

func byAutoscaler(w *simulation.Workload) string {
	if w.Autoscaler == "" {
		return ""
	}
	return fmt.Sprintf("; autoscaler %s holds it at %d", w.Autoscaler, w.Replicas)
}

// whyItStalls gives the first cause, and not what merely waits on it. It returns "" if every pod comes up.
func whyItStalls(w *simulation.Workload) string {
	short := 0
	var cause *simulation.Pod
	for _, p := range w.After {
		if !isNotUp(p) {
			continue
		}
		short += oneIf(isIncoming(p))
		if cause == nil || causeRank(p) < causeRank(cause) {
			cause = p
		}
	}
	if cause == nil {
		return ""
	}
	pods := fmt.Sprintf("%d of %d pods", max(short, 1), w.Replicas)
	if w.Replicas <= 1 {
		pods = "its pod"
	}
	return pods + " will not come up, as " + whyNotUp(cause) + byAutoscaler(w)
}

func causeRank(p *simulation.Pod) int {
	switch {
	case p.State != simulation.Unmade && !p.Outdated:
		return 0
	case p.State == simulation.Unmade && p.Workload.Blocker != "" && !p.Workload.WaitsForPod:
		return 1
	case p.State != simulation.Unmade:
		return 2
	}
	return 3
}

func whyNotUp(p *simulation.Pod) string {
	w := p.Workload
	// An ordered StatefulSet never replaces a pod that is not ready, not even with a template that would mend it.
	firstUnready := slices.IndexFunc(w.After, func(p *simulation.Pod) bool { return !p.New && p.State != simulation.Ready })
	switch {
	case w.WaitsForPod && w.Rolls && firstUnready >= 0 && w.After[firstUnready].Outdated:
		old := w.After[firstUnready].Spec.Name
		return "the controller waits for the old " + old + " to be ready; delete that pod to let it go on"
	case p.State == simulation.Unmade:
		return p.Refusal
	case p.State == simulation.Pending && w.Blocker != "" && !w.WaitsForPod:
		return "no node fits (" + mainObstacles(p) + "), and " + w.Blocker
	case p.State == simulation.Pending:
		return "no node fits (" + mainObstacles(p) + ")"
	case p.State == simulation.Waiting:
		return whyItWaits(p)
	}
	return "none of its running pods is ready, and new ones are taken not to be"
}

// mainObstacles gives the reasons of the nodes that the pod came closest to.
func mainObstacles(p *simulation.Pod) string {
	if p.SchedulingFailure == nil || len(p.SchedulingFailure.Obstacles) == 0 {
		if len(p.NotModelled) > 0 {
			return "it waits on " + p.NotModelled[0]
		}
		return "no node is left"
	}
	obstacles := p.SchedulingFailure.Obstacles
	var reasons []string
	for _, obstacle := range obstacles {
		if slices.Equal(obstacle.Nodes, obstacles[0].Nodes) {
			reasons = append(reasons, obstacle.Reason)
		}
	}
	return strings.Join(reasons, ", ")
}

func whyItWaits(p *simulation.Pod) string {
	if p.DiskHolder == nil {
		return "it lands on " + p.Node + ", whose kubelet is gone"
	}
	return fmt.Sprintf("volume %s stays attached to %s for %s, and the new pod lands on %s",
		p.Disk, p.DiskHolder.Node, p.DiskHolder.Spec.Name, p.Node)
}

func (f *fitter) noteWorkload(w *simulation.Workload, mayBeUnchanged bool) {
	name := about(w.Subject)
	immutable := w.Subject.Kind == snapshot.KindPod || w.Subject.Kind == snapshot.KindJob
	switch {
	case w.Existed && !w.Rolls && w.Subject.Kind == snapshot.KindPod:
		f.notes.Add(message.Caveat("exists: "+name, name+" exists with the same resources, node selector and claims. Nothing else was "+
			"compared, and the API server refuses any change to a pod but its images"))
	case !w.Existed || !w.Rolls:
	case immutable:
		f.notes.Add(message.Remark("exists: "+name, name+" exists and cannot be changed in place, so it is taken to be deleted first"))
	case mayBeUnchanged && !resizes(w):
		f.notes.Add(message.Caveat("rollout: "+name, "whether the template of "+name+" changes cannot be told without the live object, "+
			"so this is a rollout; if it is the same, it stays as it is"))
		if w.TroubledBefore {
			f.leaveUndecided(name + " has pods that are not ready, and may be unchanged")
		}
	}
	if w.Held != "" && w.Rolls {
		f.notes.Add(message.Remark("held: "+name, name+" has "+w.Held+"; leave that out to see what follows once its pods are let through"))
	}
	if w.Subject.Kind == snapshot.KindDaemonSet && w.Replicas == 0 && w.Refusal == "" {
		f.notes.Add(message.Remark("no-node: "+name, name+" matches no node; check its nodeSelector, affinity and tolerations"))
	}
}

// resizes reports whether the new pods are of another size than every running one, which shows a new template too.
func resizes(w *simulation.Workload) bool {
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

func (f *fitter) addCustom(custom manifest.Custom) {
	size := ""
	if custom.Replicas != nil {
		size = units.Count(int(*custom.Replicas), "replica")
	}
	if custom.Memory > 0 {
		size = cmp.Or(size, "pods") + " of " + units.Bytes(custom.Memory)
	}
	fit := report.WorkloadFit{
		Kind:      custom.Kind,
		Namespace: custom.Namespace,
		Name:      custom.Name,
		Outcome:   report.NotModelled,
		Reason:    "its controller is not built in, and may make " + cmp.Or(size, "pods"),
	}
	f.list.Workloads = append(f.list.Workloads, fit)
	f.found.add(OnPending, message.SimWorkloadNotModelled(fit.String()))
	name := custom.Kind + "/" + custom.Name
	if size != "" {
		size = " (" + size + ")"
	}
	f.notes.Add(message.Caveat("not-modelled: "+name, name+size+" was not counted, so the rest may have less room"))
}
