package nodeview

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Part is one of the things that a view is made from.
type Part int

// The parts.
const (
	// KubeletHealth is whether the kubelet answers.
	KubeletHealth Part = iota
	KubeletConfig
	NodeObject
	NodeUsage
	DisksAndPIDs
	PodList
	PodsUsage
	// WholeCluster is the nodes and pods that a dump may lack.
	WholeCluster
)

// Unread is a part that should be there and is not: its read failed, or its answer was set aside or is stale.
// What the user may not read, or the cluster does not offer, is a lasting limit on the answer, and is not Unread.
type Unread struct {
	Part   Part
	Reason string
}

// unreadParts is empty for a node that has stopped reporting, of which nothing could be expected.
func unreadParts(f facts, read reading, usage Usage, thresholds Thresholds) []Unread {
	if f.node.Serverless() != "" || f.node.Unreachable() {
		return nil
	}
	parts := []Unread{
		{KubeletHealth, whyNoHealth(f)},
		{KubeletConfig, whyNoConfig(f, thresholds)},
		{NodeObject, ifBroken(f.snap.Failure(snapshot.ReadNodes), "the nodes could not be read")},
		{NodeUsage, whyNoUsage(f, read, usage)},
		{PodList, ifBroken(f.snap.Failure(snapshot.ReadPods), "the pods could not be listed")},
		{PodsUsage, whyNoPodsUsage(f, read)},
		{DisksAndPIDs, whyNoDisks(usage)},
		{WholeCluster, ifBroken(f.snap.Partial(), "")},
	}
	return slices.DeleteFunc(parts, func(u Unread) bool { return u.Reason == "" })
}

func ifBroken(failure *snapshot.Failure, reason string) string {
	switch {
	case !failure.Broken():
		return ""
	case failure.MissingFromDump():
		return failure.Message
	}
	return reason
}

func whyNoHealth(f facts) string {
	if failure := f.kubeletFailure(); failure != nil && !failure.Cause.OnTheWay() {
		return ""
	}
	return ifBroken(failedRead(f.node, f.options), "the kubelet was not reached")
}

func whyNoConfig(f facts, thresholds Thresholds) string {
	if f.node.Config != nil && !thresholds.Read() && !f.snap.IsPast() {
		return "the kubelet's configuration cannot be understood"
	}
	return ifBroken(f.node.Failure(snapshot.ReadConfigz), "the kubelet's configuration could not be read")
}

func whyNoUsage(f facts, read reading, usage Usage) string {
	wanted := f.options.Source.Allows(snapshot.Kubelet)
	metricsFailure := f.snap.Failure(snapshot.ReadNodeMetrics)
	switch {
	case wanted && f.node.Failure(snapshot.ReadSummary).Broken():
		return ifBroken(f.node.Failure(snapshot.ReadSummary), "the kubelet's Summary could not be read")
	case wanted && f.node.Summary != nil && read.source != snapshot.Kubelet:
		return "the kubelet's figures were set aside"
	case usage.Sample.Stale:
		return "the figures are stale"
	case read.source != snapshot.Kubelet && f.snap.Failure(snapshot.ReadPrometheus) != nil:
		return "Prometheus could not be read"
	case read.source == snapshot.Prometheus && !usage.Known():
		return "Prometheus has no usable sample of the node"
	case read.source != snapshot.MetricsServer || f.node.NameOnly:
		return ""
	case metricsFailure == nil && !usage.Known():
		return "metrics-server has no usable sample of the node"
	}
	return ifBroken(metricsFailure, "metrics-server could not be read")
}

// whyNoPodsUsage lets a pod without a sample pass: metrics-server has none of a pod that has just started.
func whyNoPodsUsage(f facts, read reading) string {
	if read.source == snapshot.MetricsServer && f.snap.Failure(snapshot.ReadPodMetrics).Broken() {
		return "metrics-server could not be read"
	}
	running := slices.ContainsFunc(f.pods, func(pod *snapshot.Pod) bool { return !pod.Idle() })
	sampled := slices.ContainsFunc(read.pods, func(usage PodUsage) bool { return usage.WorkingSet != nil })
	if read.source == snapshot.Prometheus && running && !sampled {
		return "Prometheus has samples of none of its pods"
	}
	for i, pod := range f.pods {
		usage := &read.pods[i]
		switch {
		case pod.Idle():
		case read.source == snapshot.Kubelet && len(f.node.Summary.Pods) == 0:
			return "the kubelet has statistics for none of its pods"
		case read.source == snapshot.Kubelet && !usage.Known,
			read.source == snapshot.MetricsServer && pod.Metrics != nil && !usage.Known:
			return "a pod's figure was set aside"
		case pod.PriorityUnknown:
			return "a pod's priority is unknown"
		case read.source != snapshot.Kubelet && usage.Sample.Stale:
			return "a pod's figure is stale"
		}
	}
	return ""
}

func whyNoDisks(usage Usage) string {
	if usage.Summary != nil && usage.Summary.FullFailed {
		return "the kubelet failed to give disk and PID figures"
	}
	return ""
}

// Doubts says what the headroom would rest on, had it been read. A measured headroom lacks nothing,
// and one without some pod's usage is a range that allows for it.
func (v *View) Doubts() []string {
	if v.Basis == report.Measured {
		return nil
	}
	var reasons []string
	for _, unread := range v.Unread {
		if unread.Part == KubeletConfig || unread.Part == NodeUsage || unread.Part == WholeCluster {
			reasons = append(reasons, unread.Reason)
		}
	}
	return reasons
}
