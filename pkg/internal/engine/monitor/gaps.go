package monitor

import (
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// longestGap is how long a node's samples speak for it once its figures have stopped.
const longestGap = 90 * time.Second

func isMeasured(view *nodeview.View) bool { return view.Usage.Sample.Source == snapshot.Kubelet }

// awaitsKubelet is true in a gap in the kubelet's answers. An estimate among those would make a step.
func (h *history) awaitsKubelet(view *nodeview.View) bool {
	_, wasMeasured := h.measuredAt[view.Node.Name]
	return wasMeasured && !isMeasured(view)
}

func (h *history) isBlind(view *nodeview.View) bool {
	return !view.Focus().Known() || view.Usage.Sample.Stale || h.awaitsKubelet(view)
}

// followSources starts a node's samples afresh when its kubelet is given up for estimates, and when it is back.
func (h *history) followSources(views *nodeview.Views) {
	snap := views.Snapshot()
	measuredAt := make(map[string]time.Time, len(snap.Nodes))
	for _, node := range snap.Nodes {
		last, wasMeasured := h.measuredAt[node.Name]
		view := views.Node(node.Name)
		if isMeasured(view) {
			last = snap.TakenAt
		}
		staysMeasured := snap.TakenAt.Sub(last) <= longestGap
		if staysMeasured {
			measuredAt[node.Name] = last
		}
		if staysMeasured != wasMeasured {
			h.restartWithPods(view)
		}
	}
	h.measuredAt = measuredAt
}
