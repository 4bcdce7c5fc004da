package scheduling

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Admit makes of a template the pod that the API server would store. refusal is set when a
// LimitRange would reject it; an error means that the template names a class that does not exist.
func Admit(template *corev1.Pod, policies *snapshot.Policies) (admitted *snapshot.Pod, refusal string, err error) {
	pod := template.DeepCopy()
	var containers []*corev1.Container
	for _, list := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range list {
			containers = append(containers, &list[i])
			fill(&list[i].Resources.Requests, list[i].Resources.Limits) // v1.SetDefaults_Pod
		}
	}
	ranges := slices.DeleteFunc(slices.Clone(policies.LimitRanges), func(r snapshot.LimitRange) bool { return r.Namespace != pod.Namespace })
	applyLimitDefaults(containers, ranges)
	if own := pod.Spec.Resources; own != nil && len(own.Limits) > 0 { // v1.defaultPodRequests
		sum := resourcehelper.AggregateContainerRequests(pod, resourcehelper.PodResourcesOptions{})
		maps.DeleteFunc(sum, func(name corev1.ResourceName, _ resource.Quantity) bool {
			return !resourcehelper.IsSupportedPodLevelResource(name)
		})
		fill(&own.Requests, sum)
		fill(&own.Requests, own.Limits)
	}
	if err := applyPriority(pod, policies.PriorityClasses); err != nil {
		return nil, "", err
	}
	if err := applyRuntimeClass(pod, policies.RuntimeClasses); err != nil {
		return nil, "", err
	}
	addDefaultTolerations(pod)
	mergeLabelKeys(pod)
	pod.Status = corev1.PodStatus{Phase: corev1.PodPending, QOSClass: qosOf(containers)}
	return snapshot.NewPod(pod), checkLimits(pod, containers, ranges), nil
}

// fill adds the entries that a list lacks.
func fill(list *corev1.ResourceList, defaults corev1.ResourceList) {
	for name, amount := range defaults {
		if _, set := (*list)[name]; !set {
			if *list == nil {
				*list = corev1.ResourceList{}
			}
			(*list)[name] = amount
		}
	}
}

// applyPriority mirrors the Priority admission plugin.
func applyPriority(pod *corev1.Pod, classes []snapshot.PriorityClass) error {
	var chosen *snapshot.PriorityClass
	classes = slices.Concat(classes, []snapshot.PriorityClass{
		{Name: "system-cluster-critical", Value: eviction.CriticalPriority}, {Name: "system-node-critical", Value: eviction.CriticalPriority + 1000},
	})
	name := pod.Spec.PriorityClassName
	for i := range classes {
		if class := &classes[i]; class.Name == name && chosen == nil || name == "" && class.Default && (chosen == nil || class.Value < chosen.Value) {
			chosen = class
		}
	}
	if chosen == nil && name != "" {
		return fmt.Errorf("no PriorityClass %q can be seen; check 'kubectl get priorityclasses', or put it in the input", name)
	}
	if chosen != nil {
		pod.Spec.PriorityClassName, pod.Spec.Priority = chosen.Name, &chosen.Value
		if chosen.NeverPreempt {
			pod.Spec.PreemptionPolicy = new(corev1.PreemptNever)
		}
	}
	return nil
}

// applyRuntimeClass mirrors the RuntimeClass admission plugin.
func applyRuntimeClass(pod *corev1.Pod, classes []snapshot.RuntimeClass) error {
	if pod.Spec.RuntimeClassName == nil || *pod.Spec.RuntimeClassName == "" {
		return nil
	}
	i := slices.IndexFunc(classes, func(c snapshot.RuntimeClass) bool { return c.Name == *pod.Spec.RuntimeClassName })
	if i < 0 {
		return fmt.Errorf("no RuntimeClass %q can be seen; check 'kubectl get runtimeclasses'", *pod.Spec.RuntimeClassName)
	}
	if overhead := classes[i].Overhead; overhead != nil {
		pod.Spec.Overhead = overhead.PodFixed
	}
	if placement := classes[i].Scheduling; placement != nil {
		pod.Spec.NodeSelector = labels.Merge(pod.Spec.NodeSelector, placement.NodeSelector)
		pod.Spec.Tolerations = append(pod.Spec.Tolerations, placement.Tolerations...)
	}
	return nil
}

// addDefaultTolerations mirrors the DefaultTolerationSeconds admission plugin.
func addDefaultTolerations(pod *corev1.Pod) {
	for _, key := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		if !slices.ContainsFunc(pod.Spec.Tolerations, func(t corev1.Toleration) bool {
			return (t.Key == key || t.Key == "") && (t.Effect == corev1.TaintEffectNoExecute || t.Effect == "")
		}) {
			pod.Spec.Tolerations = append(pod.Spec.Tolerations,
				corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: new(int64(300))})
		}
	}
}

// mergeLabelKeys mirrors pod.mutatePodAffinity, for the required terms.
func mergeLabelKeys(pod *corev1.Pod) {
	var terms []corev1.PodAffinityTerm
	if a := pod.Spec.Affinity; a != nil && a.PodAffinity != nil {
		terms = a.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	if a := pod.Spec.Affinity; a != nil && a.PodAntiAffinity != nil {
		terms = slices.Concat(terms, a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
	}
	for _, term := range terms {
		requireLabels(term.LabelSelector, metav1.LabelSelectorOpIn, term.MatchLabelKeys, pod.Labels)
		requireLabels(term.LabelSelector, metav1.LabelSelectorOpNotIn, term.MismatchLabelKeys, pod.Labels)
	}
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

func qosOf(containers []*corev1.Container) corev1.PodQOSClass {
	asks, guaranteed := false, true
	for _, c := range containers {
		for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
			request, limit := c.Resources.Requests[name], c.Resources.Limits[name]
			asks, guaranteed = asks || !request.IsZero() || !limit.IsZero(), guaranteed && !limit.IsZero() && request.Equal(limit)
		}
	}
	switch {
	case !asks:
		return corev1.PodQOSBestEffort
	case guaranteed:
		return corev1.PodQOSGuaranteed
	}
	return corev1.PodQOSBurstable
}
