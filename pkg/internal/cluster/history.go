package cluster

import (
	"context"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kubeapi"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// ReadHistory reads what a post-mortem needs: the pods and events of a namespace, or of all,
// or of one node. It asks no kubelet, and Nodes only where the user may read them.
func (c *Client) ReadHistory(ctx context.Context, namespace, node string) (*snapshot.Snapshot, error) {
	r := c.newReading(Request{})
	call := podsIn(namespace)
	if node != "" {
		call = call.WithField("spec.nodeName", node)
	}
	var events sync.WaitGroup
	events.Go(func() { r.readEvents(ctx, namespace) })
	pods, err := listPods(ctx, c.api, call)
	events.Wait()
	if err != nil {
		return nil, c.explain(err)
	}
	r.snap.Pods = pods

	// A dead pod's node gives the version of the kubelet that judged it, and whether it is lost.
	var names []string
	for _, pod := range pods {
		if pod.Node != "" && (pod.Reason != "" || pod.Terminating()) {
			names = append(names, pod.Node)
		}
	}
	_, _ = r.readNodes(ctx, namedNodes(names...))
	return r.finish(ctx)
}

func (r *reading) readEvents(ctx context.Context, namespace string) {
	events, err := kubeapi.List(ctx, r.api, eventsIn(namespace), snapshot.NewEvent)
	if err != nil {
		r.record(snapshot.ReadEvents, err)
		return
	}
	if namespace != "" && namespace != metav1.NamespaceDefault {
		// Events about nodes are filed in the default namespace.
		call := eventsIn(metav1.NamespaceDefault).WithField("involvedObject.kind", "Node")
		aboutNodes, err := kubeapi.List(ctx, r.api, call, snapshot.NewEvent)
		r.record(snapshot.ReadNodeEvents, err)
		events = append(events, aboutNodes...)
	}
	r.snap.History = snapshot.NewHistory(events)
}

func eventsIn(namespace string) kubeapi.Call {
	return kubeapi.Resource(kubeapi.Core, namespace, "events")
}
