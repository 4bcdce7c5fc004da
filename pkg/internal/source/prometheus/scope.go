package prometheus

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// maxPatternLength keeps every URL under the 8Ki that proxies allow. The longest query repeats the pattern about twelve times.
const maxPatternLength = 300

// maxPodPatternLength is for a pattern that a query has once, beside the three patterns for its node.
const maxPodPatternLength = 4500

// scope limits queries to one cluster, and optionally to some of its nodes.
type scope struct {
	// always holds the matchers of --prometheus-label, which are added to every selector.
	always []matcher
	// wanted is nil for every node.
	wanted sets.Set[string]
	// names and aliases are regular expressions for the wanted nodes. If they would be too long they are empty: queries then return all nodes, and
	// the reader drops the unwanted rows.
	names, aliases string
	// podNames is a regular expression for all pods of the wanted nodes, or empty.
	podNames string
}

func (s scope) narrowed(nodes *nodeIndex, names []string) scope {
	narrow := scope{always: s.always, wanted: sets.New(names...)}
	aliases := anyOf(slices.Concat(names, nodes.aliasesOf(narrow.wanted)))
	if len(aliases) <= maxPatternLength {
		narrow.names = anyOf(names)
		narrow.aliases = aliases
	}
	return narrow
}

func (s scope) has(node string) bool { return node != "" && (s.wanted == nil || s.wanted.Has(node)) }

// all selects a metric in the whole cluster.
func (s scope) all(m metric) selection { return selection{m.with(s.always...).selector()} }

// withPods names the pods of the wanted nodes, unless there are too many for a URL.
func (s scope) withPods(names []string) scope {
	if pattern := anyOf(names); len(pattern) <= maxPodPatternLength {
		s.podNames = pattern
	}
	return s
}

// namedPods selects a metric of kube-state-metrics for the named pods, or for all pods if none are named.
func (s scope) namedPods(m metric) selection {
	if s.podNames == "" {
		return s.all(m)
	}
	return s.all(m.with(matches("pod", s.podNames)))
}

// anyOf selects several metrics in the whole cluster.
func (s scope) anyOf(metrics ...metric) selection {
	var picked selection
	for _, m := range metrics {
		picked = append(picked, s.all(m)...)
	}
	return picked
}

// targets selects a metric of the kubelets or the node-exporters. It tries each label that can identify their node.
func (s scope) targets(m metric) selection {
	if s.names == "" {
		return s.all(m)
	}
	return slices.Concat(
		s.all(m.with(matches("node", s.names))),
		s.all(m.with(matches("kubernetes_io_hostname", s.aliases))),
		s.all(m.with(matches("instance", "("+s.aliases+")(:.*)?"))),
	)
}

// nodes selects a metric of kube-state-metrics that has a node label.
func (s scope) nodes(m metric) selection {
	if s.names == "" {
		return s.all(m)
	}
	return slices.Concat(s.all(m.with(matches("node", s.names))), s.all(m.with(matches("exported_node", s.names))))
}

// pods selects a pod metric of kube-state-metrics. It joins with kube_pod_info, because a node label on other metrics may name the node on which
// kube-state-metrics itself runs.
func (s scope) pods(m metric) expr {
	if s.names == "" {
		return s.all(m).union()
	}
	return s.all(m).union().where(byName(), s.nodes(podInfo).union())
}
