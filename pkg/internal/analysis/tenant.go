package analysis

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// tenant is an active pod with what is known of its usage.
type tenant struct {
	pod *snapshot.Pod
	// known is true when there is enough to rank the pod: a sample, or the knowledge that the kubelet has none.
	known, noStats bool
	source         snapshot.Source
	sampled        time.Time
	workingSet     *int64
	containers     []snapshot.ContainerStats
	// stats is set when the figures are the kubelet's.
	stats *snapshot.PodStats
}

func (v *view) findTenants() {
	var stats map[types.UID]*snapshot.PodStats
	if v.summary != nil {
		stats = make(map[types.UID]*snapshot.PodStats, len(v.summary.Pods))
		for i := range v.summary.Pods {
			stats[v.summary.Pods[i].UID] = &v.summary.Pods[i]
		}
	}
	for _, pod := range v.pods[v.node.Name] {
		t := &tenant{pod: pod}
		if v.summary != nil {
			v.fromSummary(t, stats[pod.KubeletUID()])
		} else {
			v.fromMetrics(t)
		}
		v.tenants = append(v.tenants, t)
	}
}

func (v *view) fromSummary(t *tenant, stats *snapshot.PodStats) {
	t.source = snapshot.Kubelet
	switch {
	case stats == nil:
		t.known, t.noStats = true, true
		if len(v.summary.Pods) == 0 && !t.pod.Idle() {
			v.notes.add("no-pod-stats", v.node.Name, "the kubelet has statistics for none of its running pods, as just after a restart; the order will change")
		}
	case orZero(stats.WorkingSet) != 0 && !v.node.CanHold(*stats.WorkingSet):
		v.notes.add("impossible-pod-usage", v.node.Name, "the kubelet charges "+t.pod.Key()+" more memory than the node has, so that pod has no rank")
	default:
		t.known, t.stats, t.sampled, t.workingSet, t.containers = true, stats, stats.Time, stats.WorkingSet, stats.Containers
		if t.workingSet == nil {
			v.notes.add("pod-without-figure", v.node.Name, "the kubelet lists "+t.pod.Key()+" with no memory figure, and itself ranks such a pod as if it used none")
		}
	}
}

// fromMetrics never reads a missing sample as the kubelet's "no stats": metrics-server also
// omits pods that have just started. Only the pod's own status can show that nothing runs.
func (v *view) fromMetrics(t *tenant) {
	sample := t.pod.Metrics
	switch {
	case t.pod.Idle():
		t.noStats = v.source != "" || v.Source != snapshot.Kubelet && v.node.NameOnly && v.snap.Failure(snapshot.ReadPodMetrics) == nil
		t.known = t.noStats
	case v.trusts(sample) && !sample.Time.Before(t.pod.Created):
		t.known, t.source, t.sampled = true, snapshot.MetricsServer, sample.Time
		t.workingSet, t.containers = &sample.WorkingSet, sample.Containers
	case sample == nil || v.Source == snapshot.Kubelet || v.node.Unreachable():
	case !v.node.CanHold(sample.WorkingSet):
		v.notes.add("impossible-pod-sample", v.node.Name, "metrics-server gives "+t.pod.Key()+" an impossible "+units.Bytes(sample.WorkingSet)+", so it has no rank")
	default:
		v.notes.add("old-pod-sample", v.node.Name, "metrics-server's sample of "+t.pod.Key()+" is "+units.Age(v.snap.TakenAt.Sub(sample.Time))+" old and no longer holds, so it has no rank")
	}
}

// candidate gives the pod's figures for the resource in question, and whether there are enough to rank it.
func (v *view) candidate(t *tenant) (eviction.Candidate, bool) {
	c := eviction.Candidate{Pod: t.pod, Priority: t.pod.Priority, NoStats: t.noStats, Usage: orZero(v.usageOf(t))}
	switch v.Resource {
	case eviction.Memory:
		c.Request = eviction.PodRequest(t.pod, corev1.ResourceMemory, v.rules).Total
		return c, t.known
	case eviction.Disk:
		c.Request = eviction.PodRequest(t.pod, corev1.ResourceEphemeralStorage, v.rules).Total
	case eviction.Inodes:
		c.Discount = eviction.PodRequest(t.pod, corev1.ResourceEphemeralStorage, v.rules).Total
	}
	return c, t.known && v.summary != nil && !v.summary.Short
}

func (v *view) usageOf(t *tenant) *int64 {
	switch {
	case v.Resource == eviction.Memory:
		return t.workingSet
	case t.stats == nil || v.summary.Short:
		return nil
	case v.Resource == eviction.Disk:
		return new(v.layout.DiskUse(v.signal, t.pod, t.stats).Bytes)
	case v.Resource == eviction.Inodes:
		return new(v.layout.DiskUse(v.signal, t.pod, t.stats).Inodes)
	}
	return t.stats.Processes
}

// queue returns the pods that the kubelet can evict, in its order, and whether they could be ranked.
func (v *view) queue() (queue []eviction.Candidate, ranked bool) {
	if !v.podsKnown() || v.node.Serverless() != "" {
		return nil, false
	}
	unknown := 0
	for _, t := range v.tenants {
		switch c, known := v.candidate(t); {
		case eviction.Critical(t.pod):
		case known:
			queue = append(queue, c)
		default:
			unknown++
		}
	}
	eviction.OrderFor(v.Resource).Sort(queue)
	return queue, len(queue) > 0 || unknown == 0
}
