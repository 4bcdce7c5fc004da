package inspect

import (
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// warmUp is the pod age below which three samples cannot distinguish a leak from normal startup.
const warmUp = 5 * time.Minute

// Leaking returns the pod whose growth, as seen by a watch, will bring the node to its eviction threshold within minutes. It returns nil
// if there is no such pod, or if the pod is within its request.
func Leaking(input Input, node string) []termination.ProbableCause {
	trend := input.Trends[node]
	if trend == nil || !trend.Imminent || trend.Fastest == nil {
		return nil
	}
	snap := input.Views.Snapshot()
	view := input.Views.Node(node)
	spec := snap.Pod(snapshot.Ref(*trend.Fastest))
	if view.Resource != eviction.Memory || spec == nil || !spec.Active() || spec.Node != node {
		return nil
	}
	pod := view.Pod(spec)
	growth := input.Growth[spec.Ref()]
	mayBeStarting := trend.Rough && snap.TakenAt.Sub(spec.Created) < warmUp
	if mayBeStarting || growth <= 0 || pod.Candidate.Overage() <= 0 {
		return nil
	}
	return []termination.ProbableCause{{
		Kind:         report.PodCulprit,
		Namespace:    spec.Namespace,
		Name:         spec.Name,
		Workload:     (*report.Workload)(spec.Controller()),
		Evidence:     message.GrowsInWatch(growth),
		UsageBytes:   pod.Charge,
		RequestBytes: new(pod.Candidate.Request),
		Basis:        pod.Usage.Basis,
	}}
}
