package nodeview

import (
	"maps"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// readStore takes usage from a store. Each figure is measured if it is the kubelet's own for that cgroup.
func readStore(f facts) (reading, bool) {
	if f.snap.Prometheus == nil || f.node.Serverless() != "" {
		return reading{}, false
	}
	read := reading{pods: make([]PodUsage, len(f.pods))}
	if f.node.Unreachable() {
		return read, f.snap.IsPast()
	}
	read.node = storedNode(f)
	basis := report.Measured
	if slices.ContainsFunc(f.pods, func(pod *snapshot.Pod) bool { return isSummed(pod) || pod.PriorityUnknown }) {
		basis = report.Estimated
	}
	for i, pod := range f.pods {
		read.pods[i] = storedPod(f, pod, basis)
	}
	return read, isWorthMore(f, read)
}

func isSummed(pod *snapshot.Pod) bool {
	return pod.Stored != nil && pod.Stored.Usage.Series != snapshot.OwnCgroup
}

// isWorthMore reports whether to use the store where metrics-server may have the node too.
func isWorthMore(f facts, read reading) bool {
	if f.snap.IsPast() || f.options.Source == snapshot.Prometheus {
		return true
	}
	sampled := func(usage PodUsage) bool { return usage.WorkingSet != nil }
	fresh := func(usage PodUsage) bool { return sampled(usage) && !f.old(usage.Sample.Time) }
	if trusted(f, f.node.Metrics) {
		return slices.ContainsFunc(read.pods, fresh) && !f.old(read.node.Sample.Time)
	}
	return read.node.Known() || slices.ContainsFunc(read.pods, sampled)
}

// usable is trusted, for a store's figure.
func usable(f facts, figure snapshot.SourcedSample) bool {
	return figure.Known() && trusted(f, &snapshot.Metrics{Time: figure.Time, WorkingSet: max(figure.Bytes, 1)})
}

func storedNode(f facts) Usage {
	stored := ptr.Deref(f.node.Stored, snapshot.StoredNode{})
	whole := stored.Usage
	if !usable(f, whole) && f.options.Source.Allows(snapshot.MetricsServer) && trusted(f, f.node.Metrics) {
		// metrics-server's sample of a node is the kubelet's own figure.
		whole = snapshot.SourcedSample{Sample: snapshot.Sample{Time: f.node.Metrics.Time, Bytes: f.node.Metrics.WorkingSet}}
	}
	if !usable(f, whole) || whole.Bytes == 0 {
		return Usage{}
	}

	usage := metricsOfNode(f, &snapshot.Metrics{Time: whole.Time, WorkingSet: whole.Bytes})
	usage.Sample = f.sample(snapshot.Prometheus, whole.Time)
	usage.Basis = report.Estimated
	usage.Rebuilt = whole.Series == snapshot.NodeExporter
	if !usable(f, stored.Pods) || f.node.Windows() {
		return usage
	}
	usage.PodsWorkingSet = &stored.Pods.Bytes
	usage.Summed = stored.Pods.Series != snapshot.OwnCgroup
	usage.ContainersOnly = stored.Pods.Series == snapshot.SumOfContainers
	if stored.Pods.Time.Before(whole.Time) {
		usage.Sample = f.sample(snapshot.Prometheus, stored.Pods.Time)
	}
	if whole.Series == snapshot.OwnCgroup && !usage.Summed {
		usage.Basis = report.Measured
	}
	return usage
}

// withPodsLimit adds the signal of the pods' cgroup where a store has its limit, which shows the threshold.
func withPodsLimit(f facts, read reading) eviction.Observations {
	limit := ptr.Deref(f.node.Stored, snapshot.StoredNode{}).PodsLimit
	if read.source != snapshot.Prometheus || !read.node.Known() || !f.node.CanHold(limit) || f.node.Windows() {
		return read.node.Signals
	}
	seen := maps.Clone(read.node.Signals)
	seen[eviction.AllocatableMemoryAvailable] = eviction.Observation{Capacity: limit}
	return seen
}

// storedPod takes the basis of the node's whole queue, as one pod's sum can move every rank.
func storedPod(f facts, pod *snapshot.Pod, basis report.Basis) PodUsage {
	// As with metrics-server, only the pod's own status can show that the kubelet had no stats.
	if pod.Idle() {
		return PodUsage{Known: f.node.Stored != nil, NoStats: f.node.Stored != nil, Basis: report.Estimated}
	}
	if pod.Stored == nil || !usable(f, pod.Stored.Usage) {
		return PodUsage{}
	}
	return PodUsage{
		Sample:         f.sample(snapshot.Prometheus, pod.Stored.Usage.Time),
		Basis:          basis,
		Known:          true,
		WorkingSet:     &pod.Stored.Usage.Bytes,
		ContainersOnly: pod.Stored.Usage.Series == snapshot.SumOfContainers,
		Containers:     pod.Stored.Containers,
	}
}

// storeGaps says what the store lacks, and what stands in for that.
func storeGaps(f facts, read reading) []message.Message {
	failure := f.snap.Failure(snapshot.ReadPrometheus)
	switch {
	case read.source == snapshot.Kubelet, !f.options.Source.Allows(snapshot.Prometheus), f.node.Unreachable():
		return nil
	case failure != nil:
		return []message.Message{message.Caveat("store-failed", failure.Message)}
	case f.snap.Prometheus == nil && f.options.Source == snapshot.Prometheus:
		return []message.Message{message.Caveat("store-not-saved", "the snapshot was taken without --prometheus; leave out --source")}
	case f.snap.Prometheus == nil:
		return nil
	case read.source != snapshot.Prometheus:
		return f.caveat("store-unsampled", "Prometheus has no fresh samples of its pods")
	}
	return slices.Concat(storedNodeGaps(f, read), storedPodGaps(f, read))
}

func storedNodeGaps(f facts, read reading) []message.Message {
	if !read.node.Known() {
		return f.caveat("store-unsampled", "Prometheus has no usable sample of the node: none of node_memory_working_set_bytes, "+
			`container_memory_working_set_bytes{id="/"} or node-exporter's meminfo`)
	}
	var all []message.Message
	if read.node.Rebuilt {
		all = append(all, message.Caveat("store-node-rebuilt",
			"Prometheus lacks the kubelet's figure for the whole node, so ~ marks one rebuilt from node-exporter"))
	}
	if (read.node.PodsWorkingSet == nil || read.node.Summed) && !f.node.Windows() {
		all = append(all, message.Caveat("store-pods-summed",
			"Prometheus lacks the cgroup of all the pods, so ~ marks the sum of the pods in its place"))
	}
	return all
}

func storedPodGaps(f facts, read reading) []message.Message {
	var all []message.Message
	for i, pod := range f.pods {
		switch {
		case pod.PriorityUnknown:
			all = append(all, f.caveat("priority-unknown", "the PriorityClass "+pod.PriorityClass+" is gone or cannot be listed, "+
				"so pods such as "+pod.Key()+" have no rank and could go first")...)
		case isSummed(pod):
			all = append(all, message.Caveat("store-containers-summed",
				"Prometheus lacks the pods' own cgroups, so ~ marks sums of containers; those miss a tmpfs, and the order may be wrong"))
		case !read.pods[i].Known && !pod.Idle():
			all = append(all, f.caveat("pod-unsampled",
				"Prometheus has no sample of some pods, such as "+pod.Key()+"; they have no rank and could go first")...)
		}
	}
	return all
}
