package snapshot

import (
	"cmp"
	"time"
)

// PrometheusServer describes the Prometheus-compatible server that was queried.
type PrometheusServer struct {
	// Name is the server's Service, or its URL without credentials.
	Name string `json:"name,omitempty"`
	// Past is true if the whole snapshot was rebuilt from Prometheus for a past time.
	// Kubelet configurations, labels and priorities then come from the cluster as it was when the snapshot was rebuilt.
	Past bool `json:"past,omitzero"`
}

// IsPast reports whether the snapshot was rebuilt from Prometheus for a past time.
func (s *Snapshot) IsPast() bool { return s.Prometheus != nil && s.Prometheus.Past }

// Sample is a working set at one time. Its zero value is no sample.
type Sample struct {
	Time  time.Time `json:"time"`
	Bytes int64     `json:"bytes"`
}

// Known reports whether there is a sample.
func (s Sample) Known() bool { return !s.Time.IsZero() }

// Series says from which Prometheus series a value was computed.
type Series string

// The series, from the most accurate to the least.
const (
	// OwnCgroup is the kubelet's own value for the cgroup of that node or pod.
	OwnCgroup Series = "cgroup"
	// NodeExporter is a node's working set, rebuilt from /proc/meminfo.
	NodeExporter    Series = "node-exporter"
	SumOfPods       Series = "pods"
	SumOfContainers Series = "containers"
)

// SourcedSample is a sample from Prometheus, with the series that it came from.
type SourcedSample struct {
	Sample
	Series Series `json:"series"`
}

// PrometheusNodeUsage is a node's memory usage according to Prometheus.
type PrometheusNodeUsage struct {
	Usage SourcedSample `json:"usage,omitzero"`
	// Pods is the usage of the pods cgroup. In a Step it can be a sum of pods or containers instead. PodsLimit is zero if unknown.
	Pods      SourcedSample `json:"pods,omitzero"`
	PodsLimit int64         `json:"podsLimit,omitzero"`
}

// PrometheusPodUsage is a pod's memory usage according to Prometheus.
type PrometheusPodUsage struct {
	Usage      SourcedSample    `json:"usage,omitzero"`
	Containers []ContainerStats `json:"containers,omitempty"`
}

// FillFromPresent completes a node that was rebuilt from Prometheus with fields of the current node of the same name, which may be nil.
// The kubelet configuration is copied only if capacity and allocatable are unchanged, which suggests that it is still the same.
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
