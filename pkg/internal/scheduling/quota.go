package scheduling

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// applyLimitDefaults mirrors limitranger.mergeContainerResources. The API server has already
// filled each stored range's defaults in from its max and min.
func applyLimitDefaults(containers []*corev1.Container, ranges []snapshot.LimitRange) {
	for _, r := range ranges {
		for _, item := range r.Limits {
			for _, c := range containers {
				if item.Type == corev1.LimitTypeContainer {
					fill(&c.Resources.Limits, item.Default)
					fill(&c.Resources.Requests, item.DefaultRequest)
				}
			}
		}
	}
}

// checkLimits mirrors limitranger.PodValidateLimitFunc, and the validation of a request against its limit.
func checkLimits(pod *corev1.Pod, containers []*corev1.Container, ranges []snapshot.LimitRange) string {
	for _, c := range containers {
		for _, name := range slices.Sorted(maps.Keys(c.Resources.Limits)) {
			if request, limit := c.Resources.Requests[name], c.Resources.Limits[name]; request.Cmp(limit) > 0 {
				return fmt.Sprintf("container %s requests %s of %s, above its limit of %s", c.Name, &request, name, &limit)
			}
		}
	}
	options := resourcehelper.PodResourcesOptions{ExcludeOverhead: true}
	whole := corev1.ResourceRequirements{Requests: resourcehelper.PodRequests(pod, options), Limits: resourcehelper.PodLimits(pod, options)}
	for _, r := range ranges {
		for _, item := range r.Limits {
			var fault string
			for _, c := range containers {
				if item.Type == corev1.LimitTypeContainer && fault == "" {
					fault = outOfRange(item, c.Resources)
				}
			}
			if item.Type == corev1.LimitTypePod {
				fault = outOfRange(item, whole)
			}
			if fault != "" {
				return fmt.Sprintf("LimitRange %s allows a %s %s", r.Name, strings.ToLower(string(item.Type)), fault)
			}
		}
	}
	return ""
}

