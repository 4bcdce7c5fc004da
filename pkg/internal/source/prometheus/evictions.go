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
	mostRise = 1000
	// maxDeletedPodSearches is the most evictions for which a deleted pod is searched.
	mostVanishings = 20
)

// counter identifies one kubelet_evictions series.
type counter struct{ node, signal string }

// readEvictions finds evictions as increases of kubelet_evictions. PromQL's increase() would miss the first, as the series starts at 1.
func (r reader) readEvictions(ctx context.Context, recall *snapshot.TerminationHistory) error {
	rows, err := r.eachStep(r.scope.targets(evictionCount).most(r.period.step).once(byTarget("eviction_signal")))(ctx)
	if err != nil {
		return err
	}
	recall.HasCounter = len(rows) > 0
	counts := r.countsIn(rows)
	births, err := r.readBirths(ctx, counts, recall.Covered)
	if err != nil {
		return err
	}
	for key, points := range counts {
		for _, rise := range rises(withZeros(points, births[key])) {
			if rise.To.Before(recall.From) {
				continue
			}
			eviction := snapshot.Eviction{Node: key.node, Signal: snapshot.Signal(key.signal), Time: rise.To}
			if rise.To.Sub(rise.From) > lookback+r.period.step {
				eviction.NotBefore = rise.From
			}
			recall.Evictions = append(recall.Evictions, eviction)
		}
	}
	slices.SortFunc(recall.Evictions, func(a, b snapshot.Eviction) int {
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
func (r reader) readBirths(ctx context.Context, counts map[counter][]point, covered []snapshot.Interval) (map[counter][]point, error) {
	if len(counts) == 0 || !r.nodes.hasKubelets {
		return likelyBirths(counts, covered), nil
	}
	step := r.period.step
	counted := r.scope.targets(evictionCount)
	born := counted.most(step).unless([]string{"instance", "eviction_signal"}, counted.earlier(lookback, step))
	watched := born.where([]string{"instance"}, r.scope.targets(kubeletName).earlier(lookback, step))
	rows, err := r.eachStep(watched.once(byTarget("eviction_signal")))(ctx)
	return r.countsIn(rows), err
}

// likelyCounterStarts is for a Prometheus without kubelet_node_name. It assumes that each kubelet was scraped whenever the cluster was.
func likelyBirths(counts map[counter][]point, covered []snapshot.Interval) map[counter][]point {
	births := map[counter][]point{}
	for key, points := range counts {
		if watched, _ := watchedBefore(covered, points[0].time(), time.Minute); watched {
			births[key] = points[:1]
		}
	}
	return births
}

// withZeros adds a zero just before each start of the counter, so that the start counts as an increase.
func withZeros(counts, births []point) []point {
	all := slices.Clone(counts)
	for _, birth := range births {
		all = append(all, point{unix: birth.unix - 1})
	}
	return highestEachTime(all)
}

// increases returns one interval for each increment of a counter: the two points between which the increment happened.
func rises(points []point) []snapshot.Interval {
	// A drop this soon after an increase comes from a Prometheus replica that is one scrape behind. It is not a counter reset.
	const replicaLag = time.Minute
	var all []snapshot.Interval
	before := points[0]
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
		between := snapshot.Interval{From: before.time(), To: at.time()}
		all = append(all, slices.Repeat([]snapshot.Interval{between}, int(min(rise, mostRise)))...)
		before = at
	}
	return all
}

// addDeletedPods searches for the evicted pod when a kubelet counted more evictions than there are pods with the reason Evicted. A StatefulSet or a
// DaemonSet deletes its failed pod at once, so no scrape sees the reason.
func (r reader) addVanished(ctx context.Context, recall *snapshot.TerminationHistory) error {
	calls := newCalls(ctx)
	for _, eviction := range latestUnaccounted(recall) {
		calls.do(func(ctx context.Context) (err error) {
			eviction.Vanished, err = r.about(eviction.Node).readVanished(ctx, eviction.Time, recall.Resolution)
			return err
		})
	}
	return calls.wait()
}

// latestUnaccounted returns the newest evictions that have no known pod. It reads every eviction, so call it before any query writes to one.
func latestUnaccounted(recall *snapshot.TerminationHistory) []*snapshot.Eviction {
	if !recall.HasPods {
		return nil
	}
	var latest []*snapshot.Eviction
	for i := range slices.Backward(recall.Evictions) {
		eviction := &recall.Evictions[i]
		if len(latest) < mostVanishings && eviction.NotBefore.IsZero() && !isAccountedFor(eviction, recall) {
			latest = append(latest, eviction)
		}
	}
	return latest
}

func isAccountedFor(eviction *snapshot.Eviction, recall *snapshot.TerminationHistory) bool {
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

// readDeletedPods returns the pods that were Running and then disappeared, at about the given time.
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
