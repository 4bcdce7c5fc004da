package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// metrics groups samples by metric name, because Prometheus' text format requires all samples of a metric to be together.
type metrics struct {
	order    []string
	families map[string]*strings.Builder
}

// add writes one sample of a gauge, unless value is nil. labels alternates between names and values.
func (m *metrics) add(name, help string, value *int64, labels ...string) {
	if value == nil {
		return
	}
	name = "headroom_" + name
	family := m.families[name]
	if family == nil {
		family = &strings.Builder{}
		m.families[name] = family
		m.order = append(m.order, name)
		fmt.Fprintf(family, "# HELP %s %s\n# TYPE %[1]s gauge\n", name, help)
	}
	var pairs []string
	for pair := range slices.Chunk(labels, 2) {
		pairs = append(pairs, pair[0]+`="`+strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(Plain(pair[1]))+`"`)
	}
	if pairs != nil {
		name += "{" + strings.Join(pairs, ",") + "}"
	}
	fmt.Fprintf(family, "%s %d\n", name, *value)
}

func boolValue(on bool) *int64 {
	if on {
		return new(int64(1))
	}
	return new(int64)
}

func (m *metrics) writeTo(p *page) {
	for _, name := range m.order {
		p.WriteString(m.families[name].String())
	}
}

func writeMetrics(p *page, nodes []report.Node, about report.Context) {
	m := &metrics{families: map[string]*strings.Builder{}}
	m.add("observed_timestamp_seconds", "When the cluster was read.", new(about.ObservedAt.Unix()))
	if about.Cluster != "" {
		m.add("cluster_info", "The kubeconfig context that was read.", boolValue(true), "cluster", about.Cluster)
	}
	for i := range nodes {
		if n := &nodes[i]; n.NotApplicable == "" && !n.Gone {
			m.addNode(n)
		}
	}
	m.writeTo(p)
}

// writeFindingMetrics uses other metric names than writeMetrics, so that one textfile collector can serve the output of both.
func writeFindingMetrics(p *page, list *report.FindingList) {
	m := &metrics{families: map[string]*strings.Builder{}}
	m.add("check_timestamp_seconds", "When the cluster was checked.", new(list.ObservedAt.Unix()))
	if list.Cluster != "" {
		m.add("check_cluster_info", "The kubeconfig context that was checked.", boolValue(true), "cluster", list.Cluster)
	}
	m.add("check_nodes", "Nodes that were checked.", new(int64(list.Checked)))

	type subject struct{ id, level, kind, namespace, name string }
	var subjects []subject
	counts := map[subject]int64{}
	levels := map[report.Level]int64{}
	for _, f := range list.Items {
		key := subject{f.ID, string(f.Level), f.SubjectKind, Plain(f.Metadata.Namespace), Plain(f.Metadata.Name)}
		if counts[key] == 0 {
			subjects = append(subjects, key)
		}
		counts[key]++
		levels[f.Level]++
	}
	for _, level := range report.Levels() {
		m.add("check_findings", "Findings of a level.", new(levels[level]), "level", string(level))
	}
	for _, s := range subjects {
		m.add("check_finding", "Findings of one kind on one subject.", new(counts[s]),
			"id", s.id, "level", s.level, "kind", s.kind, "namespace", s.namespace, "name", s.name)
	}
	undecided := map[report.Level]int64{}
	for _, u := range list.Undecided {
		undecided[u.Level]++
	}
	for _, level := range report.Levels() {
		m.add("check_undecided", "Kinds of finding that a failed read may have hidden.", new(undecided[level]), "level", string(level))
	}
	m.writeTo(p)
}

func (m *metrics) addNode(n *report.Node) {
	name := n.Metadata.Name
	for _, state := range report.States() {
		m.add("node_state", "1 for the state that the node is in.", boolValue(n.State == state), "node", name, "state", string(state))
	}
	m.add("node_memory_bytes", "Distance to the nearest memory threshold; the low end of a range.",
		cmp.Or(n.HeadroomLowBytes, n.HeadroomBytes), "node", name)
	m.add("node_oom_bytes", "Estimated distance to the OOM killer.", n.OOMHeadroomBytes, "node", name)
	m.add("node_estimated", "1 unless the figures are the kubelet's own.", boolValue(n.Basis != report.Measured), "node", name)
	m.add("node_kubelet_silent", "1 when the kubelet hung or failed.", boolValue(n.KubeletError != ""), "node", name)
	m.add("node_sample_age_seconds", "Age of the usage figures.", n.AgeSeconds, "node", name)
	m.add("node_lowest_memory_bytes", "Least sampled headroom in the time of --since; the low end of a range.", lowestHeadroomBytes(n), "node", name)
	if n.Evictions != nil {
		m.add("node_evictions", "Evictions in the time of --since.", new(int64(*n.Evictions)), "node", name)
	}
	for _, s := range n.Signals {
		if s.Shadowed {
			continue
		}
		unit := "bytes"
		if isCountedResource(s.Resource) {
			unit = s.Resource
		}
		labels := []string{"node", name, "signal", s.Name, "kind", s.Kind}
		m.add("signal_"+unit, "Distance to a threshold; the low end of a range.", cmp.Or(s.HeadroomLow, s.Headroom), labels...)
		m.add("signal_available_"+unit, "Level of the signal.", s.Available, labels...)
		m.add("signal_threshold_"+unit, "Level under which the kubelet evicts.", s.Threshold, labels...)
	}
}

func lowestHeadroomBytes(n *report.Node) *int64 {
	if n.Lowest == nil {
		return nil
	}
	return cmp.Or(n.Lowest.HeadroomLowBytes, &n.Lowest.HeadroomBytes)
}
