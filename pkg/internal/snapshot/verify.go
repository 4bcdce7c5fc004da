package snapshot

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// summaryDelay is how long a pod must have run before we can be sure that the kubelet's Summary lists it.
const summaryDelay = time.Minute

// Verified checks that a node's Summary came from that node. It can come from another machine if an IP address was reused.
// If the check passes, Verified returns n. Otherwise it returns a copy in which the Summary and /configz are marked as failed: /configz
// contains no node name, but it came from the same address. pods are the active pods on the node.
func (s *Snapshot) Verified(n *Node, pods []*Pod) *Node {
	var mismatch string
	switch {
	case n.Summary == nil:
		return n
	case n.Summary.OtherNode != "":
		mismatch = "the kubelet's statistics are for node " + n.Summary.OtherNode
	case s.Failure(ReadPods) == nil && n.Summary.listsOnlyOtherPods(pods):
		mismatch = "the kubelet's statistics list none of this node's pods"
	default:
		return n
	}
	verified := *n
	verified.Summary = nil
	verified.Config = nil
	verified.Failures = []Failure{
		{Read: ReadConfigz, Cause: WrongNode, Message: mismatch},
		{Read: ReadSummary, Cause: WrongNode, Message: mismatch},
	}
	return &verified
}

// listsOnlyOtherPods reports whether the Summary lists pods, but none of the given pods.
// It returns false if all the given pods started recently, because the Summary can be slightly out of date.
func (s *Summary) listsOnlyOtherPods(pods []*Pod) bool {
	if len(s.Pods) == 0 || s.Node == nil {
		return false
	}
	shouldBeListed := func(pod *Pod) bool {
		running := pod.Phase == corev1.PodRunning && !pod.Idle() && !pod.Terminating()
		return running && !pod.Started.IsZero() && s.Node.Time.Sub(pod.Started) > summaryDelay
	}
	return slices.ContainsFunc(pods, shouldBeListed) && !slices.ContainsFunc(pods, s.Lists)
}

// Lists reports whether the Summary has statistics for the pod.
func (s *Summary) Lists(pod *Pod) bool {
	uid := pod.KubeletUID()
	return slices.ContainsFunc(s.Pods, func(stats PodStats) bool { return stats.UID == uid })
}
