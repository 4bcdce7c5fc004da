package termination

import (
	"strings"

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

// guessWorkload goes by names, for a pod that is gone or was pasted. creator is empty if no event names one.
func guessWorkload(podName string, creator snapshot.Owner) snapshot.Owner {
	var replicaSet string
	switch creator.Kind {
	case "ReplicaSet":
		replicaSet = creator.Name
	case "":
		replicaSet = withoutRandomSuffix(podName)
	}
	hash := snapshot.TemplateHash(replicaSet)
	if hash == "" {
		return creator
	}
	return snapshot.Owner{Kind: "Deployment", Name: strings.TrimSuffix(replicaSet, "-"+hash)}
}

func withoutRandomSuffix(podName string) string {
	const suffix = len("-x7k2p")
	return podName[:max(len(podName)-suffix, 0)]
}
