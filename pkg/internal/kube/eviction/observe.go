package eviction

import "github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"

// Observation is the level of one signal. Percentages apply to its Capacity.
type Observation struct {
	Available, Capacity int64
}

// Observations holds the signals that could be observed. A missing signal is not a zero.
type Observations map[Signal]Observation

// Observe mirrors makeSignalObservations.
func Observe(summary *snapshot.Summary, node *snapshot.Node, rules Rules) Observations {
	seen := Observations{}
	memory := func(signal Signal, m *snapshot.Memory) {
		if m != nil && m.Available != nil && m.WorkingSet != nil {
			seen[signal] = Observation{*m.Available, *m.Available + *m.WorkingSet}
		}
	}
	if !rules.CommitMemory {
		memory(MemoryAvailable, summary.Node)
	} else if m := summary.Commit; m != nil && m.Available != nil && m.Usage != nil {
		seen[MemoryAvailable] = Observation{*m.Available, *m.Available + *m.Usage}
	}
	// On Windows this value is computed from the pods' limits, and says nothing about the node.
	if !node.Windows() {
		memory(AllocatableMemoryAvailable, summary.PodsCgroup)
	}

	filesystem := func(bytes, inodes Signal, fs *snapshot.Filesystem) {
		if fs != nil && fs.Available != nil && fs.Capacity != nil && *fs.Capacity > 0 {
			seen[bytes] = Observation{*fs.Available, *fs.Capacity}
		}
		if fs != nil && fs.InodesFree != nil && fs.Inodes != nil && *fs.Inodes > 0 {
			seen[inodes] = Observation{*fs.InodesFree, *fs.Inodes}
		}
	}
	filesystem(NodeFSAvailable, NodeFSInodesFree, summary.NodeFS)
	filesystem(ImageFSAvailable, ImageFSInodesFree, summary.ImageFS)
	// In the other layouts, containerfs is the same filesystem as nodefs or imagefs.
	if LayoutOf(summary) == DedicatedContainerFS {
		filesystem(ContainerFSAvailable, ContainerFSInodesFree, summary.ContainerFS)
	}

	if pids := summary.PIDs; pids != nil {
		seen[PIDAvailable] = Observation{pids.Max - pids.Running, pids.Max}
	}
	return seen
}

// ObserveWorkingSet derives memory.available from a node's working set, which is all that
// metrics-server gives. That cannot be done for Windows' commit memory.
func ObserveWorkingSet(workingSet int64, node *snapshot.Node, rules Rules) (Observation, bool) {
	available := node.Capacity.Memory - workingSet
	if rules.HugepagesUnavailable {
		available = max(available-node.Capacity.Hugepages(), 0) // stats.adjustForHugePages
	}
	return Observation{available, available + workingSet}, !rules.CommitMemory
}

// Margin is the distance from a signal to one of its thresholds.
type Margin struct {
	// Headroom is negative once the threshold is met; at exactly zero it is not (thresholdsMet).
	Headroom int64
	// MinReclaim is how far past the threshold the kubelet frees, once it has started.
	MinReclaim int64
}

// Margin measures a threshold against an observation of its signal.
func (t Threshold) Margin(seen Observation) Margin {
	return Margin{Headroom: seen.Available - t.Value.Of(seen.Capacity), MinReclaim: t.MinReclaim.Of(seen.Capacity)}
}
