package scheduling

import (
	"math"
	"path"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// spreadConstraint is a topology spread constraint with podtopologyspread's counts for it.
type spreadConstraint struct {
	topologyKey string
	maxSkew     int64
	// namespace and selector pick the pods that count. selfMatch is 1 if the incoming pod is one of them.
	namespace string
	selector  labels.Selector
	selfMatch int64
	// counts holds the number of such pods in each eligible domain.
	counts        map[string]int64
	criticalPaths criticalPaths
	// tooFewDomains is true below minDomains, where the global minimum is zero.
	tooFewDomains bool
}

// criticalPaths holds the two lowest counts, which give the minimum when any one domain changes.
type criticalPaths struct {
	lowestDomain   string
	lowest, second int64
}

// newCriticalPaths may name any of several domains that tie: second then equals lowest.
func newCriticalPaths(counts map[string]int64) criticalPaths {
	paths := criticalPaths{lowest: math.MaxInt32, second: math.MaxInt32}
	for domain, count := range counts {
		if count < paths.lowest {
			paths = criticalPaths{lowestDomain: domain, lowest: count, second: paths.lowest}
		} else {
			paths.second = min(paths.second, count)
		}
	}
	return paths
}

func (s *spreadConstraint) selects(pod *snapshot.Pod) bool {
	return pod.Namespace == s.namespace && !s.selector.Empty() && s.selector.Matches(pod.Labels)
}

// filter mirrors podtopologyspread's Filter, for a node whose count of matching pods has moved by change.
func (s *spreadConstraint) filter(node *NodeInfo, change int64) Refusal {
	domain, labelled := node.Node.Labels[s.topologyKey]
	if !labelled {
		return Refusal{Reason: "no label " + s.topologyKey + " to spread by"}
	}
	count := s.counts[domain] + change
	skew := count + s.selfMatch - s.globalMinimum(domain, count)
	if skew > s.maxSkew {
		return Refusal{Reason: "spread over " + path.Base(s.topologyKey), Resolvable: true}
	}
	return Refusal{}
}

// globalMinimum returns the lowest count of any domain, given that this one has count.
func (s *spreadConstraint) globalMinimum(domain string, count int64) int64 {
	switch {
	case s.tooFewDomains:
		return 0
	case domain == s.criticalPaths.lowestDomain:
		return min(count, s.criticalPaths.second)
	}
	return min(count, s.criticalPaths.lowest)
}

// spreadConstraints mirrors calPreFilterState, for the hard constraints or for the soft ones.
func (cy *cycle) spreadConstraints(action corev1.UnsatisfiableConstraintAction) []spreadConstraint {
	var specs []corev1.TopologySpreadConstraint
	for _, spec := range cy.incoming.Pod.Placement.Spread {
		if spec.WhenUnsatisfiable == action {
			specs = append(specs, spec)
		}
	}
	var constraints []spreadConstraint
	for i := range specs {
		eligible := cy.eligibleNodes(&specs[i], specs)
		constraints = append(constraints, cy.newSpreadConstraint(&specs[i], eligible))
	}
	return constraints
}

// eligibleNodes says of each of the cluster's nodes whether it counts for spec, which is one of all.
func (cy *cycle) eligibleNodes(spec *corev1.TopologySpreadConstraint, all []corev1.TopologySpreadConstraint) []bool {
	eligible := make([]bool, len(cy.cluster.Nodes))
	for i := range cy.cluster.Nodes {
		node := &cy.cluster.Nodes[i]
		eligible[i] = hasTopologyKeys(node, all) && cy.matchesInclusionPolicies(spec, node)
	}
	return eligible
}

func hasTopologyKeys(node *NodeInfo, specs []corev1.TopologySpreadConstraint) bool {
	for i := range specs {
		if !node.Node.Labels.Has(specs[i].TopologyKey) {
			return false
		}
	}
	return true
}

// matchesInclusionPolicies mirrors matchNodeInclusionPolicies. A closed node bears a taint.
func (cy *cycle) matchesInclusionPolicies(spec *corev1.TopologySpreadConstraint, node *NodeInfo) bool {
	honorsAffinity := spec.NodeAffinityPolicy == nil || *spec.NodeAffinityPolicy != corev1.NodeInclusionPolicyIgnore
	if honorsAffinity && !cy.nodeAffinity.matches(node) {
		return false
	}
	honorsTaints := spec.NodeTaintsPolicy != nil && *spec.NodeTaintsPolicy != corev1.NodeInclusionPolicyIgnore
	if honorsTaints {
		return !node.Closed && untoleratedTaint(cy.incoming.Pod, node.Node) == nil
	}
	return true
}

func (cy *cycle) newSpreadConstraint(spec *corev1.TopologySpreadConstraint, eligible []bool) spreadConstraint {
	pod := cy.incoming.Pod
	s := spreadConstraint{
		topologyKey: spec.TopologyKey,
		maxSkew:     int64(spec.MaxSkew),
		namespace:   pod.Namespace,
		selector:    withLabelKeys(selectorOf(spec.LabelSelector), spec.MatchLabelKeys, pod.Labels),
		counts:      map[string]int64{},
	}
	if s.selects(pod) {
		s.selfMatch = 1
	}
	for i := range cy.cluster.Nodes {
		if eligible[i] {
			s.counts[cy.cluster.Nodes[i].domain(s.topologyKey)] = 0
		}
	}
	for p, node := range cy.cluster.podsInNamespace(pod.Namespace) {
		if eligible[p.nodeIndex] && !p.Pod.Terminating() && s.selects(p.Pod) {
			s.counts[node.domain(s.topologyKey)]++
		}
	}
	s.criticalPaths = newCriticalPaths(s.counts)
	s.tooFewDomains = spec.MinDomains != nil && len(s.counts) < int(*spec.MinDomains)
	return s
}

// withLabelKeys narrows a selector to the pods that share the incoming pod's value of each key.
func withLabelKeys(selector labels.Selector, keys []string, own labels.Set) labels.Selector {
	for _, key := range keys {
		if !own.Has(key) {
			continue
		}
		if requirement, err := labels.NewRequirement(key, selection.Equals, []string{own[key]}); err == nil {
			selector = selector.Add(*requirement)
		}
	}
	return selector
}
