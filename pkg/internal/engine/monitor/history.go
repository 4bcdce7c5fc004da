package monitor

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/growth"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

const podSamplesKept = 5

// history is the recent samples of the nodes and pods that still exist.
type history struct {
	headroom map[string]growth.Series
	pods     map[snapshot.Ref]podTrack
	growers  map[string]grower
	warnings map[string]warning
	// freed is the most that a terminated pod may have freed on each node. It is kept until the node has enough new samples for a rate.
	freed map[string]int64
	// measuredAt is when the kubelet last answered, for each node whose samples come from its kubelet.
	measuredAt map[string]time.Time
}

type podTrack struct {
	uid   types.UID
	usage growth.Series
	peak  int64
	// wasKilled is true once the watch has seen a termination of the pod or of one of its containers.
	wasKilled bool
}

// resetAfterTermination discards a node's samples, because the memory that a termination frees breaks the trend.
func (h *history) resetAfterTermination(t *termination.Termination) {
	pod := snapshot.Ref(t.Metadata.Ref())
	track := h.pods[pod]
	track.wasKilled = true
	h.pods[pod] = track
	h.freed[t.Node] = max(h.freed[t.Node], track.peak)
	delete(h.headroom, t.Node)
}

// resetNodeAndPods discards the samples of a node and its pods. After a change of clock or source, new samples cannot be compared with
// earlier samples.
func (h *history) resetNodeAndPods(view *nodeview.View) {
	delete(h.headroom, view.Node.Name)
	for i := range view.Pods {
		pod := view.Pods[i].Pod.Ref()
		if track, found := h.pods[pod]; found {
			track.usage = nil
			h.pods[pod] = track
		}
	}
}

// prependHistory puts samples from Prometheus before the watch's own samples. It skips a headroom that is known only as a range, which
// would look like a jump where the two series meet.
func (h *history) prependHistory(views *nodeview.Views, span *snapshot.NodeHistory) {
	for node, series := range h.headroom {
		levels, _ := views.HeadroomOverTime(node, span.Steps[node])
		var past growth.Series
		for _, level := range levels {
			if level.Room != nil && level.Low == nil {
				past = past.Add(growth.Sample{Time: level.Time, Value: *level.Room}, growth.Kept)
			}
		}
		h.headroom[node] = series.After(past)
	}
}

func (h *history) record(views *nodeview.Views) {
	h.resetOnSourceChange(views)
	nodes := views.Snapshot().Nodes
	headroom := make(map[string]growth.Series, len(nodes))
	pods := make(map[snapshot.Ref]podTrack, len(h.pods))
	freed := map[string]int64{}
	for _, node := range nodes {
		view := views.Node(node.Name)
		series := h.headroom[node.Name]
		if room := view.Focus().Room(); room != nil && !h.awaitsKubelet(view) {
			series = series.Add(growth.Sample{Time: view.Usage.TimeOf(view.Limiting), Value: *room}, growth.Kept)
		}
		headroom[node.Name] = series
		if len(series) < growth.MinSamples {
			freed[node.Name] = h.freed[node.Name]
		}
		for i := range view.Pods {
			pods[view.Pods[i].Pod.Ref()] = h.updatedTrack(view, &view.Pods[i])
		}
	}
	h.headroom, h.pods, h.freed = headroom, pods, freed
}

func (h *history) updatedTrack(view *nodeview.View, pod *nodeview.Pod) podTrack {
	track := h.pods[pod.Pod.Ref()]
	if track.uid != pod.Pod.UID {
		track = podTrack{uid: pod.Pod.UID} // A StatefulSet reuses names.
	}
	if !h.awaitsKubelet(view) {
		track.sample(pod)
	}
	return track
}

func (t *podTrack) sample(pod *nodeview.Pod) {
	if pod.Charge == nil {
		t.usage = nil // Otherwise a pod that no longer runs would keep its last growth rate.
		return
	}
	if last := len(t.usage) - 1; last >= 0 && *pod.Charge < t.usage[last].Value/2 {
		t.usage = nil // Usage has halved, so a container has probably restarted.
	}
	t.usage = t.usage.Add(growth.Sample{Time: pod.Usage.Sample.Time, Value: *pod.Charge}, podSamplesKept)
	t.peak = max(t.peak, *pod.Charge)
}

func (h *history) usageOf(pod *nodeview.Pod) growth.Series { return h.pods[pod.Pod.Ref()].usage }
