package lookup

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Owners finds the workload of a pod, even if the pod has been deleted.
type Owners struct {
	snap *snapshot.Snapshot
	// parents maps a Job or a ReplicaSet to the workload that it gets its template from.
	parents map[snapshot.Subject]snapshot.Subject
	known   sets.Set[snapshot.Subject]
}

// NewOwners indexes the workloads of a snapshot.
func NewOwners(snap *snapshot.Snapshot) *Owners {
	o := &Owners{snap: snap, parents: map[snapshot.Subject]snapshot.Subject{}, known: sets.New[snapshot.Subject]()}
	if snap.Policies != nil {
		workloads := snap.Policies.Workloads
		for i := range workloads {
			o.known.Insert(workloads[i].Subject())
		}
		for i := range workloads {
			if parent := subjectOf(workloads[i].Namespace, workloads[i].Owner); o.known.Has(parent) {
				o.parents[workloads[i].Subject()] = parent
			}
		}
	}
	for _, pod := range snap.Pods {
		o.known.Insert(pod.Subject())
	}
	return o
}

func subjectOf(namespace string, owner snapshot.Owner) snapshot.Subject {
	return snapshot.Subject{Kind: owner.Kind, Namespace: namespace, Name: owner.Name}
}

// Editable returns the object that a user would edit to change a workload: the workload itself, or the one that creates it.
func (o *Owners) Editable(workload snapshot.Subject) snapshot.Subject {
	if parent, found := o.parents[workload]; found {
		return parent
	}
	return workload
}

// Of returns the object that a user would edit to change a pod, and whether that object is in the snapshot.
// For a deleted pod it uses owner, which may be empty, or else guesses from the pod's name.
func (o *Owners) Of(pod snapshot.Ref, owner snapshot.Owner) (workload snapshot.Subject, exists bool) {
	if found := o.snap.Pod(pod); found != nil {
		return o.Editable(found.Subject()), true
	}
	guesses := snapshot.PossibleOwners(pod.Name)
	for _, guess := range append([]snapshot.Owner{owner}, guesses...) {
		if subject := subjectOf(pod.Namespace, guess); o.known.Has(subject) {
			return o.Editable(subject), true
		}
	}
	switch {
	case owner != snapshot.Owner{}:
		return subjectOf(pod.Namespace, owner), false
	case len(guesses) > 0:
		return subjectOf(pod.Namespace, guesses[0]), false
	}
	return snapshot.Subject{Kind: snapshot.KindPod, Namespace: pod.Namespace, Name: pod.Name}, false
}
