package eviction

import (
	"math"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Rules describes one kubelet's behaviour in the areas that differ between Kubernetes releases.
type Rules struct {
	// SidecarsAddUp: a sidecar's request adds to the pod's. Before, it counted as a plain init container.
	SidecarsAddUp bool
	// SidecarsNamedInMessage: an eviction message names a sidecar that is over its request. Before, it named no init container.
	SidecarsNamedInMessage bool
	// PodLevelResources: spec.resources replaces the containers' requests.
	PodLevelResources bool
	// AllocatedRequests: a pod that is being resized is ranked by its allocated requests, not by its spec.
	AllocatedRequests bool
	// AllocatedPodLevel: a pod whose spec.resources is being resized is ranked by its allocated pod-level requests.
	AllocatedPodLevel bool
	// SidecarStorageLimits: a pod is evicted if a sidecar exceeds its ephemeral-storage limit.
	SidecarStorageLimits bool
	// PodLevelOOMShare: a pod-level request lowers the containers' oom_score_adj.
	PodLevelOOMShare bool
	// SidecarsOutliveApps: a sidecar's oom_score_adj is no higher than that of its pod's containers.
	SidecarsOutliveApps bool
	// CommitMemory: memory.available is Windows' commit limit minus its commit charge.
	CommitMemory bool
	// HugepagesUnavailable: memory.available leaves out the hugepages, which used to count as free.
	HugepagesUnavailable bool
	// SwapShares: under LimitedSwap, a Burstable container gets a share of the node's swap.
	SwapShares bool
}

// RulesFor returns the rules for a node's kubelet version and feature gates.
// If that version is unknown, it uses the API server's version. If both are unknown, it returns the newest rules.
func RulesFor(node *snapshot.Node, serverVersion string) Rules {
	minor := minorOf(node.KubeletVersion, serverVersion)
	featureGate := func(name snapshot.FeatureGate, since, onFrom uint) bool {
		if node.Config != nil {
			if on, set := node.Config.FeatureGates[name]; set {
				return on && minor >= since
			}
		}
		return minor >= onFrom
	}
	return Rules{
		SidecarsAddUp:          minor >= 34,
		SidecarsNamedInMessage: minor >= 32,
		PodLevelResources:      featureGate("PodLevelResources", 34, 34),
		AllocatedRequests:      featureGate("InPlacePodVerticalScaling", 32, 33),
		AllocatedPodLevel:      featureGate("InPlacePodLevelResourcesVerticalScaling", 36, 36),
		SidecarStorageLimits:   minor >= 37,
		PodLevelOOMShare:       featureGate("PodLevelResources", 32, 34),
		SidecarsOutliveApps:    minor >= 32,
		CommitMemory:           node.Windows() && minor >= 31,
		HugepagesUnavailable:   featureGate("HugepageAwareEviction", 37, 37),
		SwapShares:             featureGate("NodeSwap", 28, 30),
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
