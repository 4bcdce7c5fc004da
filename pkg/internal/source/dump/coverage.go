package dump

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/kubeapi"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// listing is one list in a dump.
type listing struct {
	// typed is true for a list of one kind, such as PodList. kubectl's generic List does not show which kinds were requested.
	typed bool
	paged bool
	// namespaces are the namespaces of the items. filedUnder is the namespace in the path of the list's file.
	namespaces sets.Set[string]
	filedUnder string
}

// coverage collects the evidence of how completely a dump covers one kind.
type coverage struct {
	// found is true if the dump has an object or a list of this kind, listed if it has a list, and typed if it has a typed list.
	found, listed, typed bool
	// allNamespaces is true if one list has items from several namespaces, which happens only with --all-namespaces.
	allNamespaces bool
	// namespaces are the namespaces that were listed. emptyLists counts the empty lists whose namespace is unknown.
	namespaces sets.Set[string]
	emptyLists int
	// problem describes the first sign that objects are missing.
	problem string
}

func (v *coverage) addList(list listing) {
	v.found = true
	v.listed = true
	v.typed = v.typed || list.typed
	v.allNamespaces = v.allNamespaces || list.namespaces.Len() > 1
	v.namespaces.Insert(list.namespaces.UnsortedList()...)
	switch {
	case list.paged:
		v.addProblem("a list contains only one page of the results")
	case list.namespaces.Len() > 0:
	case list.filedUnder != "":
		v.namespaces.Insert(list.filedUnder)
	default:
		v.emptyLists++
	}
}

func (v *coverage) addProblem(problem string) {
	v.problem = cmp.Or(v.problem, kubeapi.OneLine(problem))
}

// builtInNamespaces exist in every cluster. kube-public and kube-node-lease have no pods, so only a dump of all namespaces lists them.
func builtInNamespaces() sets.Set[string] {
	return sets.New(metav1.NamespaceDefault, metav1.NamespaceSystem, metav1.NamespacePublic, corev1.NamespaceNodeLease)
}

// lists reports whether the kind was listed in all the given namespaces. Each empty list can account for one namespace.
func (v *coverage) lists(namespaces sets.Set[string]) bool {
	return v.allNamespaces || namespaces.Difference(v.namespaces).Len() <= v.emptyLists
}

func isClusterWide(read snapshot.Read) bool {
	return slices.Contains([]snapshot.Read{
		snapshot.ReadNodes, snapshot.ReadNodeMetrics, snapshot.ReadNamespaces, snapshot.ReadPriorityClasses,
		snapshot.ReadRuntimeClasses, snapshot.ReadVolumes, snapshot.ReadStorageClasses, snapshot.ReadCSINodes,
	}, read)
}

func notDumped(read snapshot.Read, message string) snapshot.Failure {
	return snapshot.Failure{Read: read, Cause: snapshot.NotDumped, Message: message}
}

// recordMissing records a failure for each kind that may be incomplete in the dump.
func (c *collection) recordMissing(snap *snapshot.Snapshot) {
	c.detectFiltering(snap)
	for _, read := range c.reads() {
		failure := c.failureFor(read)
		if failure != nil && read != readLeases {
			snap.Failures = append(snap.Failures, *failure)
		}
	}
	pods := c.coverageOf(snapshot.ReadPods)
	if snap.Failure(snapshot.ReadPods) != nil && pods.problem == "" {
		snap.Dump.Namespaces = sets.List(c.listedIn(pods))
	}
	events := c.coverageOf(snapshot.ReadEvents)
	if events.found && !events.allNamespaces && !c.listedIn(events).Has(metav1.NamespaceDefault) {
		const missing = "the dump lacks the events of namespace default, where node events are stored"
		snap.Failures = append(snap.Failures, notDumped(snapshot.ReadNodeEvents, missing))
	}
}

// listedIn returns the namespaces in which a kind was listed.
// If the kind has enough empty lists to account for all other namespaces in the dump, those namespaces are included.
func (c *collection) listedIn(v *coverage) sets.Set[string] {
	if v.lists(c.namespaces) {
		return v.namespaces.Union(c.namespaces)
	}
	return v.namespaces
}

func (c *collection) failureFor(read snapshot.Read) *snapshot.Failure {
	v := c.coverageOf(read)
	noun := string(read)
	var message string
	switch {
	case !v.found && v.problem != "":
		return new(notDumped(read, "the dump holds no "+noun+" ("+v.problem+")"))
	case !v.found:
		return new(notDumped(read, "the dump holds no "+noun))
	case v.problem != "":
		message = "the dump may lack some " + noun + " (" + v.problem + ")"
	case !v.listed:
		message = "the dump holds individual " + noun + ", and no complete list"
	case isClusterWide(read), c.listsAllNamespaces(read):
		return nil
	case c.listedIn(v).Len() == 0:
		message = "the dump does not show which namespaces were searched for " + noun
	default:
		message = "the dump holds only the " + noun + " of " + units.Names(sets.List(c.listedIn(v)))
	}
	return &snapshot.Failure{Read: read, Cause: snapshot.PartlyDumped, Message: message}
}

// listsAllNamespaces reports whether a kind was listed in every namespace.
// If the dump has the pods of only some namespaces, events need to cover only the namespaces in the dump.
func (c *collection) listsAllNamespaces(read snapshot.Read) bool {
	v := c.coverageOf(read)
	if read == snapshot.ReadEvents && c.failureFor(snapshot.ReadPods) != nil {
		return v.lists(c.namespaces)
	}
	// The default namespace always has the kubernetes Service, so it appears in a full dump even if its other lists are empty.
	sawDefault := c.namespaces.Has(metav1.NamespaceDefault) || v.namespaces.Has(metav1.NamespaceDefault)
	return v.allNamespaces || sawDefault && v.lists(builtInNamespaces().Union(c.namespaces))
}
