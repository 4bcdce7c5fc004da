package cluster

import (
	"context"
	"net/url"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// ReadHistory reads what a post-mortem needs: the pods and events of a namespace, or of all,
// or of one node. It asks no kubelet, and Nodes only where the user may read them.
func (c *Client) ReadHistory(ctx context.Context, namespace, node string) (*snapshot.Snapshot, error) {
	r := &reading{Client: c, snap: &snapshot.Snapshot{}}
	var events sync.WaitGroup
	events.Go(func() { r.readEvents(ctx, namespace) })
	var query url.Values
	if node != "" {
		query = withField("spec.nodeName", node)
	}
	pods, err := c.listPods(ctx, namespace, query)
	events.Wait()
	if err != nil {
		return nil, c.explain(err)
	}
	r.snap.Pods = pods

	// A dead pod's node gives the version of the kubelet that judged it, and whether it is lost.
	names := []string{}
	for _, pod := range pods {
		if pod.Node != "" && (pod.Reason != "" || pod.Terminating()) {
			names = append(names, pod.Node)
		}
	}
	slices.Sort(names)
	_, _ = r.readNodes(ctx, slices.Compact(names))
	return r.finish(ctx)
}

func (r *reading) readEvents(ctx context.Context, namespace string) {
	events, err := list(ctx, r.Client, resourcePath("/api/v1", namespace, "events"), nil, snapshot.NewEvent)
	if r.fail(snapshot.ReadEvents, err); err != nil {
		return
	}
	if namespace != "" && namespace != metav1.NamespaceDefault {
		// Events about nodes are filed in the default namespace.
		aboutNodes, err := list(ctx, r.Client, resourcePath("/api/v1", metav1.NamespaceDefault, "events"), withField("involvedObject.kind", "Node"), snapshot.NewEvent)
		r.fail(snapshot.ReadNodeEvents, err)
		events = append(events, aboutNodes...)
	}
	r.snap.History = snapshot.NewHistory(events)
}
