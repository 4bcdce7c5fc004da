package whatif

import (
	"fmt"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/coverage"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// risksOf returns the harm that a workload's rollout may do although its pods find a place.
func (f *fitter) risksOf(w *simulation.Workload, items []report.Fit) (risks []report.Risk) {
	add := func(id report.RiskID, text string) {
		if text != "" {
			risks = append(risks, report.Risk{ID: id, Message: text})
			f.found.add(OnRisk, message.SimWorkloadAtRisk(fullName(w.Subject), message.Message{Text: text}))
		}
	}
	add(report.RiskOOMKill, f.oomKillToCome(w))
	if goesDown(w) && w.Replicas > 0 {
		add(report.RiskDowntime, describeGap(w))
	}
	add(report.RiskDisk, diskGamble(w))
	if i := slices.IndexFunc(items, func(item report.Fit) bool { return item.Overcommits }); i >= 0 {
		add(report.RiskEviction, items[i].Metadata.Name+" may push "+items[i].Node+" past its eviction threshold")
	}
	if w.Subject.Kind == snapshot.KindDaemonSet && w.Replicas == 0 && w.Refusal == "" {
		add(report.RiskNoNode, "it matches no node, so it runs nowhere")
	}
	return risks
}

func describeGap(w *simulation.Workload) string {
	if w.Ready == 0 {
		return "its running pods are deleted first, and it stays down"
	}
	return "it has no ready replica for a while"
}

// diskGamble says when a rollout completes only if the scheduler happens to choose one node.
func diskGamble(w *simulation.Workload) string {
	for _, p := range w.After {
		if p.New && p.SharedDisk != "" && p.Choice != nil && len(p.Choice.Candidates) > 1 {
			return fmt.Sprintf("volume %s is attached to %s, and %s hangs if it lands anywhere else", p.SharedDisk, p.Node, p.Spec.Name)
		}
	}
	return ""
}

// oomKillToCome sets the new pods' limits against what the running replicas use.
func (f *fitter) oomKillToCome(w *simulation.Workload) string {
	i := slices.IndexFunc(w.After, func(p *simulation.Pod) bool { return p.New && !p.Outdated })
	if i < 0 || len(w.Before) == 0 {
		return ""
	}
	incoming := w.After[i].Spec
	for _, container := range incoming.Containers {
		if text := f.outgrown(w, container.Name, container.Limits.Memory); text != "" {
			return "container " + container.Name + " " + text
		}
	}
	if incoming.PodLevel == nil {
		return ""
	}
	if text := f.outgrown(w, "", incoming.PodLevel.Limits.Memory); text != "" {
		return "the pod " + text
	}
	return ""
}

// outgrown says how a container, or with no name the whole pod, is over a new limit. It returns "" if it is not.
func (f *fitter) outgrown(w *simulation.Workload, container string, limit int64) string {
	if limit == 0 || !lowersLimit(w.Before, container, limit) {
		return ""
	}
	peak, known := f.today.peak(w.Before, container)
	if !known {
		text := "the usage of " + about(w.Subject) + " is unknown, so its lower limit could not be checked"
		f.notes.Add(message.Caveat("limit-unchecked: "+about(w.Subject), text))
		f.gaps.Add(gapIn(coverage.SimulatedUsage, message.Message{Text: text}))
		return ""
	}
	if peak.workingSet <= limit {
		return ""
	}
	used := units.Bytes(peak.workingSet)
	if peak.basis != report.Measured {
		used = "~" + used
	}
	text := "uses " + used + " today, over its new limit of " + units.Bytes(limit)
	if peak.rss > 0 && peak.rss <= limit {
		return text + ": it is OOM-killed, unless what is past its " + units.Bytes(peak.rss) + " of RSS is page cache"
	}
	return text + ": it will be OOM-killed"
}

// lowersLimit reports whether some running pod has that container with a higher limit, or with none.
func lowersLimit(running []*snapshot.Pod, container string, limit int64) bool {
	looser := func(old int64) bool { return old == 0 || old > limit }
	return slices.ContainsFunc(running, func(pod *snapshot.Pod) bool {
		if container == "" {
			return pod.PodLevel == nil || looser(pod.PodLevel.Limits.Memory)
		}
		return slices.ContainsFunc(pod.Containers, func(c snapshot.Container) bool {
			return c.Name == container && c.Role != snapshot.Init && looser(c.InForce().Limits.Memory)
		})
	})
}
