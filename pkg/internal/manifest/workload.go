package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Bounds on the work that an input can ask for.
const (
	// MaxReplicas is for one workload.
	MaxReplicas = 10_000
	// MaxPods is for all of them together. It is the most that Kubernetes supports in a cluster.
	MaxPods      = 150_000
	maxWorkloads = 20_000
)

// Workload is a pod, or something that makes pods.
type Workload struct {
	File, Kind, Namespace, Name string
	Template                    corev1.PodTemplateSpec
	// Replicas is nil when the manifest leaves it to an autoscaler or the default.
	Replicas *int32
	// Surge and Unavailable bound a rolling update. With Recreate every old pod goes first.
	Surge, Unavailable intstr.IntOrString
	Recreate           bool
	// Parallel is true of a StatefulSet that does not wait for each pod before the next.
	Parallel bool
	// Held names the setting, if any, that keeps the controller from rolling out by itself.
	Held string
	// Claims names a StatefulSet's volumeClaimTemplates.
	Claims []string
}

// addWorkload passes over an object that makes no pods.
func (in *Input) addWorkload(o *object) error {
	w := &Workload{File: o.file, Kind: o.kind, Namespace: o.namespace, Name: o.name, Unavailable: intstr.FromInt32(1)}
	var err error
	switch o.kind {
	case "Pod":
		err = decode(o, w.readPod)
	case "Deployment":
		err = decode(o, w.readDeployment)
	case "StatefulSet":
		err = decode(o, w.readStatefulSet)
	case "DaemonSet":
		err = decode(o, w.readDaemonSet)
	case "ReplicaSet":
		err = decode(o, w.readReplicaSet)
	case "ReplicationController":
		err = decode(o, w.readReplicationController)
	case "Job":
		err = decode(o, w.readJob)
	case "CronJob":
		err = decode(o, w.readCronJob)
	default:
		return checkSpelling(o.kind)
	}
	if err != nil {
		return err
	}
	if err := w.validate(); err != nil {
		return err
	}
	if o.named {
		in.claimName(w.identity())
	}
	if len(in.Workloads) == maxWorkloads {
		return fmt.Errorf("the input is past the limit of %d workloads; fit it in parts", maxWorkloads)
	}
	in.Workloads = append(in.Workloads, *w)
	return nil
}

type identity struct{ kind, namespace, name string }

func (w *Workload) identity() identity { return identity{w.Kind, w.Namespace, w.Name} }

// claimName drops an earlier workload of the same name. As in kubectl apply, the last of two wins.
func (in *Input) claimName(id identity) {
	if in.named.Has(id) {
		in.Workloads = slices.DeleteFunc(in.Workloads, func(w Workload) bool { return w.identity() == id })
	}
	if in.named == nil {
		in.named = sets.New[identity]()
	}
	in.named.Insert(id)
}

func (w *Workload) readPod(pod *corev1.Pod) {
	w.Template.Labels = pod.Labels
	w.Template.Spec = pod.Spec
	w.Recreate = true
}

func (w *Workload) readDeployment(deployment *appsv1.Deployment) {
	spec := &deployment.Spec
	w.Template = spec.Template
	w.Replicas = spec.Replicas
	w.Recreate = spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType
	w.Surge = intstr.FromString("25%")
	w.Unavailable = intstr.FromString("25%")
	if update := spec.Strategy.RollingUpdate; update != nil {
		w.overrideBounds(update.MaxSurge, update.MaxUnavailable)
	}
	if spec.Paused {
		w.Held = "paused: true"
	}
}

func (w *Workload) readStatefulSet(set *appsv1.StatefulSet) {
	spec := &set.Spec
	w.Template = spec.Template
	w.Replicas = spec.Replicas
	w.Parallel = spec.PodManagementPolicy == appsv1.ParallelPodManagement
	for i := range spec.VolumeClaimTemplates {
		w.Claims = append(w.Claims, spec.VolumeClaimTemplates[i].Name)
	}
	if spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		w.Held = "updateStrategy OnDelete"
	}
}

func (w *Workload) readDaemonSet(set *appsv1.DaemonSet) {
	spec := &set.Spec
	w.Template = spec.Template
	if update := spec.UpdateStrategy.RollingUpdate; update != nil {
		w.overrideBounds(update.MaxSurge, update.MaxUnavailable)
	}
	if spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
		w.Held = "updateStrategy OnDelete"
	}
}

func (w *Workload) readReplicaSet(set *appsv1.ReplicaSet) {
	w.Template = set.Spec.Template
	w.Replicas = set.Spec.Replicas
}

func (w *Workload) readReplicationController(controller *corev1.ReplicationController) {
	if controller.Spec.Template != nil {
		w.Template = *controller.Spec.Template
	}
	w.Replicas = controller.Spec.Replicas
}

func (w *Workload) readJob(job *batchv1.Job) {
	spec := &job.Spec
	atOnce := int32(1)
	if spec.Parallelism != nil {
		atOnce = *spec.Parallelism
	}
	if spec.Completions != nil {
		atOnce = min(atOnce, *spec.Completions)
	}
	w.Template = spec.Template
	w.Replicas = &atOnce
	w.Recreate = true
	w.holdIfSuspended(spec.Suspend)
}

func (w *Workload) readCronJob(cronJob *batchv1.CronJob) {
	w.readJob(&batchv1.Job{Spec: cronJob.Spec.JobTemplate.Spec})
	w.holdIfSuspended(cronJob.Spec.Suspend)
}

func (w *Workload) holdIfSuspended(suspend *bool) {
	if suspend != nil && *suspend {
		w.Held = "suspend: true"
	}
}

// overrideBounds keeps the default for a bound that the manifest leaves out.
func (w *Workload) overrideBounds(maxSurge, maxUnavailable *intstr.IntOrString) {
	if maxSurge != nil {
		w.Surge = *maxSurge
	}
	if maxUnavailable != nil {
		w.Unavailable = *maxUnavailable
	}
}

func (w *Workload) validate() error {
	if len(w.Template.Spec.Containers) == 0 {
		return errors.New("it has no containers; check the spelling and indentation of its spec")
	}
	if w.Replicas != nil && (*w.Replicas < 0 || *w.Replicas > MaxReplicas) {
		return fmt.Errorf("it asks for %d pods; give from 0 to %d", *w.Replicas, MaxReplicas)
	}
	for _, bound := range []*intstr.IntOrString{&w.Surge, &w.Unavailable} {
		pods, err := intstr.GetScaledValueFromIntOrPercent(bound, 100, true)
		if err != nil || pods < 0 {
			return fmt.Errorf("%q is no maxSurge or maxUnavailable; give a number or a percentage", bound)
		}
	}
	return nil
}

// checkSpelling keeps a workload from being passed over as some other kind because of its spelling.
func checkSpelling(kind string) error {
	bare := strings.Trim(norm.NFKC.String(kind), " .")
	kinds := []string{"Pod", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job", "CronJob"}
	for _, known := range kinds {
		if strings.EqualFold(bare, known) || strings.EqualFold(bare, known+"s") {
			return fmt.Errorf("%q is not a kind; write %s", kind, known)
		}
	}
	return nil
}
