package cluster

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Request says what a command needs. With no Node, NodeSelector or Pods it is the whole cluster.
type Request struct {
	Node         string
	NodeSelector labels.Selector
	// Pods asks for the nodes that these pods run on, each with all of its pods, as a rank depends on them all.
	Pods *snapshot.PodQuery
	// AllPods asks for every pod in the cluster, whichever nodes are in question.
	AllPods bool
	// Namespace is the user's own, to fall back on when pods cannot be listed everywhere.
	Namespace string

	Source snapshot.Source
	// Everything reads all that any command could ask of a replay, metrics-server too where the kubelet answers.
	Everything bool
	// Policies asks for what admission and scheduling consult.
	Policies bool
	// FullSummary asks the kubelets for disk and process figures too.
	FullSummary    bool
	KubeletTimeout time.Duration
}

// reading is one Read under way.
type reading struct {
	*Client
	Request
	snap *snapshot.Snapshot
	// mu guards snap.Failures.
	mu sync.Mutex
	// found holds the pods that the request picks, or in their absence those that a mistyped name may have meant.
	found []*snapshot.Pod
}

// Read takes a snapshot. A read that fails is recorded in it; an error means that there is nothing to answer from.
func (c *Client) Read(ctx context.Context, request Request) (*snapshot.Snapshot, error) {
	r := &reading{Client: c, Request: request, snap: &snapshot.Snapshot{Namespace: request.Namespace}}
	if err := r.readObjects(ctx); err != nil {
		return nil, c.explain(err)
	}
	r.readMetrics(ctx)
	if r.Everything || r.Policies {
		r.readPolicies(ctx)
	}
	if r.Everything {
		namespace := ""
		if r.snap.Failure(snapshot.ReadPods) != nil {
			namespace = r.Namespace
		}
		r.readEvents(ctx, namespace)
	}
	return r.finish(ctx)
}

func (r *reading) finish(ctx context.Context) (*snapshot.Snapshot, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	r.snap.TakenAt = r.now()
	r.snap.Sort()
	return r.snap, nil
}

// readObjects reads the nodes, their kubelets and their pods, as much at once as the request allows.
func (r *reading) readObjects(ctx context.Context) error {
	names, err := r.nodesInQuestion(ctx)
	if err != nil || names != nil && len(names) == 0 {
		r.snap.Pods = r.found
		return err
	}
	bySelector := r.NodeSelector != nil && !r.NodeSelector.Empty()

	group, groupCtx := errgroup.WithContext(ctx)
	if r.AllPods {
		group.Go(func() error { return r.readPods(groupCtx, nil) })
	} else if !bySelector {
		group.Go(func() error { return r.readPods(groupCtx, names) })
	}
	group.Go(func() error {
		found, err := r.readNodes(groupCtx, names)
		if err != nil || !found {
			return err
		}
		if bySelector && !r.AllPods {
			selected := nodeNames(r.snap.Nodes)
			group.Go(func() error { return r.readPods(groupCtx, selected) })
		}
		r.askKubelets(groupCtx)
		return nil
	})
	if err := group.Wait(); err != nil {
		return err
	}
	if refused := r.snap.Failure(snapshot.ReadNodes); refused != nil {
		if bySelector {
			return &statusError{code: http.StatusForbidden, message: refused.Message, fromAPIServer: true}
		}
		r.standInForNodes(ctx, names)
	}
	return nil
}

func (r *reading) askKubelets(ctx context.Context) {
	vanished := r.readKubelets(ctx, r.Request, r.snap.Nodes)
	r.snap.Nodes = slices.DeleteFunc(r.snap.Nodes, func(n *snapshot.Node) bool { return slices.Contains(vanished, n) })
}

// standInForNodes names the nodes after the pods on them, for a user who may not read Nodes.
func (r *reading) standInForNodes(ctx context.Context, names []string) {
	for _, name := range nodesOf(r.snap.Pods) {
		if names == nil || slices.Contains(names, name) {
			r.snap.Nodes = append(r.snap.Nodes, &snapshot.Node{Name: name, NameOnly: true})
		}
	}
	r.readVersion(ctx)
	r.askKubelets(ctx)
}

// readMetrics asks metrics-server about the nodes whose kubelet gave no usable Summary.
func (r *reading) readMetrics(ctx context.Context) {
	wanted := map[string]bool{}
	var nodes []*snapshot.Node
	for _, node := range r.snap.Nodes {
		if r.Everything || !node.Summary.Usable(node) && node.Serverless() == "" && !node.Unreachable() {
			wanted[node.Name], nodes = true, append(nodes, node)
		}
	}
	if len(nodes) == 0 || r.Source == snapshot.Kubelet {
		return
	}
	pods := slices.DeleteFunc(slices.Clone(r.snap.Pods), func(p *snapshot.Pod) bool { return !wanted[p.Node] || p.Finished() || p.Idle() })
	namespace := ""
	if r.snap.Failure(snapshot.ReadPods) != nil {
		namespace = r.ownNamespace()
	}

	var calls sync.WaitGroup
	calls.Go(func() { r.fail(snapshot.ReadNodeMetrics, r.readNodeMetrics(ctx, nodes)) })
	if len(nodes) == 1 && len(pods) <= maxSinglePodMetrics {
		r.fail(snapshot.ReadPodMetrics, r.getPodMetrics(ctx, pods))
	} else {
		r.fail(snapshot.ReadPodMetrics, r.listPodMetrics(ctx, namespace, pods))
	}
	calls.Wait()
}

// fail records err, if there is one.
func (r *reading) fail(read snapshot.Read, err error) {
	if err != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.snap.Failures = append(r.snap.Failures, failure(read, err))
	}
}
