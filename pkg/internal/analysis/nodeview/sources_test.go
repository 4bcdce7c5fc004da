package nodeview

import (
	"testing"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

func TestEachNodeTakesTheBestSourceThatItHas(t *testing.T) {
	for _, c := range []struct {
		name             string
		allowed          snapshot.Source
		summary, metrics bool
		want             snapshot.Source
		basis            report.Basis
	}{
		{"both", snapshot.Auto, true, true, snapshot.Kubelet, report.Measured},
		{"no kubelet", snapshot.Auto, false, true, snapshot.MetricsServer, report.Estimated},
		{"neither", snapshot.Auto, false, false, "", ""},
		{"metrics-server by choice", snapshot.MetricsServer, true, true, snapshot.MetricsServer, report.Estimated},
		{"no fallback by choice", snapshot.Kubelet, false, true, "", ""},
	} {
		snap := sharedDemo(t)
		if !c.summary {
			snap.Node("app-1").Summary = nil
		}
		if !c.metrics {
			snap.Node("app-1").Metrics = nil
		}
		view := Of(snap, Options{Source: c.allowed}).Node("app-1")
		if view.Usage.Sample.Source != c.want || view.Basis != c.basis || (view.State == report.Unknown) != (c.want == "") {
			t.Errorf("%s: %s by %q (%s)", c.name, view.State, view.Usage.Sample.Source, view.Basis)
		}
		if view.Gauge(eviction.Disk).Known() != (c.want == snapshot.Kubelet) {
			t.Errorf("%s: only the kubelet knows the disks, but they are %s", c.name, view.Gauge(eviction.Disk).State)
		}
	}
}
