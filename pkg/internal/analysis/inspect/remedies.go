package inspect

import (
	"cmp"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/advice"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// NeedsAdvice reports whether there may be something to change about a pod's workload.
func NeedsAdvice(pod *report.Pod) bool {
	killed := pod.LastKill != nil && pod.LastKill.Cause == report.CauseOOMKilled
	peaked := pod.PeakBytes != nil && *pod.PeakBytes > *pod.RequestBytes
	switch {
	case pod.Host == nil:
		return false
	case pod.Resource != "memory":
		return pod.Rank > 0 && pod.Rule != report.NoStats
	case pod.Exposure == report.Exempt:
		return pod.Host.Focus().Short() || len(pod.Host.Pressure) > 0
	}
	return pod.Exposure == report.Exposed || killed || peaked
}

// AddAdvice gives a pod that is in a queue what to change. The views are those that it was explained from.
func AddAdvice(pod *report.Pod, views *nodeview.Views, advisor *advice.Advisor) {
	view := views.Node(pod.Node)
	pod.Fixes = advisor.Fixes(view, view.Pod(views.Snapshot().Pod(snapshot.Ref(pod.Metadata.Ref()))))
	if pod.Resource == "memory" {
		pod.Advice = advisor.For(pod.Metadata.Ref(), pod.Workload)
	}
	if pod.LastKill != nil {
		addRemedy(pod.LastKill, advisor)
	}
}

// WantsRemedy reports whether advice can say more of a death than its own evidence does.
func WantsRemedy(death *report.Death) bool {
	return advice.RanOutOfMemory(death) || death.Cause == report.CauseOOMKilled && death.LimitBytes != nil && !death.AtStart
}

// AddRemedies names each death's culprits where no store has, and takes its remedy from the advisor.
func AddRemedies(list *report.DeathList, advisor *advice.Advisor) {
	var next string
	for i := range list.Items {
		death := &list.Items[i]
		if !WantsRemedy(death) {
			continue
		}
		list.First = cmp.Or(addRemedy(death, advisor), list.First)
		if len(death.Culprits) > 0 {
			next = cmp.Or(next, advisor.PlanCommand(snapshot.Ref(death.Culprits[0].Ref())))
		} else if advice.RanOutOfMemory(death) && !slices.ContainsFunc(list.Notes, func(n report.Note) bool { return n.ID == "culprit-unknown" }) {
			addNotes(list, message.Remark("culprit-unseen", "no culprit shows among its pods and deaths; whoever grew may have gone or shrunk").On(death.Node))
		}
	}
	list.Command = cmp.Or(list.Command, next)
}

// addRemedy returns the step that buys time, if there is one.
func addRemedy(death *report.Death, advisor *advice.Advisor) (first *report.FirstStep) {
	if !WantsRemedy(death) {
		return nil
	}
	death.Culprits = advisor.Culprits(death)
	own := advisor.For(death.Metadata.Ref(), death.Workload)
	var remedy string
	if len(death.Culprits) > 0 {
		culprit := death.Culprits[0]
		against := advisor.For(culprit.Ref(), culprit.Workload)
		if culprit.Kind == report.PodCulprit && against != nil {
			remedy, first, death.Changes = against.Remedy, against.First, against.Changes
		} else {
			remedy = advice.BlameRemedy(death)
		}
		if against == own && (own != nil || culprit.Ref() == death.Metadata.Ref()) {
			death.Remedy = remedy
			return first
		}
	}
	switch {
	case own != nil && remedy != "" && len(own.Changes) > 0 && own.Changes[0].Pattern == report.Growing:
		death.Remedy = remedy + ". The victim has filled a node too: " + own.Remedy
	case own != nil && remedy != "":
		death.Remedy = remedy + ". To shield the victim: " + own.Remedy
	case own != nil:
		death.Remedy = own.Remedy
	case remedy != "":
		death.Remedy = remedy
	case advisor.Knows(death.Metadata.Ref(), death.Workload) && death.Cause == report.CauseMemoryPressure:
		death.Remedy = "find the pod that filled the node; a larger request would not have saved this one, or it has one since"
	}
	if own != nil {
		death.Changes = slices.Concat(death.Changes, own.Changes)
		first = cmp.Or(first, own.First)
	}
	return first
}

// addNextStep points past the holders to who fills a node now, or else to the node: the largest pod is often a bystander.
func addNextStep(list *report.DeathList, views *nodeview.Views, node string) {
	args := []string{"nodes", message.SafeName(node)}
	if filling := advice.New(views, advice.History{}).Filling(node); len(filling) > 0 {
		args = []string{"pod", message.SafeName(filling[0].Name), "-n", filling[0].Namespace}
	}
	list.Command = cmp.Or(list.Command, message.TargetOf(views.Snapshot()).HeadroomCommand(args...))
}
