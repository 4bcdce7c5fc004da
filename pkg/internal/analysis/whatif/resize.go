package whatif

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// pendingResizes returns the resources that pending in-place resizes reserve, largest first.
func pendingResizes(snap *snapshot.Snapshot) (all []report.HeldRoom) {
	for _, pod := range snap.Pods {
		if resize := pod.PendingResize(); resize != nil && resize.ReservesExtra() {
			all = append(all, report.HeldRoom{
				Ref:            report.Ref(pod.Ref()),
				Node:           pod.Node,
				State:          resize.State,
				HeldBytes:      resize.Held.Memory,
				HeldMillicores: resize.Held.CPU,
			})
		}
	}
	slices.SortStableFunc(all, func(a, b report.HeldRoom) int { return cmp.Compare(b.HeldBytes, a.HeldBytes) })
	return all
}

// roomHeldFrom returns the resizes that reserve a resource on a node that has too little of it for the pod.
func roomHeldFrom(resizes []report.HeldRoom, obstacles []report.Obstacle) (inTheWay []report.HeldRoom) {
	lacks := func(node string, name corev1.ResourceName) bool {
		return slices.ContainsFunc(obstacles, func(obstacle report.Obstacle) bool {
			return obstacle.Reason == scheduling.Insufficient(name) && slices.Contains(obstacle.Nodes, node)
		})
	}
	for _, held := range resizes {
		holdsMemory := held.HeldBytes > 0 && lacks(held.Node, corev1.ResourceMemory)
		holdsCPU := held.HeldMillicores > 0 && lacks(held.Node, corev1.ResourceCPU)
		if holdsMemory || holdsCPU {
			inTheWay = append(inTheWay, held)
		}
	}
	return inTheWay
}
