package postmortem

import (
	"regexp"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// workload returns the controller that a user would name for the pod, or nil.
func (h *history) workload(record *podRecord) *report.Workload {
	var owner snapshot.Owner
	if record.pod != nil {
		owner = record.pod.Workload()
	} else {
		owner = guessWorkload(record.ref.Name, h.createdBy[record.ref])
	}
	if owner.Kind == "" || owner.Kind == "Node" {
		return nil
	}
	return new(report.Workload(owner))
}

// templateHash matches a pod-template-hash, whose alphabet has no vowels.
var templateHash = regexp.MustCompile(`-[bcdfghjklmnpqrstvwxz2456789]{6,10}$`)

// guessWorkload goes by names, for a pod that is gone. creator is empty if no event names one.
func guessWorkload(podName string, creator snapshot.Owner) snapshot.Owner {
	var replicaSet string
	switch creator.Kind {
	case "ReplicaSet":
		replicaSet = creator.Name
	case "":
		const randomSuffix = len("-x7k2p")
		replicaSet = podName[:max(len(podName)-randomSuffix, 0)]
	}
	if !templateHash.MatchString(replicaSet) {
		return creator
	}
	return snapshot.Owner{Kind: "Deployment", Name: templateHash.ReplaceAllString(replicaSet, "")}
}
