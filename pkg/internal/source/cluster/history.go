package cluster

import (
	"context"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/kubeapi"
)

// ReadHistory reads what is needed to explain terminations: the pods and events of one namespace, of all namespaces, or of one node. It calls no
// kubelet, and reads Nodes only if the user may.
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

	_, _ = r.readNodes(ctx, nodesWithTerminations(r.snap, node))
	return r.finish(ctx)
}

// nodesWithTerminations returns the nodes on which a pod may have been terminated. Their Node objects give the kubelet's version, the memory size,
// whether the node is unreachable, and any cordon or taint from a drain.
func nodesWithTerminations(snap *snapshot.Snapshot, asked string) nodeSet {
	names := []string{asked}
	exists := make(map[types.UID]bool, len(snap.Pods))
	for _, pod := range snap.Pods {
		exists[pod.UID] = true
		if pod.HasFailureSigns() {
			names = append(names, pod.Node)
		}
	}
	if snap.History != nil {
		for _, event := range snap.History.Events {
			if event.Reason == "Killing" && !exists[event.UID] {
				names = append(names, event.Node)
			}
		}
	}
	return namedNodes(slices.DeleteFunc(names, func(name string) bool { return name == "" })...)
}

func (r *reading) readEvents(ctx context.Context, namespace string) {
	events, err := kubeapi.List(ctx, r.api, eventsIn(namespace), snapshot.NewEvent)
	if err != nil {
		r.record(snapshot.ReadEvents, err)
		return
	}
	if namespace != "" && namespace != metav1.NamespaceDefault {
		// Events about nodes are stored in the default namespace.
		call := eventsIn(metav1.NamespaceDefault).WithField("involvedObject.kind", "Node")
		aboutNodes, err := kubeapi.List(ctx, r.api, call, snapshot.NewEvent)
		r.record(snapshot.ReadNodeEvents, err)
		events = append(events, aboutNodes...)
	}
	r.snap.History = snapshot.NewHistory(events)
}

func (r *reading) readEvictions(ctx context.Context, namespace string) {
	events, err := kubeapi.List(ctx, r.api, eventsIn(namespace).WithField("reason", "Evicted"), snapshot.NewEvent)
	r.record(snapshot.ReadEvents, err)
	if err == nil {
		r.snap.History = snapshot.NewHistory(events)
	}
}

func eventsIn(namespace string) kubeapi.Call {
	return kubeapi.Resource(kubeapi.Core, namespace, "events")
}
