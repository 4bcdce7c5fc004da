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

// manyNodes is the cluster size above which it is faster to pick nodes first than to list all pods.
const manyNodes = 2 * fewNodes

// Shortlist avoids listing all pods of a large cluster when a command needs the pods of only a few nodes.
type Shortlist interface {
	// Applies reports whether a shortlist can be used for these nodes.
	Applies(nodes []*snapshot.Node) bool
	// Pick returns the nodes whose pods are needed. The snapshot has the data of every kubelet, but only the pods of kube-system.
	Pick(snap *snapshot.Snapshot) []string
}

// wantsShortlist is false if the kubelets are not read, because the other sources need all pods to compute a node's usage.
func (r Request) wantsShortlist() bool {
	return r.Shortlist != nil && r.Source.Allows(snapshot.Kubelet)
}

// readShortlisted reads the kubelets, and then the pods of the picked nodes. After any problem it falls back to the normal read of pods, which
// reports the error.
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
	if len(r.snap.Nodes) <= manyNodes || !r.request.Shortlist.Applies(r.snap.Nodes) {
		var calls errgroup.Group
		calls.Go(func() error { return r.readPods(ctx, nodes) })
		r.askKubelets(ctx)
		return calls.Wait()
	}

	// A Summary is verified by finding a known pod of its node in it. Nearly every node runs a DaemonSet pod of kube-system.
	var systemPods []*snapshot.Pod
	var calls errgroup.Group
	calls.Go(func() (err error) {
		systemPods, err = listPods(ctx, r.api, podsIn(metav1.NamespaceSystem))
		return err
	})
	r.askKubelets(ctx)
	if calls.Wait() == nil && r.readPicked(ctx, systemPods) {
		return nil
	}
	return r.readPods(ctx, nodes)
}

// readPicked reads the pods of the picked nodes, and reports whether it succeeded.
func (r *reading) readPicked(ctx context.Context, systemPods []*snapshot.Pod) bool {
	r.snap.Sort()
	draft := *r.snap
	draft.Pods = systemPods
	draft.TakenAt = r.api.Now()
	picked := namedNodes(r.request.Shortlist.Pick(&draft)...)
	if picked.isEmpty() && len(draft.Nodes) > 0 {
		// Read one node anyway, so that the report can say whether pods can be listed.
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
	// Keep the time of the pick. At a later time a sample could be stale, and other nodes would have been picked.
	r.snap.TakenAt = draft.TakenAt
	return true
}

// cachedPodsOn lists a node's pods from the API server's cache, which is indexed by node. Without the cache, many servers scan all pods in etcd for
// each node. The cache can be out of date, so the result must match the kubelet's Summary.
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

var errCacheDiffers = errors.New("the API server's cache and the kubelet list different pods")

// agree reports whether each pod with statistics is known, and each running pod has statistics.
func agree(summary *snapshot.Summary, pods []*snapshot.Pod) bool {
	unknown := func(stats snapshot.PodStats) bool {
		return !slices.ContainsFunc(pods, func(pod *snapshot.Pod) bool { return pod.KubeletUID() == stats.UID })
	}
	unsampled := func(pod *snapshot.Pod) bool { return !pod.Idle() && !summary.Lists(pod) }
	return !slices.ContainsFunc(summary.Pods, unknown) && !slices.ContainsFunc(pods, unsampled)
}
