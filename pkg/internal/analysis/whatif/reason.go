package whatif

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
)

// explainReason returns the message for a reason of the simulation, or an empty message if there is no reason.
func explainReason(reason simulation.Reason) message.Message {
	switch reason.Kind {
	case simulation.PodRefused:
		return message.SimPodRefused(reason.Refusal)
	case simulation.ClaimRefused:
		return message.SimClaimRefused(reason.Name, reason.Refusal)
	case simulation.ReplicaSetRefused:
		return message.SimReplicaSetRefused(reason.Refusal)
	case simulation.WaitsForEarlierPod:
		return message.SimWaitsForEarlierPod(reason.Name)
	case simulation.JobFailedByPolicy:
		return message.SimJobFailsByPolicy()
	case simulation.JobFailedByIndex:
		return message.SimJobFailsByIndex()
	case simulation.JobPastBackoffLimit:
		return message.SimJobFailsByBackoff(reason.BackoffLimit)
	case simulation.RolloutStalled:
		return message.SimRolloutStalled()
	case simulation.WorkloadRefused:
		return message.SimWorkloadRefused(reason.Refusal)
	case simulation.CronJobRunRefused:
		return message.SimJobsRefused(reason.Refusal)
	case simulation.ImmutableField:
		return message.SimImmutableField(reason.Name)
	}
	return message.Message{}
}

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
