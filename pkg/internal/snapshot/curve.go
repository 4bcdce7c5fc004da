package snapshot

import (
	"cmp"
	"math"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// Observation is the usage that --observe sampled.
type Observation struct {
	From time.Time `json:"from"`
	// Interrupted is true if the user ended the observation early.
	Interrupted bool    `json:"interrupted,omitzero"`
	Curves      []Curve `json:"curves,omitempty"`
}

// Resource is something that a node can run out of.
type Resource string

// The resources that are kept in a snapshot file. A watch also samples inodes and PIDs.
const (
	MemoryResource Resource = "memory"
	DiskResource   Resource = "disk"
)

// Consumer is a pod, a part of a pod, or something on a node that is not a pod.
type Consumer struct {
	Node     string   `json:"node"`
	Resource Resource `json:"resource"`

	Namespace string `json:"namespace,omitempty"`
	Pod       string `json:"pod,omitempty"`
	Part
	// Cgroup is the cgroup of a system daemon. With no pod and no cgroup, the consumer is the rest of the node: the memory that no other
	// curve has, or all that is used of another resource.
	Cgroup string `json:"cgroup,omitempty"`
}

// Part is a container or a volume of a pod. The zero value is the whole pod.
type Part struct {
	Container string `json:"container,omitempty"`
	Volume    string `json:"volume,omitempty"`
}

// Ref returns the pod's namespace and name, which are empty for a consumer that is not a pod.
func (c Consumer) Ref() Ref { return Ref{Namespace: c.Namespace, Name: c.Pod} }

// Compare orders consumers by their names. A pod comes before its parts.
func (c Consumer) Compare(other Consumer) int {
	if c.Node != other.Node {
		return cmp.Compare(c.Node, other.Node)
	}
	return cmp.Or(cmp.Compare(c.Namespace, other.Namespace), cmp.Compare(c.Pod, other.Pod), cmp.Compare(c.Resource, other.Resource),
		cmp.Compare(c.Container, other.Container), cmp.Compare(c.Volume, other.Volume), cmp.Compare(c.Cgroup, other.Cgroup))
}

// Curve is what one consumer used over time.
type Curve struct {
	Consumer
	// Owner is the pod's workload, if the source knows it.
	Owner  Owner  `json:"owner,omitzero"`
	Series Series `json:"series,omitempty"`
	// Starts are the Unix times at which the pod was created or one of its containers restarted, as far as they are known.
	Starts []int64 `json:"starts,omitempty"`
	// Spans are oldest first, and do not overlap.
	Spans []Span `json:"spans"`
}

// IsPlausible reports whether the spans are in order, and have possible times and values.
func (c *Curve) IsPlausible() bool {
	var last int64
	for _, span := range c.Spans {
		if span.From < last || span.To <= last || span.To < span.From || span.To > math.MaxUint32 {
			return false
		}
		if span.Low < 0 || span.High < span.Low || span.High > units.MaxAmount {
			return false
		}
		last = span.To
	}
	return true
}

// Span is the lowest and the highest usage between two Unix times. For a single measurement, both times and both values are equal.
// The times are plain seconds because a watch keeps millions of spans.
type Span struct {
	From int64 `json:"from"`
	To   int64 `json:"to"`
	Low  int64 `json:"low"`
	High int64 `json:"high"`
}

// Measurement returns the span of a single measurement.
func Measurement(at time.Time, usage int64) Span {
	return Span{From: at.Unix(), To: at.Unix(), Low: usage, High: usage}
}

// Join returns the span that covers this span and a later one.
func (s Span) Join(later Span) Span {
	return Span{From: s.From, To: later.To, Low: min(s.Low, later.Low), High: max(s.High, later.High)}
}
