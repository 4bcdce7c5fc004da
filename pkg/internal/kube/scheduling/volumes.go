package scheduling

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// preFilter mirrors volumebinding's PreFilter. It returns what keeps the pod off every node, or "".
func (s *Storage) preFilter(pod *snapshot.Pod) string {
	for _, volume := range pod.Volumes {
		if volume.Claim == "" {
			continue
		}
		info := s.Claim(pod.Namespace, volume.Claim)
		switch {
		case info == nil && s.claimsKnown:
			return "claim " + volume.Claim + " does not exist"
		case info == nil:
		case info.Claim.Deleted:
			return "claim " + volume.Claim + " is being deleted"
		case info.unbound() && s.bindingKnown && !info.waitsForPod():
			return "claim " + volume.Claim + " is not bound" + whyUnbound(info)
		}
	}
	return ""
}

func whyUnbound(info *ClaimInfo) string {
	class := ptr.Deref(info.Claim.Class, "")
	switch {
	case class == "":
		return ": it has no StorageClass, and no volume matches it"
	case info.class == nil:
		return ": there is no StorageClass " + class
	}
	return ""
}

// filter mirrors volumebinding's FindPodVolumes.
func (s *Storage) filter(claims []*ClaimInfo, node *NodeInfo) Refusal {
	var taken []*snapshot.PersistentVolume
	for _, info := range claims {
		if info.Volume != nil && !canAccess(node, info.Volume) {
			return Refusal{cause: volumeElsewhere, subject: info.Claim.Name}
		}
		if !info.unbound() || !s.bindingKnown {
			continue
		}
		volume := s.findVolume(info, node, taken)
		if volume == nil && !info.provisionsOn(node) {
			return Refusal{cause: noVolume, subject: info.Claim.Name}
		}
		taken = append(taken, volume)
	}
	return Refusal{}
}

func canAccess(node *NodeInfo, volume *snapshot.PersistentVolume) bool {
	if volume.Affinity == nil {
		return true
	}
	match, _ := schedulinghelper.MatchNodeSelectorTerms(node.object, volume.Affinity) // A bad term matches nothing.
	return match
}

// claimsConflict mirrors volumerestrictions: a ReadWriteOncePod claim serves one pod at a time.
func claimsConflict(claims []*ClaimInfo, other *snapshot.Pod) bool {
	return slices.ContainsFunc(claims, func(info *ClaimInfo) bool { return info.singlePod() && usesClaim(other, &info.Claim) })
}

func (info *ClaimInfo) singlePod() bool {
	return slices.Contains(info.Claim.Modes, corev1.ReadWriteOncePod)
}

func usesClaim(pod *snapshot.Pod, claim *snapshot.Claim) bool {
	if pod.Namespace != claim.Namespace {
		return false
	}
	return slices.ContainsFunc(pod.Volumes, func(volume snapshot.Volume) bool { return volume.Claim == claim.Name })
}

func (s *Storage) countClaimConflicts(claims []*ClaimInfo) int64 {
	var users []*PodInfo
	for _, info := range claims {
		if info.singlePod() {
			users = append(users, s.UsersOf(info)...)
		}
	}
	return int64(sets.New(users...).Len())
}

func (info *ClaimInfo) driver() string {
	switch {
	case info.Volume != nil:
		return info.Volume.Driver
	case info.class != nil:
		return info.class.Provisioner
	}
	return ""
}

// exceedsAttachLimit mirrors nodevolumelimits' Filter. It ignores the volumes of the removed pods.
func (s *Storage) exceedsAttachLimit(claims []*ClaimInfo, node *NodeInfo, removed []*PodInfo) bool {
	for _, wanted := range claims {
		limit, limited := node.attachLimits[wanted.driver()]
		if !limited {
			continue
		}
		attached := sets.New[*ClaimInfo]()
		add := func(claims []*ClaimInfo) {
			for _, info := range claims {
				if info.driver() == wanted.driver() {
					attached.Insert(info)
				}
			}
		}
		for _, p := range node.Pods {
			if !slices.Contains(removed, p) {
				add(s.ClaimsOf(p.Pod))
			}
		}
		isNew := !attached.Has(wanted)
		add(claims)
		if isNew && attached.Len() > int(limit) {
			return true
		}
	}
	return false
}

// NotModelled names the features that a pod uses and that are not simulated, or that cannot be checked with the data in the snapshot.
func (c *Cluster) NotModelled(pod *snapshot.Pod) []string {
	const attachLimits = "volume attach limits"
	s := c.Storage
	gaps := UnmodelledFeatures(pod)
	for _, volume := range pod.Volumes {
		if volume.Claim == "" {
			continue
		}
		info := s.Claim(pod.Namespace, volume.Claim)
		switch {
		case info == nil && s.claimsKnown, info != nil && info.unbound() && s.bindingKnown:
		case info == nil || info.Volume == nil:
			gaps = append(gaps, "binding claim "+volume.Claim)
		case info.Volume.Attaches() && !s.limitsKnown && !slices.Contains(gaps, attachLimits):
			gaps = append(gaps, attachLimits)
		}
	}
	return gaps
}
