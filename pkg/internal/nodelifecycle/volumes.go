package nodelifecycle

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// AttachedClaim names one of the pod's claims whose volume stays attached to its node while the pod
// object exists, and so keeps a replacement from starting elsewhere. It returns "" if there is none.
func AttachedClaim(pod *snapshot.Pod, claims []scheduling.ClaimInfo) string {
	for _, info := range claims {
		mayBeAttached := info.Volume == nil || info.Volume.Attached
		if mayBeAttached && isSingleNode(info.Claim) && !isEphemeral(info.Claim, pod) {
			return info.Claim.Name
		}
	}
	return ""
}

func isSingleNode(claim snapshot.Claim) bool {
	return !slices.Contains(claim.Modes, corev1.ReadWriteMany) && !slices.Contains(claim.Modes, corev1.ReadOnlyMany)
}

// isEphemeral recognises a claim that is named after the pod and its volume. A replacement gets its own.
func isEphemeral(claim snapshot.Claim, pod *snapshot.Pod) bool {
	for _, volume := range pod.Volumes {
		if volume.Claim == claim.Name {
			return claim.Name == pod.Name+"-"+volume.Name
		}
	}
	return false
}
