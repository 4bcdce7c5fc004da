package cluster

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// MostShortlisted is the most nodes whose pods are read one by one.
const MostShortlisted = fewNodes

// manyNodes is the size of cluster above which the list of all pods costs more than waiting to learn whose are needed.
const manyNodes = 2 * fewNodes

// Shortlist is a question about many nodes whose answer may rest on the pods of only a few.
type Shortlist interface {
	// Suits reports whether it may, going by the Node objects alone.
	Suits(nodes []*snapshot.Node) bool
	// Pick names the nodes whose pods are needed. The snapshot has every kubelet's answers, but only some of each node's pods.
	Pick(snap *snapshot.Snapshot) []string
}

// wantsShortlist leaves out the sources of usage that know a node only through its pods.
func (r Request) wantsShortlist() bool {
	return r.Shortlist != nil && r.Source.Allows(snapshot.Kubelet)
}

// readShortlisted reads the kubelets, and then the pods of the nodes that are picked. Whatever stands in the way
// of that leads to the plain read, which is the one to say what is wrong.
func (r *reading) readShortlisted(ctx context.Context, nodes nodeSet) error {
	found, err := r.readNodes(ctx, nodes)
	if err != nil {
		return err
	}
	if narrows(r.request.NodeSelector) {
		nodes = setOf(r.snap.Nodes)
	}
	if !found {
		return r.readPods(ctx, nodes)
	}
	if len(r.snap.Nodes) <= manyNodes || !r.request.Shortlist.Suits(r.snap.Nodes) {
		var calls errgroup.Group
		calls.Go(func() error { return r.readPods(ctx, nodes) })
		r.askKubelets(ctx)
		return calls.Wait()
	}

	// One known pod in a Summary shows that it is its node's, and nearly every node runs a daemon of kube-system.
	var witnesses []*snapshot.Pod
	var calls errgroup.Group
	calls.Go(func() (err error) {
		witnesses, err = listPods(ctx, r.api, podsIn(metav1.NamespaceSystem))
		return err
	})
	r.askKubelets(ctx)
	if calls.Wait() == nil && r.readPicked(ctx, witnesses) {
		return nil
	}
	return r.readPods(ctx, nodes)
}

// readPicked reports whether it has read all the pods that are needed.
func (r *reading) readPicked(ctx context.Context, witnesses []*snapshot.Pod) bool {
	r.snap.Sort()
	draft := *r.snap
	draft.Pods = witnesses
	draft.TakenAt = r.api.Now()
	picked := namedNodes(r.request.Shortlist.Pick(&draft)...)
	if picked.isEmpty() && len(draft.Nodes) > 0 {
		// Even an answer with no rows says whether pods can be listed.
		picked = namedNodes(draft.Nodes[0].Name)
	}
	if !picked.isFew() {
		return false
	}
	pods, err := forEach(ctx, picked.names, r.cachedPodsOn)
	if err != nil {
		return false
	}
	r.snap.Pods = pods
	r.snap.PodsOnlyOn = &picked.names
	// At a later time a sample could have gone stale, and other nodes would have been picked.
	r.snap.TakenAt = draft.TakenAt
	return true
}

// cachedPodsOn asks the API server's cache, which has an index by node. Many servers would otherwise go through
// every pod in etcd for each node. A cache can lag, so it is believed only where the node's kubelet agrees with it.
func (r *reading) cachedPodsOn(ctx context.Context, node string) ([]*snapshot.Pod, error) {
	pods, err := listPodsOn(ctx, r.api, allPods().FromCache(), node)
	if err != nil {
		return nil, err
	}
	summary := r.snap.Node(node).Summary
	if summary != nil && !agree(summary, pods) {
		return nil, errCacheDiffers
	}
	return pods, nil
}

var errCacheDiffers = errors.New("the cache and the kubelet know of different pods")

// agree reports whether each pod with statistics is known, and each running pod has statistics.
func agree(summary *snapshot.Summary, pods []*snapshot.Pod) bool {
	unknown := func(stats snapshot.PodStats) bool {
		return !slices.ContainsFunc(pods, func(pod *snapshot.Pod) bool { return pod.KubeletUID() == stats.UID })
	}
	unsampled := func(pod *snapshot.Pod) bool { return !pod.Idle() && !summary.Lists(pod) }
	return !slices.ContainsFunc(summary.Pods, unknown) && !slices.ContainsFunc(pods, unsampled)
}
