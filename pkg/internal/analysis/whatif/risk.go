package whatif

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/coverage"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// risksOf returns the harm that a workload's rollout may do even if its pods are scheduled.
func (f *fitter) risksOf(w *simulation.Workload) (risks []report.Risk) {
	add := func(id report.RiskID, risk message.Message) {
		if !risk.IsZero() {
			risks = append(risks, report.Risk{ID: id, Message: risk.Text})
			f.found.add(OnRisk, message.FitWorkloadAtRisk(w.Subject, risk))
		}
	}
	add(report.RiskOOMKill, f.oomKillRisk(w))
	add(report.RiskDowntime, downtimeRisk(w))
	add(report.RiskDisk, volumeRisk(w))
	if p := f.overcommitting[w]; p != nil {
		add(report.RiskEviction, message.FitMayCauseEviction(refOf(p), p.Node))
	}
	if matchesNoNode(w) {
		add(report.RiskNoNode, message.FitMatchesNoNode())
	}
	return risks
}

func matchesNoNode(w *simulation.Workload) bool {
	return w.Subject.Kind == snapshot.KindDaemonSet && w.Replicas == 0 && w.Refused.IsZero()
}

func downtimeRisk(w *simulation.Workload) message.Message {
	switch {
	case !goesDown(w) || w.Replicas == 0:
		return message.Message{}
	case w.Ready == 0:
		return message.FitStaysDown()
	}
	return message.FitDownForAWhile()
}

// volumeRisk finds a rollout that completes only if the scheduler happens to choose the node to which a volume is attached.
func volumeRisk(w *simulation.Workload) message.Message {
	for _, p := range w.After {
		if p.New && p.SharedDisk != "" && p.Choice != nil && len(p.Choice.Candidates) > 1 {
			return message.FitVolumeNeedsNode(p.SharedDisk, p.Node, p.Spec.Name)
		}
	}
	return message.Message{}
}

// oomKillRisk compares the new pods' memory limits with what the running replicas use.
func (f *fitter) oomKillRisk(w *simulation.Workload) message.Message {
	i := slices.IndexFunc(w.After, func(p *simulation.Pod) bool { return p.New && !p.Outdated })
	if i < 0 || len(w.Before) == 0 {
		return message.Message{}
	}
	incoming := w.After[i].Spec
	for _, container := range incoming.Containers {
		if risk := f.overNewLimit(w, container.Name, container.Limits.Memory); !risk.IsZero() {
			return risk
		}
	}
	if incoming.PodLevel == nil {
		return message.Message{}
	}
	return f.overNewLimit(w, "", incoming.PodLevel.Limits.Memory)
}

// overNewLimit returns a message if a container uses more than its new, lower limit. With no container name, it checks the whole pod.
func (f *fitter) overNewLimit(w *simulation.Workload, container string, limit int64) message.Message {
	if limit == 0 || !lowersLimit(w.Before, container, limit) {
		return message.Message{}
	}
	peak, known := f.current.peak(w.Before, container)
	if !known {
		name := kindAndName(w.Subject)
		note := message.FitLimitUnchecked(name).About(name)
		f.notes.Add(note)
		f.gaps = append(f.gaps, gapIn(coverage.SimulatedUsage, note))
	}
	if !known || peak.workingSet <= limit {
		return message.Message{}
	}
	usage := message.Size{Bytes: peak.workingSet, Basis: peak.basis}
	over := message.FitPodOverLimit(usage, limit)
	if container != "" {
		over = message.FitContainerOverLimit(container, usage, limit)
	}
	if peak.rss > 0 && peak.rss <= limit {
		return message.Paragraph(over, message.FitMayBeOOMKilled(peak.rss))
	}
	return message.Paragraph(over, message.FitWillBeOOMKilled())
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
