package prometheus

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// longestPattern keeps the longest query, which repeats the nodes a dozen times, under the 8Ki of URL that proxies allow.
const longestPattern = 300

// scope is the part of a store that is in question.
type scope struct {
	// always is what the user gave to pick the cluster.
	always []matcher
	// wanted is nil for every node.
	wanted sets.Set[string]
	// These patterns are empty when the nodes are too many to name. The rows of the others are then dropped here.
	names, aliases string
}

func (s scope) narrowed(nodes *directory, names []string) scope {
	narrow := scope{always: s.always, wanted: sets.New(names...)}
	aliases := anyOf(slices.Concat(names, nodes.aliasesOf(narrow.wanted)))
	if len(aliases) <= longestPattern {
		narrow.names = anyOf(names)
		narrow.aliases = aliases
	}
	return narrow
}

func (s scope) has(node string) bool { return node != "" && (s.wanted == nil || s.wanted.Has(node)) }

// all picks a metric of the whole cluster.
func (s scope) all(m metric) selection { return selection{m.with(s.always...).selector()} }

// anyOf picks several metrics of the whole cluster.
func (s scope) anyOf(metrics ...metric) selection {
	var picked selection
	for _, m := range metrics {
		picked = append(picked, s.all(m)...)
	}
	return picked
}

// targets picks a metric of the kubelets or the node-exporters, under whichever label names their node.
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

// nodes picks a metric in which kube-state-metrics names the node.
func (s scope) nodes(m metric) selection {
	if s.names == "" {
		return s.all(m)
	}
	return slices.Concat(s.all(m.with(matches("node", s.names))), s.all(m.with(matches("exported_node", s.names))))
}

// pods picks a metric of kube-state-metrics about pods. A node label on one may be that of kube-state-metrics itself.
func (s scope) pods(m metric) expr {
	if s.names == "" {
		return s.all(m).union()
	}
	return s.all(m).union().where(byName(), s.nodes(podInfo).union())
}
