package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Limits on the size of the input, which keep the simulation fast.
const (
	// MaxReplicas limits the replicas of one workload.
	MaxReplicas  = 10_000
	maxWorkloads = 20_000
)

// workloadReader decodes a workload of one kind.
type workloadReader func(*object) (snapshot.Workload, error)

func workloadReaders() map[string]workloadReader {
	return map[string]workloadReader{
		snapshot.KindPod:                   readerOf(snapshot.NewBarePod),
		snapshot.KindDeployment:            readerOf(snapshot.NewDeployment),
		snapshot.KindStatefulSet:           readerOf(snapshot.NewStatefulSet),
		snapshot.KindDaemonSet:             readerOf(snapshot.NewDaemonSet),
		snapshot.KindReplicaSet:            readerOf(snapshot.NewReplicaSet),
		snapshot.KindReplicationController: readerOf(snapshot.NewReplicationController),
		snapshot.KindJob:                   readerOf(snapshot.NewJob),
		snapshot.KindCronJob:               readerOf(snapshot.NewCronJob),
	}
}

func readerOf[Typed any, P interface {
	*Typed
	runtime.Object
}](trim func(*Typed) snapshot.Workload) workloadReader {
	return func(o *object) (snapshot.Workload, error) {
		typed, err := decode[Typed](o)
		if err != nil {
			return snapshot.Workload{}, err
		}
		spec := trim(typed)
		spec.AttachObject(P(typed))
		// The API server ignores the status and the deletionTimestamp in a manifest.
		spec.Deleted = false
		if job := spec.Job; job != nil {
			job.Succeeded, job.Failed, job.Ended = 0, 0, ""
		}
		return spec, nil
	}
}

func (in *Reader) addWorkload(o *object, read workloadReader) error {
	spec, err := read(o)
	if err != nil {
		return err
	}
	var stated struct{ Replicas *int32 }
	_ = json.Unmarshal(o.Spec, &stated) // read has already validated the spec.
	w := snapshot.ManifestWorkload{File: o.file, Spec: spec, JSON: o.text, Sketch: isSketch(&spec, in.mayBeTruncated)}
	w.Decode = func(text []byte) (snapshot.Workload, error) {
		return read(&object{header: header{Kind: spec.Kind}, text: text})
	}
	w.OmitsReplicas = stated.Replicas == nil && spec.Job == nil && spec.Kind != snapshot.KindPod
	if err := validate(&spec); err != nil {
		return err
	}
	if missing := missingPart(o, &spec); missing != "" && !w.Sketch {
		return missingFieldError(missing)
	}
	w.Spec.Name = o.name
	if o.Metadata.Name == "" {
		in.generateName(&w.Spec)
	}
	in.replaceSameName(w.Spec.Subject())
	if len(in.Workloads) == maxWorkloads {
		return fmt.Errorf("the input has more than the maximum of %d workloads; split it into parts", maxWorkloads)
	}
	in.Workloads = append(in.Workloads, w)
	return nil
}

// generateName makes a name unique for a workload that has only metadata.generateName.
func (in *Reader) generateName(spec *snapshot.Workload) {
	if in.named.Has(spec.Subject()) {
		spec.Name += strconv.Itoa(len(in.Workloads) + 1)
	}
}

// replaceSameName drops an earlier workload with the same name. As in kubectl apply, the last one wins.
func (in *Reader) replaceSameName(id snapshot.Subject) {
	if in.named.Has(id) {
		in.Workloads = slices.DeleteFunc(in.Workloads, func(w snapshot.ManifestWorkload) bool { return w.Spec.Subject() == id })
	}
	if in.named == nil {
		in.named = sets.New[snapshot.Subject]()
	}
	in.named.Insert(id)
}

func validate(spec *snapshot.Workload) error {
	if len(snapshot.TemplateOf(spec.Object).Spec.Containers) == 0 {
		return errors.New("it has no containers; check the spelling and indentation of its spec, and that the file is whole")
	}
	pods := spec.Replicas
	if spec.Job != nil && spec.Job.Completions != nil {
		pods = min(pods, *spec.Job.Completions)
	}
	if pods < 0 || pods > MaxReplicas {
		return fmt.Errorf("it asks for %d pods; give from 0 to %d", pods, MaxReplicas)
	}
	for _, bound := range []*intstr.IntOrString{spec.Strategy.MaxSurge, spec.Strategy.MaxUnavailable} {
		if bound == nil {
			continue
		}
		if pods, err := intstr.GetScaledValueFromIntOrPercent(bound, 100, true); err != nil || pods < 0 {
			return fmt.Errorf("%q is not a valid maxSurge or maxUnavailable; give a number or a percentage", bound)
		}
	}
	if err := validateRollout(spec); err != nil {
		return err
	}
	if spec.Selector == nil {
		return nil
	}
	selector, err := metav1.LabelSelectorAsSelector(spec.Selector)
	if err != nil || !selector.Matches(spec.Template.Labels) {
		return errors.New("its selector does not match its template's labels, so kubectl would refuse it; make them agree")
	}
	return nil
}

// isSketch reports whether a workload was deliberately written without an image and a selector.
// A document that may be truncated counts only if it has requests or limits, because the rest of its container may have been cut off.
func isSketch(spec *snapshot.Workload, mayBeTruncated bool) bool {
	containers := snapshot.TemplateOf(spec.Object).Spec.Containers
	hasImage := slices.ContainsFunc(containers, func(c corev1.Container) bool { return c.Image != "" })
	hasResources := slices.ContainsFunc(containers, func(c corev1.Container) bool {
		return len(c.Resources.Requests)+len(c.Resources.Limits) > 0
	})
	return !hasImage && spec.Selector == nil && (hasResources || !mayBeTruncated)
}

// missingPart names a field that the API server requires and the workload lacks, or returns "". A truncated file is a common cause.
func missingPart(o *object, spec *snapshot.Workload) string {
	pod := &snapshot.TemplateOf(spec.Object).Spec
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		if container.Name == "" || container.Image == "" {
			return "a container's name or image"
		}
		for _, mount := range container.VolumeMounts {
			if !hasVolume(spec, pod, mount.Name) {
				return "the volume " + strconv.Quote(mount.Name) + ", which it mounts"
			}
		}
	}
	needsSelector := spec.Job == nil && spec.Kind != snapshot.KindPod && spec.Kind != snapshot.KindReplicationController
	switch {
	case o.APIVersion == "":
		return "an apiVersion"
	case o.unnamed():
		return "a name"
	case needsSelector && spec.Selector == nil:
		return "a selector"
	case spec.Job != nil && pod.RestartPolicy == "":
		return "a restartPolicy"
	}
	if cron, isCronJob := spec.Object.(*batchv1.CronJob); isCronJob && cron.Spec.Schedule == "" {
		return "a schedule"
	}
	return ""
}

func hasVolume(spec *snapshot.Workload, pod *corev1.PodSpec, name string) bool {
	claims := ptr.Deref(spec.Stateful, snapshot.Stateful{}).Claims
	return slices.ContainsFunc(pod.Volumes, func(volume corev1.Volume) bool { return volume.Name == name }) ||
		slices.ContainsFunc(claims, func(claim snapshot.Claim) bool { return claim.Name == name })
}
