package scheduling

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// ClaimInfo is a PersistentVolumeClaim with its volume.
type ClaimInfo struct {
	Claim snapshot.Claim
	// Volume is nil if the claim is unbound, or the volume unknown.
	Volume *snapshot.PersistentVolume
}

func indexClaims(policies *snapshot.Policies) map[types.NamespacedName]ClaimInfo {
	volumes := map[string]*snapshot.PersistentVolume{}
	for i := range policies.Volumes {
		volume := &policies.Volumes[i]
		volumes[volume.Name] = volume
	}
	claims := map[types.NamespacedName]ClaimInfo{}
	for _, claim := range policies.Claims {
		key := types.NamespacedName{Namespace: claim.Namespace, Name: claim.Name}
		claims[key] = ClaimInfo{Claim: claim, Volume: volumes[claim.Volume]}
	}
	return claims
}

func (c *Cluster) claim(namespace, name string) (info ClaimInfo, known bool) {
	info, known = c.claims[types.NamespacedName{Namespace: namespace, Name: name}]
	return info, known
}

// ClaimsOf returns those of a pod's claims that are known.
func (c *Cluster) ClaimsOf(pod *snapshot.Pod) []ClaimInfo {
	var claims []ClaimInfo
	for _, volume := range pod.Volumes {
		if info, known := c.claim(pod.Namespace, volume.Claim); known {
			claims = append(claims, info)
		}
	}
	return claims
}

// usableOn mirrors volumebinding's checkBoundClaims.
func (info *ClaimInfo) usableOn(node *NodeInfo) bool {
	if info.Volume == nil || info.Volume.Affinity == nil {
		return true
	}
	match, _ := schedulinghelper.MatchNodeSelectorTerms(node.object, info.Volume.Affinity) // A bad term matches nothing.
	return match
}

// claimsConflict mirrors volumerestrictions: a ReadWriteOncePod claim serves one pod at a time.
func claimsConflict(claims []ClaimInfo, other *snapshot.Pod) bool {
	for i := range claims {
		claim := &claims[i].Claim
		if slices.Contains(claim.Modes, corev1.ReadWriteOncePod) && usesClaim(other, claim) {
			return true
		}
	}
	return false
}

func usesClaim(pod *snapshot.Pod, claim *snapshot.Claim) bool {
	if pod.Namespace != claim.Namespace {
		return false
	}
	return slices.ContainsFunc(pod.Volumes, func(volume snapshot.Volume) bool { return volume.Claim == claim.Name })
}

// NotModelled names what the pod asks for that these rules do not cover.
func (c *Cluster) NotModelled(pod *snapshot.Pod) []string {
	const attachLimits = "volume attach limits"
	gaps := slices.Clone(pod.Placement.Other)
	for _, volume := range pod.Volumes {
		if volume.Claim == "" {
			continue
		}
		info, _ := c.claim(pod.Namespace, volume.Claim)
		switch {
		case info.Volume == nil:
			gaps = append(gaps, "binding claim "+volume.Claim)
		case info.Volume.Attached && !slices.Contains(gaps, attachLimits):
			gaps = append(gaps, attachLimits)
		}
	}
	return gaps
}
