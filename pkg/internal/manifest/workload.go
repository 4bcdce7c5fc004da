package manifest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	strictjson "sigs.k8s.io/json"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// MaxReplicas bounds the work that one workload can ask for.
const MaxReplicas = 10_000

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

// amounts finds the quantities in a workload, so that a bad one can be named; the API types' own error does not.
var amounts = regexp.MustCompile(`"(memory|cpu|ephemeral-storage|sizeLimit|storage)":\s*"([^"]*)"`)

// Not every such key is a quantity: a label may be called "memory".
var resourceBlocks = regexp.MustCompile(`"(?:requests|limits|emptyDir|overhead)":\s*\{[^{}]*\}`)

func (in *Input) addObject(file string, object []byte) error {
	var header struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Metadata   struct{ Name, GenerateName, Namespace string }
		Items      []json.RawMessage `json:"items"`
	}
	if string(object) == "null" {
		return nil
	}
	if err := json.Unmarshal(object, &header); object[0] == '[' {
		header.Kind = "List"
		_ = json.Unmarshal(object, &header.Items) // It is an array.
	} else if header.Kind == "" {
		return errors.New("it has no kind, so it is no Kubernetes object")
	} else if err != nil && strings.Contains(err.Error(), "Metadata") {
		return fmt.Errorf("a %s has a name or namespace that is not text; put it in quotes", header.Kind)
	}
	if strings.HasSuffix(header.Kind, "List") {
		for _, item := range header.Items {
			if err := in.addObject(file, item); err != nil {
				return err
			}
		}
		return nil
	}
	// Other projects have kinds of the same names.
	if group, _, found := strings.Cut(header.APIVersion, "/"); found && group != "apps" && group != "batch" && group != "scheduling.k8s.io" {
		return nil
	}
	w := Workload{File: file, Kind: header.Kind, Namespace: header.Metadata.Namespace, Name: cmp.Or(header.Metadata.Name, header.Metadata.GenerateName+"new")}
	if err := in.addWorkload(&w, header.Metadata.Name != "", object); err != nil {
		return fmt.Errorf("%s %s: %w", w.Kind, w.Name, err)
	}
	return nil
}