// outOfRange names the first bound that is broken. Resources go by name, so that the answer is always the same.
func outOfRange(item corev1.LimitRangeItem, own corev1.ResourceRequirements) string {
	for _, name := range slices.Sorted(maps.Keys(item.Min)) {
		least := item.Min[name]
		if request := own.Requests[name]; request.Cmp(least) < 0 {
			return fmt.Sprintf("a request of at least %s of %s", &least, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(item.Max)) {
		most := item.Max[name]
		if limit, set := own.Limits[name]; !set || limit.Cmp(most) > 0 {
			return fmt.Sprintf("a limit of at most %s of %s", &most, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(item.MaxLimitRequestRatio)) {
		ratio := item.MaxLimitRequestRatio[name]
		if request, limit := own.Requests[name], own.Limits[name]; limit.IsZero() || limit.AsApproximateFloat64() > ratio.AsApproximateFloat64()*request.AsApproximateFloat64() {
			return fmt.Sprintf("a %s limit of at most %s times its request", name, &ratio)
		}
	}
	return ""
}

// Ledger follows the quotas as pods come and go.
type Ledger struct {
	quotas []snapshot.Quota
	change map[[2]string]int64
}

// NewLedger starts from the quotas' recorded usage.
func NewLedger(policies *snapshot.Policies) *Ledger {
	return &Ledger{quotas: policies.Quotas, change: map[[2]string]int64{}}
}

// Charge mirrors the ResourceQuota admission plugin. It returns why the pod is refused, or charges for it.
func (l *Ledger) Charge(p *Pod) (refusal string) {
	l.each(p, func(q *snapshot.Quota, key corev1.ResourceName, unit corev1.ResourceName, cost int64) {
		hard, used := q.Spec.Hard[key], q.Used[key]
		amount := func(q resource.Quantity) int64 { return snapshot.NewResources(corev1.ResourceList{unit: q}).Get(unit) }
		switch unset := func(c snapshot.Container) bool { return sideOf(key, &c).Get(unit) == 0 }; {
		case refusal != "":
		case (unit == corev1.ResourceCPU || unit == corev1.ResourceMemory) && p.PodLevel == nil && slices.ContainsFunc(p.Containers, unset):
			refusal = fmt.Sprintf("ResourceQuota %s needs every container to set %s", q.Name, key)
		case cost > 0 && amount(used)+l.change[[2]string{q.Namespace + "/" + q.Name, string(key)}]+cost > amount(hard):
			refusal = fmt.Sprintf("ResourceQuota %s would pass its %s of %s", q.Name, key, &hard)
		}
	})
	if refusal == "" {
		l.book(p, 1)
	}
	return refusal
}

// Release gives back what a pod was charged.
func (l *Ledger) Release(p *Pod) { l.book(p, -1) }

func (l *Ledger) book(p *Pod, sign int64) {
	l.each(p, func(q *snapshot.Quota, key, _ corev1.ResourceName, cost int64) {
		l.change[[2]string{q.Namespace + "/" + q.Name, string(key)}] += sign * cost
	})
}

func sideOf(key corev1.ResourceName, c *snapshot.Container) snapshot.Resources {
	if strings.HasPrefix(string(key), "limits.") {
		return c.Limits
	}
	return c.Requests
}

// each visits every entry of every quota that covers the pod, with the resource that it counts and the pod's cost.
func (l *Ledger) each(p *Pod, visit func(q *snapshot.Quota, key, unit corev1.ResourceName, cost int64)) {
	for i := range l.quotas {
		q := &l.quotas[i]
		if q.Namespace != p.Namespace || !inScope(&q.Spec, p) {
			continue
		}
		for _, key := range slices.Sorted(maps.Keys(q.Spec.Hard)) {
			if name, isLimit := strings.CutPrefix(string(key), "limits."); isLimit {
				unit := corev1.ResourceName(name)
				cost := p.Aggregate(func(c *snapshot.Container) int64 { return c.Limits.Get(unit) })
				if p.PodLevel != nil {
					cost = max(cost, p.PodLevel.Limits.Get(unit))
				}
				visit(q, key, unit, cost)
			} else if key == corev1.ResourcePods || key == "count/pods" {
				visit(q, key, corev1.ResourcePods, 1)
			} else {
				unit := corev1.ResourceName(strings.TrimPrefix(name, "requests."))
				visit(q, key, unit, p.Request.Get(unit))
			}
		}
	}
}

// inScope mirrors podMatchesScopeFunc. Pods are taken to have no active deadline.
func inScope(spec *corev1.ResourceQuotaSpec, p *Pod) bool {
	var all []corev1.ScopedResourceSelectorRequirement
	for _, scope := range spec.Scopes {
		all = append(all, corev1.ScopedResourceSelectorRequirement{ScopeName: scope, Operator: corev1.ScopeSelectorOpExists})
	}
	if spec.ScopeSelector != nil {
		all = append(all, spec.ScopeSelector.MatchExpressions...)
	}
	return !slices.ContainsFunc(all, func(r corev1.ScopedResourceSelectorRequirement) bool {
		named, bestEffort := slices.Contains(r.Values, p.PriorityClass), p.QOS == corev1.PodQOSBestEffort
		return !map[corev1.ResourceQuotaScope]bool{
			corev1.ResourceQuotaScopeBestEffort: bestEffort, corev1.ResourceQuotaScopeNotBestEffort: !bestEffort, corev1.ResourceQuotaScopeNotTerminating: true,
			corev1.ResourceQuotaScopePriorityClass: map[corev1.ScopeSelectorOperator]bool{
				corev1.ScopeSelectorOpIn: named, corev1.ScopeSelectorOpNotIn: !named,
				corev1.ScopeSelectorOpExists: p.PriorityClass != "", corev1.ScopeSelectorOpDoesNotExist: p.PriorityClass == "",
			}[r.Operator],
		}[r.ScopeName]
	})
}
