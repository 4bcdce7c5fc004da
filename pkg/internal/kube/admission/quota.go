package admission

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/undo"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// Ledger tracks ResourceQuota usage as objects are created and deleted. Every change is written to an undo log.
type Ledger struct {
	log     *undo.Log
	entries map[string][]*quotaEntry
}

// quotaEntry is one entry in a ResourceQuota's spec.hard, such as requests.memory, with its usage.
type quotaEntry struct {
	quota      *snapshot.Quota
	entry      corev1.ResourceName
	hard, used int64
}

// NewLedger starts from the usage in each quota's status.
// For a quota without a status, it sums the usage that present returns for the namespace, as the quota controller would.
func NewLedger(quotas []snapshot.Quota, present func(namespace string) []Usage, log *undo.Log) *Ledger {
	l := &Ledger{log: log, entries: map[string][]*quotaEntry{}}
	for i := range quotas {
		quota := &quotas[i]
		var usages []Usage
		if quota.Used == nil {
			usages = present(quota.Namespace)
		}
		for _, entry := range sortedNames(quota.Spec.Hard) {
			a := &quotaEntry{quota: quota, entry: entry, hard: amount(entry, quota.Spec.Hard), used: amount(entry, quota.Used)}
			for _, usage := range usages {
				a.used += a.costOf(usage)
			}
			l.entries[quota.Namespace] = append(l.entries[quota.Namespace], a)
		}
	}
	return l
}

// amount gives CPU in millicores, and the rest in whole units.
func amount(entry corev1.ResourceName, list corev1.ResourceList) int64 {
	if entry == corev1.ResourceCPU || entry == corev1.ResourceRequestsCPU || entry == corev1.ResourceLimitsCPU {
		return units.Millis(list[entry])
	}
	return units.Value(list[entry])
}

func (a *quotaEntry) costOf(usage Usage) int64 {
	if !usage.inScopeOf(&a.quota.Spec) {
		return 0
	}
	return usage.cost(a.entry)
}

// Charge mirrors the ResourceQuota admission plugin. It returns why an object is refused, or charges for it.
func (l *Ledger) Charge(namespace string, usage Usage) (refusal string) {
	for _, a := range l.entries[namespace] {
		if usage.unstated.Has(a.entry) && usage.inScopeOf(&a.quota.Spec) {
			return fmt.Sprintf("ResourceQuota %s needs every container to set %s", a.quota.Name, a.entry)
		}
		if cost := a.costOf(usage); cost > 0 && a.used+cost > a.hard {
			hard := a.quota.Spec.Hard[a.entry]
			refusal = fmt.Sprintf("ResourceQuota %s would exceed its %s of %s", a.quota.Name, a.entry, &hard)
			if strings.HasSuffix(string(a.entry), string(corev1.ResourceMemory)) {
				refusal += " by " + units.Bytes(a.used+cost-a.hard)
			}
			return refusal
		}
	}
	l.add(namespace, usage, 1)
	return ""
}

// Release subtracts an object's usage from the quotas, and reports whether any quota had counted it.
func (l *Ledger) Release(namespace string, usage Usage) bool { return l.add(namespace, usage, -1) }

func (l *Ledger) add(namespace string, usage Usage, sign int64) (changed bool) {
	for _, a := range l.entries[namespace] {
		if cost := a.costOf(usage); cost > 0 {
			undo.Set(l.log, &a.used, max(a.used+sign*cost, 0))
			changed = true
		}
	}
	return changed
}
