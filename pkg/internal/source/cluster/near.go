package cluster

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/kubeapi"
)

// Near asks for the whole of a small cluster. Of a large one it asks for a few nodes: these, and those that
// the workloads' pods are on, with the policies of the first workload's namespace.
type Near struct {
	Nodes     []string
	Workloads []snapshot.Subject
}

func (r *reading) nodesNear(ctx context.Context, near *Near) (nodeSet, error) {
	small, err := kubeapi.HasAtMost[corev1.Node](ctx, r.api, allNodes(), fewNodes)
	if small || err != nil && !isForbidden(err) {
		return everyNode(), err
	}
	excerpt := &snapshot.Excerpt{Namespace: r.request.Namespace, Whole: sets.New[snapshot.Subject]()}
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
			excerpt.Whole.Insert(workload)
			r.found = append(r.found, replicas...)
		}
	}
	return namedNodes(names.UnsortedList()...), err
}

// policyNamespace is every namespace, unless only an excerpt is read.
func (r *reading) policyNamespace() string {
	if r.snap.Excerpt == nil {
		return ""
	}
	return r.snap.Excerpt.Namespace
}

// needsVolumes is false for an excerpt that is about no pod with a claim. Their lists grow with the cluster.
func (r *reading) needsVolumes() bool {
	hasClaim := func(volume snapshot.Volume) bool { return volume.Claim != "" }
	return r.snap.Excerpt == nil || slices.ContainsFunc(r.found, func(pod *snapshot.Pod) bool {
		return slices.ContainsFunc(pod.Volumes, hasClaim)
	})
}
