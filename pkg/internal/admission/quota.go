package admission

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Ledger follows the quotas as pods come and go.
type Ledger struct {
	quotas []snapshot.Quota
	// change is how far each entry's usage has moved from what its quota records.
	change map[entryKey]int64
}

// entryKey names one entry of a quota's spec.hard.
type entryKey struct {
	namespace, quota string
	entry            corev1.ResourceName
}

// NewLedger starts from the quotas' recorded usage.
func NewLedger(quotas []snapshot.Quota) *Ledger {
	return &Ledger{quotas: quotas, change: map[entryKey]int64{}}
}

// Charge mirrors the ResourceQuota admission plugin. It returns why the pod is refused, or charges for it.
func (l *Ledger) Charge(p *scheduling.PodInfo) (refusal string) {
	charges := l.chargesFor(p)
	for _, c := range charges {
		if c.isUnsetIn(p.Pod) {
			return fmt.Sprintf("ResourceQuota %s needs every container to set %s", c.quota.Name, c.entry)
		}
		hard := c.quota.Spec.Hard[c.entry]
		used := c.amount(c.quota.Used[c.entry]) + l.change[c.key()]
		if c.cost > 0 && used+c.cost > c.amount(hard) {
			return fmt.Sprintf("ResourceQuota %s would pass its %s of %s", c.quota.Name, c.entry, &hard)
		}
	}
	for _, c := range charges {
		l.change[c.key()] += c.cost
	}
	return ""
}

// Release gives back what a pod was charged.
func (l *Ledger) Release(p *scheduling.PodInfo) {
	for _, c := range l.chargesFor(p) {
		l.change[c.key()] -= c.cost
	}
}

// chargesFor returns a charge for every entry of every quota that covers the pod.
func (l *Ledger) chargesFor(p *scheduling.PodInfo) []charge {
	var charges []charge
	for i := range l.quotas {
		quota := &l.quotas[i]
		if quota.Namespace != p.Pod.Namespace || !matchesScopes(&quota.Spec, p.Pod) {
			continue
		}
		for _, entry := range sortedNames(quota.Spec.Hard) {
			charges = append(charges, newCharge(quota, entry, p))
		}
	}
	return charges
}

// charge is what one pod costs under one entry of a quota.
type charge struct {
	quota *snapshot.Quota
	// entry is a name such as limits.memory, which counts the resource memory.
	entry, resource corev1.ResourceName
	countsLimits    bool
	cost            int64
}

func newCharge(quota *snapshot.Quota, entry corev1.ResourceName, p *scheduling.PodInfo) charge {
	c := charge{quota: quota, entry: entry}
	limited, countsLimits := strings.CutPrefix(string(entry), "limits.")
	switch {
	case countsLimits:
		c.countsLimits = true
		c.resource = corev1.ResourceName(limited)
		c.cost = podLimit(p.Pod, c.resource)
	case entry == corev1.ResourcePods || entry == "count/pods":
		c.resource = corev1.ResourcePods
		c.cost = 1
	default:
		c.resource = corev1.ResourceName(strings.TrimPrefix(string(entry), "requests."))
		c.cost = p.Request.Get(c.resource)
	}
	return c
}

func podLimit(pod *snapshot.Pod, name corev1.ResourceName) int64 {
	limit := pod.Aggregate(func(container *snapshot.Container) int64 { return container.Limits.Get(name) })
	if pod.PodLevel != nil {
		return max(limit, pod.PodLevel.Limits.Get(name))
	}
	return limit
}

func (c *charge) key() entryKey {
	return entryKey{namespace: c.quota.Namespace, quota: c.quota.Name, entry: c.entry}
}

// amount converts a quantity to the unit of the cost.
func (c *charge) amount(quantity resource.Quantity) int64 {
	return snapshot.NewResources(corev1.ResourceList{c.resource: quantity}).Get(c.resource)
}

// isUnsetIn mirrors podEvaluator.Constraints: every container must state the CPU or memory that a quota counts.
func (c *charge) isUnsetIn(pod *snapshot.Pod) bool {
	mustBeSet := c.resource == corev1.ResourceCPU || c.resource == corev1.ResourceMemory
	if !mustBeSet || pod.PodLevel != nil {
		return false
	}
	return slices.ContainsFunc(pod.Containers, func(container snapshot.Container) bool {
		if c.countsLimits {
			return container.Limits.Get(c.resource) == 0
		}
		return container.Requests.Get(c.resource) == 0
	})
}
