package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// metrics gathers samples by family, as the text format wants each family in one piece.
type metrics struct {
	order    []string
	families map[string]*strings.Builder
}

// add writes a gauge's sample, unless it is unknown. labels are names and values in turn.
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

func flag(on bool) *int64 {
	if on {
		return new(int64(1))
	}
	return new(int64)
}

func writeMetrics(p *page, nodes []report.Node, about report.Context) {
	m := &metrics{families: map[string]*strings.Builder{}}
	m.add("observed_timestamp_seconds", "When the cluster was read.", new(about.ObservedAt.Unix()))
	if about.Cluster != "" {
		m.add("cluster_info", "The kubeconfig context that was read.", flag(true), "cluster", about.Cluster)
	}
	for i := range nodes {
		if n := &nodes[i]; n.NotApplicable == "" {
			m.addNode(n)
		}
	}
	for _, name := range m.order {
		p.WriteString(m.families[name].String())
	}
}

func (m *metrics) addNode(n *report.Node) {
	name := n.Metadata.Name
	for _, state := range report.States() {
		m.add("node_state", "1 for the state that the node is in.", flag(n.State == state), "node", name, "state", string(state))
	}
	m.add("node_memory_bytes", "Distance to the nearest memory threshold; the low end of a range.",
		cmp.Or(n.HeadroomLowBytes, n.HeadroomBytes), "node", name)
	m.add("node_oom_bytes", "Estimated distance to the OOM killer.", n.OOMHeadroomBytes, "node", name)
	m.add("node_estimated", "1 unless the figures are the kubelet's own.", flag(n.Basis != report.Measured), "node", name)
	m.add("node_kubelet_silent", "1 when the kubelet hung or failed.", flag(n.KubeletError != ""), "node", name)
	m.add("node_sample_age_seconds", "Age of the usage figures.", n.AgeSeconds, "node", name)
	for _, s := range n.Signals {
		if s.Shadowed {
			continue
		}
		unit := "bytes"
		if counted(s.Resource) {
			unit = s.Resource
		}
		labels := []string{"node", name, "signal", s.Name, "kind", s.Kind}
		m.add("signal_"+unit, "Distance to a threshold; the low end of a range.", cmp.Or(s.HeadroomLow, s.Headroom), labels...)
		m.add("signal_available_"+unit, "Level of the signal.", s.Available, labels...)
		m.add("signal_threshold_"+unit, "Level under which the kubelet evicts.", s.Threshold, labels...)
	}
}
