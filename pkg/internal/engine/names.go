package engine

import (
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Names lists what an answer was chosen from, so that a terminal can shorten a name without making it ambiguous.
type Names struct {
	Nodes []string
	// AllNodes is true if Nodes has every node of the cluster.
	AllNodes bool
	Pods     []report.Ref
}

func namesIn(snap *snapshot.Snapshot, allNodes bool, terminated []termination.Termination) Names {
	names := Names{
		Nodes:    snap.NodeNames(),
		AllNodes: (allNodes || snap.Access.Replay) && snap.Coverage(snapshot.ReadNodes) == snapshot.Complete,
		Pods:     make([]report.Ref, 0, len(terminated)+len(snap.Pods)),
	}
	for i := range terminated {
		names.Pods = append(names.Pods, terminated[i].Metadata.Ref())
	}
	for _, pod := range snap.Pods {
		names.Pods = append(names.Pods, report.Ref(pod.Ref()))
		if pod.Node != "" && snap.Node(pod.Node) == nil {
			names.Nodes = append(names.Nodes, pod.Node)
		}
	}
	return names
}

func narrows(selector labels.Selector) bool { return selector != nil && !selector.Empty() }

func asksForAllNodes(request source.Request) bool {
	somePods := request.Pods != nil && (request.Pods.Namespace != "" || narrows(request.Pods.Selector))
	return request.Node == "" && request.Near == nil && !narrows(request.NodeSelector) && !somePods
}
