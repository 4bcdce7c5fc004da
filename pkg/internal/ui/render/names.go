package render

import (
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/shortname"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Names holds the known node and pod names. A narrow terminal may shorten one, as long as the short form matches no other.
// The zero value shortens nothing.
type Names struct {
	nodes, namespaces *shortname.Set
	pods              map[string]*shortname.Set
	// defaultNamespace is the namespace of pods whose names are printed without one.
	defaultNamespace string
}

// NewNames ignores duplicates. allNodes is false when the cluster may have nodes that are not in the list.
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

// Known reports whether the value was made by NewNames.
func (n Names) Known() bool { return n.nodes != nil }

// withoutDomains leaves out the domain of each node name in a text. Quoted commands keep their names whole.
func (n Names) withoutDomains(text string) string {
	if !n.Known() {
		return text
	}
	return wordOrCommand.ReplaceAllStringFunc(text, func(word string) string {
		if name := strings.TrimRight(word, ".,:;)"); n.nodes.Has(name) {
			return n.nodes.Host(name) + word[len(name):]
		}
		return word
	})
}

// mention is the position of a node or pod name in a text.
type mention struct {
	start, end int
	// node is the node's name, and nodes is the set that contains it. Both are unset for a pod.
	node  string
	nodes *shortname.Set
}

// width returns the name's width after shortening. A pod gets nameWidth, and a node gets two thirds of it.
func (m mention) width(nameWidth int) int {
	if m.node != "" {
		return m.nodes.HostWidth(m.node, max(nameWidth*2/3, minNodeNameWidth))
	}
	return min(m.end-m.start, nameWidth)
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
	return n.pods[n.defaultNamespace].Has(word)
}

// shorten returns the text with each mentioned name shortened to nameWidth.
func (n Names) shorten(text string, mentions []mention, nameWidth int) string {
	var out strings.Builder
	done := 0
	for _, m := range mentions {
		out.WriteString(text[done:m.start])
		if name := text[m.start:m.end]; m.node != "" {
			out.WriteString(n.nodes.Fit(name, m.width(nameWidth)))
		} else {
			out.WriteString(n.fitPod(name, nameWidth))
		}
		done = m.end
	}
	return out.String() + text[done:]
}

// shortenToFit shortens the names in a text until it fits the width, or until they reach their minimum width.
func (n Names) shortenToFit(text string, width int) string {
	whole := newCell(text, plain)
	whole.mentions = n.mentions(text)
	nameWidth := fullNameWidth
	for nameWidth > minNameWidth && whole.shortenedWidth(nameWidth) > width {
		nameWidth--
	}
	return n.shorten(text, whole.mentions, nameWidth)
}

// fitPod shortens "namespace/name". The namespace is shortened only if the name would otherwise get half of the width or less.
func (n Names) fitPod(word string, nameWidth int) string {
	namespace, name, found := strings.Cut(word, "/")
	if !found {
		return n.pods[n.defaultNamespace].Fit(word, nameWidth)
	}
	minName := min(len(name), nameWidth/2+1)
	short := n.namespaces.Fit(namespace, nameWidth-minName-1)
	return short + "/" + n.pods[namespace].Fit(name, nameWidth-displayWidth(short)-1)
}
