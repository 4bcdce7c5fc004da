package scheduling

// topologyCounts holds a number for each value of each topology key. Its zero value is ready to use.
type topologyCounts map[string]map[string]int64

// add adds to the node's domain, if it has one for that key.
func (t *topologyCounts) add(node *NodeInfo, topologyKey string, n int64) {
	domain, labelled := node.Node.Labels[topologyKey]
	if !labelled {
		return
	}
	if *t == nil {
		*t = topologyCounts{}
	}
	if (*t)[topologyKey] == nil {
		(*t)[topologyKey] = map[string]int64{}
	}
	(*t)[topologyKey][domain] += n
}

// sumAt totals every domain that the node is in.
func (t topologyCounts) sumAt(node *NodeInfo) int64 {
	if len(t) == 0 { // The usual case, and far cheaper than starting to range.
		return 0
	}
	var total int64
	for topologyKey, counts := range t {
		if domain, labelled := node.Node.Labels[topologyKey]; labelled {
			total += counts[domain]
		}
	}
	return total
}

// affinityCounts is interpodaffinity's PreFilter and PreScore state for one incoming pod.
type affinityCounts struct {
	// affinity counts, once for each term, the pods that match all of its required terms. affinityTotal is the sum.
	affinity      topologyCounts
	affinityTotal int64
	// antiAffinity counts the pods that it must avoid, and those that must avoid it.
	antiAffinity topologyCounts
	// scores sums the weights of its preferences, and of other pods' wishes about it.
	scores topologyCounts
}

func (c *Cluster) countAffinity(incoming *PodInfo) affinityCounts {
	var counts affinityCounts
	if incoming.terms == nil {
		// Only a pod with terms of its own can bear on it.
		for existing, node := range c.podsWithAffinity() {
			c.countExistingPod(&counts, incoming, existing, node)
		}
		return counts
	}
	for i := range c.Nodes {
		node := &c.Nodes[i]
		for _, existing := range node.Pods {
			c.countExistingPod(&counts, incoming, existing, node)
		}
	}
	return counts
}

// countExistingPod records how an existing pod on a node bears on the incoming one.
func (c *Cluster) countExistingPod(counts *affinityCounts, incoming, existing *PodInfo, node *NodeInfo) {
	addMatches := func(into *topologyCounts, terms []affinityTerm, target *PodInfo) {
		for i := range terms {
			if c.matchesTerm(&terms[i], target.Pod) {
				into.add(node, terms[i].topologyKey, terms[i].weight)
			}
		}
	}
	if incoming.terms != nil {
		addMatches(&counts.antiAffinity, incoming.terms.requiredAntiAffinity, existing)
		addMatches(&counts.scores, incoming.terms.preferred, existing)
		if c.matchesAllTerms(incoming.terms.requiredAffinity, existing.Pod) {
			counts.addAffinityMatch(incoming.terms.requiredAffinity, node)
		}
	}
	if existing.terms != nil {
		addMatches(&counts.antiAffinity, existing.terms.requiredAntiAffinity, incoming)
		addMatches(&counts.scores, existing.terms.requiredAffinity, incoming)
		addMatches(&counts.scores, existing.terms.preferred, incoming)
	}
}

func (a *affinityCounts) addAffinityMatch(terms []affinityTerm, node *NodeInfo) {
	for i := range terms {
		if node.Node.Labels.Has(terms[i].topologyKey) {
			a.affinity.add(node, terms[i].topologyKey, 1)
			a.affinityTotal++
		}
	}
}

// affinityChange is how the pods put on a node, or taken off it, have moved the cycle's affinityCounts there.
type affinityChange struct {
	// matchingPods counts the pods that match all of the required terms.
	matchingPods  int64
	affinityTotal int64
	antiAffinity  int64
}

func (s *nodeState) updateAffinity(p *PodInfo, sign int64) {
	var counts affinityCounts
	s.cycle.cluster.countExistingPod(&counts, s.cycle.incoming, p, s.node)

	change := &s.affinityChange
	change.antiAffinity += sign * counts.antiAffinity.sumAt(s.node)
	change.affinityTotal += sign * counts.affinityTotal
	if counts.affinityTotal > 0 {
		change.matchingPods += sign
	}
}

func (s *nodeState) antiAffinityConflicts() int64 {
	return s.cycle.podAffinity.antiAffinity.sumAt(s.node) + s.affinityChange.antiAffinity
}

// satisfiesAffinity mirrors satisfyPodAffinity, for an incoming pod that has terms.
func (s *nodeState) satisfiesAffinity() bool {
	cy := s.cycle
	terms := cy.incoming.terms.requiredAffinity
	podsExist := true
	for i := range terms {
		key := terms[i].topologyKey
		domain, labelled := s.node.Node.Labels[key]
		if !labelled {
			return false
		}
		change := s.affinityChange.matchingPods * countTermsOn(key, terms)
		if cy.podAffinity.affinity[key][domain]+change <= 0 {
			podsExist = false
		}
	}
	if podsExist {
		return true
	}
	// The first of a set of pods that want each other may start alone.
	noneAnywhere := cy.podAffinity.affinityTotal+s.affinityChange.affinityTotal == 0
	return noneAnywhere && cy.cluster.matchesAllTerms(terms, cy.incoming.Pod)
}

func countTermsOn(topologyKey string, terms []affinityTerm) int64 {
	var count int64
	for i := range terms {
		if terms[i].topologyKey == topologyKey {
			count++
		}
	}
	return count
}
