package monitor

import (
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// warning is a node's latest forecast of an imminent eviction. It is kept because a kubelet that is low on memory answers slowly, so
// metrics often stop just before the eviction.
type warning struct {
	at        time.Time
	left      time.Duration
	perMinute int64
}

func newWarning(trend *report.Trend, now time.Time) warning {
	return warning{at: now, left: time.Duration(*trend.SecondsLeft) * time.Second, perMinute: *trend.PerMinute}
}

// warningToRepeat returns the node's last warning, and whether to repeat it. A recent warning is repeated while the node has no fresh
// metrics, unless the growing pod is gone.
func (h *history) warningToRepeat(view *nodeview.View, now time.Time) (warning, bool) {
	last, found := h.warnings[view.Node.Name]
	return last, found && h.lacksFreshMetrics(view) && now.Sub(last.at) <= longestGap && !h.hasLostGrower(view)
}

func (h *history) hasLostGrower(view *nodeview.View) bool {
	cause, hadCause := h.growers[view.Node.Name]
	_, exists := h.pods[cause.pod]
	return hadCause && !exists && view.PodsKnown
}

// countDown repeats a warning, and subtracts the elapsed time from its forecast.
func (h *history) countDown(node string, last warning, now time.Time) (*report.Trend, *grower) {
	result := samplesOf(h.headroom[node])
	result.PerMinute = &last.perMinute
	result.SecondsLeft = new(int64(max(last.left-now.Sub(last.at), 0).Seconds()))
	result.Rough = true
	result.Imminent = true
	cause, found := h.growers[node]
	if !found {
		return result, nil
	}
	return result, &cause
}
