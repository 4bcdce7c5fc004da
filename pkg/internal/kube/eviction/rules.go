package eviction

import (
	"math"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Rules says which of the rules that have changed between releases one kubelet follows.
type Rules struct {
	// SidecarsAddUp: a sidecar's request adds to the pod's. Before, it counted as a plain init container.
	SidecarsAddUp bool
	// SidecarsBlamed: an eviction message names a sidecar that is over its request. Before, it named no init container.
	SidecarsBlamed bool
	// PodLevelResources: spec.resources replaces the containers' requests.
	PodLevelResources bool
	// AllocatedRequests: a pod that is being resized is ranked by what it was granted, not by its spec.
	AllocatedRequests bool
	// AllocatedPodLevel: the same holds for a resize of spec.resources.
	AllocatedPodLevel bool
	// SidecarStorageLimits: a sidecar that passes its ephemeral-storage limit has its pod evicted.
	SidecarStorageLimits bool
	// PodLevelOOMShare: a pod-level request lowers the containers' oom_score_adj.
	PodLevelOOMShare bool
	// SidecarsOutliveApps: a sidecar's oom_score_adj is no higher than that of its pod's containers.
	SidecarsOutliveApps bool
	// CommitMemory: memory.available is Windows' commit limit less its commit charge.
	CommitMemory bool
	// HugepagesUnavailable: memory.available leaves out the hugepages, which used to count as free.
	HugepagesUnavailable bool
	// SwapShares: under LimitedSwap, a Burstable container gets a share of the node's swap.
	SwapShares bool
}

// RulesFor follows a node's kubelet version and feature gates. Where the node's version is
// unknown it takes the API server's, and failing that the newest rules.
func RulesFor(node *snapshot.Node, serverVersion string) Rules {
	minor := minorOf(node.KubeletVersion, serverVersion)
	gate := func(name snapshot.FeatureGate, since, onFrom uint) bool {
		if node.Config != nil {
			if on, set := node.Config.FeatureGates[name]; set {
				return on && minor >= since
			}
		}
		return minor >= onFrom
	}
	return Rules{
		SidecarsAddUp:        minor >= 34,
		SidecarsBlamed:       minor >= 32,
		PodLevelResources:    gate("PodLevelResources", 34, 34),
		AllocatedRequests:    gate("InPlacePodVerticalScaling", 32, 33),
		AllocatedPodLevel:    gate("InPlacePodLevelResourcesVerticalScaling", 36, 36),
		SidecarStorageLimits: minor >= 37,
		PodLevelOOMShare:     gate("PodLevelResources", 32, 34),
		SidecarsOutliveApps:  minor >= 32,
		CommitMemory:         node.Windows() && minor >= 31,
		HugepagesUnavailable: gate("HugepageAwareEviction", 37, 37),
		SwapShares:           gate("NodeSwap", 28, 30),
	}
}

func minorOf(versions ...string) uint {
	for _, text := range versions {
		if v, err := version.ParseGeneric(text); err == nil && v.Major() == 1 {
			return v.Minor()
		}
	}
	return math.MaxUint
}
