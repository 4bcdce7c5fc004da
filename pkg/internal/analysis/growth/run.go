package growth

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// run is the usage of one consumer from a start to a restart, to its end, or until now.
type run struct {
	curve *snapshot.Curve
	spans spans
	// started is when the container started. If that is unknown, it is the time of the first span.
	started seconds
	// running is true if the run goes on. completed is true if it ended with a Job's success.
	running, completed, isFinite bool

	// climb is the climb at the end of the run, or nil.
	climb *climb
	// shape shows how straight the climb is. It is the run's own spans, unless the climb is a share in that of the node's disk.
	shape spans
	// settled is the part of the run that shows normal usage: all of it, but for a climb or a jump at its end.
	settled spans
	// isGrowth is true if the climb goes beyond the workload's past.
	isGrowth bool
	// isUnmeasured is true if the run's samples may all repeat a figure from before its node's disk began to fill.
	isUnmeasured bool
}

// life is what is known about a curve's pod, apart from its usage.
type life struct {
	// starts and kills are the times at which the pod or a container started, and at which it was evicted or OOMKilled.
	starts, kills []seconds
	running       bool
	// isFinite is true for a pod that is meant to end, such as a Job's.
	isFinite bool
	// initialised is when the last init container ended, or zero.
	initialised seconds
	// disk is the usage of the disk of the pod's node, for a curve of disk usage.
	disk *run
}

const (
	// A restart is reported up to restartLag after usage falls, because of the kubelet's back-off.
	// An eviction is reported up to stopLag before usage falls, because the pod takes time to stop.
	restartLag, stopLag = 6 * minute, minute
)

// runsOf cuts a curve at each restart. A fall in usage that no restart explains stays within its run: it is a fall by itself.
func (p policy) runsOf(curve *snapshot.Curve, rest spans, pod life) (runs []*run) {
	marks := slices.Concat(pod.starts, pod.kills)
	if !pod.running {
		marks = append(marks, rest.end())
	}
	slices.Sort(marks)
	started := rest.start()
	for _, mark := range marks {
		if len(runs) == 0 && mark <= rest[0].To {
			started = mark
		} else if fall := p.fallNear(rest, mark); fall > 0 {
			var before spans
			before, rest = cutAt(rest, fall)
			runs = append(runs, &run{curve: curve, spans: before, started: started})
			if len(rest) == 0 {
				break
			}
			started = rest.start()
		}
	}
	// The cgroup of a pod that has stopped is still sampled while it is empty.
	if len(rest) > 0 && (pod.running || len(runs) == 0 || rest.peak() > p.noise) {
		runs = append(runs, &run{curve: curve, spans: rest, started: started, running: pod.running})
	}
	runs[len(runs)-1].completed = pod.isFinite && !pod.running && len(pod.kills) == 0
	for _, r := range runs {
		r.skipWait(pod.initialised)
		r.isFinite, r.shape, r.isUnmeasured = pod.isFinite, r.spans, isUnmeasured(pod.disk)
		if share := p.shareOf(pod.disk, r); share != nil && !r.completed {
			r.climb, r.shape = share, pod.disk.spans
		} else if !r.completed {
			r.climb = p.finalClimb(r.spans)
		}
		// Kubernetes keeps only a container's last termination, so the earlier restarts are taken to be kills too.
		if r.climb == nil && !r.running && len(pod.kills) > 0 {
			r.climb = p.climbBeforePlateau(r.spans)
		}
		p.settle(r)
	}
	// If the samples begin shortly before a kill, they show only the level at which the container was killed.
	if first := runs[0]; len(runs) > 2 && len(pod.kills) > 0 && first.climb == nil && first.spans.end()-first.spans.start() < runs[1].spans.end()-runs[1].started {
		first.settled = nil
	}
	return runs
}

// skipWait drops the time before a pod's containers ran, in which it pulled images or ran init containers.
// That time would look like the pod's usual level.
func (r *run) skipWait(initialised seconds) {
	const sandbox = 2 * units.Mi
	first := slices.IndexFunc(r.spans, func(span snapshot.Span) bool { return span.High > sandbox && span.To > initialised })
	if first > 0 && r.curve.Pod != "" && r.curve.Resource == snapshot.MemoryResource {
		r.started, r.spans = r.spans[first-1].To, r.spans[first:]
	}
}

// fallNear returns the index of the span in which usage fell because of a restart at about this time, or zero if there is none.
func (p policy) fallNear(s spans, at seconds) int {
	first, last := max(s.indexAt(at-restartLag), 1), min(s.indexAt(at+stopLag), len(s)-1)
	fall := func(i int) int64 { return s[i-1].High - s[i].Low }
	var largest int64
	for i := first; i <= last; i++ {
		largest = max(largest, fall(i))
	}
	nearest := 0
	distance := func(i int) seconds { return max(s[i-1].To-at, at-s[i].To, 0) }
	for i := first; i <= last; i++ {
		if fall(i) > max(p.noise, largest/2) && (nearest == 0 || distance(i) < distance(nearest)) {
			nearest = i
		}
	}
	return nearest
}

// cutAt splits spans at a fall. If the span with the fall also has the peak before it, that peak goes to the earlier part.
func cutAt(s spans, fall int) (before, after spans) {
	if mixed := s[fall]; mixed.High-mixed.Low > (s[fall-1].High-mixed.Low)/2 {
		before = slices.Clone(s[:fall])
		before[fall-1].High = max(before[fall-1].High, mixed.High)
		return before, s[fall+1:]
	}
	return s[:fall], s[fall:]
}

// settle finds the part of a run that shows normal usage.
func (p policy) settle(r *run) {
	// A level has settled if usage has been no higher since, for longer than a spike lasts.
	earlier := r.spans[:len(r.spans)-1].until(r.spans.end() - p.settling)
	end := r.spans.end()
	switch {
	case r.completed:
	case r.climb != nil && p.isAbove(r.climb.top, r.climb.base):
		end = r.climb.from
	case len(earlier) == 0:
		return
	case p.isAbove(r.spans.peak(), earlier.peak()):
		// The run ends in a rise that is no steady climb. That rise began at the end of the longest pause.
		f := floorOf(r.spans)
		last, _ := f.longestPause(0, len(earlier), (r.spans.last().High-f.levels[0])/pauseDivisor)
		end = min(r.spans[last].To, earlier.end())
	}
	// What comes before a rise is no level if it is the container's start, or only the first sample.
	if isCut := end < r.spans.end(); !isCut || end-r.started >= p.startUp && end > r.spans[0].To {
		r.settled = r.spans.until(end)
	}
}

func (p policy) climbsFromStart(r *run) bool {
	return r.climb != nil && r.climb.from-r.started < p.startUp
}

// healthyPeak returns the highest usage of a run that has settled, or from which usage fell by itself.
// A peak during growth counts without the growth under it.
func (p policy) healthyPeak(r *run) int64 {
	peak := r.settled.peak()
	for i, lowestLater := range r.spans.floors()[1:] {
		high := r.spans[i].High
		if !p.isAbove(high, lowestLater) {
			continue
		}
		if r.isGrowth {
			high -= max(lowestLater-r.climb.base, 0)
		}
		peak = max(peak, high)
	}
	return peak
}
