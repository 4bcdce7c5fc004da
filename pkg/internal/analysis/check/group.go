package check

import (
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

type groupKey struct {
	broken *rule
	about  snapshot.Subject
}

// group holds the pods of one workload that have the same finding, with the evidence of the worst pod.
type group struct {
	pods  map[*snapshot.Pod]bool
	level report.Level
	worst int64
	seen  evidence
}

// addPod records a finding for the pod's workload. The pod with the largest weight provides the evidence.
func (c *checker) addPod(broken *rule, pod *snapshot.Pod, weight int64, seen evidence) {
	c.addPodAtLevel(broken, broken.level, pod, weight, seen)
}

// addPodAtLevel is addPod for a rule whose level varies. The workload gets the highest level of its pods, and evidence of that level.
func (c *checker) addPodAtLevel(broken *rule, level report.Level, pod *snapshot.Pod, weight int64, seen evidence) {
	if c.query.Namespace != "" && c.query.Namespace != pod.Namespace {
		return
	}
	key := groupKey{broken: broken, about: pod.Subject()}
	g := c.grouped[key]
	if g == nil {
		g = &group{pods: map[*snapshot.Pod]bool{}, level: level, worst: weight, seen: seen}
		c.grouped[key] = g
	}
	g.pods[pod] = true
	if severity(level) > severity(g.level) || level == g.level && weight > g.worst {
		g.level, g.worst, g.seen = level, weight, seen
	}
}

func (c *checker) addGroups() {
	for key, g := range c.grouped {
		seen := g.seen
		if len(g.pods) > 1 {
			seen.message = message.FindingOnSeveralPods(len(g.pods), seen.message)
		}
		found := c.newFinding(key.broken, key.about, seen)
		found.level = g.level
		c.add(found)
	}
}
