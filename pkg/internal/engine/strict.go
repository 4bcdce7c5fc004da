package engine

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/coverage"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// strictCheck fails on any note but a remark, and on any value in the report that is estimated or unknown.
func strictCheck(document report.Document) coverage.Check {
	notes, inexact := inexactIn(document)
	if slices.ContainsFunc(notes, func(note report.Note) bool { return !note.Remark }) {
		inexact = message.InexactByNote()
	}
	return coverage.Check{Flag: "--strict", Found: inexact}
}

// inexactIn returns a report's notes, and a message about its first value that is not measured.
func inexactIn(document report.Document) ([]report.Note, message.Message) {
	switch r := document.(type) {
	case *report.NodeList:
		return r.Notes, firstOf(r.Items, inexactInNode)
	case *report.Node:
		return r.Notes, inexactInNode(r)
	case *report.PodList:
		return r.Notes, firstOf(r.Items, inexactInPod)
	case *report.Pod:
		return r.Notes, inexactInPod(r)
	case *report.DeathList:
		return r.Notes, firstOf(r.Items, inexactInTermination)
	case *report.Plan:
		return r.Notes, firstOf(r.Items, inexactInChange)
	case *report.FitList:
		return r.Notes, firstOf(r.Items, inexactInFit)
	case *report.SizeList:
		return r.Notes, firstOf(r.Items, inexactInSize)
	case *report.ContainerList:
		return r.Notes, message.Message{}
	case *report.FindingList:
		return r.Notes, message.Message{}
	case *report.OutageList:
		return r.Notes, message.Message{}
	case *report.ScenarioList:
		return r.Notes, message.Message{}
	case *Capture:
		return r.Notes, message.Message{}
	}
	// A new kind of report fails until it is listed above.
	return nil, message.InexactByNote()
}

func firstOf[Item any](items []Item, inexact func(*Item) message.Message) message.Message {
	for i := range items {
		if found := inexact(&items[i]); !found.IsZero() {
			return found
		}
	}
	return message.Message{}
}

func inexactInNode(node *report.Node) message.Message {
	name, aboutMemory := node.Metadata.Name, node.Resource == string(eviction.Memory)
	switch {
	case node.NotApplicable != "":
		return message.Message{}
	case node.History != nil:
		return message.InexactLowest(name)
	case node.Basis != report.Measured || node.Stale:
		return message.InexactHeadroom(name)
	case aboutMemory && (node.Focus().NoThreshold || node.OOMComesFirst != ""):
		return message.InexactOOM(name)
	}
	// In an answer about memory, the node's state covers every resource.
	for _, signal := range node.Signals {
		if (aboutMemory || signal.Resource == node.Resource) && signal.Headroom == nil {
			return message.InexactSignal(signal.Name, name)
		}
	}
	for _, gauge := range node.Resources {
		// Only the disk must be known. Some systems count no inodes or PIDs, and have no threshold on them.
		if aboutMemory && gauge.Name == string(eviction.Disk) && gauge.State == report.Unknown {
			return message.InexactDisk(name)
		}
	}
	return firstOf(node.Queue, inexactInPod)
}

func inexactInPod(pod *report.Pod) message.Message {
	switch {
	case pod.Unranked == report.NoUsage, pod.Unranked == report.OtherPodsUnknown, pod.Unranked == report.PriorityUnknown,
		pod.Basis == report.Estimated, pod.Stale:
		return message.InexactPod(pod.Metadata.Ref())
	case pod.PodDetail != nil && pod.Death != nil:
		return inexactInTermination(pod.Death)
	case pod.PodDetail != nil && pod.Host != nil:
		return inexactInNode(pod.Host)
	}
	return message.Message{}
}

func inexactInTermination(t *report.Death) message.Message {
	if t.Confidence != report.Certain {
		return message.InexactCause(string(t.Confidence))
	}
	return message.Message{}
}

func inexactInChange(change *report.Change) message.Message {
	if change.Basis != report.Measured || change.Unproved != nil {
		return message.InexactChange(change.Metadata.Name)
	}
	return message.Message{}
}

func inexactInFit(fit *report.Fit) message.Message {
	switch {
	case len(fit.NotModelled) > 0:
		return message.InexactSimulation(fit.Metadata.Ref())
	case fit.Node != "" && (fit.Basis != report.Measured || fit.HeadroomBasis != report.Measured):
		return message.InexactHeadroom(fit.Node)
	}
	return message.Message{}
}

func inexactInSize(size *report.Size) message.Message {
	if size.Basis != report.Measured {
		return message.InexactSize()
	}
	return message.Message{}
}
