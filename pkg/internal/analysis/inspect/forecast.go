package inspect

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/cause"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/growth"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// savedUsage returns the samples that a snapshot was saved with, or nil.
func savedUsage(snap *snapshot.Snapshot) *growth.History {
	if snap.Observation == nil {
		return nil
	}
	return growth.New(snap, snap.Observation.Curves, nil)
}

// addForecast names the pod that fills a node, if the samples show that its workload is growing.
func addForecast(row *report.Node, view *nodeview.View, usage *growth.History) {
	if usage == nil || view.Resource != eviction.Memory || view.State == report.Evicting {
		return
	}
	fastest := cause.ForecastOf(usage, view, eviction.Memory).Fastest
	i := slices.IndexFunc(view.Pods, func(pod nodeview.Pod) bool { return pod.Pod.Ref() == fastest })
	if i < 0 {
		return
	}
	pod := view.Pods[i].Pod
	grower := usage.Of(pod.Subject(), snapshot.MemoryResource).Grower()
	if grower == nil {
		return
	}
	if outlook := cause.OutlookOf(usage, view, pod, grower); outlook.FillsNode {
		forecast := message.PodFillsNode(pod.Key(), outlook.Left)
		row.Forecast, row.ForecastID, row.SecondsLeft = forecast.Text, forecast.ID, new(int64(outlook.Left.Seconds()))
	}
}
