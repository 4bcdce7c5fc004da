package admission

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Usage is what one object costs under each entry that a quota may have.
type Usage struct {
	cost func(entry corev1.ResourceName) int64
	// pod is set only for a pod, because only pods can match a quota's scopes.
	pod      *snapshot.Pod
	unstated sets.Set[corev1.ResourceName]
}

func (u Usage) inScopeOf(spec *corev1.ResourceQuotaSpec) bool {
	if u.pod == nil {
		return len(spec.Scopes) == 0 && spec.ScopeSelector == nil
	}
	return matchesScopes(spec, u.pod)
}

const podObjects corev1.ResourceName = "count/pods"

// Usage is what creating the pod costs.
func (a *Admitted) Usage() Usage {
	usage := PodUsage(a.Pod)
	usage.unstated = a.unstated
	return usage
}

// PodUsage mirrors core.PodUsageFunc.
func PodUsage(pod *snapshot.Pod) Usage {
	object, compute := PodObjectUsage(pod), PodComputeUsage(pod)
	return Usage{pod: pod, cost: func(entry corev1.ResourceName) int64 { return object.cost(entry) + compute.cost(entry) }}
}

// PodObjectUsage is the part of PodUsage that a pod costs until its object is gone.
func PodObjectUsage(pod *snapshot.Pod) Usage {
	usage := countedAs(podObjects)
	usage.pod = pod
	return usage
}

// PodComputeUsage is the part of PodUsage that ends when the pod finishes, or when its grace period is over (core.QuotaV1Pod).
func PodComputeUsage(pod *snapshot.Pod) Usage {
	cost := func(entry corev1.ResourceName) int64 {
		if limited, isLimit := strings.CutPrefix(string(entry), "limits."); isLimit {
			return podLimit(pod, corev1.ResourceName(limited))
		}
		requested, isRequest := strings.CutPrefix(string(entry), corev1.DefaultResourceRequestsPrefix)
		switch {
		case entry == corev1.ResourcePods:
			return 1
		case !isRequest && strings.Contains(requested, "/"): // An extended resource counts only with the prefix.
			return 0
		}
		return pod.Reserves(corev1.ResourceName(requested))
	}
	return Usage{pod: pod, cost: cost}
}

func podLimit(pod *snapshot.Pod, name corev1.ResourceName) int64 {
	limit := pod.Aggregate(func(container *snapshot.Container) int64 { return container.Limits.Get(name) })
	if pod.PodLevel != nil {
		limit = max(limit, pod.PodLevel.Limits.Get(name))
	}
	if limit == 0 {
		return 0
	}
	return limit + pod.Overhead.Get(name)
}

// ClaimUsage mirrors core.pvcEvaluator.Usage.
func ClaimUsage(claim *snapshot.Claim) Usage {
	ofClass := ptr.Deref(claim.Class, "") + ".storageclass.storage.k8s.io/"
	cost := func(entry corev1.ResourceName) int64 {
		switch corev1.ResourceName(strings.TrimPrefix(string(entry), ofClass)) {
		case corev1.ResourcePersistentVolumeClaims, "count/persistentvolumeclaims":
			return 1
		case corev1.ResourceRequestsStorage:
			return claim.Bytes
		}
		return 0
	}
	return Usage{cost: cost}
}

// WorkloadUsage is the quota usage of one workload object, such as 1 under count/deployments.apps.
func WorkloadUsage(kind string) Usage {
	count := corev1.ResourceName("count/" + strings.ToLower(kind) + "s")
	switch kind {
	case snapshot.KindPod:
		return countedAs() // It is charged as a pod.
	case snapshot.KindReplicationController:
		return countedAs(count, corev1.ResourceReplicationControllers)
	case snapshot.KindJob, snapshot.KindCronJob:
		return countedAs(count + ".batch")
	}
	return countedAs(count + ".apps")
}

func countedAs(entries ...corev1.ResourceName) Usage {
	cost := func(entry corev1.ResourceName) int64 {
		if slices.Contains(entries, entry) {
			return 1
		}
		return 0
	}
	return Usage{cost: cost}
}

// unstatedEntries mirrors podEvaluator.Constraints: every container must state the CPU or memory that a quota counts.
func unstatedEntries(pod *corev1.Pod) sets.Set[corev1.ResourceName] {
	unstated := sets.New[corev1.ResourceName]()
	if resourcehelper.IsPodLevelResourcesSet(pod) {
		return unstated
	}
	for _, container := range containersOf(pod) {
		addUnstated(unstated, sortedNames(container.Resources.Requests), sortedNames(container.Resources.Limits))
	}
	return unstated
}

func addUnstated(unstated sets.Set[corev1.ResourceName], requests, limits []corev1.ResourceName) {
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		if !slices.Contains(requests, name) {
			unstated.Insert(name, "requests."+name)
		}
		if !slices.Contains(limits, name) {
			unstated.Insert("limits." + name)
		}
	}
}
