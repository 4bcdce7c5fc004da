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
	// typed is false for kubectl's List, which says nothing of the kinds that it has none of.
	typed bool
	paged bool
	// namespaces are those of its items, and filedUnder the one that its path names.
	namespaces sets.Set[string]
	filedUnder string
}

// coverage is the evidence of how much a dump holds of one kind.
type coverage struct {
	// held is true with any object or list, listed with any list, and typed with any typed list.
	held, listed, typed bool
	// everywhere is true when one list spans namespaces, which only -A gives.
	everywhere bool
	// namespaces are those that were listed. An empty list in a stream does not name its own, and counts as nameless.
	namespaces sets.Set[string]
	nameless   int
	// fault is the first sign that something is missing.
	fault string
}

func (v *coverage) addList(list listing) {
	v.held = true
	v.listed = true
	v.typed = v.typed || list.typed
	v.everywhere = v.everywhere || list.namespaces.Len() > 1
	v.namespaces.Insert(list.namespaces.UnsortedList()...)
	switch {
	case list.paged:
		v.addFault("a list in it is one page of several")
	case list.namespaces.Len() > 0:
	case list.filedUnder != "":
		v.namespaces.Insert(list.filedUnder)
	default:
		v.nameless++
	}
}

func (v *coverage) addFault(fault string) { v.fault = cmp.Or(v.fault, kubeapi.OneLine(fault)) }

// builtInNamespaces are in every cluster. Two hold no pods, so only a dump of all namespaces lists them.
func builtInNamespaces() sets.Set[string] {
	return sets.New(metav1.NamespaceDefault, metav1.NamespaceSystem, metav1.NamespacePublic, corev1.NamespaceNodeLease)
}

// lists reports whether the kind was listed in each of those namespaces.
func (v *coverage) lists(namespaces sets.Set[string]) bool {
	return v.everywhere || namespaces.Difference(v.namespaces).Len() <= v.nameless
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

// recordGaps records each kind that the dump does not show to be whole.
func (c *collection) recordGaps(snap *snapshot.Snapshot) {
	c.findContradictions(snap)
	for _, read := range c.reads() {
		failure := c.gapIn(read)
		if failure != nil && read != readLeases {
			snap.Failures = append(snap.Failures, *failure)
		}
	}
	pods := c.coverageOf(snapshot.ReadPods)
	if snap.Failure(snapshot.ReadPods) != nil && pods.fault == "" {
		snap.Dump.Namespaces = sets.List(c.listedIn(pods))
	}
	events := c.coverageOf(snapshot.ReadEvents)
	if events.held && !events.everywhere && !c.listedIn(events).Has(metav1.NamespaceDefault) {
		const lack = "the dump lacks the events of namespace default, where those of nodes are filed"
		snap.Failures = append(snap.Failures, notDumped(snapshot.ReadNodeEvents, lack))
	}
}

// listedIn names the nameless lists too, if there are enough for all the namespaces that other kinds show.
func (c *collection) listedIn(v *coverage) sets.Set[string] {
	if v.lists(c.namespaces) {
		return v.namespaces.Union(c.namespaces)
	}
	return v.namespaces
}

func (c *collection) gapIn(read snapshot.Read) *snapshot.Failure {
	v := c.coverageOf(read)
	noun := string(read)
	var message string
	switch {
	case !v.held && v.fault != "":
		return new(notDumped(read, "the dump holds no "+noun+" ("+v.fault+")"))
	case !v.held:
		return new(notDumped(read, "the dump holds no "+noun))
	case v.fault != "":
		message = "the dump may lack some " + noun + " (" + v.fault + ")"
	case !v.listed:
		message = "the dump holds single " + noun + ", and no list of them"
	case isClusterWide(read), c.listsAllNamespaces(read):
		return nil
	case c.listedIn(v).Len() == 0:
		message = "the dump does not say where it looked for " + noun
	default:
		message = "the dump holds only the " + noun + " of " + units.Names(sets.List(c.listedIn(v)))
	}
	return &snapshot.Failure{Read: read, Cause: snapshot.PartlyDumped, Message: message}
}

// listsAllNamespaces reports whether a kind was listed wherever it could be. Events need only go as far as the pods do.
func (c *collection) listsAllNamespaces(read snapshot.Read) bool {
	v := c.coverageOf(read)
	if read == snapshot.ReadEvents && c.gapIn(snapshot.ReadPods) != nil {
		return v.lists(c.namespaces)
	}
	// The default namespace always holds a Service, so it shows even where its other lists are nameless.
	sawDefault := c.namespaces.Has(metav1.NamespaceDefault) || v.namespaces.Has(metav1.NamespaceDefault)
	return v.everywhere || sawDefault && v.lists(builtInNamespaces().Union(c.namespaces))
}
