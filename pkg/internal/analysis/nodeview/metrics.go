package nodeview

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// readMetrics takes usage from metrics-server, which may have a node's pods without the node.
func readMetrics(f facts) (reading, bool) {
	read := reading{pods: make([]PodUsage, len(f.pods))}
	if sample := f.node.Metrics; f.node.Serverless() == "" && trusted(f, sample) {
		read.node = metricsOfNode(f, sample)
	}
	// Only a user who may not read Nodes does without the node's sample and yet has all the others.
	inUse := read.node.Known() || f.node.NameOnly && f.snap.Failure(snapshot.ReadPodMetrics) == nil
	for i, pod := range f.pods {
		// A missing sample is never read as the kubelet's "no stats": metrics-server also omits pods
		// that have just started. Only the pod's own status can show that nothing runs.
		if pod.Idle() {
			read.pods[i] = PodUsage{Known: inUse, NoStats: inUse}
			continue
		}
		usage, doubts := metricsOfPod(f, pod)
		read.pods[i] = usage
		read.notes = append(read.notes, doubts...)
	}
	return read, true
}

// trusted reports whether a sample may be used. An old one is shown with its age, except for a
// failing kubelet: it would then date from before the trouble began.
func trusted(f facts, sample *snapshot.Metrics) bool {
	if sample == nil || f.node.Unreachable() || !f.node.CanHold(sample.WorkingSet) {
		return false
	}
	return !f.old(sample.Time) || f.kubeletFailure() == nil
}

func metricsOfNode(f facts, sample *snapshot.Metrics) Usage {
	usage := Usage{
		Sample:     f.sample(snapshot.MetricsServer, sample.Time),
		Signals:    eviction.Observations{},
		WorkingSet: &sample.WorkingSet,
	}
	seen, derivable := eviction.ObserveWorkingSet(sample.WorkingSet, f.node, f.rules)
	if derivable && f.node.Capacity.Memory > 0 {
		usage.Signals[eviction.MemoryAvailable] = seen
	}
	return usage
}

func metricsOfPod(f facts, pod *snapshot.Pod) (PodUsage, []message.Message) {
	sample := pod.Metrics
	switch {
	case sample == nil || f.node.Unreachable():
		return PodUsage{}, nil
	case !f.node.CanHold(sample.WorkingSet):
		return PodUsage{}, f.caveat("impossible-pod-sample",
			"metrics-server gives "+pod.Key()+" an impossible "+units.Bytes(sample.WorkingSet)+", so it has no rank")
	case !trusted(f, sample) || sample.Time.Add(-f.clockLead).Before(pod.Created):
		age := units.Age(f.age(sample.Time))
		return PodUsage{}, f.caveat("old-pod-sample",
			"metrics-server's sample of "+pod.Key()+" is "+age+" old and no longer holds, so it has no rank")
	}
	return PodUsage{
		Sample:         f.sample(snapshot.MetricsServer, sample.Time),
		Known:          true,
		WorkingSet:     &sample.WorkingSet,
		ContainersOnly: true,
		Containers:     sample.Containers,
	}, nil
}

// metricsGaps says that metrics-server's figures are estimates, and why some are missing.
func metricsGaps(f facts, read reading) []message.Message {
	if read.source != snapshot.MetricsServer || f.node.Unreachable() {
		return nil
	}
	var all []message.Message
	anyPodSampled := slices.ContainsFunc(read.pods, func(usage PodUsage) bool { return usage.WorkingSet != nil })
	if read.node.Known() || anyPodSampled {
		all = append(all, message.Caveat("metrics-server",
			"~ marks an estimate from metrics-server, which sees no disks, PIDs or memory outside containers"))
	}

	failure := f.snap.Failure(snapshot.ReadPodMetrics)
	if failure == nil && !f.node.NameOnly {
		failure = f.snap.Failure(snapshot.ReadNodeMetrics)
	}
	unsampled := slices.IndexFunc(f.pods, func(pod *snapshot.Pod) bool { return pod.Metrics == nil && !pod.Idle() })
	switch {
	case failure.MissingFromDump() && f.options.Source == snapshot.Auto && all == nil:
		return nil // The note on the kubelet has said how to get usage.
	case failure != nil:
		return append(all, failedMetricsRead(failure, message.TargetOf(f.snap)))
	case !read.node.Known() && !f.node.NameOnly:
		return append(all, f.caveat("node-unsampled", "metrics-server has no fresh, usable sample of the node")...)
	case unsampled >= 0:
		return append(all, f.caveat("pod-unsampled",
			"metrics-server has no sample of some pods, such as "+f.pods[unsampled].Key()+"; they have no rank and could go first")...)
	}
	return all
}

func failedMetricsRead(failure *snapshot.Failure, aim message.Target) message.Message {
	switch failure.Cause {
	case snapshot.NotDumped, snapshot.PartlyDumped:
		return message.Caveat("metrics-not-dumped", "the dump lacks some or all of metrics-server's samples; '"+
			message.DumpCommand("nodes.metrics.k8s.io", "pods.metrics.k8s.io")+"' dumps them")
	case snapshot.Forbidden:
		return message.Caveat("metrics-forbidden",
			"metrics-server cannot be read; that needs 'get' and 'list' on pods and nodes in metrics.k8s.io")
	case snapshot.NotServed:
		return message.Caveat("metrics-missing",
			"metrics-server is not installed; install it to get estimates where kubelets cannot be read")
	}
	return message.Caveat("metrics-failed",
		"metrics-server does not answer ("+failure.Message+"); see '"+aim.ReadCommand("get", "apiservice", "v1beta1.metrics.k8s.io")+"'")
}
