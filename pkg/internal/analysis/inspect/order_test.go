package inspect

import (
	"testing"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// expectOrder checks, for every pair and in both directions, that the earlier item sorts strictly before the later item.
func expectOrder[Item report.Pod | *report.Node](t *testing.T, compare func(a, b Item) int, items []Item) {
	t.Helper()
	if len(items) < 2 {
		t.Fatal("this order has no test case")
	}
	for i := range items {
		for j := i + 1; j < len(items); j++ {
			if compare(items[i], items[j]) >= 0 || compare(items[j], items[i]) <= 0 {
				t.Errorf("item %d does not sort before item %d", i, j)
			}
		}
	}
}

func forecast(seconds int64, imminent bool) func(*report.Node) {
	return func(n *report.Node) { n.Trend = &report.Trend{SecondsLeft: &seconds, Imminent: imminent} }
}

func TestNodeOrders(t *testing.T) {
	ok, unknown := gauge(report.OK, 900), report.Gauge{State: report.Unknown}
	sorted := map[string][]*report.Node{
		"state": {
			nodeWith("j", unknown, kubeletFails),
			nodeWith("i", ok, kubeletFails),
			nodeWith("h", unknown),
			nodeWith("g", gauge(report.Evicting, -5)),
			nodeWith("f", gauge(report.Tight, 100)),
			nodeWith("e", report.Gauge{State: report.NoEviction, NoThreshold: true, Left: mi(2000)}),
			nodeWith("d", gauge(report.OK, 500)),
			nodeWith("b", ok),
			nodeWith("c", ok),
			nodeWith("a", unknown, virtual),
		},
		"name": {nodeWith("a", ok), nodeWith("b", unknown)},
		"headroom": {
			nodeWith("e", unknown),
			nodeWith("d", gauge(report.Evicting, -5)),
			nodeWith("c", report.Gauge{Headroom: mi(2000), HeadroomLow: mi(100)}),
			nodeWith("b", report.Gauge{NoThreshold: true, Left: mi(200)}),
			nodeWith("a", ok),
		},
		"available": {{}, {Memory: report.NodeMemory{AvailableBytes: mi(1)}}, {Memory: report.NodeMemory{AvailableBytes: mi(2)}}},
		"usage":     {{Memory: report.NodeMemory{UsageBytes: mi(2)}}, {Memory: report.NodeMemory{UsageBytes: mi(1)}}, {}},
		"requests":  {{Memory: report.NodeMemory{RequestsBytes: mi(2)}}, {Memory: report.NodeMemory{RequestsBytes: mi(1)}}, {}},
	}
	for key, compare := range NodeOrders() {
		t.Run(key, func(t *testing.T) { expectOrder(t, compare, sorted[key]) })
	}
	t.Run("soonest first", func(t *testing.T) {
		expectOrder(t, soonestFirst, []*report.Node{
			nodeWith("d", gauge(report.Evicting, -5)),
			nodeWith("c", ok, forecast(0, true)),
			nodeWith("b", ok, forecast(300, true)),
			nodeWith("a", gauge(report.Tight, 100)),
		})
		if soonestFirst(nodeWith("a", ok, forecast(7200, false)), nodeWith("b", ok)) != 0 {
			t.Error("an eviction in two hours changes the order")
		}
	})
	t.Run("lowest first", func(t *testing.T) {
		expectOrder(t, lowestFirst, []*report.Node{
			nodeWith("e", ok, withHistory(nil, 0)),
			nodeWith("d", ok, withHistory(lowestAt(800), 1)),
			nodeWith("c", ok, withHistory(lowestAt(50), 0)),
			nodeWith("b", gauge(report.Tight, 100), withHistory(lowestAt(100), 0)),
			nodeWith("a", unknown, virtual),
		})
	})
}

func TestPodOrders(t *testing.T) {
	named := func(namespace, name string) report.Pod {
		return report.Pod{Metadata: report.Metadata{Namespace: namespace, Name: name}}
	}
	sorted := map[string][]report.Pod{
		"rank":     {{Rank: 1}, {Rank: 2}, {}},
		"name":     {named("a", "y"), named("a", "z"), named("b", "a")},
		"priority": {{Priority: -1}, {}, {Priority: 1000}},
		"usage":    {{UsageBytes: mi(2)}, {UsageBytes: mi(0)}, {}},
		"request":  {{RequestBytes: mi(2)}, {RequestBytes: mi(0)}, {}},
		"overage":  {{OverageBytes: mi(2)}, {OverageBytes: mi(-2)}, {}},
		"peak":     {{PeakBytes: mi(2)}, {PeakBytes: mi(1)}, {}},
	}
	for key, compare := range PodOrders() {
		t.Run(key, func(t *testing.T) { expectOrder(t, compare, sorted[key]) })
	}
	t.Run("usage of inodes or PIDs", func(t *testing.T) {
		expectOrder(t, byUsage, []report.Pod{{UsageCount: new(int64(20))}, {UsageCount: new(int64(3))}, {}})
	})
	t.Run("QoS class", func(t *testing.T) {
		expectOrder(t, byQOS, []report.Pod{
			{QOSClass: "BestEffort", OverageBytes: mi(1)},
			{QOSClass: "Burstable", OverageBytes: mi(500)},
			{QOSClass: "Burstable", OverageBytes: mi(-100)},
			{QOSClass: "Guaranteed", OverageBytes: mi(-1)},
		})
	})
}
