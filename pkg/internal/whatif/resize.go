package whatif

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// pendingResizes returns the room that resizes hold, largest first.
func pendingResizes(snap *snapshot.Snapshot) (all []report.HeldRoom) {
	for _, pod := range snap.Pods {
		if resize := pod.PendingResize(); resize != nil && resize.HoldsRoom() {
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

// roomHeldFrom returns the resizes that hold some of what a node lacks for the pod.
func (f *fitter) roomHeldFrom(p *scheduling.PodInfo, d *scheduling.Decision) (inTheWay []report.HeldRoom) {
	for _, held := range f.resizes {
		node := f.sandbox.cluster.Node(held.Node)
		if node == nil || !d.Refusal(node).Short {
			continue
		}
		holdsMemory := held.HeldBytes > 0 && p.Request.Memory > max(node.Free(corev1.ResourceMemory), 0)
		holdsCPU := held.HeldMillicores > 0 && p.Request.CPU > max(node.Free(corev1.ResourceCPU), 0)
		if holdsMemory || holdsCPU {
			inTheWay = append(inTheWay, held)
		}
	}
	return inTheWay
}
