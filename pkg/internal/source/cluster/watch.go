package cluster

import (
	"context"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/kubeapi"
)

// Watcher takes snapshots repeatedly. After the first snapshot it polls only usage. Nodes and pods are updated by watches, and a kubelet's
// configuration is read again only after that kubelet has restarted.
type Watcher struct {
	client  *Client
	request Request
	// mirrors is nil if the user may not list all nodes and pods, or if the requested pod has no known node. Each round then calls Read.
	mirrors  *mirrors
	previous *snapshot.Snapshot
	// scanned holds the nodes of the first round, if their kubelets were read while the pods were being listed.
	scanned []*snapshot.Node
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
		// The API server may have gone down during this round.
		if err := w.ping(ctx); err != nil {
			return nil, err
		}
	}
	w.previous, w.request.FirstRows = snap, nil
	return snap, nil
}

func lacksSummary(node *snapshot.Node) bool { return node.Failure(snapshot.ReadSummary) != nil }

// start creates the mirrors, if they can be used for this request.
func (w *Watcher) start(ctx context.Context) error {
	w.dropMirrors() // A failed first round may have left mirrors running.
	query := w.request.Pods
	if query != nil && query.Name != "" {
		pod, err := getPod(ctx, w.client.api, query.Namespace, query.Name)
		if err != nil || pod.Node == "" {
			return nil // Read then searches for the pod, or reports the error.
		}
		// A pod never changes its node, so only that node's objects need be watched.
		w.request.Node = pod.Node
	}
	w.mirrors = newMirrors(ctx, w.client.api, w.request)
	var err error
	if w.request.wantsFirstRows() {
		w.scanned, err = w.syncWithDrafts(ctx)
	} else {
		err = w.mirrors.sync()
	}
	if err == nil {
		return nil
	}
	w.dropMirrors()
	if isForbidden(err) {
		return nil
	}
	return w.client.explain(err)
}

// syncWithDrafts starts the mirrors, and reads the kubelets meanwhile. It returns the nodes.
func (w *Watcher) syncWithDrafts(ctx context.Context) ([]*snapshot.Node, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r := w.client.newReading(w.request)
	samples := r.requestSamples(ctx)
	if err := w.mirrors.nodes.Sync(w.mirrors.lifetime); err != nil {
		return nil, err
	}
	r.snap.Nodes, _ = w.mirrors.nodes.Look()
	r.snap.Sort()
	err := r.newScan(samples).run(ctx, nil, func(context.Context) error { return w.mirrors.pods.Sync(w.mirrors.lifetime) })
	return r.snap.Nodes, err
}

// resume checks the API server, and lists the objects again if a watch has stopped.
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

// ping checks the API server, so that its outage is not reported as a failure of every kubelet.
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
		return w.client.Read(ctx, w.request) // Read lists the other nodes, to suggest a similar name.
	}
	present, departed := w.mirrors.pods.Look()
	// A controller can delete an evicted pod between two rounds. Keep the pod for this round, so that the eviction is reported.
	finished := slices.DeleteFunc(departed, func(pod *snapshot.Pod) bool { return !pod.Finished() })
	r.snap.Pods = slices.Concat(present, finished)

	query := w.request.Pods
	switch {
	case query == nil:
	case query.Name != "" && !slices.ContainsFunc(present, query.Matches):
		// The pod is gone, and a new pod with the same name can start on any node.
		w.request.Node = ""
		w.dropMirrors()
	case w.request.Node == "":
		wanted := hostsOf(matching(present, query))
		r.snap.Nodes = wanted.keep(r.snap.Nodes)
	}

	switch {
	case w.previous != nil:
		r.askKubeletsAgain(ctx, w.previous)
	case w.scanned != nil:
		r.snap.Nodes, w.scanned = w.scanned, nil
	default:
		r.askKubelets(ctx)
	}
	r.readMetrics(ctx)
	return r.finish(ctx)
}

// askKubeletsAgain reuses each kubelet's configuration, unless the start time in its Summary shows a restart.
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

// keepConfig copies a kubelet's configuration from the previous round, or the failure if the kubelet does not serve /configz.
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
	// A kubelet that did not answer in the previous round may have been restarting.
	return before.Summary == nil || !before.Summary.KubeletStarted.Equal(node.Summary.KubeletStarted)
}

// mirrors keeps the nodes and the pods of a request up to date.
type mirrors struct {
	nodes *kubeapi.Mirror[snapshot.Node]
	pods  *kubeapi.Mirror[snapshot.Pod]
	// lifetime is the context of the watches, which continue after the round that starts them.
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
	nodes.Skips = nodeSkips()
	pods.Skips = podSkips()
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
