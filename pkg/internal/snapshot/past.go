package snapshot

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// The types here hold what a store has on a stretch of time. None of them is saved.

// Interval is a stretch of time.
type Interval struct{ From, To time.Time }

// Near reports whether a time is in the interval, or no further from it than slack.
func (i Interval) Near(at time.Time, slack time.Duration) bool {
	return !at.Before(i.From.Add(-slack)) && !at.After(i.To.Add(slack))
}

// TerminationHistory is what a store remembers of deaths.
type TerminationHistory struct {
	Interval
	// Covered is when the store has samples of the cluster, oldest first.
	Covered []Interval
	// Resolution is how far off the times of Covered, Evictions and Pressures can be.
	Resolution time.Duration

	// These say whether the store keeps kube-state-metrics' pods, their reasons, the nodes' conditions and the kubelets' counter.
	// A store has no reason and no counter until some pod has died.
	HasPods, HasReasons, HasConditions, HasCounter bool

	Ends      []PodEnd
	Evictions []Eviction
	Pressures []Pressure
}

// PodEnd is a pod's failure, or a container's OOM kill, as kube-state-metrics showed it.
type PodEnd struct {
	// Pod has only its name, UID, node and owner. The UID is empty in a store that drops it.
	Pod *Pod
	// Reason is that of the pod's status or of its DisruptionTarget condition, or else OOMKilled.
	Reason string
	// Time is when it was first seen. Where that may be much later than the end, only NotBefore is set.
	Time, NotBefore time.Time
	// Ran is false for a pod that was never seen Running.
	Ran bool

	// These are given for an OOM kill. Limit is nil when the store keeps no limits, and zero when there was none.
	Container string
	Limit     *int64
	Kills     int32
}

// Eviction is one rise of a kubelet's count of evictions, which names no pod.
type Eviction struct {
	Node   string
	Signal Signal
	// Time is when the count was first seen higher. NotBefore is set if that was after a gap, and is the start of the gap.
	Time, NotBefore time.Time
	// Vanished are the pods that were deleted from the node about then. They are looked up only where too few read Evicted.
	Vanished []*Pod
}

// Pressure is a stretch for which a node's pressure condition was on.
type Pressure struct {
	Interval
	Node      string
	Condition corev1.NodeConditionType
}

// NodeHistory is how full some nodes were over time.
type NodeHistory struct {
	Interval
	Step time.Duration
	// Steps has an entry for each step of each node, oldest first. It includes nodes that are gone.
	Steps map[string][]Step
}

// Step is the most that a node used within one step. A node's highest figures have their own times, and the others the step's end.
type Step struct {
	StoredNode
	End time.Time
	// Listed is true when the Node existed. Its sizes are zero where the store lacks them.
	Listed                bool
	Capacity, Allocatable Resources
}

// Peak is the most that a pod used. The UID is empty when the series has none.
type Peak struct {
	Ref
	// Container is empty for the whole pod.
	Container string
	UID       types.UID
	Bytes     int64
	Series    Series
}

// Curve is what one pod or daemon used over time, oldest first.
type Curve struct {
	// Ref has no namespace for a daemon, whose name is its cgroup.
	Ref
	Series  Series
	Samples []Sample
}

// UsageHistory is who used a node's memory in the day before a death, and just after it.
type UsageHistory struct {
	Node          Curve
	Pods, Daemons []Curve
}

// ContainerCurve is what one container used over time, oldest first.
type ContainerCurve struct {
	Ref
	Container string
	Samples   []Sample
}
