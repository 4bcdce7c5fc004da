package monitor

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/growth"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// recorder keeps the usage of every pod and node over time, as curves for package growth.
type recorder struct {
	tracks map[snapshot.Consumer]*track
	// keepFor is how long the curve of a pod is kept after its last sample. It shows what is normal for the pods that follow it.
	keepFor time.Duration
}

type track struct {
	curve snapshot.Curve
	// sampled is the time of the last sample by the node's clock. A source can be polled more often than it refreshes.
	sampled  time.Time
	uid      types.UID
	restarts int32
	// full is set for the rest of a node. It is the usage at which the node had no headroom left, by its first sample.
	full int64
}

func podConsumer(pod *snapshot.Pod, resource snapshot.Resource) snapshot.Consumer {
	return snapshot.Consumer{Node: pod.Node, Resource: resource, Namespace: pod.Namespace, Pod: pod.Name}
}

func (r *recorder) spansOf(consumer snapshot.Consumer) []snapshot.Span {
	if t := r.tracks[consumer]; t != nil {
		return t.curve.Spans
	}
	return nil
}

// curves returns the curves in a fixed order. Later samples do not change them.
func (r *recorder) curves() []snapshot.Curve {
	all := make([]snapshot.Curve, 0, len(r.tracks))
	for _, t := range r.tracks {
		all = append(all, t.curve)
	}
	slices.SortFunc(all, func(a, b snapshot.Curve) int { return a.Compare(b.Consumer) })
	return all
}

// forget drops the curves for which a function returns true.
func (r *recorder) forget(drops func(*snapshot.Curve) bool) {
	maps.DeleteFunc(r.tracks, func(_ snapshot.Consumer, t *track) bool { return drops(&t.curve) })
}

// prepend puts curves from Prometheus before the recorded ones.
func (r *recorder) prepend(earlier []snapshot.Curve) {
	wholePods := slices.DeleteFunc(slices.Clone(earlier), func(c snapshot.Curve) bool { return c.Pod == "" || c.Container != "" })
	for _, curve := range growth.Join(wholePods, r.curves()) {
		r.tracks[curve.Consumer] = cmp.Or(r.tracks[curve.Consumer], &track{})
		r.tracks[curve.Consumer].curve = curve
	}
}

// nodeSample adds one round's values of a node.
type nodeSample struct {
	recorder *recorder
	view     *nodeview.View
	// clockLead is how far the node's clock is ahead of the API server's.
	clockLead time.Duration
}

func (r *recorder) record(view *nodeview.View, now time.Time) {
	s := nodeSample{recorder: r, view: view, clockLead: view.NodeNow.Sub(now)}
	for _, resource := range watchedResources(view) {
		if resource == eviction.Memory {
			s.addMemory()
		} else if gauge := view.Gauge(resource); gauge.Known() {
			s.addOther(gauge)
		}
	}
}

// addMemory adds each pod, the containers of pods that have several, and the rest of the node.
func (s nodeSample) addMemory() {
	var inPods int64
	for i := range s.view.Pods {
		pod := &s.view.Pods[i]
		if pod.Usage.WorkingSet == nil {
			continue
		}
		inPods += *pod.Usage.WorkingSet
		s.addPod(pod, snapshot.MemoryResource, snapshot.Part{}, *pod.Usage.WorkingSet)
		for _, container := range pod.Usage.Containers {
			if len(pod.Pod.Containers) > 1 && container.WorkingSet != nil {
				s.addPod(pod, snapshot.MemoryResource, snapshot.Part{Container: container.Name}, *container.WorkingSet)
			}
		}
	}
	room := s.view.Gauge(eviction.Memory).Room()
	if room == nil || s.view.Usage.WorkingSet == nil {
		return
	}
	// The rest follows the headroom, so that every fall in the headroom belongs to some curve.
	rest, full := snapshot.Consumer{Node: s.view.Node.Name, Resource: snapshot.MemoryResource}, *s.view.Usage.WorkingSet+*room
	if known := s.recorder.tracks[rest]; known != nil {
		full = known.full
	}
	if t := s.add(rest, s.view.Usage.TimeOf(s.view.Limiting), max(full-*room-inPods, 0)); t != nil {
		t.full = full
	}
}

// addOther adds the whole node and each pod. For disk, it also adds each emptyDir, and the containers of pods that have several.
func (s nodeSample) addOther(gauge *nodeview.Gauge) {
	resource := snapshot.Resource(gauge.Resource)
	s.add(snapshot.Consumer{Node: s.view.Node.Name, Resource: resource}, s.view.Usage.Sample.Time, gauge.Capacity-*gauge.Room())
	for i := range s.view.Pods {
		pod := &s.view.Pods[i]
		if used := s.view.UseOf(pod, gauge); used != nil {
			s.addPod(pod, resource, snapshot.Part{}, *used)
		}
		if gauge.Resource != eviction.Disk || pod.Usage.Stats == nil {
			continue
		}
		for _, volume := range pod.Pod.Volumes {
			if used := eviction.VolumeUse(pod.Usage.Stats, volume.Name); volume.Source == snapshot.EmptyDir && volume.OnDisk() {
				s.addPod(pod, resource, snapshot.Part{Volume: volume.Name}, ptr.Deref(used, 0))
			}
		}
		for _, container := range pod.Usage.Stats.Containers {
			if len(pod.Pod.Containers) > 1 {
				s.addPod(pod, resource, snapshot.Part{Container: container.Name}, container.Rootfs.Bytes+container.Logs.Bytes)
			}
		}
	}
}

func (s nodeSample) addPod(pod *nodeview.Pod, resource snapshot.Resource, part snapshot.Part, usage int64) {
	consumer := podConsumer(pod.Pod, resource)
	consumer.Part = part
	t := s.add(consumer, pod.Usage.Sample.Time, usage)
	if t == nil {
		return
	}
	t.curve.Owner, t.curve.Series = ptr.Deref(pod.Pod.Controller(), snapshot.Owner{}), snapshot.OwnCgroup
	if pod.Usage.ContainersOnly {
		t.curve.Series = snapshot.SumOfContainers
	}
	var restarts int32
	started := pod.Pod.Created
	for _, container := range pod.Pod.Containers {
		restarts += container.Restarts
		if container.Restarts > 0 && len(container.Exits) > 0 && container.Exits[0].Time.After(started) {
			started = container.Exits[0].Time
		}
	}
	// A StatefulSet's new pod has the name of the old one.
	if t.uid != pod.Pod.UID || t.restarts != restarts {
		t.uid, t.restarts = pod.Pod.UID, restarts
		t.curve.Starts = append(slices.Clone(t.curve.Starts[max(len(t.curve.Starts)-samplesKept, 0):]), started.Unix())
	}
}

// add returns the consumer's track, or nil if the sample is not a new one.
func (s nodeSample) add(consumer snapshot.Consumer, sampled time.Time, usage int64) *track {
	t := cmp.Or(s.recorder.tracks[consumer], &track{curve: snapshot.Curve{Consumer: consumer}})
	span := snapshot.Measurement(sampled.Add(-s.clockLead), usage)
	if count := len(t.curve.Spans); !sampled.After(t.sampled) || count > 0 && span.To <= t.curve.Spans[count-1].To {
		return nil
	}
	t.sampled, t.curve.Spans = sampled, growth.Add(t.curve.Spans, consumer.Resource, span)
	s.recorder.tracks[consumer] = t
	return t
}
