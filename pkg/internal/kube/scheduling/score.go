package scheduling

import (
	"math"
	"math/rand/v2"
	"slices"
)

const maxNodeScore = 100

// The default profile's weights. NodeResourcesFit and NodeResourcesBalancedAllocation have the weight 1.
const (
	taintTolerationWeight   = 3
	nodeAffinityWeight      = 2
	podTopologySpreadWeight = 2
	interPodAffinityWeight  = 2
)

// selectHost scores nodes as the default profile does, except for ImageLocality.
// The result is an estimate, because the real scheduler breaks ties at random and examines only some nodes of a large cluster.
func (cy *cycle) selectHost(nodes []*NodeInfo) *NodeInfo {
	if len(nodes) == 1 {
		return nodes[0]
	}
	pod := cy.incoming.Pod
	scores := newNodeScores(nodes)
	for i, node := range nodes {
		scores.totals[i] = leastAllocated(cy.incoming, node) + balancedAllocation(cy.incoming, node)
	}

	softTaints := func(node *NodeInfo) int64 { return countUntoleratedSoftTaints(pod, node.Node) }
	scores.add(taintTolerationWeight, softTaints, normalizeReversed)

	if terms := preferredNodeAffinity(pod); terms != nil {
		preference := func(node *NodeInfo) int64 { return terms.Score(node.object) }
		scores.add(nodeAffinityWeight, preference, normalizeToHighest)
	}
	if constraints := cy.softSpread(); len(constraints) > 0 {
		scores.add(podTopologySpreadWeight, spreadScorer(constraints, nodes), normalizeSpread)
	}
	if cy.podAffinity.scores != nil {
		scores.add(interPodAffinityWeight, cy.podAffinity.scores.sumAt, normalizeToRange)
	}
	return scores.best(cy.cluster.Random)
}

// scorer is a plugin's Score, and normalizer its NormalizeScore, which scales it against the other nodes'.
type (
	scorer     func(*NodeInfo) int64
	normalizer func(score, lowest, highest int64) int64
)

// nodeScores sums the plugins' scores. Its three slices have one entry for each node.
type nodeScores struct {
	nodes  []*NodeInfo
	totals []int64
	// raw is reused by each plugin in turn.
	raw []int64
}

func newNodeScores(nodes []*NodeInfo) nodeScores {
	return nodeScores{nodes: nodes, totals: make([]int64, len(nodes)), raw: make([]int64, len(nodes))}
}

func (s *nodeScores) add(weight int64, score scorer, normalize normalizer) {
	for i, node := range s.nodes {
		s.raw[i] = score(node)
	}
	lowest := slices.Min(s.raw)
	highest := slices.Max(s.raw)
	if lowest == highest { // Equal scores cannot change the ranking.
		return
	}
	for i, raw := range s.raw {
		s.totals[i] += weight * normalize(raw, lowest, highest)
	}
}

// best returns one of the nodes with the highest total.
func (s *nodeScores) best(random *rand.Rand) *NodeInfo {
	highest := slices.Max(s.totals)
	if random == nil {
		return s.nodes[slices.Index(s.totals, highest)]
	}
	var tied []*NodeInfo
	for i, node := range s.nodes {
		if s.totals[i] == highest {
			tied = append(tied, node)
		}
	}
	return tied[random.IntN(len(tied))]
}

// normalizeToHighest mirrors helper.DefaultNormalizeScore.
func normalizeToHighest(score, _, highest int64) int64 {
	return maxNodeScore * score / max(highest, 1)
}

// normalizeReversed is normalizeToHighest for a score where lower is better.
func normalizeReversed(score, lowest, highest int64) int64 {
	return maxNodeScore - normalizeToHighest(score, lowest, highest)
}

// normalizeSpread mirrors podtopologyspread's NormalizeScore.
func normalizeSpread(score, lowest, highest int64) int64 {
	return maxNodeScore * (highest + lowest - score) / max(highest, 1)
}

// normalizeToRange mirrors interpodaffinity's NormalizeScore.
func normalizeToRange(score, lowest, highest int64) int64 {
	return maxNodeScore * (score - lowest) / (highest - lowest)
}

// leastAllocated mirrors noderesources.leastResourceScorer.
func leastAllocated(p *PodInfo, node *NodeInfo) int64 {
	allocatable := &node.Node.Allocatable
	cpu := freeScore(node.nonZeroRequested.CPU+p.nonZeroRequest.CPU, allocatable.CPU)
	memory := freeScore(node.nonZeroRequested.Memory+p.nonZeroRequest.Memory, allocatable.Memory)
	return (cpu + memory) / 2
}

func freeScore(requested, allocatable int64) int64 {
	free := max(allocatable-requested, 0)
	return free * maxNodeScore / max(allocatable, 1)
}

// balancedAllocation mirrors noderesources.balancedResourceScorer.
func balancedAllocation(p *PodInfo, node *NodeInfo) int64 {
	if p.Request.CPU == 0 && p.Request.Memory == 0 {
		return 0
	}
	allocatable := &node.Node.Allocatable
	cpu := requestedFraction(node.requested.CPU+p.Request.CPU, allocatable.CPU)
	memory := requestedFraction(node.requested.Memory+p.Request.Memory, allocatable.Memory)
	deviation := math.Abs(cpu-memory) / 2
	return int64((1 - deviation) * maxNodeScore)
}

func requestedFraction(requested, allocatable int64) float64 {
	return min(float64(requested)/float64(max(allocatable, 1)), 1)
}
