package snapshot

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// Resources is a compact corev1.ResourceList: millicores for CPU, whole units for the rest.
type Resources struct {
	CPU     int64                         `json:"cpu,omitzero"`
	Memory  int64                         `json:"memory,omitzero"`
	Storage int64                         `json:"ephemeralStorage,omitzero"`
	Other   map[corev1.ResourceName]int64 `json:"other,omitempty"`
}

// Requirements are the requests and limits of a container or of a whole pod.
type Requirements struct {
	Requests Resources `json:"requests,omitzero"`
	Limits   Resources `json:"limits,omitzero"`
}

// NewResources converts a resource list. Zero entries are dropped.
func NewResources(list corev1.ResourceList) Resources {
	var r Resources
	for name, quantity := range list {
		switch name {
		case corev1.ResourceCPU:
			r.CPU = units.Millis(quantity)
		case corev1.ResourceMemory:
			r.Memory = units.Value(quantity)
		case corev1.ResourceEphemeralStorage:
			r.Storage = units.Value(quantity)
		default:
			if quantity.IsZero() {
				continue
			}
			if r.Other == nil {
				r.Other = map[corev1.ResourceName]int64{}
			}
			r.Other[name] = units.Value(quantity)
		}
	}
	return r
}

func newRequirements(r corev1.ResourceRequirements) Requirements {
	return Requirements{Requests: NewResources(r.Requests), Limits: NewResources(r.Limits)}
}

// Get returns the amount of one resource.
func (r Resources) Get(name corev1.ResourceName) int64 {
	switch name {
	case corev1.ResourceCPU:
		return r.CPU
	case corev1.ResourceMemory:
		return r.Memory
	case corev1.ResourceEphemeralStorage:
		return r.Storage
	}
	return r.Other[name]
}

// Hugepages returns the bytes of hugepages of every size.
func (r Resources) Hugepages() (total int64) {
	for name, amount := range r.Other {
		if strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix) {
			total += amount
		}
	}
	return total
}
