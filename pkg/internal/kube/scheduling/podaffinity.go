package scheduling

import "github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"

// weightedCounts is a sum of counts, each with a weight.
type weightedCounts []weighted

type weighted struct {
	counts *domainCounts
	weight int64
}

func (w weightedCounts) sumAt(node *NodeInfo) (total int64) {
	for _, each := range w {
		total += each.weight * each.counts.at(node)
	}
	return total
}

// affinityCounts is interpodaffinity's PreFilter and PreScore state for one incoming pod.
type affinityCounts struct {
	// affinity has an entry for each required affinity term. Each entry counts the pods that match all of these terms.
	affinity []*domainCounts
	// antiAffinity counts the pods that the incoming pod must avoid, and the pods that must avoid the incoming pod.
	antiAffinity weightedCounts
	// scores sums the weights of the incoming pod's preferred terms, and of other pods' terms that select the incoming pod.
	scores weightedCounts
}

func (c *Cluster) countAffinity(incoming *PodInfo) (counts affinityCounts) {
	for _, counted := range c.tallies.termIndex.candidates(incoming.Pod) {
		if c.matchesTerm(counted.term, incoming.Pod) {
			counts.antiAffinity = append(counts.antiAffinity, weighted{counts: &counted.antiAffinity, weight: 1})
			counts.scores = append(counts.scores, weighted{counts: &counted.scores, weight: 1})
		}
	}
	terms := incoming.terms
	if terms == nil {
		return counts
	}
	for _, term := range terms.requiredAffinity {
		counts.affinity = append(counts.affinity, c.countMatches(term.topologyKey, terms.requiredAffinity...))
	}
	for _, term := range terms.requiredAntiAffinity {
		counts.antiAffinity = append(counts.antiAffinity, weighted{counts: c.countMatches(term.topologyKey, term), weight: 1})
	}
	for _, term := range terms.preferred {
		counts.scores = append(counts.scores, weighted{counts: c.countMatches(term.topologyKey, term), weight: term.weight})
	}
	return counts
}

// countMatches counts the pods that match all of the terms.
func (c *Cluster) countMatches(topologyKey string, terms ...*affinityTerm) *domainCounts {
	key := "terms"
	for _, term := range terms {
		key += " " + term.key
	}
	matches := func(pod *snapshot.Pod) bool { return c.matchesAllTerms(terms, pod) }
	return &c.tallyOf(key, topologyKey, terms[0].anchors, matches).domains
}

// affinityChange is the change to the cycle's affinityCounts on one node, from the pods that a nodeState added or removed.
type affinityChange struct {
	// matchingPods counts the pods that match all of the required terms.
	matchingPods int64
	antiAffinity int64
}

func (s *nodeState) updateAffinity(p *PodInfo, sign int64) {
	incoming := s.cycle.incoming
	change := &s.affinityChange
	change.antiAffinity += sign * (s.countAntiAffinityTerms(incoming, p) + s.countAntiAffinityTerms(p, incoming))
	if incoming.terms != nil && s.cycle.cluster.matchesAllTerms(incoming.terms.requiredAffinity, p.Pod) {
		change.matchingPods += sign
	}
}

// countAntiAffinityTerms counts the required anti-affinity terms of holder that select other and apply to this node.
func (s *nodeState) countAntiAffinityTerms(holder, other *PodInfo) (count int64) {
	if holder.terms == nil {
		return 0
	}
	for _, term := range holder.terms.requiredAntiAffinity {
		_, labelled := s.node.domain(term.topologyKey)
		if labelled && s.cycle.cluster.matchesTerm(term, other.Pod) {
			count++
		}
	}
	return count
}

func (s *nodeState) antiAffinityConflicts() int64 {
	return s.cycle.podAffinity.antiAffinity.sumAt(s.node) + s.affinityChange.antiAffinity
}

// satisfiesAffinity mirrors satisfyPodAffinity.
func (s *nodeState) satisfiesAffinity() bool {
	cy := s.cycle
	podsExist := true
	noneAnywhere := true
	for _, counts := range cy.podAffinity.affinity {
		if _, labelled := s.node.domain(counts.topologyKey); !labelled {
			return false
		}
		podsExist = podsExist && counts.at(s.node)+s.affinityChange.matchingPods > 0
		noneAnywhere = noneAnywhere && counts.total+s.affinityChange.matchingPods == 0
	}
	if podsExist {
		return true
	}
	// If no pod matches anywhere, a pod that matches its own affinity terms may be scheduled.
	// Otherwise the first replica could never start.
	return noneAnywhere && cy.cluster.matchesAllTerms(cy.incoming.terms.requiredAffinity, cy.incoming.Pod)
}
