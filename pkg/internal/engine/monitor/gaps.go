package monitor

import (
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// longestGap is how long a node's samples stay valid after its metrics have stopped arriving.
const longestGap = 90 * time.Second

func isMeasured(view *nodeview.View) bool { return view.Usage.Sample.Source == snapshot.Kubelet }

// awaitsKubelet reports whether a kubelet that answered recently has not answered in this round. An estimate from another source is not
// recorded then, because it would look like a jump in the series.
func (h *history) awaitsKubelet(view *nodeview.View) bool {
	_, wasMeasured := h.measuredAt[view.Node.Name]
	return wasMeasured && !isMeasured(view)
}

func (h *history) lacksFreshMetrics(view *nodeview.View) bool {
	return !view.Focus().Known() || view.Usage.Sample.Stale || h.awaitsKubelet(view)
}

// resetOnSourceChange discards a node's samples when their source changes from the kubelet to estimates, or back.
func (h *history) resetOnSourceChange(views *nodeview.Views) {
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
			h.resetNodeAndPods(view)
		}
	}
	h.measuredAt = measuredAt
}
