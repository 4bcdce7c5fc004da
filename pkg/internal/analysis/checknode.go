package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// defaultMargin is the kubelet's default hard threshold, which pods can cross between two of its checks.
const defaultMargin = 100 * units.Mi

func (c *checker) checkNode(v *view, node *report.Node) {
	about := subject{kind: "Node", name: v.node.Name}
	if node.KubeletError != "" {
		c.add(kubeletSilent, report.LevelError, about, "the node still reports, but its kubelet failed: "+node.KubeletError)
	} else if v.node.Unreachable() {
		c.add(kubeletSilent, report.LevelError, about, node.Reason)
	}
	for _, g := range node.Resources {
		if g.Short() {
			c.add(lowHeadroom, report.LevelWarning, about, fmt.Sprintf("%s on %s, with %s left", g.State, g.Name, units.Amount(g.Name, *g.Room())))
		}
	}
	if node.State == report.Unknown {
		c.notes.add("unchecked-usage", v.node.Name, "not checked: headroom, the daemons' usage, and pods' usage against requests and limits")
	}
	if slices.ContainsFunc(node.Resources[1:], func(g report.Gauge) bool { return g.State == report.Unknown }) {
		c.notes.add("unchecked-signals", v.node.Name, "not checked: some of disk, inodes and PIDs, for want of figures or thresholds")
	}
	if v.origin != originConfigz {
		c.notes.add("unchecked-config", v.node.Name, "not checked: soft thresholds and likeness to the pool, which need the kubelet's configuration")
	} else {
		c.checkSoft(v, about)
		c.pools[poolOf(v)] = append(c.pools[poolOf(v)], v)
	}
	if v.policy == nil {
		c.notes.add("unchecked-threshold", v.node.Name, "not checked: the memory threshold and the reservations")
		return
	}
	if !slices.ContainsFunc(v.policy.Thresholds, func(t eviction.Threshold) bool { return eviction.ResourceOf(t.Signal) == eviction.Memory }) {
		c.add(noThreshold, report.LevelError, about, "the kubelet never evicts for memory, so the kernel kills or the node freezes")
		return
	}
	c.checkMargins(v, about, node.Resources[0].Short())
}

func (c *checker) checkMargins(v *view, about subject, tight bool) {
	margin, reserved := v.policy.HardMemory.Of(v.node.Capacity.Memory), v.policy.Reserved()
	if margin < defaultMargin || margin == defaultMargin && tight {
		c.add(thinMargin, report.LevelWarning, about, "only "+units.Bytes(margin)+" lies between hard eviction and the OOM killer, and the kubelet looks every 10s")
	}
	if v.usage != nil && v.podsUsage != nil && !v.partial && *v.usage-*v.podsUsage > reserved && (reserved > 0 || tight) {
		c.add(daemonsOver, report.LevelWarning, about, units.Bytes(*v.usage-*v.podsUsage)+" is used outside pods, and "+units.Bytes(reserved)+" is reserved")
	}
	if !tight && (margin == defaultMargin || reserved == 0) {
		c.defaults = append(c.defaults, v.node.Name)
	}
	if hugepages := v.node.Capacity.Hugepages(); hugepages > 0 && !v.rules.HugepagesUnavailable {
		level := report.LevelNote
		if hugepages >= margin {
			level = report.LevelWarning
		}
		c.add(hugepagesFree, level, about, "the kubelet counts "+units.Bytes(hugepages)+" of hugepages as free, against a threshold of "+units.Bytes(margin))
	}
}

func (c *checker) checkSoft(v *view, about subject) {
	for _, soft := range v.policy.Thresholds {
		capacity := v.seen[soft.Signal].Capacity
		if soft.Signal == eviction.MemoryAvailable {
			capacity = cmp.Or(capacity, v.node.Capacity.Memory)
		}
		for _, hard := range v.policy.Thresholds {
			if !soft.Hard() && hard.Hard() && soft.Signal == hard.Signal && capacity > 0 && soft.Value.Of(capacity) <= hard.Value.Of(capacity) {
				c.add(softBehindHard, report.LevelWarning, about, fmt.Sprintf("%s is soft at %s and hard at %s, so the hard one always fires first", soft.Signal, soft.Setting, hard.Setting))
			}
		}
	}
}

// poolOf names the nodes that should be alike: those of one pool and one machine type.
func poolOf(v *view) string {
	l := v.node.Labels
	pool := cmp.Or(l["karpenter.sh/nodepool"], l["eks.amazonaws.com/nodegroup"], l["cloud.google.com/gke-nodepool"], l["kubernetes.azure.com/agentpool"], l["agentpool"], l["pool"])
	return strings.TrimSpace(pool + " " + l[corev1.LabelInstanceTypeStable])
}

// checkPools finds the nodes that differ from most of their pool.
func (c *checker) checkPools() {
	for pool, members := range c.pools {
		counts := map[string]int{}
		for _, v := range members {
			counts[strings.Join(settingsOf(v), "\n")]++
		}
		usual := slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b string) int { return counts[a] - counts[b] })
		if pool == "" || 2*counts[usual] <= len(members) {
			continue
		}
		for _, v := range members {
			own, others := settingsOf(v), strings.Split(usual, "\n")
			only := func(these, those []string) string {
				return cmp.Or(strings.Join(slices.DeleteFunc(slices.Clone(these), func(s string) bool { return slices.Contains(those, s) }), ", "), "no such setting")
			}
			if !slices.Equal(own, others) {
				c.add(unlikePool, report.LevelWarning, subject{kind: "Node", name: v.node.Name},
					fmt.Sprintf("has %s, where %d of the %d nodes of %s have %s", only(own, others), counts[usual], len(members), pool, only(others, own)))
			}
		}
	}
}

func settingsOf(v *view) []string {
	settings := []string{units.Exact(v.policy.Reserved()) + " reserved"}
	for _, t := range v.policy.Thresholds {
		if t.Implicit {
			continue
		}
		setting := string(t.Signal) + "<" + string(t.Setting)
		if !t.Hard() {
			setting = "soft " + setting
		}
		settings = append(settings, setting)
	}
	return settings
}
