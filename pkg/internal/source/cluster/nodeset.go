package cluster

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// fewNodes is the number of nodes up to which one request for each node is cheaper than a full list.
const fewNodes = 20

// nodeSet is either all nodes or a list of named nodes.
type nodeSet struct {
	every bool
	// names is sorted.
	names []string
}

func everyNode() nodeSet { return nodeSet{every: true} }

func namedNodes(names ...string) nodeSet {
	slices.Sort(names)
	return nodeSet{names: slices.Compact(names)}
}

func setOf(nodes []*snapshot.Node) nodeSet {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = node.Name
	}
	return namedNodes(names...)
}

// hostsOf returns the nodes of the pods that have not finished.
func hostsOf(pods []*snapshot.Pod) nodeSet {
	var names []string
	for _, pod := range pods {
		if pod.Node != "" && !pod.Finished() {
			names = append(names, pod.Node)
		}
	}
	return namedNodes(names...)
}

func (s nodeSet) isEmpty() bool { return !s.every && len(s.names) == 0 }

func (s nodeSet) isFew() bool { return !s.every && len(s.names) <= fewNodes }

func (s nodeSet) has(name string) bool {
	_, named := slices.BinarySearch(s.names, name)
	return s.every || named
}

// keep removes the nodes that are not in the set. It changes the slice in place.
func (s nodeSet) keep(nodes []*snapshot.Node) []*snapshot.Node {
	return slices.DeleteFunc(nodes, func(node *snapshot.Node) bool { return !s.has(node.Name) })
}
