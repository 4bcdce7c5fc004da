package snapshot

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// The types in this file hold what Prometheus recorded over a period. They are never saved in a snapshot file.

// Interval is a period of time.
type Interval struct{ From, To time.Time }

// Near reports whether a time is in the interval, or no further from it than slack.
func (i Interval) Near(at time.Time, slack time.Duration) bool {
	return !at.Before(i.From.Add(-slack)) && !at.After(i.To.Add(slack))
}

// TerminationHistory is what Prometheus recorded about evictions, OOM kills and other pod terminations.
type TerminationHistory struct {
	Interval
	// Covered lists the periods for which Prometheus has samples of the cluster, oldest first.
	Covered []Interval
	// Resolution is the largest possible error in the times of Covered, Evictions and Pressures.
	Resolution time.Duration

	// These say whether Prometheus has the pod, pod reason and node condition series of kube-state-metrics, and the kubelets' eviction
	// counter. The reason series and the counter do not exist until a pod has been terminated.
	HasPods, HasReasons, HasConditions, HasCounter bool

	Terminations []PodTermination
	Evictions    []Eviction
	Pressures    []Pressure
}

// PodTermination is a pod's failure, or a container's OOM kill, as kube-state-metrics showed it.
type PodTermination struct {
	// Pod has only its name, UID, node and owner. The UID is empty if Prometheus drops that label.
	Pod *Pod
	// Reason comes from the pod's status or its DisruptionTarget condition, or is OOMKilled.
	Reason string
	// Time is when the termination first appears in the series. If that may be long after the termination, only NotBefore is set.
	Time, NotBefore time.Time
	// Ran is false for a pod that was never seen Running.
	Ran bool

	// These are set for an OOM kill. Limit is nil if Prometheus has no series for limits, and zero if the container had no limit.
	Container string
	Limit     *int64
	Kills     int32
}

// Eviction is one increase of a kubelet's eviction counter. The counter does not say which pod was evicted.
type Eviction struct {
	Node   string
	Signal Signal
	// Time is when the higher count first appears. If samples are missing just before Time, NotBefore is the start of that gap.
	Time, NotBefore time.Time
	// DeletedPods are the pods that were deleted from the node at about that time.
	// They are queried only if the pods with the reason Evicted are too few to explain the counter.
	DeletedPods []*Pod
}

// Pressure is a period in which a node's pressure condition was true.
type Pressure struct {
	Interval
	Node      string
	Condition corev1.NodeConditionType
}

// NodeHistory is the memory usage of some nodes over time.
type NodeHistory struct {
	Interval
	Step time.Duration
	// Steps has an entry for each step of each node, oldest first. It includes nodes that are gone.
	Steps map[string][]Step
}

// Step is a node's peak usage within one step of a range query.
// The node's highest samples have their exact times. All other samples have the time at which the step ends.
type Step struct {
	PrometheusNodeUsage
	End time.Time
	// Listed is true if the Node existed. Capacity and Allocatable are zero if Prometheus has no series for them.
	Listed                bool
	Capacity, Allocatable Resources
}

// Peak is the highest memory usage of a pod or a container. The UID is empty if the series has no such label.
type Peak struct {
	Ref
	// Container is empty for the whole pod.
	Container string
	UID       types.UID
	Bytes     int64
	// Mean is the average usage. It is read only for recommendations.
	Mean   int64
	Series Series
}
