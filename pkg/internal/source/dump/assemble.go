package dump

import (
	"cmp"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// assembly is a snapshot being put together from facts.
type assembly struct {
	snap   *snapshot.Snapshot
	nodes  map[string]*snapshot.Node
	pods   map[snapshot.Ref]*snapshot.Pod
	events []snapshot.Event
	whole  map[snapshot.Subject]runtime.Object
}

// finish refuses a dump from which no command could answer.
func (c *collection) finish() (*Dump, error) {
	fault := c.firstFault()
	switch {
	case c.holdsObjects() && c.latest.IsZero():
		return nil, errNoTime
	case c.holdsObjects():
		return c.assemble(), nil
	case fault != "":
		return nil, refusal("no node, pod or event in it can be read: " + fault + "; dump it again")
	case c.manifests > 0:
		return nil, errManifests
	case c.recognised > 0 || c.isBundle:
		return nil, errNoObjects
	}
	return nil, errForeign
}

func (c *collection) holdsObjects() bool {
	return len(c.facts[snapshot.ReadNodes])+len(c.facts[snapshot.ReadPods])+len(c.facts[snapshot.ReadEvents]) > 0
}

func (c *collection) firstFault() string {
	return cmp.Or(c.coverageOf(snapshot.ReadPods).fault, c.coverageOf(snapshot.ReadNodes).fault, c.coverageOf(snapshot.ReadEvents).fault)
}

func (c *collection) assemble() *Dump {
	snap := &snapshot.Snapshot{
		TakenAt:  c.latest.UTC().Truncate(time.Second),
		Dump:     &snapshot.Dump{Format: c.format(), VersionAssumed: c.serverVersion == ""},
		Policies: &snapshot.Policies{},
	}
	a := &assembly{
		snap:  snap,
		nodes: map[string]*snapshot.Node{},
		pods:  map[snapshot.Ref]*snapshot.Pod{},
		whole: map[snapshot.Subject]runtime.Object{},
	}
	for _, read := range c.reads() {
		// This is the API server's order, which breaks the ties of later sorts.
		for _, key := range slices.Sorted(maps.Keys(c.facts[read])) {
			c.facts[read][key](a)
		}
	}
	if c.coverageOf(snapshot.ReadEvents).held {
		snap.History = snapshot.NewHistory(a.events)
	}
	snap.Nodes = slices.Collect(maps.Values(a.nodes))
	snap.Sort()
	c.recordGaps(snap)
	if snap.Failure(snapshot.ReadNodes) != nil {
		snap.Nodes = append(snap.Nodes, standIns(snap)...)
	}
	for _, node := range snap.Nodes {
		c.addKubelet(node)
	}
	snap.ServerVersion = cmp.Or(c.serverVersion, newestKubelet(snap.Nodes))
	snap.Namespace = c.likelyNamespace(snap)
	snap.Sort()
	return &Dump{Snapshot: snap, whole: a.whole}
}

// reads lists what the kinds are read as, each once.
func (c *collection) reads() []snapshot.Read {
	reads := make([]snapshot.Read, len(c.kinds))
	for i := range c.kinds {
		reads[i] = c.kinds[i].read
	}
	return slices.Compact(reads)
}

func (c *collection) format() snapshot.DumpFormat {
	switch {
	case c.isBundle:
		return snapshot.SupportBundle
	case c.coverageOf(snapshot.ReadNodes).typed && c.coverageOf(snapshot.ReadReplicationControllers).typed:
		return snapshot.ClusterInfo
	}
	return snapshot.KubectlGet
}

// standIns names the nodes that only their pods tell of.
func standIns(snap *snapshot.Snapshot) (nodes []*snapshot.Node) {
	for name := range snap.ActivePodsByNode() {
		if snap.Node(name) == nil {
			nodes = append(nodes, &snapshot.Node{Name: name, NameOnly: true})
		}
	}
	return nodes
}

// addKubelet gives a node its Summary, or the reason for its absence. No dump holds a kubelet's configuration.
func (c *collection) addKubelet(node *snapshot.Node) {
	if node.Serverless() != "" {
		return
	}
	if node.Unreachable() {
		node.Failures = []snapshot.Failure{
			{Read: snapshot.ReadConfigz, Cause: snapshot.Unreachable},
			{Read: snapshot.ReadSummary, Cause: snapshot.Unreachable},
		}
		return
	}
	node.Failures = []snapshot.Failure{notDumped(snapshot.ReadConfigz, "the dump holds no kubelet's configuration")}
	summary, found := c.summaries[node.Name]
	node.Summary = summary
	switch {
	case summary != nil:
	case found:
		node.Failures = append(node.Failures, notDumped(snapshot.ReadSummary, "the kubelet's Summary in the dump is damaged"))
	default:
		node.Failures = append(node.Failures, notDumped(snapshot.ReadSummary, "the dump holds no figures from the kubelet"))
	}
}

// newestKubelet stands in for the control plane's version, which no kubelet may be ahead of.
func newestKubelet(nodes []*snapshot.Node) (text string) {
	newest := version.MajorMinor(0, 0)
	for _, node := range nodes {
		parsed, err := version.ParseGeneric(node.KubeletVersion)
		if err == nil && newest.LessThan(parsed) {
			newest, text = parsed, node.KubeletVersion
		}
	}
	return text
}

// likelyNamespace returns the one that whoever made the dump was working in, or "".
func (c *collection) likelyNamespace(snap *snapshot.Snapshot) string {
	if snap.Failure(snapshot.ReadPods) == nil {
		return ""
	}
	namespaces := sets.New[string]()
	for _, pod := range snap.Pods {
		namespaces.Insert(pod.Namespace)
	}
	if namespaces.Len() == 0 {
		namespaces = c.namespaces.Clone()
	}
	if namespaces.Len() > 1 {
		namespaces.Delete(metav1.NamespaceSystem) // cluster-info dump adds it unasked.
	}
	if namespaces.Len() != 1 {
		return ""
	}
	return sets.List(namespaces)[0]
}
