package prometheus

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

const (
	// maxIncrease is the most events that are counted for one increase of a counter.
	maxIncrease = 1000
	// maxDeletedPodSearches is the most evictions for which a deleted pod is searched.
	maxDeletedPodSearches = 20
)

// counter identifies one kubelet_evictions series.
type counter struct{ node, signal string }

// readEvictions finds evictions as increases of kubelet_evictions. PromQL's increase() would miss the first, as the series starts at 1.
func (r reader) readEvictions(ctx context.Context, history *snapshot.TerminationHistory) error {
	rows, err := r.eachStep(r.scope.targets(evictionCount).maxOver(r.period.step).deduplicated(byTarget("eviction_signal")))(ctx)
	if err != nil {
		return err
	}
	history.HasCounter = len(rows) > 0
	counts := r.countsIn(rows)
	starts, err := r.readCounterStarts(ctx, counts, history.Covered)
	if err != nil {
		return err
	}
	for key, points := range counts {
		for _, increase := range increases(withZeros(points, starts[key])) {
			if increase.To.Before(history.From) {
				continue
			}
			eviction := snapshot.Eviction{Node: key.node, Signal: snapshot.Signal(key.signal), Time: increase.To}
			if increase.To.Sub(increase.From) > lookback+r.period.step {
				eviction.NotBefore = increase.From
			}
			history.Evictions = append(history.Evictions, eviction)
		}
	}
	slices.SortFunc(history.Evictions, func(a, b snapshot.Eviction) int {
		return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Node, b.Node), cmp.Compare(a.Signal, b.Signal))
	})
	return nil
}

// countsIn merges the rows of each counter. A counter has several rows if the labels of its scrape target changed.
func (r reader) countsIn(rows []row) map[counter][]point {
	counts := map[counter][]point{}
	for _, each := range rows {
		for _, at := range each.Points {
			if node := r.nodeOf(&each.Labels, at.time()); node != "" {
				key := counter{node: node, signal: each.Labels.Signal}
				counts[key] = append(counts[key], at)
			}
		}
	}
	for key, points := range counts {
		counts[key] = highestEachTime(points)
	}
	return counts
}

func highestEachTime(points []point) []point {
	slices.SortFunc(points, func(a, b point) int { return cmp.Or(cmp.Compare(a.unix, b.unix), cmp.Compare(b.value, a.value)) })
	return slices.CompactFunc(points, func(a, b point) bool { return a.unix == b.unix })
}

// readCounterStarts finds when each counter appeared on a kubelet that was already being scraped. That is the kubelet's first eviction since it
// started. A counter that is present in the first scrape of its kubelet counts earlier evictions, and is left out.
func (r reader) readCounterStarts(ctx context.Context, counts map[counter][]point, covered []snapshot.Interval) (map[counter][]point, error) {
	if len(counts) == 0 || !r.nodes.hasKubelets {
		return likelyCounterStarts(counts, covered), nil
	}
	step := r.period.step
	counted := r.scope.targets(evictionCount)
	started := counted.maxOver(step).unless([]string{"instance", "eviction_signal"}, counted.earlier(lookback, step))
	scraped := started.where([]string{"instance"}, r.scope.targets(kubeletName).earlier(lookback, step))
	rows, err := r.eachStep(scraped.deduplicated(byTarget("eviction_signal")))(ctx)
	return r.countsIn(rows), err
}

// likelyCounterStarts is for a Prometheus without kubelet_node_name. It assumes that each kubelet was scraped whenever the cluster was.
func likelyCounterStarts(counts map[counter][]point, covered []snapshot.Interval) map[counter][]point {
	starts := map[counter][]point{}
	for key, points := range counts {
		if scraped, _ := scrapedBefore(covered, points[0].time(), time.Minute); scraped {
			starts[key] = points[:1]
		}
	}
	return starts
}

// withZeros adds a zero just before each start of the counter, so that the start counts as an increase.
func withZeros(counts, starts []point) []point {
	all := slices.Clone(counts)
	for _, start := range starts {
		all = append(all, point{unix: start.unix - 1})
	}
	return highestEachTime(all)
}

