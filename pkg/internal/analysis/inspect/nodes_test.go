package inspect

import (
	"slices"
	"testing"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

func TestInStates(t *testing.T) {
	diskPressure := func(n *report.Node) {
		n.Resources = append(n.Resources, report.Gauge{Name: "disk", UnderPressure: true})
	}
	ok, tight := gauge(report.OK, 900), gauge(report.Tight, 100)
	for name, c := range map[string]struct {
		node    *report.Node
		matches []report.State
	}{
		"ok":                            {nodeWith("a", ok), []report.State{report.OK}},
		"tight":                         {nodeWith("a", tight), []report.State{report.Tight}},
		"unknown":                       {nodeWith("a", report.Gauge{State: report.Unknown}), []report.State{report.Unknown}},
		"ok, but the kubelet is silent": {nodeWith("a", ok, kubeletFails), []report.State{report.Unknown, report.Evicting, report.Tight}},
		"tight with memory pressure":    {nodeWith("a", tight, underPressure), []report.State{report.Evicting, report.Tight}},
		"ok with disk pressure":         {nodeWith("a", ok, diskPressure), []report.State{report.Evicting, report.Tight, report.OK}},
		"a virtual node":                {nodeWith("a", report.Gauge{State: report.Unknown}, virtual), nil},
	} {
		for _, state := range report.States() {
			if got, want := inStates(c.node, []report.State{state}), slices.Contains(c.matches, state); got != want {
				t.Errorf("%s: --state %s gives %v, want %v", name, state, got, want)
			}
		}
		if got, want := inStates(c.node, report.States()), c.matches != nil; got != want {
			t.Errorf("%s: all states together give %v, want %v", name, got, want)
		}
	}
}
