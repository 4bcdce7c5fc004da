package nodelifecycle

import (
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/node/topology"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Zones is the health of each failure zone before any node is lost.
type Zones map[string]zoneHealth

// zoneHealth counts a zone's nodes, except those with the label node.kubernetes.io/exclude-disruption.
type zoneHealth struct{ ready, notReady int }

// NewZones groups nodes as the controller does, by region and zone.
func NewZones(nodes []*snapshot.Node) Zones {
	zones := Zones{}
	for _, node := range nodes {
		if isExcludedFromDisruption(node) {
			continue
		}
		key := zoneKey(node)
		health := zones[key]
		if node.Ready() {
			health.ready++
		} else {
			health.notReady++
		}
		zones[key] = health
	}
	return zones
}

func zoneKey(node *snapshot.Node) string {
	return topology.GetZoneKey(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: node.Labels}})
}

func isExcludedFromDisruption(node *snapshot.Node) bool {
	return node.Labels.Has("node.kubernetes.io/exclude-disruption")
}

// TaintTimes says when each lost node gets its NoExecute taint, counted from the failure.
// A node has no entry if the controller stops evictions in its zone. It mirrors nodelifecycle's handleDisruption.
func (z Zones) TaintTimes(lost []*snapshot.Node, timings Timings) map[string]time.Duration {
	after := z.afterLosing(lost)
	anyReady := after.anyReady()

	times := map[string]time.Duration{}
	queued := map[string]int{} // Each zone has a queue of its own.
	for _, node := range lost {
		key := zoneKey(node)
		rate := after[key].evictionRate(timings, anyReady)
		if rate > 0 {
			waitSeconds := float64(queued[key]) / rate
			times[node.Name] = timings.Grace + time.Duration(waitSeconds*float64(time.Second))
			queued[key]++
		}
	}
	return times
}

func (z Zones) afterLosing(lost []*snapshot.Node) Zones {
	after := maps.Clone(z)
	for _, node := range lost {
		if isExcludedFromDisruption(node) || !node.Ready() {
			continue
		}
		key := zoneKey(node)
		health := after[key]
		health.ready--
		health.notReady++
		after[key] = health
	}
	return after
}

func (z Zones) anyReady() bool {
	for _, health := range z {
		if health.ready > 0 {
			return true
		}
	}
	return false
}

// evictionRate returns how many of the zone's nodes are tainted per second. It mirrors ComputeZoneState and ReducedQPSFunc.
// A zone that is completely down keeps the full rate, unless no node is ready in any zone.
func (h zoneHealth) evictionRate(timings Timings, anyReady bool) float64 {
	size := h.ready + h.notReady
	unhealthy := h.notReady > 2 && float64(h.notReady)/float64(size) >= timings.UnhealthyZone
	partialDisruption := unhealthy && h.ready > 0
	switch {
	case partialDisruption && size > timings.LargeZone:
		return timings.SecondaryRate
	case partialDisruption || !anyReady:
		return 0
	}
	return timings.Rate
}
