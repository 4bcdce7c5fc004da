package cluster

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// probeTimeout is how long a round waits to learn whether the API server is there.
const probeTimeout = 5 * time.Second

// Watcher takes one snapshot after another. After the first it polls only usage: nodes and pods
// come by watch, and a kubelet's configuration is read again only when that kubelet has restarted.
type Watcher struct {
	client  *Client
	request Request
	nodes   *mirror[snapshot.Node]
	pods    *mirror[snapshot.Pod]
	// polling is true for a user who may not list both everywhere, and for a pod on no known node. Each round is then a plain Read.
	polling  bool
	previous *snapshot.Snapshot
	// departed holds what left a mirror that has since been replaced.
	departed     []*snapshot.Pod
	watching     context.Context
	stopWatching context.CancelFunc
}

// Watch prepares to repeat a request.
func (c *Client) Watch(request Request) *Watcher { return &Watcher{client: c, request: request} }

// Next takes the next snapshot. The watches that it starts last as long as ctx.
func (w *Watcher) Next(ctx context.Context) (*snapshot.Snapshot, error) {
	c := w.client
	if w.previous != nil {
		if err := c.probe(ctx); err != nil {
			return nil, err
		}
	}
	if w.previous == nil && w.request.Pods != nil && w.request.Pods.Name != "" {
		// A pod never changes its node, so only that node's objects need be watched.
		if pod, err := c.getPod(ctx, w.request.Pods.Namespace, w.request.Pods.Name); err == nil && pod.Node != "" {
			w.request.Node = pod.Node
		} else {
			w.polling = true
		}
	}
	if !w.polling {
		err := w.refreshMirrors(ctx)
		if w.previous == nil && hasCode(err, http.StatusForbidden) {
			w.startPolling()
		} else if err != nil {
			return nil, c.explain(err)
		}
	}
	read := w.readUsage
	if w.polling {
		read = func(ctx context.Context) (*snapshot.Snapshot, error) { return c.Read(ctx, w.request) }
	}
	snap, err := read(ctx)
	if err == nil && slices.ContainsFunc(snap.Nodes, func(n *snapshot.Node) bool { return n.Failure(snapshot.ReadSummary) != nil }) {
		err = c.probe(ctx) // The server may have gone in mid-round.
	}
	if err != nil {
		return nil, err
	}
	w.previous = snap
	return snap, nil
}

// probe keeps a dead API server from looking like a cluster of dead kubelets. It also tells the time.
func (c *Client) probe(ctx context.Context) error {
	err := c.attempt(ctx, call{path: "/version", accept: acceptJSON, timeout: probeTimeout}, func([]byte) error { return nil })
	if err != nil && !hasCode(err, http.StatusForbidden) {
		return c.explain(err)
	}
	return nil
}

func (w *Watcher) startPolling() {
	w.polling = true
	w.stopWatching()
}

// refreshMirrors lists again whatever could not be followed by watch.
func (w *Watcher) refreshMirrors(ctx context.Context) (err error) {
	if w.watching == nil {
		w.watching, w.stopWatching = context.WithCancel(ctx)
	}
	nodes, pods := withLabels(w.request.NodeSelector), url.Values(nil)
	if name := w.request.Node; name != "" {
		nodes, pods = withField("metadata.name", name), withField("spec.nodeName", name)
	}
	if !w.nodes.usable() {
		w.nodes, err = newMirror(w.watching, w.client, "/api/v1/nodes", nodes, snapshot.NewNode)
	}
	if err == nil && !w.pods.usable() {
		if w.pods != nil {
			_, departed := w.pods.look()
			w.departed = append(w.departed, departed...)
		}
		w.pods, err = newMirror(w.watching, w.client, "/api/v1/pods", pods, snapshot.NewPod)
	}
	return err
}

func (w *Watcher) readUsage(ctx context.Context) (*snapshot.Snapshot, error) {
	r := &reading{Client: w.client, Request: w.request, snap: &snapshot.Snapshot{Namespace: w.request.Namespace}}
	r.snap.Nodes, _ = w.nodes.look()
	present, departed := w.pods.look()
	// A controller can delete an evicted pod between two rounds, and its death must still be seen.
	r.snap.Pods = slices.Concat(present, slices.DeleteFunc(append(w.departed, departed...), func(p *snapshot.Pod) bool { return !p.Finished() }))
	w.departed = nil

	switch query := w.request.Pods; {
	case query == nil:
	case query.Name != "" && !slices.ContainsFunc(present, query.Matches):
		// A namesake may come up on any node.
		w.request.Node = ""
		w.startPolling()
	case w.request.Node == "":
		wanted := nodesOf(slices.DeleteFunc(present, func(p *snapshot.Pod) bool { return !query.Matches(p) }))
		r.snap.Nodes = slices.DeleteFunc(r.snap.Nodes, func(n *snapshot.Node) bool {
			_, found := slices.BinarySearch(wanted, n.Name)
			return !found
		})
	}
	r.askKubeletsAgain(ctx, w.previous)
	r.readMetrics(ctx)
	return r.finish(ctx)
}

// askKubeletsAgain keeps each kubelet's configuration for as long as its Summary shows the same start.
func (r *reading) askKubeletsAgain(ctx context.Context, previous *snapshot.Snapshot) {
	if previous == nil {
		r.askKubelets(ctx)
		return
	}
	for _, node := range r.snap.Nodes {
		if before := previous.Node(node.Name); before != nil && before.KubeletVersion == node.KubeletVersion {
			if failure := before.Failure(snapshot.ReadConfigz); failure != nil && failure.Cause == snapshot.NotServed {
				node.Failures = []snapshot.Failure{*failure}
			}
			node.Config = before.Config
		}
	}
	r.askKubelets(ctx)

	var restarted []*snapshot.Node
	for _, node := range r.snap.Nodes {
		// A kubelet that was silent last round may have been restarting.
		if before := previous.Node(node.Name); before != nil && node.Summary != nil &&
			(before.Summary == nil || !before.Summary.KubeletStarted.Equal(node.Summary.KubeletStarted)) {
			node.Config, node.Failures, restarted = nil, nil, append(restarted, node)
		}
	}
	r.readKubelets(ctx, r.Request, restarted)
}
