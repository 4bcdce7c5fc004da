package analysis

import (
	"cmp"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Containers lists the picked pods' containers in the likely order of the OOM killer, worst node first.
func Containers(snap *snapshot.Snapshot, query PodQuery, options Options) (*report.ContainerList, error) {
	pods, err := Pods(snap, query, options)
	if err != nil {
		return nil, err
	}
	picked, seen := map[report.Ref]bool{}, map[string]bool{"": true}
	for i := range pods.Items {
		picked[pods.Items[i].Metadata.Ref()] = true
	}
	a := newAnalyzer(snap, options)
	list := &report.ContainerList{TypeMeta: report.Type("ContainerOOMList"), Items: []report.Container{}}
	for i := range pods.Items {
		if node := pods.Items[i].Node; !seen[node] {
			seen[node] = true
			list.Items = append(list.Items, slices.DeleteFunc(a.view(node).oomOrder(), func(c report.Container) bool { return !picked[c.Metadata.Ref()] })...)
		}
	}
	a.notes.add("oom-order", "", "the order is an estimate: the kernel scores each process, and only containers can be seen from here")
	list.Context = a.context()
	return list, nil
}

func (v *view) oomOrder() []report.Container {
	capacity := v.node.Capacity.Memory
	if v.node.Windows() || v.node.Serverless() != "" {
		return nil
	}
	var all []report.Container
	for _, t := range v.tenants {
		for i := range t.pod.Containers {
			c := &t.pod.Containers[i]
			row := report.Container{
				TypeMeta: report.Type("ContainerOOM"), Metadata: describe(t.pod).Metadata, Container: c.Name, Node: v.node.Name, Basis: report.Estimated,
				QOSClass: string(t.pod.QOS), UsageBytes: t.containerUsage(c.Name), RequestBytes: c.Requests.Memory, LimitBytes: c.InForce().Limits.Memory,
			}
			if capacity > 0 {
				row.OOMScoreAdj = new(eviction.OOMScoreAdjust(t.pod, c, capacity, v.rules))
			}
			if c.Running || row.UsageBytes != nil && c.Role != snapshot.Init {
				all = append(all, row)
			}
		}
	}
	// The kernel weighs oom_score_adj by the size of whatever has run out.
	total := capacity
	if pods, observed := v.seen[eviction.AllocatableMemoryAvailable]; observed && pods.Available < v.seen[eviction.MemoryAvailable].Available {
		total = pods.Capacity
	}
	badness := func(c *report.Container) *int64 {
		if c.UsageBytes == nil || c.OOMScoreAdj == nil {
			return nil
		}
		return new(eviction.OOMBadness(*c.UsageBytes, *c.OOMScoreAdj, total))
	}
	slices.SortStableFunc(all, func(a, b report.Container) int {
		return cmp.Or(compareKnown(badness(&b), badness(&a)), compareKnown(b.OOMScoreAdj, a.OOMScoreAdj))
	})
	for i := range all {
		if badness(&all[i]) != nil && v.podsKnown() {
			all[i].OOMRank = i + 1
		}
	}
	return all
}
