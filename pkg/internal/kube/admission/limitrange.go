package admission

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

func limitRangesIn(namespace string, all []snapshot.LimitRange) []snapshot.LimitRange {
	var ranges []snapshot.LimitRange
	for _, limitRange := range all {
		if limitRange.Namespace == namespace {
			ranges = append(ranges, limitRange)
		}
	}
	return ranges
}

// applyLimitRangeDefaults mirrors limitranger.mergeContainerResources, with v1.SetDefaults_LimitRangeItem
// for a range that the API server has not stored yet.
func applyLimitRangeDefaults(pod *corev1.Pod, ranges []snapshot.LimitRange) {
	for _, limitRange := range ranges {
		for _, item := range limitRange.Limits {
			if item.Type != corev1.LimitTypeContainer {
				continue
			}
			for _, container := range containersOf(pod) {
				for _, defaults := range []corev1.ResourceList{item.Default, item.Max} {
					fillMissing(&container.Resources.Limits, defaults)
				}
				for _, defaults := range []corev1.ResourceList{item.DefaultRequest, item.Default, item.Max, item.Min} {
					fillMissing(&container.Resources.Requests, defaults)
				}
			}
		}
	}
}

// validateLimitRanges mirrors limitranger.PodValidateLimitFunc. It returns why the pod is refused, or "".
func validateLimitRanges(pod *corev1.Pod, ranges []snapshot.LimitRange) string {
	for _, limitRange := range ranges {
		for _, item := range limitRange.Limits {
			for _, resources := range boundedBy(item.Type, pod) {
				if bound := violatedBound(item, resources); bound != "" {
					return fmt.Sprintf("LimitRange %s allows a %s %s", limitRange.Name, strings.ToLower(string(item.Type)), bound)
				}
			}
		}
	}
	return ""
}

// boundedBy returns the resources that a type of limit applies to: those of each container, or the pod's total.
func boundedBy(limitType corev1.LimitType, pod *corev1.Pod) []corev1.ResourceRequirements {
	var all []corev1.ResourceRequirements
	switch limitType {
	case corev1.LimitTypeContainer:
		for _, container := range containersOf(pod) {
			all = append(all, container.Resources)
		}
	case corev1.LimitTypePod:
		options := resourcehelper.PodResourcesOptions{ExcludeOverhead: true}
		all = append(all, corev1.ResourceRequirements{
			Requests: resourcehelper.PodRequests(pod, options),
			Limits:   resourcehelper.PodLimits(pod, options),
		})
	}
	return all
}

// violatedBound describes the first bound of a LimitRange that the resources violate, or returns "".
func violatedBound(item corev1.LimitRangeItem, resources corev1.ResourceRequirements) string {
	for _, name := range sortedNames(item.Min) {
		least := item.Min[name]
		request := resources.Requests[name]
		if request.Cmp(least) < 0 {
			return fmt.Sprintf("a request of at least %s of %s", &least, name)
		}
	}
	for _, name := range sortedNames(item.Max) {
		most := item.Max[name]
		limit, set := resources.Limits[name]
		if !set || limit.Cmp(most) > 0 {
			return fmt.Sprintf("a limit of at most %s of %s", &most, name)
		}
	}
	for _, name := range sortedNames(item.MaxLimitRequestRatio) {
		ratio := item.MaxLimitRequestRatio[name]
		request := resources.Requests[name]
		limit := resources.Limits[name]
		most := ratio.AsApproximateFloat64() * request.AsApproximateFloat64()
		if limit.IsZero() || limit.AsApproximateFloat64() > most {
			return fmt.Sprintf("a %s limit of at most %s times its request", name, &ratio)
		}
	}
	return ""
}

// ClaimRefusal mirrors limitranger.PersistentVolumeClaimValidateLimitFunc. It returns why a claim is refused, or "".
func ClaimRefusal(claim *snapshot.Claim, all []snapshot.LimitRange) string {
	for _, limitRange := range limitRangesIn(claim.Namespace, all) {
		for _, item := range limitRange.Limits {
			least := item.Min[corev1.ResourceStorage]
			most, bounded := item.Max[corev1.ResourceStorage]
			switch {
			case item.Type != corev1.LimitTypePersistentVolumeClaim:
			case claim.Bytes < units.Value(least):
				return fmt.Sprintf("LimitRange %s allows a claim of at least %s", limitRange.Name, &least)
			case bounded && claim.Bytes > units.Value(most):
				return fmt.Sprintf("LimitRange %s allows a claim of at most %s", limitRange.Name, &most)
			}
		}
	}
	return ""
}
