package monitor

import (
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/trend"
)

const podSamplesKept = 5

// history is the recent samples of the nodes and pods that still exist.
type history struct {
	headroom map[string]trend.Series
	pods     map[snapshot.Ref]podTrack
}

type podTrack struct {
	uid   types.UID
	usage trend.Series
	// rank is zero while the pod has had none.
	rank int
}

func (h *history) restart(node string) { delete(h.headroom, node) }

func (h *history) record(views *nodeview.Views) {
	nodes := views.Snapshot().Nodes
	headroom := make(map[string]trend.Series, len(nodes))
	pods := make(map[snapshot.Ref]podTrack, len(h.pods))
	for _, node := range nodes {
		view := views.Node(node.Name)
		series := h.headroom[node.Name]
		if room := view.Focus().Room(); room != nil {
			series = series.Add(trend.Sample{Time: view.Usage.TimeOf(view.Limiting), Value: *room}, trend.Kept)
		}
		headroom[node.Name] = series
		for i := range view.Pods {
			pods[view.Pods[i].Pod.Ref()] = h.extend(view, &view.Pods[i])
		}
	}
	h.headroom, h.pods = headroom, pods
}

func (h *history) extend(view *nodeview.View, pod *nodeview.Pod) podTrack {
	track := h.pods[pod.Pod.Ref()]
	if track.uid != pod.Pod.UID {
		track = podTrack{uid: pod.Pod.UID} // A StatefulSet reuses names.
	}
	if len(h.headroom[view.Node.Name]) == 0 {
		track.usage = nil // It starts afresh with its node's series.
	}
	if pod.Charge != nil {
		track.usage = track.usage.Add(trend.Sample{Time: pod.Usage.Sample.Time, Value: *pod.Charge}, podSamplesKept)
	}
	// A pod that is being killed loses its statistics, and would seem to have ranked first.
	if !pod.Usage.NoStats || track.rank == 0 {
		track.rank = view.Queue.Rank(pod.Pod)
	}
	return track
}
