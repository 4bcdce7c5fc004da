package snapshot

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// The changes here each return a copy, which shares with the original all that stays the same.
// Only memory moves with a pod: the node's disks and PIDs stay as they were.
// Nothing is edited in place, as replicas share their containers, labels and volumes.

// With returns the snapshot with one more pod, which runs on its node with this working set.
// That is all anonymous, and stops at what the node has left, as no kubelet could report more.
// The pod takes the place of any namesake, and must have a UID of its own.
func (s *Snapshot) With(pod *Pod, workingSet int64) *Snapshot {
	changed := s.Without(pod.Ref())
	added := *pod
	added.Metrics = nil
	added.Stored = nil
	if node := changed.Node(pod.Node); node != nil && pod.Active() {
		added.Phase = corev1.PodRunning
		workingSet = min(workingSet, node.memoryLeft())
		if node.Metrics != nil {
			added.Metrics = &Metrics{Time: node.Metrics.Time, WorkingSet: workingSet}
		}
		if node.Stored != nil {
			added.Stored = &StoredPod{Usage: SourcedSample{Sample: Sample{Time: s.TakenAt, Bytes: workingSet}, Series: OwnCgroup}}
		}
		changed.replaceNode(node.withPod(&added, workingSet))
	}
	place, _ := slices.BinarySearchFunc(changed.Pods, &added, ComparePods)
	changed.Pods = slices.Insert(changed.Pods, place, &added)
	return changed
}

// Without returns the snapshot without a pod, whose memory goes back to its node.
func (s *Snapshot) Without(ref Ref) *Snapshot {
	changed := s.copy()
	place, found := s.placeOf(ref)
	if !found {
		return changed
	}
	pod := s.Pods[place]
	changed.Pods = slices.Delete(changed.Pods, place, place+1)
	if node := s.Node(pod.Node); node != nil && pod.Active() {
		changed.replaceNode(node.withoutPod(pod))
	}
	return changed
}

// Resized returns the snapshot with one container of a pod running under other requests and
// limits, as it would after a rollout. Its usage stays as it is. With no such pod or container, nothing changes.
func (s *Snapshot) Resized(ref Ref, container string, to Requirements) *Snapshot {
	changed := s.copy()
	place, found := s.placeOf(ref)
	if !found {
		return changed
	}
	pod := *s.Pods[place]
	pod.Containers = slices.Clone(pod.Containers)
	for i := range pod.Containers {
		if c := &pod.Containers[i]; c.Name == container {
			c.Requests, c.Limits = to.Requests, to.Limits
			c.Allocated, c.Applied = nil, nil
			// v1.SetDefaults_Pod
			c.Requests.CPU = cmp.Or(c.Requests.CPU, c.Limits.CPU)
			c.Requests.Memory = cmp.Or(c.Requests.Memory, c.Limits.Memory)
		}
	}
	pod.Conditions = slices.DeleteFunc(slices.Clone(pod.Conditions), func(c Condition) bool {
		return c.Type == string(corev1.PodResizePending) || c.Type == string(corev1.PodResizeInProgress)
	})
	pod.PodLevelAllocated = nil
	pod.QOS = pod.ComputeQOS()
	changed.Pods[place] = &pod
	return changed
}

// copy has lists of nodes and pods of its own, and shares their entries.
func (s *Snapshot) copy() *Snapshot {
	copied := *s
	copied.Nodes = slices.Clone(s.Nodes)
	copied.Pods = slices.Clone(s.Pods)
	return &copied
}

func (s *Snapshot) placeOf(ref Ref) (int, bool) {
	return slices.BinarySearchFunc(s.Pods, &Pod{Namespace: ref.Namespace, Name: ref.Name}, ComparePods)
}

func (s *Snapshot) replaceNode(node *Node) {
	s.Nodes[slices.Index(s.Nodes, s.Node(node.Name))] = node
}

func (n *Node) memoryLeft() int64 {
	used := ptr.Deref(n.Metrics, Metrics{}).WorkingSet
	if n.Stored != nil {
		used = max(used, n.Stored.Usage.Bytes)
	}
	if n.Summary.Usable(n) {
		used = *n.Summary.Node.WorkingSet
	}
	return max(cmp.Or(n.Capacity.Memory, units.Most)-used, 1)
}

func (n *Node) withPod(pod *Pod, workingSet int64) *Node {
	changed := *n
	changed.Metrics = n.Metrics.plus(workingSet)
	changed.Stored = n.Stored.plus(workingSet)
	if n.Summary != nil {
		stats := PodStats{UID: pod.KubeletUID(), WorkingSet: &workingSet, RSS: workingSet}
		changed.Summary = n.Summary.plus(workingSet, workingSet)
		changed.Summary.Pods = append(changed.Summary.Pods, stats)
	}
	return &changed
}

// withoutPod takes from each source what that source had for the pod.
func (n *Node) withoutPod(pod *Pod) *Node {
	changed := *n
	if pod.Metrics != nil {
		changed.Metrics = n.Metrics.plus(-pod.Metrics.WorkingSet)
	}
	if pod.Stored != nil {
		changed.Stored = n.Stored.plus(-pod.Stored.Usage.Bytes)
	}
	if n.Summary == nil {
		return &changed
	}
	i := slices.IndexFunc(n.Summary.Pods, func(stats PodStats) bool { return stats.UID == pod.KubeletUID() })
	if i >= 0 {
		stats := &n.Summary.Pods[i]
		changed.Summary = n.Summary.plus(-ptr.Deref(stats.WorkingSet, 0), -stats.RSS)
		changed.Summary.Swap.Used -= stats.Swapped
		changed.Summary.Swap.Free += stats.Swapped
		changed.Summary.Pods = slices.Delete(changed.Summary.Pods, i, i+1)
	}
	return &changed
}

// plus returns a copy, with a list of pods of its own, in which the pods use this much more memory.
func (s *Summary) plus(growth, anonymous int64) *Summary {
	changed := *s
	changed.Pods = slices.Clone(s.Pods)
	changed.Node = s.Node.plus(growth, anonymous)
	changed.PodsCgroup = s.PodsCgroup.plus(growth, anonymous)
	changed.Commit = s.Commit.plus(growth, anonymous)
	return &changed
}

func (m *Memory) plus(growth, anonymous int64) *Memory {
	if m == nil {
		return nil
	}
	changed := *m
	changed.Available = shifted(m.Available, -growth)
	changed.WorkingSet = shifted(m.WorkingSet, growth)
	changed.Usage = shifted(m.Usage, growth)
	if m.RSS > 0 {
		changed.RSS = max(m.RSS+anonymous, 0)
	}
	return &changed
}

func (m *Metrics) plus(growth int64) *Metrics {
	if m == nil {
		return nil
	}
	return &Metrics{Time: m.Time, WorkingSet: m.WorkingSet + growth}
}

// shifted leaves an unknown figure unknown.
func shifted(figure *int64, by int64) *int64 {
	if figure == nil {
		return nil
	}
	return new(*figure + by)
}
