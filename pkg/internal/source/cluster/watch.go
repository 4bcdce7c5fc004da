package cluster

import (
	"context"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/kubeapi"
)

// Watcher takes one snapshot after another. After the first it polls only usage: nodes and pods
// come by watch, and a kubelet's configuration is read again only when that kubelet has restarted.
type Watcher struct {
	client  *Client
	request Request
	// mirrors is nil for a user who may not list both nodes and pods everywhere, and for a pod
	// on no known node. Each round is then a plain Read.
	mirrors  *mirrors
	previous *snapshot.Snapshot
}

// Watch prepares to repeat a request.
func (c *Client) Watch(request Request) *Watcher { return &Watcher{client: c, request: request} }

// Next takes the next snapshot. The watches that it starts last as long as ctx.
func (w *Watcher) Next(ctx context.Context) (*snapshot.Snapshot, error) {
	prepare := w.resume
	if w.previous == nil {
		prepare = w.start
	}
	if err := prepare(ctx); err != nil {
		return nil, err
	}
	snap, err := w.read(ctx)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(snap.Nodes, lacksSummary) {
		// The server may have gone in mid-round.
		if err := w.ping(ctx); err != nil {
			return nil, err
		}
	}
	w.previous = snap
	return snap, nil
}

func lacksSummary(node *snapshot.Node) bool { return node.Failure(snapshot.ReadSummary) != nil }

// start sets up the mirrors, where there can be any.
func (w *Watcher) start(ctx context.Context) error {
	w.dropMirrors() // A first round that failed may have left some.
	query := w.request.Pods
	if query != nil && query.Name != "" {
		pod, err := getPod(ctx, w.client.api, query.Namespace, query.Name)
		if err != nil || pod.Node == "" {
			return nil // A plain Read looks further, or says what is wrong.
		}
		// A pod never changes its node, so only that node's objects need be watched.
		w.request.Node = pod.Node
	}
	w.mirrors = newMirrors(ctx, w.client.api, w.request)
	err := w.mirrors.sync()
	if err == nil {
		return nil
	}
	w.dropMirrors()
	if isForbidden(err) {
		return nil
	}
	return w.client.explain(err)
}

// resume lists again whatever could not be followed by watch.
func (w *Watcher) resume(ctx context.Context) error {
	if err := w.ping(ctx); err != nil {
		return err
	}
	if w.mirrors == nil {
		return nil
	}
	if err := w.mirrors.sync(); err != nil {
		return w.client.explain(err)
	}
	return nil
}

// ping keeps a dead API server from looking like a cluster of dead kubelets.
func (w *Watcher) ping(ctx context.Context) error {
	err := w.client.api.Ping(ctx)
	if err != nil && !isForbidden(err) {
		return w.client.explain(err)
	}
	return nil
}

func (w *Watcher) dropMirrors() {
	if w.mirrors != nil {
		w.mirrors.stop()
		w.mirrors = nil
	}
}

func (w *Watcher) read(ctx context.Context) (*snapshot.Snapshot, error) {
	if w.mirrors == nil {
		return w.client.Read(ctx, w.request)
	}
	r := w.client.newReading(w.request)
	r.snap.Nodes, _ = w.mirrors.nodes.Look()
	if w.previous == nil && w.request.Node != "" && len(r.snap.Nodes) == 0 {
		return w.client.Read(ctx, w.request) // It finds the name that was meant.
	}
	present, departed := w.mirrors.pods.Look()
	// A controller can delete an evicted pod between two rounds, and its death must still be seen.
	dead := slices.DeleteFunc(departed, func(pod *snapshot.Pod) bool { return !pod.Finished() })
	r.snap.Pods = slices.Concat(present, dead)

	query := w.request.Pods
	switch {
	case query == nil:
	case query.Name != "" && !slices.ContainsFunc(present, query.Matches):
		// A namesake may come up on any node.
		w.request.Node = ""
		w.dropMirrors()
	case w.request.Node == "":
		wanted := hostsOf(matching(present, query))
		r.snap.Nodes = wanted.keep(r.snap.Nodes)
	}

	if w.previous == nil {
		r.askKubelets(ctx)
	} else {
		r.askKubeletsAgain(ctx, w.previous)
	}
	r.readMetrics(ctx)
	return r.finish(ctx)
}

// askKubeletsAgain keeps each kubelet's configuration for as long as its Summary shows the same start.
func (r *reading) askKubeletsAgain(ctx context.Context, previous *snapshot.Snapshot) {
	for _, node := range r.snap.Nodes {
		keepConfig(node, previous.Node(node.Name))
	}
	r.askKubelets(ctx)

	var restarted []*snapshot.Node
	for _, node := range r.snap.Nodes {
		if mayHaveRestarted(node, previous.Node(node.Name)) {
			node.Config = nil
			node.Failures = nil
			restarted = append(restarted, node)
		}
	}
	readKubelets(ctx, r.api, r.request, restarted)
}

// keepConfig carries over a kubelet's configuration, or the fact that it serves none.
func keepConfig(node, before *snapshot.Node) {
	if before == nil || before.KubeletVersion != node.KubeletVersion {
		return
	}
	node.Config = before.Config
	failure := before.Failure(snapshot.ReadConfigz)
	if failure != nil && failure.Cause == snapshot.NotServed {
		node.Failures = []snapshot.Failure{*failure}
	}
}

func mayHaveRestarted(node, before *snapshot.Node) bool {
	if before == nil || node.Summary == nil {
		return false
	}
	// A kubelet that was silent last round may have been restarting.
	return before.Summary == nil || !before.Summary.KubeletStarted.Equal(node.Summary.KubeletStarted)
}

// mirrors follows the nodes and the pods of a request.
type mirrors struct {
	nodes *kubeapi.Mirror[snapshot.Node]
	pods  *kubeapi.Mirror[snapshot.Pod]
	// lifetime ends the watches, which outlast the round that starts them.
	lifetime context.Context
	stop     context.CancelFunc
}

func newMirrors(ctx context.Context, api *kubeapi.Client, request Request) *mirrors {
	nodes := allNodes().WithLabels(request.NodeSelector)
	pods := allPods()
	if request.Node != "" {
		nodes = allNodes().WithField("metadata.name", request.Node)
		pods = allPods().WithField("spec.nodeName", request.Node)
	}
	nodes.Savings = nodeSavings()
	pods.Savings = podSavings()
	lifetime, stop := context.WithCancel(ctx)
	return &mirrors{
		nodes:    kubeapi.NewMirror(api, nodes, snapshot.NewNode),
		pods:     kubeapi.NewMirror(api, pods, snapshot.NewPod),
		lifetime: lifetime,
		stop:     stop,
	}
}

func (m *mirrors) sync() error {
	if err := m.nodes.Sync(m.lifetime); err != nil {
		return err
	}
	return m.pods.Sync(m.lifetime)
}
