package monitor

import (
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// warning is a node's latest forecast of an imminent eviction. It is kept because a kubelet that is low on memory answers slowly, so
// metrics often stop just before the eviction.
type warning struct {
	at    time.Time
	trend report.Trend
}

// warningToRepeat returns the node's last warning, and whether to repeat it. A recent warning is repeated while the node has no fresh
// metrics, unless the growing pod is gone.
func (h *history) warningToRepeat(view *nodeview.View, now time.Time) (warning, bool) {
	last, found := h.warnings[view.Node.Name]
	if pod := last.trend.Fastest; pod != nil && view.PodsKnown {
		_, found = h.pods[snapshot.Ref(*pod)]
	}
	return last, found && h.lacksFreshMetrics(view) && now.Sub(last.at) <= longestGap
}

// countedDown returns the forecast of a warning, less the time that has passed.
func (w warning) countedDown(now time.Time) report.Trend {
	trend := w.trend
	trend.SecondsLeft, trend.Rough = new(max(*trend.SecondsLeft-int64(now.Sub(w.at).Seconds()), 0)), true
	return trend
}
