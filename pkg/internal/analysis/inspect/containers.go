package inspect

import (
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Containers lists the containers of the selected pods in the probable order of the OOM killer, worst node first.
func Containers(input Input, query PodQuery) (*report.ContainerList, error) {
	b := newBuilder(input)
	selected, err := query.selectPods(b.snap)
	if err != nil {
		return nil, err
	}
	var views []*nodeview.View
	for _, name := range selected.nodes {
		views = append(views, input.Views.Node(name))
	}
	b.sortWorstFirst(views)

	items := []report.Container{}
	for _, view := range views {
		b.notes.Add(view.Notes...)
		for _, candidate := range view.OOMOrder() {
			if selected.active[ref(candidate.Pod)] {
				item := describeContainer(candidate)
				usage := &view.Pod(candidate.Pod).Usage
				item.Sample = describeSample(usage.Sample, usage.Basis)
				items = append(items, item)
			}
		}
	}
	b.notes.Add(message.OOMOrderIsEstimate())
	return &report.ContainerList{TypeMeta: report.Type("ContainerOOMList"), Context: b.context(), Items: items}, nil
}

func describeContainer(c nodeview.OOMCandidate) report.Container {
	return report.Container{
		TypeMeta:     report.Type("ContainerOOM"),
		Metadata:     metadataOf(c.Pod),
		Container:    c.Container.Name,
		Node:         c.Pod.Node,
		OOMRank:      c.Rank,
		OOMScoreAdj:  c.Adjust,
		QOSClass:     string(c.Pod.QOS),
		UsageBytes:   c.Usage,
		RSSBytes:     c.RSS,
		SwapBytes:    c.Swapped,
		RequestBytes: c.Container.Requests.Memory,
		LimitBytes:   c.Container.InForce().Limits.Memory,
		Basis:        report.Estimated,
	}
}
