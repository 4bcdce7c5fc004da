package inspect

import (
	"slices"
	"testing"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/coverage"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

func mi(n int64) *int64 { return new(n * units.Mi) }

// nodeWith returns a node with 4000Mi of memory, for a report on memory.
func nodeWith(name string, memory report.Gauge, changes ...func(*report.Node)) *report.Node {
	memory.Name, memory.Capacity = "memory", *mi(4000)
	node := &report.Node{Metadata: report.Metadata{Name: name}, State: memory.State, Resource: "memory", Resources: []report.Gauge{memory}}
	for _, change := range changes {
		change(node)
	}
	return node
}

func gauge(state report.State, headroomMi int64) report.Gauge {
	return report.Gauge{State: state, Headroom: mi(headroomMi)}
}

func stale(n *report.Node)         { n.Stale = true }
func deleted(n *report.Node)       { n.Gone = true }
func virtual(n *report.Node)       { n.NotApplicable = "Fargate" }
func kubeletFails(n *report.Node)  { n.KubeletError = "timeout" }
func underPressure(n *report.Node) { n.Resources[0].UnderPressure = true }

func withHistory(lowest *report.Lowest, evictions int) func(*report.Node) {
	return func(n *report.Node) { n.History, n.Lowest, n.Evictions = &report.Timeline{}, lowest, &evictions }
}

func lowestAt(headroomMi int64) *report.Lowest { return &report.Lowest{HeadroomBytes: *mi(headroomMi)} }

// The expected values follow --fail-below in docs/reference/sources.md and history.md.
func TestIsBelow(t *testing.T) {
	ample := gauge(report.OK, 900)
	for name, c := range map[string]struct {
		node *report.Node
		want bool
	}{
		"above the level":                 {nodeWith("a", ample), false},
		"exactly at the level":            {nodeWith("a", gauge(report.OK, 400)), false},
		"under the level":                 {nodeWith("a", gauge(report.Tight, 399)), true},
		"past the threshold":              {nodeWith("a", gauge(report.Evicting, -5)), true},
		"unknown headroom":                {nodeWith("a", report.Gauge{}), true},
		"a range that starts under":       {nodeWith("a", report.Gauge{Headroom: mi(900), HeadroomLow: mi(300)}), true},
		"a range that starts above":       {nodeWith("a", report.Gauge{Headroom: mi(900), HeadroomLow: mi(500)}), false},
		"no threshold, far from OOM":      {nodeWith("a", report.Gauge{NoThreshold: true, Left: mi(900)}), false},
		"no threshold, near OOM":          {nodeWith("a", report.Gauge{NoThreshold: true, Left: mi(300)}), true},
		"OOM comes before the threshold":  {nodeWith("a", report.Gauge{Headroom: mi(900), Left: mi(300)}), true},
		"stale metrics":                   {nodeWith("a", ample, stale), true},
		"a pressure condition":            {nodeWith("a", ample, underPressure), true},
		"always above in the past":        {nodeWith("a", ample, withHistory(lowestAt(400), 0)), false},
		"under in the past":               {nodeWith("a", ample, withHistory(lowestAt(399), 0)), true},
		"under now, but not in the past":  {nodeWith("a", gauge(report.Tight, 300), withHistory(lowestAt(800), 0)), true},
		"a past range that starts under":  {nodeWith("a", ample, withHistory(&report.Lowest{HeadroomBytes: *mi(800), HeadroomLowBytes: mi(300)}, 0)), true},
		"unknown history":                 {nodeWith("a", ample, withHistory(nil, 0)), true},
		"an eviction between the samples": {nodeWith("a", ample, withHistory(lowestAt(800), 1)), true},
	} {
		for _, level := range []units.Level{{Amount: *mi(400)}, {Percent: 10}} {
			if got := isBelow(c.node, level); got != c.want {
				t.Errorf("%s: isBelow(%s) is %v, want %v", name, level, got, c.want)
			}
		}
	}
}

func TestFailBelow(t *testing.T) {
	level := &units.Level{Amount: *mi(400)}
	high, low := nodeWith("high", gauge(report.OK, 900)), nodeWith("low", gauge(report.Tight, 100))
	gapOnHigh := func(input coverage.Input, how snapshot.Coverage) coverage.Record {
		return coverage.Record{{Input: input, Coverage: how, Node: "high"}}
	}
	for name, c := range map[string]struct {
		nodes    []*report.Node
		gaps     coverage.Record
		failures []snapshot.Failure

		failing []string
		found   message.Message
		// blocked is true if an input that the check needs is missing.
		blocked bool
	}{
		"all nodes are above": {nodes: []*report.Node{high}},
		"one node is under": {
			nodes: []*report.Node{low, high}, failing: []string{"low"}, found: message.NodesBelow("400Mi", []string{"low"}),
		},
		"no node matches":           {found: message.NoNodesToCheck()},
		"a virtual node is skipped": {nodes: []*report.Node{high, nodeWith("virtual", report.Gauge{}, virtual)}},
		"a deleted node is skipped": {nodes: []*report.Node{high, nodeWith("deleted", report.Gauge{}, deleted)}},
		"the thresholds failed to load": {
			nodes: []*report.Node{high}, gaps: gapOnHigh(coverage.KubeletConfig, snapshot.Failed), failing: []string{"high"}, blocked: true,
		},
		"the usage failed to load": {
			nodes: []*report.Node{high}, gaps: gapOnHigh(coverage.NodeUsage, snapshot.Failed), failing: []string{"high"}, blocked: true,
		},
		"the history is incomplete": {
			nodes: []*report.Node{high}, gaps: gapOnHigh(coverage.History, snapshot.Partial), failing: []string{"high"}, blocked: true,
		},
		"the user may not read the thresholds": {nodes: []*report.Node{high}, gaps: gapOnHigh(coverage.KubeletConfig, snapshot.Denied)},
		"an input that is not needed failed":   {nodes: []*report.Node{high}, gaps: gapOnHigh(coverage.PodUsage, snapshot.Failed)},
		"a dump lacks some pods": {
			nodes: []*report.Node{high}, failures: []snapshot.Failure{{Read: snapshot.ReadPods, Cause: snapshot.PartlyDumped}}, blocked: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := &builder{snap: &snapshot.Snapshot{Failures: c.failures}, gaps: c.gaps}
			if failing, checks := b.failBelow(c.nodes, nil); failing != nil || checks != nil {
				t.Errorf("without the flag: got %v and %v", failing, checks)
			}
			failing, checks := b.failBelow(c.nodes, level)
			if !slices.Equal(failing, c.failing) || len(checks) != 1 || checks[0].Found != c.found {
				t.Fatalf("got %v and %+v, want %v and %q", failing, checks, c.failing, c.found)
			}
			if blocking := b.gaps.Blocking(checks[0].Needs...); (blocking != nil) != c.blocked {
				t.Errorf("the blocking gaps are %+v, want blocked to be %v", blocking, c.blocked)
			}
		})
	}
}
