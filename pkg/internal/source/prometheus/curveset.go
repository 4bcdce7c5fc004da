package prometheus

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// curveSet joins the rows of concurrent queries into curves.
type curveSet struct {
	mu sync.Mutex
	// spans holds each consumer's spans by their end.
	spans  map[snapshot.Consumer]map[int64]snapshot.Span
	starts map[snapshot.Ref]sets.Set[int64]
}

func newCurveSet() *curveSet {
	return &curveSet{spans: map[snapshot.Consumer]map[int64]snapshot.Span{}, starts: map[snapshot.Ref]sets.Set[int64]{}}
}

// wholeNode is the cgroup of a node's own curve.
const wholeNode = "/"

// add widens the span of each point's step to include the point's value.
func (c *curveSet) add(r reader, rows []row, step time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, each := range rows {
		ref := each.Labels.ref()
		consumer := snapshot.Consumer{Resource: snapshot.MemoryResource, Namespace: ref.Namespace, Pod: ref.Name}
		consumer.Node, consumer.Container = r.nodeOf(&each.Labels, each.last().time()), each.Labels.Container
		if _, isBelowPod := each.Labels.cgroupUID(); consumer.Node == "" || isBelowPod && consumer.Container == "" {
			continue
		}
		if ref.Name == "" {
			consumer = snapshot.Consumer{Node: consumer.Node, Resource: snapshot.MemoryResource, Cgroup: cmp.Or(each.Labels.Cgroup, wholeNode)}
		}
		if c.spans[consumer] == nil {
			c.spans[consumer] = map[int64]snapshot.Span{}
		}
		for _, at := range each.Points {
			span := snapshot.Span{From: at.time().Add(-step).Unix(), To: at.unix, Low: at.rounded(), High: at.rounded()}
			if known, found := c.spans[consumer][at.unix]; found {
				span = span.Join(known)
			}
			c.spans[consumer][at.unix] = span
		}
	}
}

// addStarts adds the times that startAt finds in the points of some rows.
func (c *curveSet) addStarts(rows []row, startAt func(each row, point int) (at int64, isStart bool)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, each := range rows {
		pod := each.Labels.ref()
		if c.starts[pod] == nil {
			c.starts[pod] = sets.New[int64]()
		}
		for i := range each.Points {
			if at, isStart := startAt(each, i); isStart {
				c.starts[pod].Insert(at)
			}
		}
	}
}

// curves returns the curves in the order of their names. A pod whose own cgroup is not in Prometheus gets the sum of its containers.
func (c *curveSet) curves() (all []snapshot.Curve) {
	sums := map[snapshot.Consumer]map[int64]snapshot.Span{}
	for consumer, spans := range c.spans {
		all = append(all, c.curveOf(consumer, spans, snapshot.OwnCgroup))
		if consumer.Container = ""; c.spans[consumer] != nil {
			continue
		}
		if sums[consumer] == nil {
			sums[consumer] = map[int64]snapshot.Span{}
		}
		for end, span := range spans {
			span.Low, span.High = span.Low+sums[consumer][end].Low, span.High+sums[consumer][end].High
			sums[consumer][end] = span
		}
	}
	for consumer, spans := range sums {
		all = append(all, c.curveOf(consumer, spans, snapshot.SumOfContainers))
	}
	slices.SortFunc(all, func(a, b snapshot.Curve) int { return a.Compare(b.Consumer) })
	return all
}

func (c *curveSet) curveOf(consumer snapshot.Consumer, spans map[int64]snapshot.Span, from snapshot.Series) snapshot.Curve {
	sorted := slices.SortedFunc(maps.Values(spans), func(a, b snapshot.Span) int { return cmp.Compare(a.To, b.To) })
	return snapshot.Curve{Consumer: consumer, Series: from, Starts: sets.List(c.starts[consumer.Ref()]), Spans: sorted}
}

// withRestOfNode replaces the curve of a whole node with that of the memory which no pod and no known daemon uses.
func withRestOfNode(curves []snapshot.Curve) (parts []snapshot.Curve) {
	var whole *snapshot.Curve
	hasPods := false
	for i, curve := range curves {
		isParent := func(other snapshot.Curve) bool { return strings.HasPrefix(other.Cgroup, curve.Cgroup+"/") }
		switch {
		case curve.Cgroup == wholeNode:
			whole = &curves[i]
		case curve.Cgroup == "" || !slices.ContainsFunc(curves, isParent):
			parts = append(parts, curve)
			hasPods = hasPods || curve.Pod != ""
		}
	}
	if whole == nil || !hasPods {
		return parts
	}
	rest := snapshot.Curve{Consumer: snapshot.Consumer{Node: whole.Node, Resource: snapshot.MemoryResource}}
	left := make([]int64, len(whole.Spans))
	for i, span := range whole.Spans {
		left[i] = (span.Low + span.High) / 2
		for _, part := range parts {
			if part.Container == "" {
				left[i] -= usageDuring(part.Spans, span)
			}
		}
	}
	// The series are sampled at different times, so the difference has a false spike whenever a pod's usage jumps. A median removes it.
	for i := 1; i < len(left)-1; i++ {
		span := whole.Spans[i]
		span.Low = max(slices.Sorted(slices.Values(left[i-1 : i+2]))[1], 0)
		span.High = span.Low
		rest.Spans = append(rest.Spans, span)
	}
	return append(parts, rest)
}

// usageDuring returns the usage in one step. A step without a scrape has the usage of the step before or after it.
func usageDuring(spans []snapshot.Span, step snapshot.Span) int64 {
	const longestInterval = 90
	i, _ := slices.BinarySearchFunc(spans, step.To+1, func(span snapshot.Span, end int64) int { return cmp.Compare(span.To, end) })
	nearest := spans[max(i-1, 0)]
	if max(nearest.To-step.To, step.To-nearest.To) > longestInterval {
		return 0
	}
	return (nearest.Low + nearest.High) / 2
}
