package snapshot

import (
	"cmp"
	"time"
)

// PrometheusServer describes the Prometheus-compatible store that was asked.
type PrometheusServer struct {
	// Name is its Service, or its URL without any credential.
	Name string `json:"name,omitempty"`
	// Past is true when the whole snapshot was rebuilt from it. Kubelets' configurations, labels and priorities are then
	// those of the day on which that was done.
	Past bool `json:"past,omitzero"`
}

// IsPast reports whether the snapshot was rebuilt from a store.
func (s *Snapshot) IsPast() bool { return s.Prometheus != nil && s.Prometheus.Past }

// Sample is a working set at one time. Its zero value is no sample.
type Sample struct {
	Time  time.Time `json:"time"`
	Bytes int64     `json:"bytes"`
}

// Known reports whether there is a sample.
func (s Sample) Known() bool { return !s.Time.IsZero() }

// Series says what a figure in a store was made from.
type Series string

// The series, best first.
const (
	// OwnCgroup is the kubelet's figure for the very cgroup.
	OwnCgroup Series = "cgroup"
	// NodeExporter is a node's working set, rebuilt from /proc/meminfo.
	NodeExporter    Series = "node-exporter"
	SumOfPods       Series = "pods"
	SumOfContainers Series = "containers"
)

// SourcedSample is a sample from a store.
type SourcedSample struct {
	Sample
	Series Series `json:"series"`
}

// StoredNode is what a store has of a node.
type StoredNode struct {
	Usage SourcedSample `json:"usage,omitzero"`
	// Pods is the pods' cgroup or, in a Step, a sum in its place. PodsLimit is zero when it is unknown.
	Pods      SourcedSample `json:"pods,omitzero"`
	PodsLimit int64         `json:"podsLimit,omitzero"`
}

// StoredPod is what a store has of a pod.
type StoredPod struct {
	Usage      SourcedSample    `json:"usage,omitzero"`
	Containers []ContainerStats `json:"containers,omitempty"`
}

// plus returns a copy in which the pods use this much more memory.
func (n *StoredNode) plus(growth int64) *StoredNode {
	if n == nil {
		return nil
	}
	changed := *n
	for _, figure := range []*SourcedSample{&changed.Usage, &changed.Pods} {
		if figure.Known() {
			figure.Bytes += growth
		}
	}
	return &changed
}

// FillFromPresent gives a past node what no series has, from today's node of that name, which may be nil.
// A kubelet's configuration is taken only where the node's size shows no change in it.
func (n *Node) FillFromPresent(today *Node) {
	if today == nil || today.NameOnly {
		return
	}
	n.Labels = today.Labels
	n.OS = today.OS
	n.Kubeadm = today.Kubeadm
	n.KubeletVersion = cmp.Or(n.KubeletVersion, today.KubeletVersion)
	n.Cloud = cmp.Or(n.Cloud, today.Cloud)
	if n.Allocatable.Memory == 0 || n.Capacity.Memory != today.Capacity.Memory {
		return
	}
	if n.Allocatable.Memory == today.Allocatable.Memory && n.Capacity.Hugepages() == today.Capacity.Hugepages() {
		n.Config = today.Config
	}
}
