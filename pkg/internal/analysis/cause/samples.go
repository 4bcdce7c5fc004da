package cause

import (
	"cmp"
	"path"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/growth"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// ShortageOf returns the lack of memory that caused a termination.
func ShortageOf(t *termination.Termination, node *snapshot.Node) growth.Shortage {
	return growth.Shortage{
		Node:     t.Node,
		Resource: snapshot.MemoryResource,
		Time:     t.DecidedAt(),
		Capacity: node.Capacity.Memory,
		PodsOnly: t.Signal == string(eviction.AllocatableMemoryAvailable) || t.Cgroup == report.CgroupPods,
	}
}

// FromSamples explains a shortage by the workloads that were above their usual level. The snapshot supplies requests and limits.
func FromSamples(history *growth.History, snap *snapshot.Snapshot, shortage growth.Shortage) termination.Explanation {
	found := history.Explain(shortage)
	explanation := termination.Explanation{Overcommitted: found.Overcommitted}
	for _, excess := range found.Causes {
		explanation.Culprits = append(explanation.Culprits, describeExcess(excess, snap, shortage.Time))
	}
	if found.Trigger != nil && explanation.IsExplained() {
		explanation.Trigger = new(describeExcess(*found.Trigger, snap, shortage.Time))
	}
	return explanation
}

func describeExcess(excess growth.Excess, snap *snapshot.Snapshot, at time.Time) termination.ProbableCause {
	curve := excess.Curve
	described := termination.ProbableCause{
		Kind:       report.PodCulprit,
		Namespace:  curve.Namespace,
		Name:       curve.Pod,
		Evidence:   evidenceOf(excess, max(at.Sub(excess.Since), time.Second)),
		GrewBytes:  new(excess.To - excess.From),
		Since:      excess.Since,
		UsageBytes: new(excess.PodUsage),
		Basis:      report.Estimated,
		Behaviour:  excess.Profile.Behaviour(),
	}
	if curve.Series == snapshot.OwnCgroup {
		described.Basis = report.Measured
	}
	if excess.Replicas > 1 {
		described.Replicas = excess.Replicas
	}
	if curve.Pod == "" {
		described.Kind, described.Name = report.DaemonCulprit, path.Base(cmp.Or(curve.Cgroup, "system"))
	}
	if curve.Owner != (snapshot.Owner{}) {
		described.Workload = (*report.Workload)(&curve.Owner)
	}
	if pod := snap.Pod(curve.Ref()); pod != nil {
		described.Workload = (*report.Workload)(pod.Controller())
		if curve.Resource == snapshot.MemoryResource {
			addResources(&described, pod)
		}
	}
	return described
}

func evidenceOf(excess growth.Excess, took time.Duration) message.Message {
	switch curve, from, to := excess.Curve, excess.From, excess.To; {
	case curve.Pod == "" && curve.Cgroup == "":
		return message.GrewOutsidePods(from, to, took)
	case curve.Pod == "":
		return message.GrewInCgroup(curve.Cgroup, from, to, took)
	case excess.Replicas > 1:
		return message.GrewInReplicas(excess.Replicas, from, to, took)
	case curve.Resource == snapshot.DiskResource:
		return message.GrewOnDisk(from, to, took)
	case curve.Series == snapshot.SumOfContainers:
		return message.GrewInContainers(from, to, took)
	default:
		return message.GrewInPod(from, to, took)
	}
}

func addResources(described *termination.ProbableCause, pod *snapshot.Pod) {
	described.RequestBytes = new(pod.Reserves(corev1.ResourceMemory))
	limit := eviction.ImpliedPodLimit(pod)
	if pod.PodLevel != nil {
		limit = cmp.Or(pod.PodLevel.Limits.Memory, limit)
	}
	if limit > 0 {
		described.LimitBytes = &limit
	}
}

// DescribeGrowth gives the evidence that a profile is growing, or has grown.
func DescribeGrowth(profile *growth.Profile, now time.Time) message.Message {
	current := profile.Current()
	worst := slices.MaxFunc(current, func(a, b growth.Growth) int { return cmp.Compare(a.Top-a.Base, b.Top-b.Base) })
	evidence := []message.Message{message.PodGrew(worst.Pod, worst.Base, worst.Top, worst.To.Sub(worst.From)), message.GrowsAt(worst.PerHour)}
	if worst.Container != "" {
		evidence[0] = message.ContainerGrew(worst.Container, worst.Pod, worst.Base, worst.Top, worst.To.Sub(worst.From))
	}
	switch {
	case len(current) > 1:
		evidence[1] = message.ReplicasGrow(len(current), growth.RateOf(current))
	case worst.Interrupted:
		evidence[1] = message.GrowthInterrupted(max(now.Sub(worst.To), time.Second))
	case !worst.Ongoing:
		evidence[1] = message.GrowthEnded(max(now.Sub(worst.To), time.Second))
	}
	if profile.HealthyPeak > 0 {
		evidence = append(evidence, message.HealthyPeakIs(profile.HealthyPeak))
	}
	return message.Paragraph(evidence...)
}
