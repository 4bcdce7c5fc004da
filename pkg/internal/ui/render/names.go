package render

import (
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/shortname"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Names are the nodes and pods that a narrow terminal may shorten, and from which each short form must differ.
// The zero value shortens nothing.
type Names struct {
	nodes, namespaces *shortname.Set
	pods              map[string]*shortname.Set
	// home is the namespace of the pods that are named without one.
	home string
}

// NewNames takes any number of repeats. allNodes is false when the cluster may have other nodes.
func NewNames(nodes []string, allNodes bool, pods []report.Ref) Names {
	byNamespace := map[string][]string{}
	for _, pod := range pods {
		byNamespace[pod.Namespace] = append(byNamespace[pod.Namespace], pod.Name)
	}
	hosts := shortname.OfSomeHosts
	if allNodes {
		hosts = shortname.OfHosts
	}
	names := Names{nodes: hosts(nodes), pods: map[string]*shortname.Set{}}
	var namespaces []string
	for namespace, all := range byNamespace {
		namespaces = append(namespaces, namespace)
		names.pods[namespace] = shortname.Of(all)
	}
	names.namespaces = shortname.Of(namespaces)
	return names
}

// Known is false of the zero value.
func (n Names) Known() bool { return n.nodes != nil }

// mention is a name within a text.
type mention struct {
	start, end int
	// node is empty for a pod, and otherwise one of nodes.
	node  string
	nodes *shortname.Set
}

// width is what it takes where a pod's name has so much room. A node's needs less.
func (m mention) width(room int) int {
	if m.node != "" {
		return m.nodes.HostWidth(m.node, max(room*2/3, minNodeNameWidth))
	}
	return min(m.end-m.start, room)
}

// mentions finds the node and pod names in a text. Do not pass it a command, whose names must stay whole.
func (n Names) mentions(text string) (found []mention) {
	const shortest = 12
	if !n.Known() || len(text) < shortest {
		return nil
	}
	for start := 0; start < len(text); {
		length := strings.IndexAny(text[start:], " ,;:~()")
		if length < 0 {
			length = len(text) - start
		}
		word := text[start : start+length]
		if n.nodes.Has(word) {
			found = append(found, mention{start: start, end: start + length, node: word, nodes: n.nodes})
		} else if n.hasPod(word) {
			found = append(found, mention{start: start, end: start + length})
		}
		start += length + 1
	}
	return found
}

func (n Names) hasPod(word string) bool {
	if namespace, name, found := strings.Cut(word, "/"); found {
		return n.pods[namespace].Has(name)
	}
	return n.pods[n.home].Has(word)
}

// shorten returns the text with each name cut to the room.
func (n Names) shorten(text string, mentions []mention, room int) string {
	var out strings.Builder
	done := 0
	for _, m := range mentions {
		out.WriteString(text[done:m.start])
		if name := text[m.start:m.end]; m.node != "" {
			out.WriteString(n.nodes.Fit(name, m.width(room)))
		} else {
			out.WriteString(n.fitPod(name, room))
		}
		done = m.end
	}
	return out.String() + text[done:]
}

// fitPod cuts the namespace only where it would leave the name too little.
func (n Names) fitPod(word string, room int) string {
	namespace, name, found := strings.Cut(word, "/")
	if !found {
		return n.pods[n.home].Fit(word, room)
	}
	least := min(len(name), room/2+1)
	short := n.namespaces.Fit(namespace, room-least-1)
	return short + "/" + n.pods[namespace].Fit(name, room-displayWidth(short)-1)
}
