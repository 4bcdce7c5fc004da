package inspect

import (
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// possibleVictims returns the pods that left a node at an eviction of which only the kubelet's count tells.
func possibleVictims(death *report.Death, recall *snapshot.TerminationHistory) []*snapshot.Pod {
	for _, counted := range recall.Evictions {
		if death.Metadata.Name == "" && counted.Node == death.Node && counted.Time.Equal(death.Time) {
			return counted.Vanished
		}
	}
	return nil
}

// queueAt leaves out the pods that had been evicted already, as their status trails. It also leaves out those that
// had just started, but for the victim: the kubelet's figures trail the store's, so it may not have seen what they took.
func queueAt(death *report.Death, view *nodeview.View, all []report.Death) []report.Pod {
	isEarlier := func(row report.Pod) bool {
		return slices.ContainsFunc(all, func(other report.Death) bool {
			justBefore := other.Time.Before(death.Time) && death.Time.Sub(other.Time) < time.Minute
			return other.Metadata.Ref() == row.Metadata.Ref() && other.Signal != "" && justBefore
		})
	}
	isNew := func(row report.Pod) bool {
		place := slices.IndexFunc(view.Pods, func(pod nodeview.Pod) bool { return ref(pod.Pod) == row.Metadata.Ref() })
		return death.Time.Sub(view.Pods[place].Pod.Created) < time.Minute
	}
	return slices.DeleteFunc(queueRows(view, nil), func(row report.Pod) bool {
		return row.Metadata.Ref() != death.Metadata.Ref() && (row.Rank == 0 || isEarlier(row) || isNew(row))
	})
}

// nameVictim picks, of several pods that left at once, the one that headed the queue.
func nameVictim(death *report.Death, queue []report.Pod, possible []*snapshot.Pod) {
	place := func(pod *snapshot.Pod) int {
		return slices.IndexFunc(queue, func(row report.Pod) bool { return row.Metadata.Ref() == ref(pod) })
	}
	isFirst := func(pod *snapshot.Pod) bool { return place(pod) == 0 }
	isUnranked := func(pod *snapshot.Pod) bool { return place(pod) < 0 }
	if !slices.ContainsFunc(possible, isFirst) || slices.ContainsFunc(possible, isUnranked) {
		return
	}
	death.Metadata = report.Metadata{Namespace: queue[0].Metadata.Namespace, Name: queue[0].Metadata.Name}
	death.Workload = queue[0].Workload
	death.Deleted = true
	death.Confidence = report.Likely
	death.Evidence += "; this one headed the queue"
}

// addVictim gives a death the rank and the figures that its pod had.
func addVictim(death *report.Death, queue []report.Pod) {
	place := slices.IndexFunc(queue, func(row report.Pod) bool { return row.Metadata.Ref() == death.Metadata.Ref() })
	if place < 0 {
		return
	}
	row := &queue[place]
	if row.Rank > 0 && death.Rank == 0 && death.Cause != report.CauseNodeOOM {
		death.Rank = place + 1
		death.RankBasis = row.Basis
	}
	if death.UsageBytes == nil && death.Message == "" && death.Container == "" {
		death.UsageBytes = row.UsageBytes
		death.UsageIsPartial = row.Basis == report.Estimated && row.UsageBytes != nil
		death.RequestBytes = row.RequestBytes
	}
}
