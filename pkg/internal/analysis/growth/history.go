package growth

import (
	"cmp"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/lookup"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Kill is an eviction or an OOM kill.
type Kill struct {
	Pod  snapshot.Ref
	Time time.Time
}

// History is the usage of a cluster's workloads up to one moment. It analyses a workload when it is first asked about it.
// A nil History has no samples.
type History struct {
	snap   *snapshot.Snapshot
	owners *lookup.Owners
	now    seconds
	kills  map[snapshot.Ref][]seconds

	curves map[family][]*snapshot.Curve
	onNode map[string][]*snapshot.Curve
	// containers holds the usage of the containers of each whole pod.
	containers map[snapshot.Consumer][]spans
	profiles   map[family]*Workload
}

// family is the consumers that behave alike: the pods of one workload, or one daemon of one node.
type family struct {
	workload snapshot.Subject
	resource snapshot.Resource
}

// New returns the history of some curves at the time of a snapshot, or nil if there are no curves.
func New(snap *snapshot.Snapshot, curves []snapshot.Curve, kills []Kill) *History {
	if len(curves) == 0 {
		return nil
	}
	h := &History{
		snap:       snap,
		owners:     lookup.NewOwners(snap),
		now:        snap.TakenAt.Unix(),
		kills:      map[snapshot.Ref][]seconds{},
		curves:     map[family][]*snapshot.Curve{},
		onNode:     map[string][]*snapshot.Curve{},
		containers: map[snapshot.Consumer][]spans{},
		profiles:   map[family]*Workload{},
	}
	for _, kill := range kills {
		h.kills[kill.Pod] = append(h.kills[kill.Pod], kill.Time.Unix())
	}
	for i := range curves {
		if curve := &curves[i]; len(curve.Spans) > 0 {
			key := h.familyOf(curve)
			h.curves[key] = append(h.curves[key], curve)
			h.onNode[curve.Node] = append(h.onNode[curve.Node], curve)
			if pod := curve.Consumer; pod.Container != "" {
				pod.Container = ""
				h.containers[pod] = append(h.containers[pod], curve.Spans)
			}
		}
	}
	return h
}

// asOf returns the history as it was at an earlier time.
func (h *History) asOf(at seconds) *History {
	if at >= h.now {
		return h
	}
	earlier := *h
	earlier.now, earlier.profiles = at, map[family]*Workload{}
	return &earlier
}

func (h *History) familyOf(curve *snapshot.Curve) family {
	if curve.Pod == "" {
		return family{workload: snapshot.Subject{Namespace: curve.Node, Name: curve.Cgroup}, resource: curve.Resource}
	}
	workload, _ := h.owners.Of(curve.Ref(), curve.Owner)
	return family{workload: workload.Family(), resource: curve.Resource}
}

// Workload is what the samples show about one resource of a workload. A nil Workload has no samples.
type Workload struct {
	// Parts are the whole pod, if it has samples, and then its containers and volumes.
	Parts []*Profile
}

// Of returns what the samples show about a workload, or nil if it has none.
func (h *History) Of(workload snapshot.Subject, resource snapshot.Resource) *Workload {
	if h == nil {
		return nil
	}
	return h.analyse(family{workload: h.owners.Editable(workload).Family(), resource: resource})
}

func (h *History) analyse(key family) *Workload {
	if known, found := h.profiles[key]; found {
		return known
	}
	p := policyFor(key.resource)
	runs := map[snapshot.Part][]*run{}
	for _, curve := range h.curves[key] {
		if seen := h.until(p.withoutLongSpans(h.spansOf(curve))); len(seen) > 0 {
			runs[curve.Part] = append(runs[curve.Part], p.runsOf(curve, seen, h.lifeOf(curve, key.workload))...)
		}
	}
	var w *Workload
	if len(runs) > 0 {
		w = &Workload{}
	}
	byName := func(a, b snapshot.Part) int {
		return cmp.Or(cmp.Compare(a.Volume, b.Volume), cmp.Compare(a.Container, b.Container))
	}
	for _, part := range slices.SortedFunc(maps.Keys(runs), byName) {
		w.Parts = append(w.Parts, p.profileOf(part, runs[part], h.now))
	}
	h.profiles[key] = w
	return w
}

func (h *History) spansOf(curve *snapshot.Curve) spans { return h.until(curve.Spans) }

// until returns the spans that began before the moment of the history.
func (h *History) until(seen spans) spans {
	count := seen.indexAt(h.now + 1)
	if count < len(seen) && seen[count].From < h.now {
		count++
	}
	return seen[:count]
}

// longestSilence is how old the last sample of a running pod can be.
const longestSilence = 3 * minute

func (h *History) lifeOf(curve *snapshot.Curve, workload snapshot.Subject) life {
	isPast := func(at seconds) bool { return at <= h.now }
	known := life{
		starts:   keep(curve.Starts, isPast),
		kills:    keep(h.kills[curve.Ref()], isPast),
		running:  h.now-h.spansOf(curve).end() <= longestSilence,
		isFinite: workload.Kind == snapshot.KindJob || workload.Kind == snapshot.KindCronJob,
	}
	if curve.Part == (snapshot.Part{}) {
		known.initialised = initialisedAt(h.containers[curve.Consumer])
	}
	if curve.Resource == snapshot.DiskResource && curve.Pod != "" {
		known.disk = h.diskOf(curve.Node)
	}
	pod := h.snap.Pod(curve.Ref())
	isPresent := h.now == h.snap.TakenAt.Unix() && curve.Pod != ""
	if pod == nil || pod.Node != curve.Node {
		// The pod has been deleted, unless the snapshot leaves out its node or its namespace.
		isGone := isPresent && h.snap.Node(curve.Node) != nil && h.snap.Coverage(snapshot.ReadPods) == snapshot.Complete
		known.running = known.running && !isGone
		return known
	}
	if created := pod.Created.Unix(); !pod.Created.IsZero() && isPast(created) {
		known.starts = append(known.starts, created)
	}
	known.isFinite = pod.RestartPolicy == corev1.RestartPolicyNever || pod.RestartPolicy == corev1.RestartPolicyOnFailure || known.isFinite
	known.isFinite = known.isFinite && (pod.Phase != corev1.PodFailed || !isPresent)
	if isPresent {
		known.running = known.running && pod.Active() && !pod.Terminating()
	}
	return known
}

// initialisedAt returns when the last of a pod's init containers ended, or zero. An init container ends before another container starts.
func initialisedAt(containers []spans) (last seconds) {
	for _, one := range containers {
		if slices.ContainsFunc(containers, func(other spans) bool {
			return other.start() > one.start() && other.start() >= one.end()-stopLag && other.end() > one.end()
		}) {
			last = max(last, one.end())
		}
	}
	return last
}

func (h *History) diskOf(node string) *run {
	disk := h.analyse(family{workload: snapshot.Subject{Namespace: node}, resource: snapshot.DiskResource}).Whole()
	if disk == nil {
		return nil
	}
	return disk.runs[len(disk.runs)-1]
}

func keep[Item any](items []Item, wanted func(Item) bool) []Item {
	return slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return !wanted(item) })
}

