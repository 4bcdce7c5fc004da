package dump

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// findContradictions looks for the marks of a selector, or of names on the command line. No list records those.
func (c *collection) findContradictions(snap *snapshot.Snapshot) {
	if pods := c.coverageOf(snapshot.ReadPods); pods.everywhere {
		pods.addFault(signOfSelector(snap))
	}
	// A typed list of nodes is from a tool that takes them all, so a pod on another has outlived its node.
	if nodes := c.coverageOf(snapshot.ReadNodes); nodes.listed && !nodes.typed && len(standIns(snap)) > 0 {
		nodes.addFault("pods run on others")
	}
	named := sets.New[string]()
	for _, namespace := range snap.Policies.Namespaces {
		named.Insert(namespace.Name)
	}
	c.namespaces = c.namespaces.Union(named)
	if named.Len() > 0 && !named.IsSuperset(builtInNamespaces()) {
		c.coverageOf(snapshot.ReadNamespaces).addFault("it lacks some that every cluster has")
	}
}

// signOfSelector returns what the pods have in common that those of a whole cluster seldom do, or "".
func signOfSelector(snap *snapshot.Snapshot) string {
	if !slices.ContainsFunc(snap.Pods, func(pod *snapshot.Pod) bool { return pod.Phase == corev1.PodRunning }) {
		return "none of them runs, as if they were selected by phase"
	}
	shared := sets.KeySet(snap.Pods[0].Labels)
	nodes := sets.New[string]()
	for _, pod := range snap.Pods {
		nodes.Insert(pod.Node)
		for key := range shared {
			if !pod.Labels.Has(key) {
				shared.Delete(key)
			}
		}
	}
	switch {
	case shared.Len() > 0:
		return "all have the label " + sets.List(shared)[0] + ", as if they were selected by it"
	case nodes.Len() == 1 && len(snap.Nodes) > 1:
		return "all are on one node, as if they were selected by it"
	}
	return ""
}
