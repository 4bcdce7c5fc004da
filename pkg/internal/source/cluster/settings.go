package cluster

import (
	"context"
	"net/http"
	"sync"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/kubeapi"
)

// API returns the underlying client, which is also used to reach Prometheus through the API server's proxy.
func (c *Client) API() *kubeapi.Client { return c.api }

// Nodes lists every Node. If the user may not list nodes, it returns none and no error.
func (c *Client) Nodes(ctx context.Context) ([]*snapshot.Node, error) {
	nodes, err := listNodes(ctx, c.api, allNodes())
	if err != nil && !kubeapi.RefusedByAPIServer(err, http.StatusForbidden) {
		return nil, c.explain(err)
	}
	return nodes, nil
}

// ReadSettings reads what Prometheus does not have: the nodes' kubelet configurations, their pods and the PriorityClasses. A read that fails is left
// out and is not an error.
func (c *Client) ReadSettings(ctx context.Context, nodes []*snapshot.Node, request Request) (*snapshot.Snapshot, error) {
	request.Source = snapshot.Prometheus
	request.Pods = nil
	r := c.newReading(request)
	for _, node := range nodes {
		r.snap.Nodes = append(r.snap.Nodes, new(*node))
	}
	r.snap.Policies = &snapshot.Policies{}

	var calls sync.WaitGroup
	hosts := setOf(nodes)
	calls.Go(func() { _ = r.readPods(ctx, hosts) })
	calls.Go(func() { r.askKubelets(ctx) })
	calls.Go(func() {
		clusterScoped(&r.snap.Policies.PriorityClasses, schedulingGroup, snapshot.ReadPriorityClasses, snapshot.NewPriorityClass)(ctx, r)
	})
	calls.Wait()
	return r.finish(ctx)
}

// LacksSummary returns the nodes whose kubelet gave no usable Summary, so that their usage must come from another source.
func LacksSummary(snap *snapshot.Snapshot) []string {
	var names []string
	podsOn := snap.ActivePodsByNode()
	for _, node := range snap.Nodes {
		if needsMetrics(snap.Verified(node, podsOn[node.Name])) {
			names = append(names, node.Name)
		}
	}
	return names
}
