package scheduling

import (
	"math/rand/v2"
	"slices"
)

// Bounds on the search for alternatives.
const (
	nodesExplored = 20
	ordersTried   = 100
)

// Alternatives returns the other preemptions that the scheduler could choose at random: on nodes that tie, or with other victims of
// equal priority and start time. It tries only a sample of the possible orders of such victims.
func (d *Decision) Alternatives() []Candidate {
	if len(d.candidates) == 0 {
		return nil
	}
	random := rand.New(rand.NewPCG(1, 1)) // Seeded, so that the answer is always the same.
	explored := min(len(d.candidates), nodesExplored)

	var outcomes, worstByNode []Candidate
	for _, candidate := range d.candidates[:explored] {
		variants := d.cycle.variantsOf(candidate, random)
		outcomes = append(outcomes, variants...)
		worstByNode = append(worstByNode, slices.MaxFunc(variants, compareCandidates))
	}
	outcomes = append(outcomes, d.candidates[explored:]...)

	// The scheduler picks the best node, so it never picks an outcome that is worse than another node's worst outcome.
	worstPossible := slices.MinFunc(worstByNode, compareCandidates)
	others := outcomes[1:] // The first is the decision itself.
	return slices.DeleteFunc(others, func(outcome Candidate) bool { return compareCandidates(outcome, worstPossible) > 0 })
}

// TiedNodes is a faster subset of Alternatives. It returns only the first few nodes that tie with the chosen node.
func (d *Decision) TiedNodes() []Candidate {
	var tied []Candidate
	for i := 1; i < min(len(d.candidates), nodesExplored); i++ {
		if compareCandidates(d.candidates[i], d.candidates[0]) == 0 {
			tied = append(tied, d.candidates[i])
		}
	}
	return tied
}

// variantsOf returns a candidate, followed by the other sets of victims on its node when equally important pods are reordered.
func (cy *cycle) variantsOf(candidate Candidate, random *rand.Rand) []Candidate {
	variants := []Candidate{candidate}
	if !cy.hasTiedVictims(candidate.Node) {
		return variants
	}
	for range ordersTried {
		variant, found := cy.selectVictims(candidate.Node, random)
		if found && !slices.ContainsFunc(variants, variant.equal) {
			variants = append(variants, variant)
		}
	}
	return variants
}

// hasTiedVictims reports whether two of a node's potential victims are equally important.
func (cy *cycle) hasTiedVictims(node *NodeInfo) bool {
	for i, p := range node.Pods {
		if p.Pod.Priority >= cy.incoming.Pod.Priority {
			continue
		}
		for _, other := range node.Pods[i+1:] {
			if compareImportance(p, other) == 0 {
				return true
			}
		}
	}
	return false
}

// equal compares two candidates on one node, whatever the order of their victims.
func (c Candidate) equal(other Candidate) bool {
	spared := func(p *PodInfo) bool { return !slices.Contains(other.Victims, p) }
	sameSize := len(c.Victims) == len(other.Victims)
	return c.BudgetViolations == other.BudgetViolations && sameSize && !slices.ContainsFunc(c.Victims, spared)
}
