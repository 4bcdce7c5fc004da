// Package eviction holds the kubelet's eviction rules, in the kubelet's vocabulary.
// Upstream names in comments are in k8s.io/kubernetes/pkg/kubelet/eviction unless a package is given.
package eviction

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Signal is something that the kubelet watches.
type Signal = snapshot.Signal

// The signals of api/types.go.
const (
	MemoryAvailable            Signal = "memory.available"
	AllocatableMemoryAvailable Signal = "allocatableMemory.available"
	NodeFSAvailable            Signal = "nodefs.available"
	ImageFSAvailable           Signal = "imagefs.available"
	ContainerFSAvailable       Signal = "containerfs.available"
	NodeFSInodesFree           Signal = "nodefs.inodesFree"
	ImageFSInodesFree          Signal = "imagefs.inodesFree"
	ContainerFSInodesFree      Signal = "containerfs.inodesFree"
	PIDAvailable               Signal = "pid.available"
)

// Resource is what a group of signals measures.
type Resource string

// The resources that a node can run short of.
const (
	Memory Resource = "memory"
	Disk   Resource = "disk"
	Inodes Resource = "inodes"
	PIDs   Resource = "pids"
)

// Resources returns every resource, memory first.
func Resources() []Resource { return []Resource{Memory, Disk, Inodes, PIDs} }

// Signals returns the signals that take a threshold, in the order in which they are shown. It
// leaves out containerfs, whose own settings the kubelet ignores: see Policy.ThresholdsOn.
func Signals() []Signal {
	return []Signal{
		MemoryAvailable, AllocatableMemoryAvailable,
		NodeFSAvailable, ImageFSAvailable,
		NodeFSInodesFree, ImageFSInodesFree,
		PIDAvailable,
	}
}

// ResourceOf mirrors signalToResource. It returns "" for an unknown signal.
func ResourceOf(signal Signal) Resource {
	switch signal {
	case MemoryAvailable, AllocatableMemoryAvailable:
		return Memory
	case NodeFSAvailable, ImageFSAvailable, ContainerFSAvailable:
		return Disk
	case NodeFSInodesFree, ImageFSInodesFree, ContainerFSInodesFree:
		return Inodes
	case PIDAvailable:
		return PIDs
	}
	return ""
}

// MainSignal returns the signal that must be observed for the resource to have a known state.
func (r Resource) MainSignal() Signal {
	switch r {
	case Disk:
		return NodeFSAvailable
	case Inodes:
		return NodeFSInodesFree
	case PIDs:
		return PIDAvailable
	}
	return MemoryAvailable
}

// Counted is true for inodes and PIDs. They are not measured in bytes, and pods cannot request them.
func (r Resource) Counted() bool { return r == Inodes || r == PIDs }

// Condition mirrors signalToNodeCondition.
func (r Resource) Condition() corev1.NodeConditionType {
	switch r {
	case Disk, Inodes:
		return corev1.NodeDiskPressure
	case PIDs:
		return corev1.NodePIDPressure
	}
	return corev1.NodeMemoryPressure
}
