package admission

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

const defaultTolerationSeconds int64 = 300

// addDefaultTolerations mirrors the DefaultTolerationSeconds admission plugin.
func addDefaultTolerations(pod *corev1.Pod) {
	for _, key := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		if hasNoExecuteToleration(pod, key) {
			continue
		}
		pod.Spec.Tolerations = append(pod.Spec.Tolerations, corev1.Toleration{
			Key:               key,
			Operator:          corev1.TolerationOpExists,
			Effect:            corev1.TaintEffectNoExecute,
			TolerationSeconds: new(defaultTolerationSeconds),
		})
	}
}

func hasNoExecuteToleration(pod *corev1.Pod, key string) bool {
	return slices.ContainsFunc(pod.Spec.Tolerations, func(toleration corev1.Toleration) bool {
		coversKey := toleration.Key == key || toleration.Key == ""
		coversEffect := toleration.Effect == corev1.TaintEffectNoExecute || toleration.Effect == ""
		return coversKey && coversEffect
	})
}

// mergeLabelKeys mirrors pod.mutatePodAffinity.
func mergeLabelKeys(pod *corev1.Pod) {
	for _, term := range affinityTerms(pod.Spec.Affinity) {
		requireLabels(term.LabelSelector, metav1.LabelSelectorOpIn, term.MatchLabelKeys, pod.Labels)
		requireLabels(term.LabelSelector, metav1.LabelSelectorOpNotIn, term.MismatchLabelKeys, pod.Labels)
	}
}

// affinityTerms returns all pod affinity and anti-affinity terms, required or preferred. Their selectors point into affinity.
func affinityTerms(affinity *corev1.Affinity) []corev1.PodAffinityTerm {
	all := ptr.Deref(affinity, corev1.Affinity{})
	near := ptr.Deref(all.PodAffinity, corev1.PodAffinity{})
	apart := ptr.Deref(all.PodAntiAffinity, corev1.PodAntiAffinity{})
	terms := slices.Concat(near.RequiredDuringSchedulingIgnoredDuringExecution, apart.RequiredDuringSchedulingIgnoredDuringExecution)
	preferred := slices.Concat(near.PreferredDuringSchedulingIgnoredDuringExecution, apart.PreferredDuringSchedulingIgnoredDuringExecution)
	for _, weighted := range preferred {
		terms = append(terms, weighted.PodAffinityTerm)
	}
	return terms
}

// requireLabels adds to a selector the pod's own value of each key.
func requireLabels(selector *metav1.LabelSelector, operator metav1.LabelSelectorOperator, keys []string, own labels.Set) {
	if selector == nil {
		return
	}
	for _, key := range keys {
		if value, has := own[key]; has {
			requirement := metav1.LabelSelectorRequirement{Key: key, Operator: operator, Values: []string{value}}
			selector.MatchExpressions = append(selector.MatchExpressions, requirement)
		}
	}
}
