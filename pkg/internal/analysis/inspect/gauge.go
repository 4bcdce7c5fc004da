package inspect

import (
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

func describeGauge(g *nodeview.Gauge) report.Gauge {
	gauge := report.Gauge{
		Name:          string(g.Resource),
		State:         g.State,
		Headroom:      g.Headroom,
		HeadroomLow:   g.HeadroomLow,
		Left:          g.Left,
		Capacity:      g.Capacity,
		Warn:          g.Warn,
		UnderPressure: g.Pressure != nil,
		NoThreshold:   g.NoThreshold(),
	}
	switch {
	case g.NoThreshold():
		gauge.Available = g.Left
		gauge.HardThreshold = new(int64(0))
	case g.Known():
		gauge.LimitedBy = string(g.Nearest().Name)
		gauge.Available = g.Nearest().Available
		gauge.HardThreshold = hardThreshold(g)
	}
	return gauge
}

// hardThreshold returns the hard threshold of the limiting signal. It is zero if there is none, and nil if it is unknown.
func hardThreshold(g *nodeview.Gauge) *int64 {
	limiting := g.Nearest().Name
	for i := range g.Signals {
		if signal := &g.Signals[i]; signal.Name == limiting && signal.Hard() {
			return signal.Threshold
		}
	}
	return new(int64(0))
}

func describeSignals(view *nodeview.View, g *nodeview.Gauge) []report.Signal {
	all := make([]report.Signal, len(g.Signals))
	for i := range g.Signals {
		signal := &g.Signals[i]
		all[i] = report.Signal{
			Name:           string(signal.Name),
			Resource:       string(g.Resource),
			Kind:           report.Soft,
			Capacity:       view.Usage.Signals[signal.Name].Capacity,
			Available:      signal.Available,
			Threshold:      signal.Threshold,
			Headroom:       signal.Headroom,
			HeadroomLow:    signal.HeadroomLow,
			Setting:        string(signal.Setting),
			GraceSeconds:   int64(signal.Grace.Seconds()),
			MinimumReclaim: signal.MinReclaim,
			Implicit:       signal.Implicit,
			Origin:         string(signal.Origin),
			Limiting:       g.Known() && signal == g.Nearest(),
			ActsFirst:      signal == g.Acting(),
			Shadowed:       g.Shadowed(signal),
		}
		if signal.Hard() {
			all[i].Kind = report.Hard
		}
	}
	return all
}
