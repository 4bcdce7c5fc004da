package analysis

import (
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// view is one node as its kubelet sees it, as nearly as the snapshot allows.
type view struct {
	*analyzer
	node  *snapshot.Node
	rules eviction.Rules

	// summary is set when usage comes from the kubelet. Otherwise it comes from metrics-server, if at all.
	summary *snapshot.Summary
	source  snapshot.Source
	sampled time.Time
	seen    eviction.Observations
	// usage and podsUsage are working sets. podsUsage is only a lower bound while partial is true.
	usage, podsUsage *int64
	partial          bool
	// summed is true when podsUsage is the sum of the pods, for want of their cgroup's figure.
	summed bool

	// policy is nil when the thresholds are unknown.
	policy *eviction.Policy
	origin string

	// signal is the nearest one on the resource in question. On disks it decides what a pod is charged.
	signal eviction.Signal
	layout eviction.Layout

	tenants []*tenant
}

// view assembles what is known of the named node, which need not be in the snapshot.
func (a *analyzer) view(name string) *view {
	node := a.snap.Node(name)
	if node == nil {
		node = &snapshot.Node{Name: name, NameOnly: true}
	}
	v := &view{analyzer: a, node: node, rules: eviction.RulesFor(node, a.snap.ServerVersion), seen: eviction.Observations{}}
	if node.Serverless() == "" {
		v.observe()
		v.findPolicy()
	}
	v.findTenants()
	if _, observed := v.seen[eviction.AllocatableMemoryAvailable]; !observed && v.source != "" && !node.Windows() {
		v.sumTenants()
	}
	v.layout, v.signal = eviction.LayoutOf(v.summary), mainSignal(a.Resource)
	if limiting, _ := nearest(v.signals(a.Resource)); limiting != nil {
		v.signal = eviction.Signal(limiting.Name)
	}
	v.noteGaps()
	return v
}

// observe picks the source of usage for this node.
func (v *view) observe() {
	node := v.node
	if v.Source != snapshot.MetricsServer && node.Summary.Usable(node) {
		v.summary, v.source = node.Summary, snapshot.Kubelet
		v.seen = eviction.Observe(node.Summary, node, v.rules)
		v.usage, v.sampled = node.Summary.Node.WorkingSet, node.Summary.Node.Time
		if pods := node.Summary.PodsCgroup; pods != nil {
			v.podsUsage = pods.WorkingSet
			if !pods.Time.IsZero() && pods.Time.Before(v.sampled) {
				v.sampled = pods.Time
			}
		}
		return
	}
	if !v.trusts(node.Metrics) {
		return
	}
	v.source, v.usage, v.sampled = snapshot.MetricsServer, &node.Metrics.WorkingSet, node.Metrics.Time
	if seen, ok := eviction.ObserveWorkingSet(*v.usage, node, v.rules); ok && node.Capacity.Memory > 0 {
		v.seen[eviction.MemoryAvailable] = seen
	}
}

// trusts reports whether a sample from metrics-server may be used. An old one is shown with its
// age, except for a failing kubelet: it would then date from before the trouble began.
func (v *view) trusts(sample *snapshot.Metrics) bool {
	return sample != nil && v.Source != snapshot.Kubelet && !v.node.Unreachable() && v.node.CanHold(sample.WorkingSet) &&
		(!v.stale(sample.Time) || v.kubeletFailure() == nil)
}

// sumTenants stands the sum of the pods in for their cgroup, which metrics-server never reports.
func (v *view) sumTenants() {
	var sum int64
	v.partial = !v.podsKnown()
	for _, t := range v.tenants {
		sum += orZero(t.workingSet)
		v.partial = v.partial || !t.known
	}
	v.podsUsage, v.summed = &sum, true
	if v.policy != nil {
		limit := v.policy.PodsLimit(v.node)
		v.seen[eviction.AllocatableMemoryAvailable] = eviction.Observation{Available: limit - sum, Capacity: limit}
	}
}

// kubeletFailure returns the read that shows the kubelet to be hung or broken, if one does.
func (v *view) kubeletFailure() *snapshot.Failure {
	failure := v.node.Failure(snapshot.ReadSummary)
	if v.Source == snapshot.MetricsServer {
		failure = v.node.Failure(snapshot.ReadConfigz)
	}
	if failure == nil || failure.Cause != snapshot.TimedOut && failure.Cause != snapshot.Failed {
		return nil
	}
	return failure
}

func (v *view) basis() report.Basis {
	if v.source == snapshot.Kubelet && v.origin == originConfigz && (!v.summed || v.Resource != eviction.Memory) {
		return report.Measured
	}
	return report.Estimated
}