func decode[Object any](in *Input, w *Workload, text []byte) (*Object, error) {
	for _, block := range resourceBlocks.FindAll(text, -1) {
		for _, m := range amounts.FindAllSubmatch(block, -1) {
			name, value := string(m[1]), string(m[2])
			_, err := units.ParseQuantity(strings.TrimSpace(value))
			if _, sizeErr := units.ParseSize(value); name != "cpu" && sizeErr != nil && (err != nil || len(value) <= len("99999m")) {
				err = sizeErr
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	object := new(Object)
	unknown, err := strictjson.UnmarshalStrict(text, object, strictjson.DisallowUnknownFields)
	for _, field := range unknown {
		in.Unknown = append(in.Unknown, fmt.Sprintf("%s: %s %s has an %s", w.File, w.Kind, w.Name, field))
	}
	if err != nil {
		return nil, fmt.Errorf("%s; see 'kubectl explain %s'", strings.TrimPrefix(err.Error(), "json: "), strings.ToLower(w.Kind))
	}
	return object, nil
}

// take decodes an object and hands it to use.
func take[Object any](in *Input, w *Workload, text []byte, use func(*Object)) error {
	object, err := decode[Object](in, w, text)
	if err == nil {
		use(object)
	}
	return err
}

func (in *Input) addWorkload(w *Workload, named bool, text []byte) (err error) {
	w.Unavailable = intstr.FromInt32(1)
	job := func(spec *batchv1.JobSpec) {
		w.Template, w.Replicas, w.Recreate = spec.Template, cmp.Or(spec.Parallelism, new(int32(1))), true
		w.hold(spec.Suspend != nil && *spec.Suspend, "suspend: true")
		if spec.Completions != nil {
			w.Replicas = new(min(*w.Replicas, *spec.Completions))
		}
	}
	switch w.Kind {
	case "PriorityClass":
		return take(in, w, text, func(c *schedulingv1.PriorityClass) {
			in.PriorityClasses = append(in.PriorityClasses, snapshot.NewPriorityClass(c))
		})
	case "Pod":
		err = take(in, w, text, func(p *corev1.Pod) {
			w.Template, w.Recreate = corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: p.Labels}, Spec: p.Spec}, true
		})
	case "Deployment":
		err = take(in, w, text, func(d *appsv1.Deployment) {
			quarter, update := new(intstr.FromString("25%")), cmp.Or(d.Spec.Strategy.RollingUpdate, &appsv1.RollingUpdateDeployment{})
			w.Template, w.Replicas, w.Recreate = d.Spec.Template, d.Spec.Replicas, d.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType
			w.hold(d.Spec.Paused, "paused: true")
			w.Surge, w.Unavailable = *cmp.Or(update.MaxSurge, quarter), *cmp.Or(update.MaxUnavailable, quarter)
		})
	case "StatefulSet":
		err = take(in, w, text, func(s *appsv1.StatefulSet) {
			w.Template, w.Replicas = s.Spec.Template, s.Spec.Replicas
			w.hold(s.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType, "updateStrategy OnDelete")
			w.Parallel = s.Spec.PodManagementPolicy == appsv1.ParallelPodManagement
			for i := range s.Spec.VolumeClaimTemplates {
				w.Claims = append(w.Claims, s.Spec.VolumeClaimTemplates[i].Name)
			}
		})
	case "DaemonSet":
		err = take(in, w, text, func(d *appsv1.DaemonSet) {
			update := cmp.Or(d.Spec.UpdateStrategy.RollingUpdate, &appsv1.RollingUpdateDaemonSet{})
			w.Template, w.Surge, w.Unavailable = d.Spec.Template, *cmp.Or(update.MaxSurge, &w.Surge), *cmp.Or(update.MaxUnavailable, &w.Unavailable)
			w.hold(d.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType, "updateStrategy OnDelete")
		})
	case "ReplicaSet":
		err = take(in, w, text, func(r *appsv1.ReplicaSet) { w.Template, w.Replicas = r.Spec.Template, r.Spec.Replicas })
	case "ReplicationController":
		err = take(in, w, text, func(r *corev1.ReplicationController) {
			w.Template, w.Replicas = *cmp.Or(r.Spec.Template, &w.Template), r.Spec.Replicas
		})
	case "Job":
		err = take(in, w, text, func(j *batchv1.Job) { job(&j.Spec) })
	case "CronJob":
		err = take(in, w, text, func(j *batchv1.CronJob) {
			job(&j.Spec.JobTemplate.Spec)
			w.hold(j.Spec.Suspend != nil && *j.Spec.Suspend, "suspend: true")
		})
	default:
		return misspelt(w.Kind)
	}
	switch {
	case err != nil:
		return err
	case len(w.Template.Spec.Containers) == 0:
		return errors.New("it has no containers; check the spelling and indentation of its spec")
	case w.Replicas != nil && (*w.Replicas < 0 || *w.Replicas > MaxReplicas):
		return fmt.Errorf("it asks for %d pods; give from 0 to %d", *w.Replicas, MaxReplicas)
	}
	for _, bound := range []*intstr.IntOrString{&w.Surge, &w.Unavailable} {
		if n, err := intstr.GetScaledValueFromIntOrPercent(bound, 100, true); err != nil || n < 0 {
			return fmt.Errorf("%q is no maxSurge or maxUnavailable; give a number or a percentage", bound)
		}
	}
	// As in kubectl apply, the last of two with one name wins.
	in.Workloads = append(slices.DeleteFunc(in.Workloads, func(other Workload) bool {
		return named && other.Kind == w.Kind && other.Namespace == w.Namespace && other.Name == w.Name
	}), *w)
	return nil
}

func (w *Workload) hold(held bool, setting string) {
	if held {
		w.Held = setting
	}
}

// misspelt keeps a workload from being passed over as some other kind because of its spelling.
func misspelt(kind string) error {
	bare := strings.Trim(norm.NFKC.String(kind), " .")
	for known := range strings.FieldsSeq("Pod Deployment StatefulSet DaemonSet ReplicaSet ReplicationController Job CronJob") {
		if strings.EqualFold(bare, known) || strings.EqualFold(bare, known+"s") {
			return fmt.Errorf("%q is not a kind; write %s", kind, known)
		}
	}
	return nil
}

// FromRequests makes the input for one pod that has these requests, such as "memory=2Gi,cpu=500m".
func FromRequests(requests, priorityClass string) (*Input, error) {
	list := corev1.ResourceList{}
	for part := range strings.SplitSeq(requests, ",") {
		name, value, found := strings.Cut(strings.TrimSpace(part), "=")
		if known := name == "cpu" || name == "memory" || name == "ephemeral-storage"; !found || !known && !strings.ContainsAny(name, "/-") {
			return nil, fmt.Errorf("--requests: %q is not RESOURCE=AMOUNT, as in memory=2Gi,cpu=500m", part)
		}
		quantity, err := units.ParseQuantity(value)
		if name == "memory" || name == "ephemeral-storage" {
			size, sizeErr := units.ParseSize(value)
			err = cmp.Or(sizeErr, units.NeedsUnit(size), err)
		}
		if err != nil {
			return nil, fmt.Errorf("--requests: %s: %w", name, err)
		}
		list[corev1.ResourceName(name)] = quantity
	}
	spec := corev1.PodSpec{PriorityClassName: priorityClass, Containers: []corev1.Container{{Name: "app", Resources: corev1.ResourceRequirements{Requests: list}}}}
	return &Input{Workloads: []Workload{{File: "--requests", Kind: "Pod", Name: "(new)", Template: corev1.PodTemplateSpec{Spec: spec}}}}, nil
}
