package nodeview

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// PodsUndumped is the note on a dump that lacks some pods, or all.
func PodsUndumped(failure *snapshot.Failure) message.Message {
	return message.Caveat("pods-not-dumped", "no rank or sum of requests is given, as "+message.DumpLacks(failure))
}

func nodesUndumped(failure *snapshot.Failure) message.Message {
	return message.Caveat("nodes-not-dumped", message.DumpLacks(failure))
}

// kubeletUndumped is the note on a Summary that a dump lacks. It names the node only if others have theirs.
func kubeletUndumped(f facts, failure *snapshot.Failure) message.Message {
	const id = "usage-not-dumped"
	const remedy = "; a support bundle with the nodeMetrics collector holds them, and so does 'kubectl headroom snapshot FILE'"
	if slices.ContainsFunc(f.snap.Nodes, func(node *snapshot.Node) bool { return node.Summary != nil }) {
		return message.Caveat(id, failure.Message+remedy).On(f.node.Name)
	}
	return message.Caveat(id, "headroom and ranks are measured from the kubelets' figures, which the dump lacks"+remedy)
}
