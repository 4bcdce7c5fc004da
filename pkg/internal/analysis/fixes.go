package analysis

import (
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// highestUserPriority is scheduling.HighestUserDefinablePriority.
const highestUserPriority = 1_000_000_000

// fixes tries a request that covers the usage and a priority above the pods behind, and keeps what helps.
func fixes(view *nodeview.View, pod *nodeview.Pod) []report.Fix {
	rank := view.Queue.Rank(pod.Pod)
	var helpful []report.Fix
	for _, fix := range []report.Fix{largerRequest(view, pod), higherPriority(view, pod)} {
		if fix.Rank > rank {
			helpful = append(helpful, fix)
		}
	}
	return helpful
}

func largerRequest(view *nodeview.View, pod *nodeview.Pod) report.Fix {
	changed := pod.Candidate
	if changed.Group() != eviction.OverRequest || view.Resource.Counted() {
		return report.Fix{}
	}
	changed.Request = eviction.SuggestRequest(changed.Usage)
	limit := view.OwnLimit(pod)
	return report.Fix{
		RequestBytes: &changed.Request,
		Rank:         view.Queue.With(changed).Rank(pod.Pod),
		RaiseLimit:   view.Resource == eviction.Memory && limit != nil && changed.Request > limit.Bytes,
	}
}

func higherPriority(view *nodeview.View, pod *nodeview.Pod) report.Fix {
	changed := pod.Candidate
	if changed.NoStats {
		return report.Fix{}
	}
	for _, behind := range view.Queue.Candidates[view.Queue.Rank(pod.Pod):] {
		priorityDecides := behind.Group() == changed.Group() || view.Resource == eviction.PIDs
		if priorityDecides && behind.Priority < highestUserPriority {
			changed.Priority = behind.Priority + 1
		}
	}
	return report.Fix{Priority: &changed.Priority, Rank: view.Queue.With(changed).Rank(pod.Pod)}
}
