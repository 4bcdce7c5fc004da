package snapshot

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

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
		if name == corev1.ResourceCPU {
			r.CPU = units.Millis(quantity)
		} else {
			r.Set(name, units.Value(quantity))
		}
	}
	return r
}

func newRequirements(r corev1.ResourceRequirements) Requirements {
	return Requirements{Requests: NewResources(r.Requests), Limits: NewResources(r.Limits)}
}

// List is the reverse of NewResources.
func (r Resources) List() corev1.ResourceList {
	list := corev1.ResourceList{}
	for _, name := range r.Names() {
		list[name] = *resource.NewQuantity(r.Get(name), resource.BinarySI)
	}
	if r.CPU > 0 {
		list[corev1.ResourceCPU] = *resource.NewMilliQuantity(r.CPU, resource.DecimalSI)
	}
	return list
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

// Set sets the amount of one resource.
func (r *Resources) Set(name corev1.ResourceName, amount int64) {
	switch {
	case name == corev1.ResourceCPU:
		r.CPU = amount
	case name == corev1.ResourceMemory:
		r.Memory = amount
	case name == corev1.ResourceEphemeralStorage:
		r.Storage = amount
	case r.Other != nil && (amount != 0 || r.Other[name] != 0):
		r.Other[name] = amount
	case amount != 0:
		r.Other = map[corev1.ResourceName]int64{name: amount}
	}
}

// Plus returns r with other added (sign 1) or taken away (sign -1), and leaves r as it is.
func (r Resources) Plus(other Resources, sign int64) Resources {
	r.CPU, r.Memory, r.Storage = r.CPU+sign*other.CPU, r.Memory+sign*other.Memory, r.Storage+sign*other.Storage
	if len(other.Other) > 0 {
		r.Other = maps.Clone(r.Other)
		for name, amount := range other.Other {
			r.Set(name, r.Other[name]+sign*amount)
		}
	}
	return r
}

// Names returns the names of the resources whose amount is above zero.
func (r Resources) Names() []corev1.ResourceName {
	names := []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage}
	names = append(names, slices.Sorted(maps.Keys(r.Other))...)
	return slices.DeleteFunc(names, func(name corev1.ResourceName) bool { return r.Get(name) <= 0 })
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
