package scheduling

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/undo"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// noProvisioner is the provisioner of a class whose volumes are made by hand.
const noProvisioner = "kubernetes.io/no-provisioner"

// Storage holds the PersistentVolumeClaims, PersistentVolumes and StorageClasses.
type Storage struct {
	log     *undo.Log
	claims  map[snapshot.Ref]*ClaimInfo
	users   map[snapshot.Ref][]*PodInfo
	volumes map[string]*snapshot.PersistentVolume
	classes []snapshot.StorageClass
	// available holds the unbound volumes, smallest first.
	available []*snapshot.PersistentVolume

	// Each of these is false if the lists that it needs could not be read. An object that is missing here may then still exist.
	claimsKnown, bindingKnown, limitsKnown bool
}

// ClaimInfo is a PersistentVolumeClaim with its volume.
type ClaimInfo struct {
	Claim snapshot.Claim
	// Volume is nil if the claim is unbound, or the volume unknown.
	Volume *snapshot.PersistentVolume
	// Provisioned is true if the simulation created the volume, as a provisioner would.
	Provisioned bool

	class *snapshot.StorageClass
}

func newStorage(snap *snapshot.Snapshot, log *undo.Log) *Storage {
	policies := cmp.Or(snap.Policies, &snapshot.Policies{})
	s := &Storage{
		log:          log,
		claims:       map[snapshot.Ref]*ClaimInfo{},
		users:        map[snapshot.Ref][]*PodInfo{},
		volumes:      map[string]*snapshot.PersistentVolume{},
		classes:      policies.StorageClasses,
		claimsKnown:  snap.Has(snapshot.ReadClaims),
		bindingKnown: snap.Has(snapshot.ReadVolumes) && snap.Has(snapshot.ReadStorageClasses),
		limitsKnown:  snap.Has(snapshot.ReadCSINodes),
	}
	for i := range policies.Volumes {
		volume := &policies.Volumes[i]
		s.volumes[volume.Name] = volume
		if volume.Phase == "" || volume.Phase == corev1.VolumeAvailable {
			s.available = append(s.available, volume)
		}
	}
	slices.SortStableFunc(s.available, func(a, b *snapshot.PersistentVolume) int { return cmp.Compare(a.Bytes, b.Bytes) })
	for _, claim := range policies.Claims {
		s.claims[snapshot.Ref{Namespace: claim.Namespace, Name: claim.Name}] = s.newClaimInfo(claim)
	}
	return s
}

func (s *Storage) newClaimInfo(claim snapshot.Claim) *ClaimInfo {
	info := &ClaimInfo{Claim: claim, Volume: s.volumes[claim.Volume]}
	for i := range s.classes {
		if s.classes[i].Name == ptr.Deref(claim.Class, "") {
			info.class = &s.classes[i]
		}
	}
	return info
}

// Claim returns the claim of that name, or nil.
func (s *Storage) Claim(namespace, name string) *ClaimInfo {
	return s.claims[snapshot.Ref{Namespace: namespace, Name: name}]
}

// ClaimsKnown reports whether the claims could be listed. If so, a claim that is missing here does not exist.
func (s *Storage) ClaimsKnown() bool { return s.claimsKnown }

// ClaimsOf returns those of a pod's claims that are known.
func (s *Storage) ClaimsOf(pod *snapshot.Pod) (claims []*ClaimInfo) {
	for _, volume := range pod.Volumes {
		if volume.Claim == "" {
			continue
		}
		if info := s.Claim(pod.Namespace, volume.Claim); info != nil {
			claims = append(claims, info)
		}
	}
	return claims
}

func (s *Storage) addUser(p *PodInfo) {
	for _, volume := range p.Pod.Volumes {
		if volume.Claim != "" {
			ref := snapshot.Ref{Namespace: p.Pod.Namespace, Name: volume.Claim}
			s.users[ref] = append(s.users[ref], p)
		}
	}
}

// UsersOf returns the bound pods that use a claim.
func (s *Storage) UsersOf(info *ClaimInfo) (bound []*PodInfo) {
	for _, p := range s.users[snapshot.Ref{Namespace: info.Claim.Namespace, Name: info.Claim.Name}] {
		if p.node != nil {
			bound = append(bound, p)
		}
	}
	return bound
}

// WithDefaultClass mirrors the DefaultStorageClass admission plugin.
func (s *Storage) WithDefaultClass(claim snapshot.Claim) snapshot.Claim {
	for i := range s.classes {
		if claim.Class == nil && s.classes[i].Default {
			claim.Class = &s.classes[i].Name
		}
	}
	return claim
}

// AddClaim creates a claim, and binds it unless it waits for its first consumer (persistentvolume.syncUnboundClaim).
func (s *Storage) AddClaim(claim snapshot.Claim) {
	info := s.newClaimInfo(claim)
	undo.Put(s.log, s.claims, snapshot.Ref{Namespace: claim.Namespace, Name: claim.Name}, info)
	if claim.Volume == "" && s.bindingKnown {
		s.bind(info, nil)
	}
}