// increases returns one interval for each increment of a counter: the two points between which the increment happened.
func increases(points []point) []snapshot.Interval {
	// A drop this soon after an increase comes from a Prometheus replica that is one scrape behind. It is not a counter reset.
	const replicaLag = time.Minute
	var all []snapshot.Interval
	before := points[0]
	lastIncrease := before.time()
	for _, at := range points {
		increase := at.rounded() - before.rounded()
		if increase < 0 && at.time().Sub(lastIncrease) < replicaLag {
			continue
		}
		if increase < 0 {
			increase = at.rounded()
		}
		if increase > 0 {
			lastIncrease = at.time()
		}
		between := snapshot.Interval{From: before.time(), To: at.time()}
		all = append(all, slices.Repeat([]snapshot.Interval{between}, int(min(increase, maxIncrease)))...)
		before = at
	}
	return all
}

// addDeletedPods searches for the evicted pod when a kubelet counted more evictions than there are pods with the reason Evicted. A StatefulSet or a
// DaemonSet deletes its failed pod at once, so no scrape sees the reason.
func (r reader) addDeletedPods(ctx context.Context, history *snapshot.TerminationHistory) error {
	queries := newQueryGroup(ctx)
	for _, eviction := range latestUnaccounted(history) {
		queries.do(func(ctx context.Context) (err error) {
			eviction.DeletedPods, err = r.forNodes(eviction.Node).readDeletedPods(ctx, eviction.Time, history.Resolution)
			return err
		})
	}
	return queries.wait()
}

// latestUnaccounted returns the newest evictions that have no known pod. It reads every eviction, so call it before any query writes to one.
func latestUnaccounted(history *snapshot.TerminationHistory) []*snapshot.Eviction {
	if !history.HasPods {
		return nil
	}
	var latest []*snapshot.Eviction
	for i := range slices.Backward(history.Evictions) {
		eviction := &history.Evictions[i]
		if len(latest) < maxDeletedPodSearches && eviction.NotBefore.IsZero() && !isAccountedFor(eviction, history) {
			latest = append(latest, eviction)
		}
	}
	return latest
}

func isAccountedFor(eviction *snapshot.Eviction, history *snapshot.TerminationHistory) bool {
	around := snapshot.Interval{From: eviction.Time, To: eviction.Time}
	slack := time.Minute + history.Resolution
	unexplained := 0
	for _, other := range history.Evictions {
		if other.Node == eviction.Node && around.Near(other.Time, slack) {
			unexplained++
		}
	}
	for _, end := range history.Terminations {
		if end.Pod.Node == eviction.Node && end.Reason == evicted && end.Ran && around.Near(end.Time, slack) {
			unexplained--
		}
	}
	return unexplained <= 0
}

// readDeletedPods returns the pods that were Running and then disappeared, at about the given time.
func (r reader) readDeletedPods(ctx context.Context, at time.Time, resolution time.Duration) ([]*snapshot.Pod, error) {
	const before, after = 90 * time.Second, 30 * time.Second
	r = r.over(periodWithStep(before+resolution+lookback, at.Add(lookback), minStep))
	running := r.scope.all(podPhase.with(is("phase", "Running"))).maxOver(minStep).positive()
	listed := r.scope.nodes(podInfo).maxOver(minStep)
	var all, ran []row
	queries := newQueryGroup(ctx)
	by := byPod(byNode("created_by_kind", "created_by_name")...)
	queries.into(&all, r.eachStep(listed.deduplicated(by)))
	queries.into(&ran, r.eachStep(listed.where(byPod(), running).deduplicated(by)))
	if err := queries.wait(); err != nil {
		return nil, err
	}

	var lastScrape int64
	lastListed := map[podKey]int64{}
	for _, each := range all {
		lastListed[each.Labels.pod()] = each.last().unix
		lastScrape = max(lastScrape, each.last().unix)
	}
	var deleted []*snapshot.Pod
	for _, each := range ran {
		last := each.last()
		if last.unix == lastListed[each.Labels.pod()] && last.unix < lastScrape && !last.time().After(at.Add(after)) {
			deleted = append(deleted, each.Labels.newPod())
		}
	}
	slices.SortFunc(deleted, snapshot.ComparePods)
	return deleted, nil
}
