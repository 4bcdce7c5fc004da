// Package simreason turns the typed reasons of kube/simulation into messages, because that package may not import message.
package simreason

import (
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
)

// Explain returns the message for a reason of the simulation, or an empty message if there is no reason.
func Explain(reason simulation.Reason) message.Message {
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
