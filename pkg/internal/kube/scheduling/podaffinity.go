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
	// affinity counts, for each of its required terms, the pods that match them all.
	affinity []*domainCounts
	// antiAffinity counts the pods that it must avoid, and those that must avoid it.
	antiAffinity weightedCounts
	// scores sums the weights of its preferences, and of other pods' wishes about it.
	scores weightedCounts
}

func (c *Cluster) countAffinity(incoming *PodInfo) (counts affinityCounts) {
	for _, held := range c.tallies.heldIndex.candidates(incoming.Pod) {
		if c.matchesTerm(held.term, incoming.Pod) {
			counts.antiAffinity = append(counts.antiAffinity, weighted{counts: &held.repels, weight: 1})
			counts.scores = append(counts.scores, weighted{counts: &held.scores, weight: 1})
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
	picks := func(pod *snapshot.Pod) bool { return c.matchesAllTerms(terms, pod) }
	return &c.tallyOf(key, topologyKey, terms[0].anchors, picks).domains
}

// affinityChange is how the pods put on a node, or taken off it, have moved the cycle's affinityCounts there.
type affinityChange struct {
	// matchingPods counts the pods that match all of the required terms.
	matchingPods int64
	antiAffinity int64
}

func (s *nodeState) updateAffinity(p *PodInfo, sign int64) {
	incoming := s.cycle.incoming
	change := &s.affinityChange
	change.antiAffinity += sign * (s.countRepelling(incoming, p) + s.countRepelling(p, incoming))
	if incoming.terms != nil && s.cycle.cluster.matchesAllTerms(incoming.terms.requiredAffinity, p.Pod) {
		change.matchingPods += sign
	}
}

// countRepelling counts the terms by which one pod must avoid another on this node.
func (s *nodeState) countRepelling(holder, other *PodInfo) (count int64) {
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
	// The first of a set of pods that want each other may start alone.
	return noneAnywhere && cy.cluster.matchesAllTerms(cy.incoming.terms.requiredAffinity, cy.incoming.Pod)
}
