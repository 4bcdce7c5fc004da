package prometheus

import (
	"cmp"
	"context"
	"maps"
	"net"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// directory is the nodes that a store has in a period, with the other names that their series go by.
type directory struct {
	// listed is false when kube-state-metrics has none, so that they are known from the kubelets' series alone.
	listed bool
	// hasKubelets is true when the store keeps kubelet_node_name.
	hasKubelets bool
	machines    map[string]*machine
	// aliases maps a host name or an address to its nodes. An address may pass from one to another.
	aliases map[string][]*machine
}

// machine is one node. seen is zero for a node of today that the store lacks.
type machine struct {
	name string
	seen snapshot.Interval
	// info is its latest row of kube_node_info.
	info labelSet
}

// labelSet is all the labels of a series, for where it is not known which will matter.
type labelSet map[string]string

func (l labelSet) node() string { return cmp.Or(l["exported_node"], l["node"]) }

func (r reader) readDirectory(ctx context.Context, today []*snapshot.Node, now time.Time) (*directory, error) {
	rows, err := r.readLabelled(ctx, r.scope.all(nodeInfo), nil)
	if err != nil {
		return nil, err
	}
	d := &directory{listed: len(rows) > 0, machines: map[string]*machine{}, aliases: map[string][]*machine{}}
	for _, node := range today {
		d.alias(node.Labels[corev1.LabelHostname], node.Name)
	}
	if err := r.readInstances(ctx, d); err != nil {
		return nil, err
	}
	if d.listed {
		d.addListed(rows)
	} else {
		rows, err = r.readLabelled(ctx, r.scope.all(workingSet), byTarget(clusterLabels()...))
		if err != nil {
			return nil, err
		}
		d.addUnlisted(rows)
	}
	return d, r.confirmCluster(ctx, d, rows, today, now)
}

// readLabelled gives the series that are there in the period, grouped by some labels or, with none, each whole.
func (r reader) readLabelled(ctx context.Context, picked selection, by []string) ([]series[labelSet], error) {
	group := func(query expr) expr {
		if by == nil {
			return query
		}
		return query.by("count", by...)
	}
	if r.period.step == 0 {
		return instantOf[labelSet](ctx, r.client, group(picked.union()), r.period.to)
	}
	var all []series[labelSet]
	for _, piece := range r.period.pieces() {
		rows, err := rangeOf[labelSet](ctx, r.client, group(picked.over("count_over_time", piece.step)), piece)
		if err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}
	return all, nil
}

// readInstances learns the targets' addresses from the kubelets, which matters where the Nodes have others.
func (r reader) readInstances(ctx context.Context, d *directory) error {
	rows, err := r.readLabelled(ctx, r.scope.all(kubeletName), byNode("instance"))
	d.hasKubelets = len(rows) > 0
	for _, each := range rows {
		d.alias(hostOf(each.Labels["instance"]), each.Labels.node())
	}
	return err
}

func (d *directory) addListed(rows []series[labelSet]) {
	for _, each := range rows {
		if name := each.Labels.node(); name != "" {
			d.machine(name).see(each)
			d.alias(each.Labels["internal_ip"], name)
		}
	}
}

// addUnlisted also writes the node that it finds into each row.
func (d *directory) addUnlisted(rows []series[labelSet]) {
	for _, each := range rows {
		target := labels{Node: each.Labels["node"], Hostname: each.Labels["kubernetes_io_hostname"], Instance: each.Labels["instance"]}
		name := cmp.Or(target.Node, d.nodeOf(&target, each.last().time()), target.Hostname)
		if name != "" {
			d.machine(name).see(each)
			each.Labels["node"] = name
		}
	}
}

func (d *directory) machine(name string) *machine {
	if d.machines[name] == nil {
		d.machines[name] = &machine{name: name}
	}
	return d.machines[name]
}

func (m *machine) see(each series[labelSet]) {
	if first := each.first().time(); m.seen.From.IsZero() || first.Before(m.seen.From) {
		m.seen.From = first
	}
	if last := each.last().time(); last.After(m.seen.To) {
		m.seen.To = last
		m.info = each.Labels
	}
}

func (d *directory) alias(alias, name string) {
	if name == "" {
		return
	}
	named := d.machine(name)
	if alias != "" && alias != name && !slices.Contains(d.aliases[alias], named) {
		d.aliases[alias] = append(d.aliases[alias], named)
	}
}

func (d *directory) aliasesOf(names sets.Set[string]) []string {
	var all []string
	for alias, machines := range d.aliases {
		if slices.ContainsFunc(machines, func(m *machine) bool { return names.Has(m.name) }) {
			all = append(all, alias)
		}
	}
	return all
}

// names returns the nodes that the store has, in order.
func (d *directory) names() []string {
	names := slices.Sorted(maps.Keys(d.machines))
	return slices.DeleteFunc(names, func(name string) bool { return d.machines[name].seen.To.IsZero() })
}

// nodeOf returns the node that a target was on at a time, or "".
func (d *directory) nodeOf(target *labels, at time.Time) string {
	for _, name := range []string{target.Node, target.Hostname, hostOf(target.Instance)} {
		if d.machines[name] != nil {
			return name
		}
		if holders := d.aliases[name]; len(holders) > 0 {
			return slices.MinFunc(holders, func(a, b *machine) int { return cmp.Compare(a.distance(at), b.distance(at)) }).name
		}
	}
	return ""
}

// distance is how far a time is from the node's life.
func (m *machine) distance(at time.Time) time.Duration {
	return max(m.seen.From.Sub(at), at.Sub(m.seen.To), 0)
}

// hostOf takes the port off an instance, where that may be a word such as cadvisor.
func hostOf(instance string) string {
	if host, _, err := net.SplitHostPort(instance); err == nil {
		return host
	}
	return strings.Trim(instance, "[]")
}

// nodeOf returns the node that a target was on, or "" if that is none of those in question.
func (r reader) nodeOf(target *labels, at time.Time) string {
	if name := r.nodes.nodeOf(target, at); r.scope.has(name) {
		return name
	}
	return ""
}

// names returns the nodes in question that the store has.
func (r reader) names() []string {
	return slices.DeleteFunc(r.nodes.names(), func(name string) bool { return !r.scope.has(name) })
}