// Part returns the profile of a container or a volume, or of the whole pod. It is nil if that has no samples.
func (w *Workload) Part(part snapshot.Part) *Profile {
	if w == nil {
		return nil
	}
	if i := slices.IndexFunc(w.Parts, func(p *Profile) bool { return p.Part == part }); i >= 0 {
		return w.Parts[i]
	}
	return nil
}

// Whole returns the profile that stands for the workload: that of the whole pod, unless only one of its parts is seen to grow.
func (w *Workload) Whole() *Profile {
	if w == nil {
		return nil
	}
	if i := slices.IndexFunc(w.Parts, func(p *Profile) bool { return p.Pattern == report.Growing }); i >= 0 {
		return w.Parts[i]
	}
	return w.Parts[0]
}

// Growers returns the containers and volumes that have grown, and then the whole pod if it has. Those that are still growing come first,
// and then those that grew most.
func (w *Workload) Growers() []*Profile {
	if w == nil {
		return nil
	}
	grown := keep(w.Parts, func(p *Profile) bool { return p.Growths != nil })
	weight := func(p *Profile) (weight int) {
		if p.Pattern == report.Growing {
			weight += 2
		}
		if p.Part != (snapshot.Part{}) {
			weight++
		}
		return weight
	}
	slices.SortStableFunc(grown, func(a, b *Profile) int {
		return cmp.Or(cmp.Compare(weight(b), weight(a)), cmp.Compare(b.Growths[0].Top-b.Growths[0].Base, a.Growths[0].Top-a.Growths[0].Base))
	})
	return grown
}

// Grower returns the first of Growers, or nil if the samples show no growth.
func (w *Workload) Grower() *Profile { return cmp.Or(w.Growers()...) }

// OutsidePods returns the usual usage of a node's memory outside its pods, or zero if that is unknown.
func (h *History) OutsidePods(node string) (usual int64) {
	if h == nil {
		return 0
	}
	for _, curve := range h.onNode[node] {
		if curve.Pod == "" && curve.Resource == snapshot.MemoryResource {
			usual += past{curve.Spans}.usual()
		}
	}
	return usual
}
