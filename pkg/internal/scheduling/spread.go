package scheduling

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

// constraint is a topology spread constraint with podtopologyspread's counts for it.
type constraint struct {
	key     string
	maxSkew int64
	// selects says whether a pod of the same namespace counts.
	selects func(*Pod) bool
	counts  map[string]int64
	// emptiest and the two lowest counts give the minimum when any one domain changes, as criticalPaths does.
	emptiest     string
	lowest, next int64
	// tooFewDomains makes the minimum zero.
	tooFewDomains bool
}

func (s *constraint) minimumWith(domain string, count int64) int64 {
	switch {
	case s.tooFewDomains:
		return 0
	case domain == s.emptiest:
		return min(count, s.next)
	}
	return min(count, s.lowest)
}

// constraints mirrors calPreFilterState, for the hard constraints or for the soft ones.
func (a *attempt) constraints(when corev1.UnsatisfiableConstraintAction) []constraint {
	var specs []corev1.TopologySpreadConstraint
	for _, spec := range a.pod.Placement.Spread {
		if spec.WhenUnsatisfiable == when {
			specs = append(specs, spec)
		}
	}
	var all []constraint
	for _, spec := range specs {
		selector := withLabelKeys(selectorOf(spec.LabelSelector), spec.MatchLabelKeys, a.pod.Labels)
		s := constraint{key: spec.TopologyKey, maxSkew: int64(spec.MaxSkew), counts: map[string]int64{}, lowest: math.MaxInt32, next: math.MaxInt32}
		s.selects = func(p *Pod) bool {
			return p.Namespace == a.pod.Namespace && !selector.Empty() && selector.Matches(p.Labels)
		}

		included := make([]bool, len(a.Nodes))
		for i := range a.Nodes {
			node := &a.Nodes[i]
			included[i] = !slices.ContainsFunc(specs, func(other corev1.TopologySpreadConstraint) bool { return !node.Labels.Has(other.TopologyKey) }) &&
				(spec.NodeAffinityPolicy != nil && *spec.NodeAffinityPolicy == corev1.NodeInclusionPolicyIgnore || a.selects(node)) &&
				(spec.NodeTaintsPolicy == nil || *spec.NodeTaintsPolicy == corev1.NodeInclusionPolicyIgnore || !node.Closed && a.repelledBy(node) == nil)
			if included[i] {
				s.counts[node.Labels[s.key]] += 0
			}
		}
		a.each(inNamespace(a.pod.Namespace), func(p *Pod, node *Node) {
			if included[p.host] && !p.Terminating() && s.selects(p) {
				s.counts[node.Labels[s.key]]++
			}
		})
		for domain, count := range s.counts {
			if count < s.lowest {
				s.emptiest, s.lowest, s.next = domain, count, s.lowest
			} else {
				s.next = min(s.next, count)
			}
		}
		s.tooFewDomains = spec.MinDomains != nil && len(s.counts) < int(*spec.MinDomains)
		all = append(all, s)
	}
	return all
}

func withLabelKeys(selector labels.Selector, keys []string, own labels.Set) labels.Selector {
	for _, key := range keys {
		if requirement, err := labels.NewRequirement(key, selection.Equals, []string{own[key]}); err == nil && own.Has(key) {
			selector = selector.Add(*requirement)
		}
	}
	return selector
}

// softConstraints are the pod's own or, for a replicated pod with none, systemDefaultConstraints.
func (a *attempt) softConstraints() []constraint {
	if len(a.pod.Placement.Spread) > 0 || !slices.Contains([]string{"ReplicaSet", "StatefulSet", "ReplicationController"}, a.pod.Owner.Kind) {
		return a.constraints(corev1.ScheduleAnyway)
	}
	defaults := []constraint{
		{key: corev1.LabelHostname, maxSkew: 3, counts: map[string]int64{}},
		{key: corev1.LabelTopologyZone, maxSkew: 5, counts: map[string]int64{}},
	}
	a.each(func(x *podIndex) []*Pod { return x.families[familyOf(a.pod)] }, func(p *Pod, node *Node) {
		if !p.Terminating() {
			defaults[0].counts[node.hostname]++
			defaults[1].counts[node.zone]++
		}
	})
	return defaults
}

// domain returns the node's value of a topology key, without a map lookup for the two usual ones.
func (n *Node) domain(key string) string {
	switch key {
	case corev1.LabelHostname:
		return n.hostname
	case corev1.LabelTopologyZone:
		return n.zone
	}
	return n.Labels[key]
}
