package whatif

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
)

// whyUnschedulable gives the scheduler's reasons for the nodes that came closest to fitting the pod.
func whyUnschedulable(p *simulation.Pod, wording func(reasons []string) message.Message) message.Message {
	if p.SchedulingFailure == nil || len(p.SchedulingFailure.Obstacles) == 0 {
		if len(p.NotModelled) > 0 {
			return message.SimWaitsOnUnmodelled(p.NotModelled[0])
		}
		return message.SimNoNodeLeft()
	}
	obstacles := p.SchedulingFailure.Obstacles
	var reasons []string
	for _, obstacle := range obstacles {
		if slices.Equal(obstacle.Nodes, obstacles[0].Nodes) {
			reasons = append(reasons, obstacle.Reason)
		}
	}
	return wording(reasons)
}

// whyItWaits says why a pod that has a node does not start.
func whyItWaits(p *simulation.Pod) message.Message {
	if p.DiskHolder == nil {
		return message.FitKubeletGone(p.Node)
	}
	return message.FitVolumeInUse(p.Disk, p.DiskHolder.Node, p.DiskHolder.Spec.Name, p.Node)
}
