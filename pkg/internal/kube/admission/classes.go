package admission

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// applyPriority mirrors the Priority admission plugin.
func applyPriority(pod *corev1.Pod, listed []snapshot.PriorityClass) error {
	builtIn := []snapshot.PriorityClass{
		{Name: "system-cluster-critical", Value: eviction.CriticalPriority},
		{Name: "system-node-critical", Value: eviction.CriticalPriority + 1000},
	}
	name := pod.Spec.PriorityClassName
	class := findPriorityClass(name, slices.Concat(listed, builtIn))
	if class == nil {
		if name == "" {
			return nil
		}
		return fmt.Errorf("PriorityClass %q was not found; check its name, or add it to the input", name)
	}
	pod.Spec.PriorityClassName = class.Name
	pod.Spec.Priority = &class.Value
	if class.NeverPreempt {
		pod.Spec.PreemptionPolicy = new(corev1.PreemptNever)
	}
	return nil
}

// findPriorityClass returns the first class with that name. If the name is empty, it returns the default class with the lowest value.
func findPriorityClass(name string, classes []snapshot.PriorityClass) *snapshot.PriorityClass {
	var found *snapshot.PriorityClass
	for i := range classes {
		class := &classes[i]
		isDefault := name == "" && class.Default
		switch {
		case found == nil && (class.Name == name || isDefault):
			found = class
		case isDefault && class.Value < found.Value:
			found = class
		}
	}
	return found
}

// applyRuntimeClass mirrors the RuntimeClass admission plugin.
func applyRuntimeClass(pod *corev1.Pod, classes []snapshot.RuntimeClass) error {
	if pod.Spec.RuntimeClassName == nil || *pod.Spec.RuntimeClassName == "" {
		return nil
	}
	name := *pod.Spec.RuntimeClassName
	i := slices.IndexFunc(classes, func(class snapshot.RuntimeClass) bool { return class.Name == name })
	if i < 0 {
		return fmt.Errorf("RuntimeClass %q was not found; check its name, or add it to the input", name)
	}
	class := classes[i]
	if class.Overhead != nil {
		pod.Spec.Overhead = class.Overhead.PodFixed
	}
	if class.Scheduling != nil {
		pod.Spec.NodeSelector = labels.Merge(pod.Spec.NodeSelector, class.Scheduling.NodeSelector)
		pod.Spec.Tolerations = append(pod.Spec.Tolerations, class.Scheduling.Tolerations...)
	}
	return nil
}
