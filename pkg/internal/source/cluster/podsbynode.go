package cluster

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/kubeapi"
)

// mostListedSingly returns the largest number of nodes whose pods are listed node by node, in a cluster of the given size.
func mostListedSingly(nodes int) int { return min(nodes/2, 400) }

// podsByNode keeps the lists of single nodes' pods. They are cheap if they come from the API server's cache, which is indexed by node.
type podsByNode struct {
	api   *kubeapi.Client
	lists map[string]podList
}

// podList is a list of pods, with its resource version.
type podList struct {
	pods    []*snapshot.Pod
	version string
}

func newPodsByNode(api *kubeapi.Client) *podsByNode {
	return &podsByNode{api: api, lists: map[string]podList{}}
}

// listMissing lists the pods of the nodes that have no list yet. It keeps the lists that arrive before an error.
func (p *podsByNode) listMissing(ctx context.Context, call kubeapi.Call, nodes []string) error {
	missing := slices.DeleteFunc(slices.Clone(nodes), func(node string) bool {
		_, isListed := p.lists[node]
		return isListed
	})
	var mu sync.Mutex
	calls, ctx := errgroup.WithContext(ctx)
	calls.SetLimit(maxCalls)
	for _, node := range missing {
		calls.Go(func() error {
			list, err := listPodsOn(ctx, p.api, call, node)
			if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			p.lists[node] = list
			return nil
		})
	}
	return calls.Wait()
}

// dropOutdated forgets the lists that may be out of date, and returns their number. consistent is the resource version of a
// consistent list of pods.
func (p *podsByNode) dropOutdated(nodes []*snapshot.Node, consistent string) (dropped int) {
	for _, node := range nodes {
		if list, isListed := p.lists[node.Name]; isListed && !list.isCurrent(node.Summary, consistent) {
			delete(p.lists, node.Name)
			dropped++
		}
	}
	return dropped
}

// isCurrent has two tests, because each can fail for a current list. The cache's version does not advance while no pod changes, and a Summary
// lags behind a pod that has just started or ended.
func (l podList) isCurrent(summary *snapshot.Summary, consistent string) bool {
	order, err := resourceversion.CompareResourceVersion(l.version, consistent)
	return err == nil && order >= 0 || summary != nil && agree(summary, l.pods)
}

// agree reports whether each pod with statistics is known, and each running pod has statistics.
func agree(summary *snapshot.Summary, pods []*snapshot.Pod) bool {
	unknown := func(stats snapshot.PodStats) bool {
		return !slices.ContainsFunc(pods, func(pod *snapshot.Pod) bool { return pod.KubeletUID() == stats.UID })
	}
	unsampled := func(pod *snapshot.Pod) bool { return !pod.Idle() && !summary.Lists(pod) }
	return !slices.ContainsFunc(summary.Pods, unknown) && !slices.ContainsFunc(pods, unsampled)
}
