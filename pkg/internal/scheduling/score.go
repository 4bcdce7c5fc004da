package scheduling

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

const maxScore = 100

// likeliest scores nodes as the default profile does, less image locality. The scheduler breaks
// ties at random and looks at only some of a large cluster's nodes, so this is an estimate.
func (a *attempt) likeliest(nodes []*Node) *Node {
	total, raw := make([]int64, len(nodes)), make([]int64, len(nodes))
	// add weighs in a score that is scaled against the other nodes'.
	add := func(weight int64, score func(*Node) int64, scale func(score, lowest, highest int64) int64) {
		for i, node := range nodes {
			raw[i] = score(node)
		}
		if lowest, highest := slices.Min(raw), slices.Max(raw); lowest != highest {
			for i := range nodes {
				total[i] += weight * scale(raw[i], lowest, highest)
			}
		}
	}
	for i, node := range nodes {
		total[i] = a.leastAllocated(node) + a.balance(node)
	}
	add(3, a.softTaints, func(score, _, highest int64) int64 { return maxScore - maxScore*score/highest })
	if affinity := a.pod.Placement.Affinity; affinity != nil && affinity.NodeAffinity != nil {
		if terms, err := nodeaffinity.NewPreferredSchedulingTerms(affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution); err == nil {
			add(2, func(node *Node) int64 { return terms.Score(node.object) }, func(score, _, highest int64) int64 { return maxScore * score / max(highest, 1) })
		}
	}
	if soft := a.softConstraints(); len(soft) > 0 {
		add(2, crowding(soft, nodes), func(score, lowest, highest int64) int64 {
			return maxScore * (highest + lowest - score) / max(highest, 1)
		})
	}
	if a.company.preferred != nil {
		add(2, a.company.preferred.at, func(score, lowest, highest int64) int64 { return maxScore * (score - lowest) / (highest - lowest) })
	}
	return nodes[slices.Index(total, slices.Max(total))]
}

// leastAllocated mirrors noderesources.leastResourceScorer.
func (a *attempt) leastAllocated(node *Node) int64 {
	free := func(requested, capacity int64) int64 { return max(capacity-requested, 0) * maxScore / max(capacity, 1) }
	return (free(node.scored.CPU+a.pod.scored.CPU, node.Allocatable.CPU) + free(node.scored.Memory+a.pod.scored.Memory, node.Allocatable.Memory)) / 2
}

// balance mirrors noderesources.balancedResourceScorer.
func (a *attempt) balance(node *Node) int64 {
	if a.pod.Request.CPU == 0 && a.pod.Request.Memory == 0 {
		return 0
	}
	share := func(requested, capacity int64) float64 { return min(float64(requested)/float64(max(capacity, 1)), 1) }
	cpu, memory := share(node.requested.CPU+a.pod.Request.CPU, node.Allocatable.CPU), share(node.requested.Memory+a.pod.Request.Memory, node.Allocatable.Memory)
	return int64((1 - math.Abs(cpu-memory)/2) * maxScore)
}

func (a *attempt) softTaints(node *Node) (untolerated int64) {
	for i := range node.Taints {
		if taint := &node.Taints[i]; taint.Effect == corev1.TaintEffectPreferNoSchedule && !tolerates(a.pod.Placement.Tolerations, taint) {
			untolerated++
		}
	}
	return untolerated
}

// crowding mirrors podtopologyspread's Score.
func crowding(constraints []constraint, nodes []*Node) func(*Node) int64 {
	weights := make([]float64, len(constraints))
	for i, s := range constraints {
		size := len(nodes)
		if s.key != corev1.LabelHostname {
			var seen []string
			for _, node := range nodes {
				if domain := node.domain(s.key); !slices.Contains(seen, domain) {
					seen = append(seen, domain)
				}
			}
			size = len(seen)
		}
		weights[i] = math.Log(float64(size + 2))
	}
	return func(node *Node) int64 {
		var score float64
		for i := range constraints {
			if domain := node.domain(constraints[i].key); domain != "" {
				score += float64(constraints[i].counts[domain])*weights[i] + float64(constraints[i].maxSkew-1)
			}
		}
		return int64(math.Round(score))
	}
}
