package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const (
	nearLimitPercent = 90
	// A pod is far over its request at twice that, unless the difference is too small to matter.
	farOverFactor, farOverAtLeast = 2, 64 * units.Mi
)

type groupKey struct {
	check
	subject
}

// group is the pods of one workload that share a finding, with the evidence of the worst.
type group struct {
	pods     map[*snapshot.Pod]bool
	worst    int64
	evidence string
}

func subjectOf(pod *snapshot.Pod) subject {
	if owner := workload(pod); owner != nil {
		return subject{owner.Kind, pod.Namespace, owner.Name}
	}
	return subject{"Pod", pod.Namespace, pod.Name}
}

func (c *checker) addPod(which check, pod *snapshot.Pod, weight int64, evidence string) {
	if c.Namespace != "" && c.Namespace != pod.Namespace {
		return
	}
	key := groupKey{which, subjectOf(pod)}
	g := c.grouped[key]
	if g == nil {
		g = &group{pods: map[*snapshot.Pod]bool{}, worst: weight, evidence: evidence}
		c.grouped[key] = g
	}
	if g.pods[pod] = true; weight > g.worst {
		g.worst, g.evidence = weight, evidence
	}
}

func (c *checker) reportGroups() {
	for key, g := range c.grouped {
		if len(g.pods) > 1 {
			g.evidence = fmt.Sprintf("%d pods; the worst %s", len(g.pods), g.evidence)
		}
		c.add(key.check, report.LevelWarning, key.subject, g.evidence)
	}
}

func (c *checker) checkPods(v *view, node *report.Node) {
	for _, t := range v.tenants {
		figures, _ := v.candidate(t)
		switch usage := units.Bytes(figures.Usage); {
		case eviction.Critical(t.pod):
		case figures.Request == 0 && t.workingSet == nil:
			c.addPod(noRequest, t.pod, 0, "has no memory request")
		case figures.Request == 0:
			c.addPod(noRequest, t.pod, figures.Usage, "uses "+usage+" with no memory request")
		case figures.Usage >= farOverFactor*figures.Request && figures.Overage() >= farOverAtLeast:
			c.addPod(farOverRequest, t.pod, figures.Overage(), "uses "+usage+" against a request of "+units.Bytes(figures.Request))
		}
		for i := range t.pod.Containers {
			container := &t.pod.Containers[i]
			usage, limit := orZero(t.containerUsage(container.Name)), container.InForce().Limits.Memory
			if limit > 0 && container.Running && t.containerUsage(container.Name) == nil && v.source != "" {
				c.notes.add("unchecked-limits", v.node.Name, "not checked: the limits of containers that have no usage figure")
			}
			if limit > 0 && 100*usage >= nearLimitPercent*limit {
				c.addPod(nearLimit, t.pod, 100*usage/limit, fmt.Sprintf("uses %s of the %s limit on container %s", units.Bytes(usage), units.Bytes(limit), container.Name))
			}
		}
	}
	if !v.podsKnown() || len(v.tenants) == 0 {
		return
	}

	largest := slices.MaxFunc(v.tenants, func(a, b *tenant) int { return cmp.Compare(orZero(a.workingSet), orZero(b.workingSet)) })
	if largest.workingSet != nil && eviction.Critical(largest.pod) && ownLimit(largest) == nil {
		c.addPod(exemptUnlimited, largest.pod, *largest.workingSet, "uses "+units.Bytes(*largest.workingSet)+", the most on "+v.node.Name+", is exempt and has no limit")
	}
	if queue, _ := v.queue(); node.FirstToGo != nil && node.Resources[0].Short() {
		first, where := queue[0].Pod, "is first to go on "+v.node.Name+", which is "+string(node.Resources[0].State)
		switch about := subjectOf(first); {
		case about.kind == "Pod":
			c.addPod(fragileHead, first, 0, where+", and nothing would recreate it")
		case c.replicas[about] == 1 && about.kind != "DaemonSet" && about.kind != "Job":
			c.addPod(fragileHead, first, 0, where+", and is the only replica")
		}
	}
}
