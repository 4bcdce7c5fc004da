package advice

import (
	"cmp"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/admission"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// workload is what a user would edit, with all that is known of its pods.
type workload struct {
	subject snapshot.Subject
	// spec is nil for a bare pod, and where the object could not be read.
	spec *snapshot.Workload
	// pods include the finished ones.
	pods []*snapshot.Pod
	// evictions are for want of a node's memory, and kills at a limit of its own.
	evictions, kills []*termination.Termination
	peaks            []snapshot.Peak
	// blame is set for a culprit.
	blame *blame
	// healthyPeaks has each container of a workload whose curves were read. growth is set if they show that it grows.
	healthyPeaks map[string]int64
	growth       *measuredGrowth

	model *snapshot.Pod
}

func (a *Advisor) policies() *snapshot.Policies {
	return cmp.Or(a.snap.Policies, &snapshot.Policies{})
}

func (a *Advisor) gatherWorkloads() {
	specs := map[snapshot.Subject]*snapshot.Workload{}
	for i := range a.policies().Workloads {
		spec := &a.snap.Policies.Workloads[i]
		specs[spec.Subject()] = spec
	}
	add := func(subject snapshot.Subject) *workload {
		// The template of a Job or of a ReplicaSet is its owner's.
		if spec := specs[subject]; spec != nil {
			owner := snapshot.Subject{Kind: spec.Owner.Kind, Namespace: spec.Namespace, Name: spec.Owner.Name}
			if specs[owner] != nil {
				a.workloads[subject] = a.named(owner, specs[owner])
			}
		}
		return a.named(subject, specs[subject])
	}
	for _, pod := range a.snap.Pods {
		w := add(simulation.SubjectOf(pod))
		w.pods = append(w.pods, pod)
	}
	for subject := range specs {
		add(subject)
	}
}

func (a *Advisor) named(subject snapshot.Subject, spec *snapshot.Workload) *workload {
	if a.workloads[subject] == nil {
		if spec != nil && spec.Template == nil {
			spec = nil
		}
		a.workloads[subject] = &workload{subject: subject, spec: spec}
	}
	return a.workloads[subject]
}

// workloadOf goes by its name for a pod that is gone. It returns nil if the workload is gone too.
func (a *Advisor) workloadOf(pod snapshot.Ref, owner *report.Workload) *workload {
	if found := a.snap.Pod(pod); found != nil {
		return a.workloads[simulation.SubjectOf(found)]
	}
	if owner != nil {
		if w := a.workloads[snapshot.Subject{Kind: owner.Kind, Namespace: pod.Namespace, Name: owner.Name}]; w != nil {
			return w
		}
	}
	for _, guess := range snapshot.PossibleOwners(pod.Name) {
		if w := a.workloads[snapshot.Subject{Kind: guess.Kind, Namespace: pod.Namespace, Name: guess.Name}]; w != nil {
			return w
		}
	}
	return nil
}

// fileDeaths keeps the first account of a death that two tell of.
func (a *Advisor) fileDeaths(deaths []termination.Termination) {
	slices.SortStableFunc(deaths, func(x, y termination.Termination) int { return x.Earliest().Compare(y.Earliest()) })
	type identity struct {
		node string
		pod  report.Ref
		time int64
	}
	filed := map[identity]bool{}
	for i := range deaths {
		death := &deaths[i]
		w := cmp.Or(a.workloadOf(snapshot.Ref(death.Metadata.Ref()), death.Workload), &workload{})
		id := identity{death.Node, death.Metadata.Ref(), death.Earliest().UnixNano()}
		switch {
		case death.Cause == report.CauseOOMKilled:
			w.kills = append(w.kills, death)
		case !RanOutOfMemory(death), filed[id]:
		default:
			filed[id] = true
			a.evictions[death.Node] = append(a.evictions[death.Node], death)
			w.evictions = append(w.evictions, death)
		}
	}
}

// RanOutOfMemory reports whether a pod died for want of its node's memory.
func RanOutOfMemory(death *termination.Termination) bool {
	return death.Node != "" && (death.Cause == report.CauseMemoryPressure || death.Cause == report.CauseNodeOOM)
}

func (a *Advisor) filePeaks() {
	for _, peak := range a.history.Peaks {
		if w := a.workloadOf(peak.Ref, nil); w != nil {
			w.peaks = append(w.peaks, peak)
		}
	}
}

// running returns the pods that are on a node, and are to stay.
func (w *workload) running() []*snapshot.Pod {
	return slices.DeleteFunc(slices.Clone(w.pods), func(pod *snapshot.Pod) bool { return !pod.Active() || pod.Terminating() })
}

// nodes returns those that it runs on, and those that it has filled.
func (w *workload) nodes() (names []string) {
	for _, pod := range w.running() {
		names = append(names, pod.Node)
	}
	if w.blame != nil {
		names = append(names, w.blame.node)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// newest prefers a pod that has not finished, as that is what its controller makes now. It is nil if there is none.
func (w *workload) newest() (newest *snapshot.Pod) {
	for _, pod := range w.pods {
		switch {
		case newest == nil, newest.Finished() && !pod.Finished():
			newest = pod
		case newest.Finished() == pod.Finished() && pod.Created.After(newest.Created):
			newest = pod
		}
	}
	return newest
}

// modelOf returns the pod that the workload would get now: its template's, with what webhooks gave the newest.
func (a *Advisor) modelOf(w *workload) *snapshot.Pod {
	if w.model == nil && w.spec == nil && len(w.pods) > 0 {
		w.model = w.newest().Unresized()
	}
	if w.model != nil || w.spec == nil {
		return w.model
	}
	admitted, _ := admission.Admit(w.subject.Namespace, w.spec.Template, a.snap) // The rehearsal tells of a missing class.
	w.model = admitted.Pod
	for _, container := range ptr.Deref(w.newest(), snapshot.Pod{}).Containers {
		if !w.owns(container.Name) && a.isInjected(w, container.Name) {
			w.model.Containers = append(w.model.Containers, container)
		}
	}
	return w.model
}

// isInjected tells a webhook's container from one that a rollout is taking away.
func (a *Advisor) isInjected(w *workload, container string) bool {
	pod := w.newest()
	return !slices.ContainsFunc(a.policies().Workloads, func(set snapshot.Workload) bool {
		madeIt := set.Kind == pod.Owner.Kind && set.Name == pod.Owner.Name && set.Namespace == pod.Namespace
		return madeIt && set.Template != nil && hasContainer(set.Template, container)
	})
}

// owns reports whether a container is in the template, as far as that is known.
func (w *workload) owns(container string) bool {
	return w.spec == nil || container == "" || hasContainer(w.spec.Template, container)
}

func hasContainer(template *snapshot.Template, name string) bool {
	return slices.ContainsFunc(template.Containers, func(c snapshot.ContainerTemplate) bool { return c.Name == name })
}

// rolls reports whether a built-in controller makes its pods from a template that can be changed.
func (w *workload) rolls() bool {
	_, known := rolledKinds()[w.subject.Kind]
	return known && !slices.ContainsFunc(w.pods, simulation.HasForeignOwner)
}

// isOnlyRemembered is true when all that is known of it is its dead pods, so that no rollout can be played.
func (w *workload) isOnlyRemembered() bool {
	return w.spec == nil && !slices.ContainsFunc(w.pods, func(pod *snapshot.Pod) bool { return !pod.Finished() })
}

func (w *workload) isBare() bool { return w.subject.Kind == snapshot.KindPod && !w.pods[0].Static }

func (w *workload) target(container string) message.AdviceTarget {
	return message.AdviceTarget{Workload: w.subject, Container: container}
}

// probableCause gives the evidence against a workload that is the probable cause of a node's memory shortage.
func (w *workload) probableCause() message.Message {
	return message.AdviceProbableCause(w.subject, w.blame.node, w.blame.culprit.Evidence)
}

func containerOf(pod *snapshot.Pod, name string) *snapshot.Container {
	if i := slices.IndexFunc(pod.Containers, func(c snapshot.Container) bool { return c.Name == name }); i >= 0 {
		return &pod.Containers[i]
	}
	return nil
}