// RemoveClaim deletes a claim. Its volume is not offered again.
func (s *Storage) RemoveClaim(info *ClaimInfo) {
	undo.Put(s.log, s.claims, snapshot.Ref{Namespace: info.Claim.Namespace, Name: info.Claim.Name}, nil)
}

func (s *Storage) bindClaims(pod *snapshot.Pod, node *NodeInfo) {
	for _, info := range s.ClaimsOf(pod) {
		if info.unbound() && s.bindingKnown {
			s.bind(info, node)
		}
	}
}

// bind finds or provisions a volume for a claim, if it can. node is the node of the claim's first pod, or nil if there is no pod yet.
func (s *Storage) bind(info *ClaimInfo, node *NodeInfo) {
	if volume := s.findVolume(info, node, nil); volume != nil {
		undo.Delete(s.log, &s.available, volume)
		undo.Set(s.log, &info.Volume, volume)
		return
	}
	if info.provisionsOn(node) {
		undo.Set(s.log, &info.Volume, info.provision(node))
		undo.Set(s.log, &info.Provisioned, true)
	}
}

// findVolume mirrors volume.FindMatchingVolume of component-helpers.
func (s *Storage) findVolume(info *ClaimInfo, node *NodeInfo, taken []*snapshot.PersistentVolume) *snapshot.PersistentVolume {
	var smallest *snapshot.PersistentVolume
	for _, volume := range s.available {
		if !info.canHold(volume) || slices.Contains(taken, volume) || node != nil && !canAccess(node, volume) {
			continue
		}
		if volume.Claim == info.Claim.Namespace+"/"+info.Claim.Name {
			return volume
		}
		mayChoose := node != nil || !info.waitsForPod()
		if smallest == nil && mayChoose && volume.Claim == "" && info.selects(volume) {
			smallest = volume
		}
	}
	return smallest
}

func (info *ClaimInfo) unbound() bool { return info.Volume == nil && info.Claim.Volume == "" }

func (info *ClaimInfo) waitsForPod() bool {
	return info.class != nil && info.class.BindingMode == storagev1.VolumeBindingWaitForFirstConsumer
}

func (info *ClaimInfo) canHold(volume *snapshot.PersistentVolume) bool {
	lacks := func(mode corev1.PersistentVolumeAccessMode) bool { return !slices.Contains(volume.Modes, mode) }
	claim := &info.Claim
	return volume.Bytes >= claim.Bytes && volume.Block == claim.Block && !slices.ContainsFunc(claim.Modes, lacks)
}

func (info *ClaimInfo) selects(volume *snapshot.PersistentVolume) bool {
	claim := &info.Claim
	return volume.Class == ptr.Deref(claim.Class, "") && (claim.Selector == nil || selectorOf(claim.Selector).Matches(volume.Labels))
}

// provisionsOn mirrors volumebinding's checkVolumeProvisions, except for the storage capacity check.
func (info *ClaimInfo) provisionsOn(node *NodeInfo) bool {
	class := info.class
	switch {
	case class == nil || class.Provisioner == noProvisioner:
		return false
	case node == nil:
		return !info.waitsForPod()
	}
	allows := func(term corev1.TopologySelectorTerm) bool {
		return !slices.ContainsFunc(term.MatchLabelExpressions, func(wanted corev1.TopologySelectorLabelRequirement) bool {
			return !slices.Contains(wanted.Values, node.Node.Labels[wanted.Key])
		})
	}
	return len(class.Topologies) == 0 || slices.ContainsFunc(class.Topologies, allows)
}

// provision creates a volume. A single-node volume is assumed to be usable only in the node's zone, like a cloud disk.
func (info *ClaimInfo) provision(node *NodeInfo) *snapshot.PersistentVolume {
	volume := &snapshot.PersistentVolume{Source: snapshot.CSI, Driver: info.class.Provisioner}
	if node != nil && node.zone != "" && info.SingleNode() {
		inZone := corev1.NodeSelectorRequirement{
			Key:      corev1.LabelTopologyZone,
			Operator: corev1.NodeSelectorOpIn,
			Values:   []string{node.zone},
		}
		term := corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{inZone}}
		volume.Affinity = &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{term}}
	}
	return volume
}

// SingleNode mirrors volume/util.IsMultiAttachAllowed, negated: the volume can be attached to one node at a time.
func (info *ClaimInfo) SingleNode() bool {
	modes := info.Claim.Modes
	if info.Volume != nil && len(info.Volume.Modes) > 0 {
		modes = info.Volume.Modes
	}
	shared := slices.Contains(modes, corev1.ReadWriteMany) || slices.Contains(modes, corev1.ReadOnlyMany)
	return !shared && (info.Volume == nil || info.Volume.Attaches())
}
