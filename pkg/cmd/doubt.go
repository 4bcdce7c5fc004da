package cmd

import (
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// The functions here each name a figure that is estimated or unknown, for --strict, or return "".

func firstDoubt[Item report.Document](items []Item, doubtOf func(*Item) string) string {
	for i := range items {
		if doubt := doubtOf(&items[i]); doubt != "" {
			return doubt
		}
	}
	return ""
}

func nodeDoubt(node *report.Node) string {
	name := node.Metadata.Name
	switch {
	case node.NotApplicable != "":
		return ""
	case node.History != nil:
		return "the lowest headroom of " + name
	case node.Basis != report.Measured || node.Stale:
		return "the headroom of " + name
	case node.Resource == string(eviction.Memory) && (node.Focus().NoThreshold || node.OOMComesFirst != ""):
		return "the distance to the OOM killer on " + name
	}
	// Asked about memory, the state speaks for every resource.
	for _, signal := range node.Signals {
		inState := node.Resource == string(eviction.Memory) || signal.Resource == node.Resource
		if inState && signal.Headroom == nil {
			return signal.Name + " on " + name
		}
	}
	for _, gauge := range node.Resources {
		// Some systems count no inodes or PIDs. With no threshold on them, nothing is missed.
		if node.Resource == string(eviction.Memory) && gauge.Name == string(eviction.Disk) && gauge.State == report.Unknown {
			return "the disk of " + name
		}
	}
	return firstDoubt(node.Queue, podDoubt)
}

func podDoubt(pod *report.Pod) string {
	switch {
	case pod.Unranked == report.NoUsage, pod.Unranked == report.OtherPodsUnknown, pod.Unranked == report.PriorityUnknown,
		pod.Basis == report.Estimated, pod.Stale:
		return "the usage or rank of " + pod.Metadata.Ref().String()
	case pod.PodDetail == nil:
		return ""
	case pod.Death != nil:
		return deathDoubt(pod.Death)
	case pod.Host != nil:
		return nodeDoubt(pod.Host)
	}
	return ""
}

func deathDoubt(death *report.Death) string {
	if death.Confidence != report.Certain {
		return "the cause of a death is " + string(death.Confidence)
	}
	return ""
}

func fitDoubt(fit *report.Fit) string {
	switch {
	case len(fit.NotModelled) > 0:
		return fit.NotModelled[0] + " is not modelled"
	case fit.Node != "" && (fit.Basis != report.Measured || fit.HeadroomBasis != report.Measured):
		return "the headroom of " + fit.Node
	}
	return ""
}

func sizeDoubt(size *report.Size) string {
	if size.Basis != report.Measured {
		return "they come from a formula, not from a node"
	}
	return ""
}
