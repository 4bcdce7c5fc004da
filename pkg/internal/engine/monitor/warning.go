package monitor

import (
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// warning is a node's latest forecast of an eviction within minutes. A kubelet that is short of memory
// is slow to answer, so the figures tend to stop just before the forecast comes true.
type warning struct {
	at        time.Time
	left      time.Duration
	perMinute int64
}

func newWarning(heading *report.Trend, now time.Time) warning {
	return warning{at: now, left: time.Duration(*heading.SecondsLeft) * time.Second, perMinute: *heading.PerMinute}
}

// standing returns the node's warning, if that has to stand in for its figures.
func (h *history) standing(view *nodeview.View, now time.Time) (warning, bool) {
	last, found := h.warnings[view.Node.Name]
	return last, found && h.isBlind(view) && now.Sub(last.at) <= longestGap && !h.hasLostGrower(view)
}

func (h *history) hasLostGrower(view *nodeview.View) bool {
	named, wasNamed := h.growers[view.Node.Name]
	_, isThere := h.pods[named.pod]
	return wasNamed && !isThere && view.PodsKnown
}

// countDown repeats a warning, less the time that has passed.
func (h *history) countDown(node string, last warning, now time.Time) (*report.Trend, *grower) {
	result := samplesOf(h.headroom[node])
	result.PerMinute = &last.perMinute
	result.SecondsLeft = new(int64(max(last.left-now.Sub(last.at), 0).Seconds()))
	result.Rough = true
	result.Imminent = true
	named, found := h.growers[node]
	if !found {
		return result, nil
	}
	return result, &named
}
