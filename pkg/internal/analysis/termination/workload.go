package termination

import (
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// workload returns the controller that a user would name for the pod, or nil.
func (ix *index) workload(record *podRecord) *report.Workload {
	var owner snapshot.Owner
	if record.pod != nil && !ix.pasted() {
		owner = record.pod.Workload()
	} else {
		owner = guessWorkload(record.ref.Name, ix.owner(record))
	}
	if owner.Kind == "" || owner.Kind == "Node" {
		return nil
	}
	return new(report.Workload(owner))
}

// owner returns the pod's own controller, which is empty if there is none or none is known.
func (ix *index) owner(record *podRecord) snapshot.Owner {
	if record.pod != nil && record.pod.Owner.Kind != "" {
		return record.pod.Owner
	}
	if record.prometheusPod != nil {
		return record.prometheusPod.Owner
	}
	return ix.createdBy[record.ref]
}

// guessWorkload infers a Deployment from the name of a deleted or pasted pod, or from the name of the pod's ReplicaSet.
// Otherwise it returns controller, which is empty if the pod's controller is unknown.
func guessWorkload(podName string, controller snapshot.Owner) snapshot.Owner {
	switch controller.Kind {
	case "ReplicaSet":
		if deployment, found := snapshot.DeploymentOf(controller.Name); found {
			return deployment
		}
	case "":
		// The names of other workloads' pods are too ambiguous to guess from.
		if owners := snapshot.PossibleOwners(podName); len(owners) > 0 && owners[0].Kind == snapshot.KindDeployment {
			return owners[0]
		}
	}
	return controller
}
