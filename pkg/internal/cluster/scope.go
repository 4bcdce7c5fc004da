package cluster

import (
	"context"
	"net/http"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// fewNodes is the most nodes that are cheaper to read one by one than to pick out of a full list.
const fewNodes = 20

// nodesInQuestion returns the names of the nodes to read, or nil for all that the selector matches.
func (r *reading) nodesInQuestion(ctx context.Context) ([]string, error) {
	if r.Node != "" {
		return []string{r.Node}, nil
	}
	query := r.Pods
	if query == nil || query.Namespace == "" && withLabels(query.Selector) == nil {
		return nil, nil
	}
	if query.Name != "" {
		pod, err := r.getPod(ctx, query.Namespace, query.Name)
		if err == nil {
			r.found = []*snapshot.Pod{pod}
			return nodesOf(r.found), nil
		}
		if !hasCode(err, http.StatusNotFound) {
			return nil, err
		}
	}
	pods, err := r.listPods(ctx, query.Namespace, withLabels(query.Selector))
	r.found = slices.DeleteFunc(slices.Clone(pods), func(p *snapshot.Pod) bool { return !query.Matches(p) })
	names := nodesOf(r.found)
	if len(r.found) == 0 {
		r.found = slices.Concat(pods, r.namesakes(ctx, query.Name))
	}
	return names, err
}

// namesakes finds pods of that name in other namespaces, for a user who forgot -n and may look there.
func (r *reading) namesakes(ctx context.Context, name string) []*snapshot.Pod {
	if name == "" {
		return nil
	}
	pods, _ := r.listPods(ctx, "", withField("metadata.name", name))
	return pods
}

// nodesOf returns the nodes that the active ones among the pods are on; never nil.
func nodesOf(pods []*snapshot.Pod) []string {
	names := []string{}
	for _, pod := range pods {
		if pod.Node != "" && !pod.Finished() {
			names = append(names, pod.Node)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func nodeNames(nodes []*snapshot.Node) []string {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = node.Name
	}
	return names
}

// readNodes reads the named nodes, or all, and reports whether it found what was asked for.
func (r *reading) readNodes(ctx context.Context, names []string) (found bool, err error) {
	if names != nil && len(names) <= fewNodes {
		r.snap.Nodes, err = forEach(ctx, names, func(ctx context.Context, name string) ([]*snapshot.Node, error) {
			node, err := r.getNode(ctx, name)
			if hasCode(err, http.StatusNotFound) {
				return nil, nil
			}
			return []*snapshot.Node{node}, err
		})
	} else if r.snap.Nodes, err = r.listNodes(ctx, r.NodeSelector); names != nil {
		r.snap.Nodes = slices.DeleteFunc(r.snap.Nodes, func(n *snapshot.Node) bool {
			_, named := slices.BinarySearch(names, n.Name)
			return !named
		})
	}
	switch {
	case hasCode(err, http.StatusForbidden):
		r.fail(snapshot.ReadNodes, err)
		return false, nil
	case err == nil && r.Node != "" && len(r.snap.Nodes) == 0:
		// The names of the others serve to suggest the one that was meant.
		r.snap.Nodes, err = r.listNodes(ctx, nil)
		if hasCode(err, http.StatusForbidden) {
			err = nil
		}
		return false, err
	}
	return err == nil, err
}

// readPods reads every pod on the named nodes, or on all. Where that fails it settles for the pods
// in question or the user's own, and is an error only if the question is about pods and none was read.
func (r *reading) readPods(ctx context.Context, nodes []string) error {
	var err error
	if nodes != nil && len(nodes) <= fewNodes {
		r.snap.Pods, err = forEach(ctx, nodes, func(ctx context.Context, node string) ([]*snapshot.Pod, error) {
			return r.listPods(ctx, "", withField("spec.nodeName", node))
		})
	} else {
		r.snap.Pods, err = r.listPods(ctx, "", nil)
	}
	if err != nil {
		r.fail(snapshot.ReadPods, err)
		if r.found == nil && hasCode(err, http.StatusForbidden) {
			r.found, err = r.listPods(ctx, r.ownNamespace(), nil)
		}
		if r.found == nil && r.Pods != nil && err != nil {
			return err
		}
	}

	listed := make(map[string]bool, len(r.found))
	if len(r.found) > 0 {
		for _, pod := range r.snap.Pods {
			listed[pod.Key()] = true
		}
	}
	for _, pod := range r.found {
		if !listed[pod.Key()] {
			r.snap.Pods = append(r.snap.Pods, pod)
		}
	}
	return nil
}

func (r *reading) ownNamespace() string {
	if r.Pods != nil && r.Pods.Namespace != "" {
		return r.Pods.Namespace
	}
	return r.Namespace
}

// forEach reads something for each name, side by side, and joins the results in order.
func forEach[Item any](ctx context.Context, names []string, read func(context.Context, string) ([]Item, error)) ([]Item, error) {
	results := make([][]Item, len(names))
	calls, ctx := errgroup.WithContext(ctx)
	calls.SetLimit(fewNodes)
	for i, name := range names {
		calls.Go(func() (err error) {
			results[i], err = read(ctx, name)
			return err
		})
	}
	if err := calls.Wait(); err != nil {
		return nil, err
	}
	return slices.Concat(results...), nil
}
