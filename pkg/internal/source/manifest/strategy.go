package manifest

import (
	"cmp"
	"errors"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// validateRollout mirrors apps/validation, for the fields that affect a rollout.
func validateRollout(spec *snapshot.Workload) error {
	if err := cmp.Or(validateStrategy(spec), validateOrdinals(spec), validateRestartPolicy(spec)); err != nil {
		return fmt.Errorf("the API server would refuse it, because %w", err)
	}
	return nil
}

func validateStrategy(spec *snapshot.Workload) error {
	const rolling = string(appsv1.RollingUpdateDeploymentStrategyType)
	strategy := spec.Strategy
	other := string(appsv1.OnDeleteDaemonSetStrategyType)
	if spec.Kind == snapshot.KindDeployment {
		other = string(appsv1.RecreateDeploymentStrategyType)
	}
	switch cmp.Or(strategy.Type, rolling) {
	case rolling:
		return validateBounds(spec.Kind, strategy)
	case other:
		// A DaemonSet may keep the settings that it does not use.
		if spec.Kind == snapshot.KindDeployment && (strategy.MaxSurge != nil || strategy.MaxUnavailable != nil) {
			return errors.New("it has both Recreate and a rollingUpdate; remove one")
		}
		return nil
	}
	return fmt.Errorf("%q is not an update strategy; write %s or %s", strategy.Type, rolling, other)
}

func validateBounds(kind string, strategy snapshot.Strategy) error {
	surges := isAboveZero(strategy.MaxSurge, kind == snapshot.KindDeployment)
	allowsUnavailable := isAboveZero(strategy.MaxUnavailable, true)
	switch {
	case kind == snapshot.KindStatefulSet:
	case !surges && !allowsUnavailable:
		return errors.New("maxSurge and maxUnavailable are both 0; raise one")
	case surges && allowsUnavailable && kind == snapshot.KindDaemonSet:
		return errors.New("a DaemonSet that surges needs maxUnavailable: 0")
	}
	return nil
}

func isAboveZero(bound *intstr.IntOrString, byDefault bool) bool {
	if bound == nil {
		return byDefault
	}
	pods, _ := intstr.GetScaledValueFromIntOrPercent(bound, 100, true) // validate has checked it.
	return pods > 0
}

func validateOrdinals(spec *snapshot.Workload) error {
	if spec.Stateful != nil && min(spec.Stateful.FirstOrdinal, spec.Strategy.Partition) < 0 {
		return errors.New("its partition or its ordinals.start is negative; give 0 or more")
	}
	return nil
}

func validateRestartPolicy(spec *snapshot.Workload) error {
	policy := snapshot.TemplateOf(spec.Object).Spec.RestartPolicy
	always := policy == corev1.RestartPolicyAlways
	switch {
	case policy == "" || spec.Kind == snapshot.KindPod:
	case spec.Job != nil && always:
		return errors.New("its restartPolicy is Always; write Never or OnFailure")
	case spec.Job == nil && !always:
		return fmt.Errorf("its restartPolicy is %s; leave it out", policy)
	}
	return nil
}
