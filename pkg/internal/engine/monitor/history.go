package monitor

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// samplesKept is the number of headroom samples that a trend shows.
const samplesKept = 30

// history is what a watch remembers about the nodes and pods.
type history struct {
	usage    recorder
	headroom map[string][]snapshot.Sample
	// pods are the active pods of the last round.
	pods     sets.Set[snapshot.Ref]
	warnings map[string]warning
	// measuredAt is when the kubelet last answered, for each node whose samples come from its kubelet.
	measuredAt map[string]time.Time
}

// resetNodeAndPods discards the samples of a node and its pods. After a change of clock or source, new samples cannot be compared with
// earlier samples.
func (h *history) resetNodeAndPods(view *nodeview.View) {
	if _, isKnown := h.headroom[view.Node.Name]; isKnown {
		delete(h.headroom, view.Node.Name)
		h.usage.forget(func(curve *snapshot.Curve) bool { return curve.Node == view.Node.Name })
	}
}

// prependHeadroom puts samples from Prometheus before the watch's own samples. It skips a headroom that is known only as a range, which
// would look like a jump where the two series meet.
func (h *history) prependHeadroom(views *nodeview.Views, span *snapshot.NodeHistory) {
	for node, own := range h.headroom {
		levels, _ := views.HeadroomOverTime(node, span.Steps[node])
		var joined []snapshot.Sample
		for _, level := range levels {
			if level.Room != nil && level.Low == nil && (len(own) == 0 || level.Time.Before(own[0].Time)) {
				joined = withSample(joined, snapshot.Sample{Time: level.Time, Bytes: *level.Room})
			}
		}
		for _, sample := range own {
			joined = withSample(joined, sample)
		}
		h.headroom[node] = joined
	}
}

// withSample appends a sample, unless it is not newer than the last.
func withSample(samples []snapshot.Sample, next snapshot.Sample) []snapshot.Sample {
	if !next.Known() || len(samples) > 0 && !next.Time.After(samples[len(samples)-1].Time) {
		return samples
	}
	return append(slices.Delete(samples, 0, max(len(samples)+1-samplesKept, 0)), next)
}

func (h *history) record(views *nodeview.Views) {
	h.resetOnSourceChange(views)
	snap := views.Snapshot()
	headroom := make(map[string][]snapshot.Sample, len(snap.Nodes))
	pods := make(sets.Set[snapshot.Ref], len(h.pods))
	for _, node := range snap.Nodes {
		view := views.Node(node.Name)
		headroom[node.Name] = h.headroom[node.Name]
		if room := view.Focus().Room(); room != nil && !h.awaitsKubelet(view) {
			headroom[node.Name] = withSample(headroom[node.Name], snapshot.Sample{Time: view.Usage.TimeOf(view.Limiting), Bytes: *room})
		}
		if !h.awaitsKubelet(view) {
			h.usage.record(view, snap.TakenAt)
		}
		for i := range view.Pods {
			pods.Insert(view.Pods[i].Pod.Ref())
		}
	}
	h.headroom, h.pods = headroom, pods
	oldest := snap.TakenAt.Add(-h.usage.keepFor).Unix()
	h.usage.forget(func(curve *snapshot.Curve) bool { return curve.Spans[len(curve.Spans)-1].To < oldest })
}
