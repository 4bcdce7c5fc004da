package advice

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// rolledKinds gives the API version of each kind whose template can be changed. A Job's cannot.
func rolledKinds() map[string]string {
	return map[string]string{
		snapshot.KindDeployment:            "apps/v1",
		snapshot.KindStatefulSet:           "apps/v1",
		snapshot.KindDaemonSet:             "apps/v1",
		snapshot.KindReplicaSet:            "apps/v1",
		snapshot.KindReplicationController: "v1",
		snapshot.KindCronJob:               "batch/v1",
	}
}

// patch is a strategic merge patch. The types of k8s.io/api are not used, because they write empty fields, which would delete values.
type patch struct {
	APIVersion string         `json:"apiVersion,omitempty"`
	Kind       string         `json:"kind,omitempty"`
	Metadata   *patchMetadata `json:"metadata,omitempty"`
	Spec       patchSpec      `json:"spec"`
}

type patchMetadata struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
}

// patchSpec is a CronJob's spec, a workload's or a pod's.
type patchSpec struct {
	JobTemplate    *patch           `json:"jobTemplate,omitempty"`
	Template       *patch           `json:"template,omitempty"`
	PriorityClass  string           `json:"priorityClassName,omitempty"`
	Resources      *patchResources  `json:"resources,omitempty"`
	InitContainers []patchContainer `json:"initContainers,omitempty"`
	Containers     []patchContainer `json:"containers,omitempty"`
	Volumes        []patchVolume    `json:"volumes,omitempty"`
}

type patchVolume struct {
	Name     string `json:"name"`
	EmptyDir struct {
		SizeLimit string `json:"sizeLimit"`
	} `json:"emptyDir"`
}

type patchContainer struct {
	Name      string         `json:"name"`
	Resources patchResources `json:"resources"`
}

type patchResources struct {
	Requests map[corev1.ResourceName]string `json:"requests,omitempty"`
	Limits   map[corev1.ResourceName]string `json:"limits,omitempty"`
}

func (r patchResources) and(more patchResources) patchResources {
	both := patchResources{Requests: map[corev1.ResourceName]string{}, Limits: map[corev1.ResourceName]string{}}
	for _, each := range []patchResources{r, more} {
		maps.Copy(both.Requests, each.Requests)
		maps.Copy(both.Limits, each.Limits)
	}
	return both
}

func (p patch) String() string {
	text, _ := json.Marshal(p) // It holds only strings.
	return string(text)
}

func (e edit) podPatch() patch {
	spec := patchSpec{PriorityClass: e.class}
	for _, r := range e.resizes {
		only := func(bytes int64) map[corev1.ResourceName]string {
			if bytes == 0 {
				return nil
			}
			return map[corev1.ResourceName]string{r.name(): units.Exact(bytes)}
		}
		resources := patchResources{Requests: only(r.written().request), Limits: only(r.written().limit)}
		// One container can have a resize for memory and another for disk, and a patch may name it only once.
		with := func(containers []patchContainer) []patchContainer {
			i := slices.IndexFunc(containers, func(c patchContainer) bool { return c.Name == r.container })
			if i < 0 {
				i, containers = len(containers), append(containers, patchContainer{Name: r.container})
			}
			containers[i].Resources = containers[i].Resources.and(resources)
			return containers
		}
		switch {
		case r.volume != "":
			volume := patchVolume{Name: r.volume}
			volume.EmptyDir.SizeLimit = units.Exact(r.to.limit)
			spec.Volumes = append(spec.Volumes, volume)
		case r.container == "":
			spec.Resources = &resources
		case r.role == snapshot.App:
			spec.Containers = with(spec.Containers)
		default:
			spec.InitContainers = with(spec.InitContainers)
		}
	}
	return patch{Spec: spec}
}

func (e edit) workloadPatch(kind string) patch {
	whole := patch{Spec: patchSpec{Template: new(e.podPatch())}}
	if kind == snapshot.KindCronJob {
		return patch{Spec: patchSpec{JobTemplate: &whole}}
	}
	return whole
}

// document returns the patch with the kind and name of its object, as kustomize requires.
func (e edit) document(subject snapshot.Subject) string {
	named := e.workloadPatch(subject.Kind)
	named.APIVersion = rolledKinds()[subject.Kind]
	named.Kind = subject.Kind
	named.Metadata = &patchMetadata{Name: subject.Name, Namespace: subject.Namespace}
	return named.String()
}

func objectOf(subject snapshot.Subject) []string {
	return []string{strings.ToLower(subject.Kind) + "/" + subject.Name, "-n", subject.Namespace}
}

// rolloutCommand returns a single command, because two commands would start two rollouts. 'kubectl set resources' is the easiest to read, but
// it takes only one set of values, and older releases cannot change a sidecar. Other cases use 'kubectl patch'.
func (a *Advisor) rolloutCommand(subject snapshot.Subject, e edit) string {
	if len(e.resizes) != 1 || e.resizes[0].container == "" || e.resizes[0].role != snapshot.App || subject.Kind == snapshot.KindCronJob {
		return a.kubectl.ChangeCommand(slices.Concat([]string{"patch"}, objectOf(subject), []string{"-p", e.workloadPatch(subject.Kind).String()})...)
	}
	r := e.resizes[0]
	args := slices.Concat([]string{"set", "resources"}, objectOf(subject), []string{"-c", r.container})
	if request := r.written().request; request > 0 {
		args = append(args, "--requests", string(r.name())+"="+units.Exact(request))
	}
	if limit := r.written().limit; limit > 0 {
		args = append(args, "--limits", string(r.name())+"="+units.Exact(limit))
	}
	return a.kubectl.ChangeCommand(args...)
}

func (a *Advisor) resizeCommand(pod *snapshot.Pod, e edit) string {
	return a.kubectl.ChangeCommand("patch", "pod/"+pod.Name, "-n", pod.Namespace, "--subresource", "resize", "-p", e.podPatch().String())
}

func (a *Advisor) deleteCommand(pod *snapshot.Pod) string {
	return a.kubectl.ChangeCommand("delete", "pod/"+pod.Name, "-n", pod.Namespace, "--ignore-not-found", "--wait=false")
}

// PlanCommand returns the plan command for a pod's workload, or "" if the workload no longer exists.
func (a *Advisor) PlanCommand(pod snapshot.Ref) string {
	w := a.workloadOf(pod, nil)
	if w == nil {
		return ""
	}
	return a.planCommand(w)
}

// PlanCommandFor returns the plan command for the subject of a change to a workload.
func (a *Advisor) PlanCommandFor(change *report.Change) string {
	return a.planCommand(a.workloads[snapshot.Subject{Kind: change.SubjectKind, Namespace: change.Metadata.Namespace, Name: change.Metadata.Name}])
}

func (a *Advisor) planCommand(w *workload) string {
	if _, builtIn := rolledKinds()[w.subject.Kind]; builtIn && w.subject.Kind != snapshot.KindReplicationController || len(w.pods) == 0 {
		return a.kubectl.HeadroomCommand(slices.Concat([]string{"plan"}, objectOf(w.subject))...)
	}
	return a.kubectl.HeadroomCommand("plan", message.SafeName(w.newest().Name), "-n", w.subject.Namespace)
}
