package prometheus

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

const (
	// mostRise bounds the evictions that one rise of a counter is taken for.
	mostRise = 1000
	// mostVanishings bounds the evictions whose pod is looked for.
	mostVanishings = 20
)

// readEvictions finds the rises of the kubelets' counters. One is born at 1, where increase() would miss it.
func (r reader) readEvictions(ctx context.Context, recall *snapshot.Recall) error {
	rows, err := r.eachStep(r.scope.targets(evictionCount).most(r.period.step).once(byTarget("eviction_signal")))(ctx)
	type counter struct{ node, signal string }
	counts := map[counter]map[int64]point{}
	for _, each := range rows {
		recall.HasCounter = true
		for _, at := range each.Points {
			key := counter{node: r.nodeOf(&each.Labels, at.time()), signal: each.Labels.Signal}
			if counts[key] == nil {
				counts[key] = map[int64]point{}
			}
			if at.value >= counts[key][at.unix].value {
				counts[key][at.unix] = at
			}
		}
	}
	for key, byTime := range counts {
		if key.node == "" {
			continue
		}
		var points []point
		for _, at := range byTime {
			points = append(points, at)
		}
		slices.SortFunc(points, func(a, b point) int { return cmp.Compare(a.unix, b.unix) })
		// A counter that is there when the store starts was born before.
		born, _ := watchedBefore(recall.Covered, points[0].time(), time.Minute)
		for _, at := range rises(points, born) {
			if !at.Before(recall.From) {
				recall.Evictions = append(recall.Evictions, snapshot.Eviction{Node: key.node, Signal: snapshot.Signal(key.signal), Time: at})
			}
		}
	}
	slices.SortFunc(recall.Evictions, func(a, b snapshot.Eviction) int {
		return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Node, b.Node), cmp.Compare(a.Signal, b.Signal))
	})
	return err
}

// rises returns a time for each 1 by which a counter rose.
func rises(points []point, born bool) []time.Time {
	// A count that is lower for less than this is that of a replica which is a scrape behind, and no restart.
	const replicaLag = time.Minute
	var times []time.Time
	before := points[0]
	if born {
		before.value = 0
	}
	rose := before.time()
	for _, at := range points {
		rise := at.whole() - before.whole()
		if rise < 0 && at.time().Sub(rose) < replicaLag {
			continue
		}
		if rise < 0 {
			rise = at.whole()
		}
		if rise > 0 {
			rose = at.time()
		}
		times = append(times, slices.Repeat([]time.Time{at.time()}, int(min(rise, mostRise)))...)
		before = at
	}
	return times
}

// addVanished looks for the pod where a kubelet counted more evictions than pods read Evicted. A StatefulSet or a DaemonSet
// deletes its failed pod at once, which is between two scrapes.
func (r reader) addVanished(ctx context.Context, recall *snapshot.Recall) error {
	calls := newCalls(ctx)
	asked := 0
	for i := range slices.Backward(recall.Evictions) {
		eviction := &recall.Evictions[i]
		if asked == mostVanishings || !recall.HasPods || isAccountedFor(eviction, recall) {
			continue
		}
		asked++
		calls.do(func(ctx context.Context) (err error) {
			eviction.Vanished, err = r.about(eviction.Node).readVanished(ctx, eviction.Time, recall.Resolution)
			return err
		})
	}
	return calls.wait()
}

func isAccountedFor(eviction *snapshot.Eviction, recall *snapshot.Recall) bool {
	around := snapshot.Interval{From: eviction.Time, To: eviction.Time}
	slack := time.Minute + recall.Resolution
	unexplained := 0
	for _, other := range recall.Evictions {
		if other.Node == eviction.Node && around.Near(other.Time, slack) {
			unexplained++
		}
	}
	for _, end := range recall.Ends {
		if end.Pod.Node == eviction.Node && end.Reason == evicted && end.Ran && around.Near(end.Time, slack) {
			unexplained--
		}
	}
	return unexplained <= 0
}

// readVanished returns the pods that were last seen, and Running, shortly before a time.
func (r reader) readVanished(ctx context.Context, at time.Time, resolution time.Duration) ([]*snapshot.Pod, error) {
	const before, after = 90 * time.Second, 30 * time.Second
	r = r.over(stepping(before+resolution+lookback, at.Add(lookback), finest))
	running := r.scope.all(podPhase.with(is("phase", "Running"))).most(finest).set()
	listed := r.scope.nodes(podInfo).most(finest)
	var all, ran []row
	calls := newCalls(ctx)
	by := byPod(byNode("created_by_kind", "created_by_name")...)
	calls.into(&all, r.eachStep(listed.once(by)))
	calls.into(&ran, r.eachStep(listed.where(byPod(), running).once(by)))
	if err := calls.wait(); err != nil {
		return nil, err
	}

	var lastScrape int64
	lastListed := map[podKey]int64{}
	for _, each := range all {
		lastListed[each.Labels.pod()] = each.last().unix
		lastScrape = max(lastScrape, each.last().unix)
	}
	var vanished []*snapshot.Pod
	for _, each := range ran {
		last := each.last()
		if last.unix == lastListed[each.Labels.pod()] && last.unix < lastScrape && !last.time().After(at.Add(after)) {
			vanished = append(vanished, each.Labels.newPod())
		}
	}
	slices.SortFunc(vanished, snapshot.ComparePods)
	return vanished, nil
}
