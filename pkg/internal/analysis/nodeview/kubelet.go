package nodeview

import (
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// readSummary takes usage from the kubelet's Summary.
func readSummary(f facts) (reading, bool) {
	summary := f.node.Summary
	if f.node.Serverless() != "" || !summary.Usable(f.node) {
		return reading{}, false
	}
	read := reading{node: summaryOfNode(f), pods: make([]PodUsage, len(f.pods))}

	byUID := make(map[types.UID]*snapshot.PodStats, len(summary.Pods))
	for i := range summary.Pods {
		byUID[summary.Pods[i].UID] = &summary.Pods[i]
	}
	for i, pod := range f.pods {
		usage, doubts := summaryOfPod(f, pod, byUID[pod.KubeletUID()])
		read.pods[i] = usage
		read.notes = append(read.notes, doubts...)
	}
	return read, true
}

func summaryOfNode(f facts) Usage {
	summary := f.node.Summary
	usage := Usage{Summary: summary, Signals: eviction.Observe(summary, f.node, f.rules), WorkingSet: summary.Node.WorkingSet}
	oldest := summary.Node.Time
	if pods := summary.PodsCgroup; pods != nil {
		usage.PodsWorkingSet = pods.WorkingSet
		if !pods.Time.IsZero() && pods.Time.Before(oldest) {
			oldest = pods.Time
		}
	}
	usage.Sample = f.sample(snapshot.Kubelet, oldest)
	return usage
}

// summaryOfPod takes stats, which is nil when the Summary does not list the pod.
func summaryOfPod(f facts, pod *snapshot.Pod, stats *snapshot.PodStats) (PodUsage, []message.Message) {
	usage := PodUsage{Sample: f.sample(snapshot.Kubelet, time.Time{})}
	if stats == nil {
		usage.Known, usage.NoStats = true, true
		if len(f.node.Summary.Pods) == 0 && !pod.Idle() {
			return usage, f.caveat("no-pod-stats",
				"the kubelet has statistics for none of its running pods, as just after a restart; the order will change")
		}
		return usage, nil
	}
	if used := ptr.Deref(stats.WorkingSet, 0); used != 0 && !f.node.CanHold(used) {
		return usage, f.caveat("impossible-pod-usage",
			"the kubelet charges "+pod.Key()+" more memory than the node has, so that pod has no rank")
	}

	usage.Known = true
	usage.Sample = f.sample(snapshot.Kubelet, stats.Time)
	usage.WorkingSet = stats.WorkingSet
	usage.RSS = stats.RSS
	usage.Swapped = stats.Swapped
	if f.node.Summary.Stall != nil {
		usage.Stall = &stats.Stall
	}
	usage.Containers = stats.Containers
	if !f.node.Summary.Short {
		usage.Stats = stats
	}
	if stats.WorkingSet == nil {
		return usage, f.caveat("pod-without-figure",
			"the kubelet lists "+pod.Key()+" with no memory figure, and itself ranks such a pod as if it used none")
	}
	return usage, nil
}

// kubeletGaps says why the kubelet's Summary or configuration is missing.
func kubeletGaps(f facts, read reading) []message.Message {
	var all []message.Message
	wanted := f.options.Source.Allows(snapshot.Kubelet)
	failure := f.node.Failure(snapshot.ReadSummary)
	if wanted && f.node.Summary != nil && read.source != snapshot.Kubelet {
		all = f.caveat("impossible-usage", "the kubelet's memory figures are missing or impossible, and were set aside")
	}
	if f.options.Source == snapshot.Kubelet && f.node.Summary == nil && failure == nil && !f.node.NameOnly {
		all = append(all, message.Caveat("summary-not-saved", "the snapshot was taken without the kubelets' figures; leave out --source"))
	}
	if trouble := f.kubeletFailure(); trouble != nil {
		return append(all, trouble.note().On(f.node.Name))
	}
	if !wanted || failure == nil {
		failure = f.node.Failure(snapshot.ReadConfigz)
	}
	switch {
	case failure == nil:
	case !failure.MissingFromDump():
		all = append(all, failedKubeletRead(f, failure))
	case failure.Read == snapshot.ReadSummary: // No dump holds a configuration, and the note on thresholds says what follows.
		all = append(all, kubeletUndumped(f, failure))
	}
	return all
}
