package snapshot

import corev1 "k8s.io/api/core/v1"

// ComputeQOS mirrors qos.ComputePodQOS, for a pod whose class the API server has not set.
func (p *Pod) ComputeQOS() corev1.PodQOSClass {
	var all []Requirements
	for i := range p.Containers {
		all = append(all, Requirements{Requests: p.Containers[i].Requests, Limits: p.Containers[i].Limits})
	}
	if p.PodLevel != nil {
		all = []Requirements{*p.PodLevel}
	}
	hasResources, guaranteed := false, true
	for _, r := range all {
		for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
			request, limit := r.Requests.Get(name), r.Limits.Get(name)
			hasResources = hasResources || request > 0 || limit > 0
			guaranteed = guaranteed && limit > 0 && request == limit
		}
	}
	switch {
	case !hasResources:
		return corev1.PodQOSBestEffort
	case guaranteed:
		return corev1.PodQOSGuaranteed
	}
	return corev1.PodQOSBurstable
}
