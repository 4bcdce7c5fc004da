package snapshot

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// settledAfter is how long a pod has to have run for its kubelet's Summary to be sure to list it.
const settledAfter = time.Minute

// Verified returns the node itself, unless its Summary is another machine's, as when an address has been reused.
// It then returns a copy on which both reads have failed: /configz names no node, but it came the same way.
// pods are those that are active on the node.
func (s *Snapshot) Verified(n *Node, pods []*Pod) *Node {
	var doubt string
	switch {
	case n.Summary == nil:
		return n
	case n.Summary.OtherNode != "":
		doubt = "the Summary names node " + n.Summary.OtherNode
	case s.Failure(ReadPods) == nil && n.Summary.listsOnlyStrangers(pods):
		doubt = "the Summary lists pods, and none of this node's"
	default:
		return n
	}
	verified := *n
	verified.Summary = nil
	verified.Config = nil
	verified.Failures = []Failure{
		{Read: ReadConfigz, Cause: WrongNode, Message: doubt},
		{Read: ReadSummary, Cause: WrongNode, Message: doubt},
	}
	return &verified
}

// listsOnlyStrangers is false where the pods have all just been replaced, as the Summary may then be a little behind.
func (s *Summary) listsOnlyStrangers(pods []*Pod) bool {
	if len(s.Pods) == 0 || s.Node == nil {
		return false
	}
	settled := func(pod *Pod) bool {
		running := pod.Phase == corev1.PodRunning && !pod.Idle() && !pod.Terminating()
		return running && !pod.Started.IsZero() && s.Node.Time.Sub(pod.Started) > settledAfter
	}
	return slices.ContainsFunc(pods, settled) && !slices.ContainsFunc(pods, s.Lists)
}

// Lists reports whether the Summary has statistics for the pod.
func (s *Summary) Lists(pod *Pod) bool {
	uid := pod.KubeletUID()
	return slices.ContainsFunc(s.Pods, func(stats PodStats) bool { return stats.UID == uid })
}
