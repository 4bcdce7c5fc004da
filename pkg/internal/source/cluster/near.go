package cluster

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/kubeapi"
)

// Near limits how much of a large cluster is read: only these nodes, the nodes that run these workloads, and the policies of the first workload's
// namespace. A small cluster is always read completely.
type Near struct {
	Nodes     []string
	Workloads []snapshot.Subject
}

func (r *reading) nodesNear(ctx context.Context, near *Near) (nodeSet, error) {
	small, err := kubeapi.HasAtMost[corev1.Node](ctx, r.api, allNodes(), fewNodes)
	if small || err != nil && !isForbidden(err) {
		return everyNode(), err
	}
	excerpt := &snapshot.Excerpt{Namespace: r.request.Namespace, CompleteWorkloads: sets.New[snapshot.Subject]()}
	r.snap.Excerpt = excerpt
	names := sets.New(near.Nodes[:min(len(near.Nodes), fewNodes)]...)
	if len(near.Workloads) == 0 {
		return namedNodes(names.UnsortedList()...), nil
	}
	excerpt.Namespace = near.Workloads[0].Namespace
	pods, err := listPods(ctx, r.api, podsIn(excerpt.Namespace))
	for _, workload := range near.Workloads {
		replicas := slices.DeleteFunc(slices.Clone(pods), func(pod *snapshot.Pod) bool { return pod.Subject() != workload })
		more := names.Clone().Insert(hostsOf(replicas).names...)
		if workload.Namespace == excerpt.Namespace && more.Len() <= fewNodes {
			names = more
			excerpt.CompleteWorkloads.Insert(workload)
			r.found = append(r.found, replicas...)
		}
	}
	return namedNodes(names.UnsortedList()...), err
}

// policyNamespace returns the namespace whose policies are read. It is "" (all), unless only part of the cluster is read.
func (r *reading) policyNamespace() string {
	if r.snap.Excerpt == nil {
		return ""
	}
	return r.snap.Excerpt.Namespace
}

// needsVolumes reports whether to list PersistentVolumes and CSINodes. These lists grow with the cluster, so a partial read skips them unless one of
// its pods has a PersistentVolumeClaim.
func (r *reading) needsVolumes() bool {
	hasClaim := func(volume snapshot.Volume) bool { return volume.Claim != "" }
	return r.snap.Excerpt == nil || slices.ContainsFunc(r.found, func(pod *snapshot.Pod) bool {
		return slices.ContainsFunc(pod.Volumes, hasClaim)
	})
}
