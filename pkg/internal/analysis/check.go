package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// check is one kind of finding.
type check struct {
	id, remedy string
}

// The checks, most serious first within a level.
var (
	kubeletSilent   = check{"kubelet-silent", "look at the node now: a kubelet that is starved of memory stops answering, and cannot evict"}
	noThreshold     = check{"no-memory-threshold", "add memory.available to the kubelet's evictionHard, and keep its other keys: the map replaces the defaults"}
	lowHeadroom     = check{"low-headroom", "'kubectl headroom nodes NAME' shows what uses it; move pods or add capacity"}
	fragileHead     = check{"fragile-first-to-go", "raise its priority, or its request if it is over that; or give it a controller and a second replica"}
	exemptUnlimited = check{"exempt-pod-unlimited", "give it a memory limit: the kubelet evicts every other pod and never this one"}
	nearLimit       = check{"near-limit", "raise the limit, or find why it grows; at the limit the container is OOM-killed"}
	thinMargin      = check{"thin-margin", "raise evictionHard's memory.available to what pods can allocate in 10s, such as 500Mi"}
	daemonsOver     = check{"daemons-over-reserved", "raise kubeReserved or systemReserved, or the scheduler hands out memory that is not there"}
	hugepagesFree   = check{"hugepages-counted-free", "add the hugepages to the memory threshold, or upgrade to 1.37"}
	softBehindHard  = check{"soft-behind-hard", "set the soft threshold above the hard one, or pods never get their grace period"}
	unlikePool      = check{"unlike-pool", "replace the node, or bring its kubelet's configuration in line"}
	farOverRequest  = check{"far-over-request", "raise the memory request to the usage: overage is what puts a pod at the head of the queue"}
	noRequest       = check{"no-request", "set a memory request: without one a pod is always over it, and the scheduler counts it as nothing"}
	defaultKubelet  = check{"default-kubelet", "reserve memory for the system's daemons, and raise the threshold, before the node fills up"}
)

// CheckIDs returns the ID of every kind of finding.
func CheckIDs() []string {
	var ids []string
	for _, c := range []check{
		kubeletSilent, noThreshold, lowHeadroom, fragileHead, exemptUnlimited, nearLimit, thinMargin, daemonsOver,
		hugepagesFree, softBehindHard, unlikePool, farOverRequest, noRequest, defaultKubelet,
	} {
		ids = append(ids, c.id)
	}
	return ids
}

// CheckQuery says what `check` looks at.
type CheckQuery struct {
	Selector labels.Selector
	// Namespace limits the findings about pods. Empty is all.
	Namespace string
	Ignore    []string
}

// checker gathers findings over the nodes.
type checker struct {
	*analyzer
	CheckQuery
	findings []report.Finding
	// defaults names the nodes whose only fault is to be as every kubelet is by default.
	defaults []string
	pools    map[string][]*view
	// grouped holds one finding for each check and workload.
	grouped  map[groupKey]*group
	replicas map[subject]int
}

type subject struct{ kind, namespace, name string }

// Check finds what is set up to go wrong, most serious first.
func Check(snap *snapshot.Snapshot, query CheckQuery, options Options) (*report.FindingList, error) {
	if snap.Failure(snapshot.ReadNodes) != nil && len(snap.Nodes) == 0 {
		return nil, errNoNodeAccess
	}
	c := &checker{
		analyzer: newAnalyzer(snap, options), CheckQuery: query, findings: []report.Finding{},
		pools: map[string][]*view{}, grouped: map[groupKey]*group{}, replicas: map[subject]int{},
	}
	for _, pod := range snap.Pods {
		if !pod.Finished() && !pod.Terminating() && pod.Node != "" {
			c.replicas[subjectOf(pod)]++
		}
	}
	list := &report.FindingList{TypeMeta: report.Type("FindingList")}
	for _, node := range snap.Nodes {
		if query.Selector == nil || query.Selector.Matches(node.Labels) {
			if v := c.view(node.Name); node.Serverless() == "" {
				row := v.report()
				c.checkNode(v, &row)
				c.checkPods(v, &row)
				list.Checked++
			}
		}
	}
	if list.Checked == 0 && c.notes == nil {
		return nil, errors.New("there are no nodes to check; see 'kubectl headroom nodes', and the selector if you gave one")
	}
	if query.Namespace != "" && !slices.ContainsFunc(snap.Pods, snapshot.PodQuery{Namespace: query.Namespace}.Matches) {
		c.notes.add("namespace-empty", "", "namespace "+query.Namespace+" has no pods, so none was checked")
	}
	c.checkPools()
	c.reportGroups()
	if len(c.defaults) > 0 {
		c.add(defaultKubelet, report.LevelNote, subject{kind: "Cluster", name: "cluster"},
			fmt.Sprintf("nothing reserved or a margin of 100Mi, as by default, on %s: %s", units.Count(len(c.defaults), "node"), units.Names(c.defaults)))
	}

	ids := CheckIDs()
	list.Items = slices.DeleteFunc(c.findings, func(f report.Finding) bool { return slices.Contains(query.Ignore, f.ID) })
	slices.SortFunc(list.Items, func(a, b report.Finding) int {
		return cmp.Or(slices.Index(report.Levels(), b.Level)-slices.Index(report.Levels(), a.Level), slices.Index(ids, a.ID)-slices.Index(ids, b.ID),
			cmp.Compare(a.Metadata.Ref().String(), b.Metadata.Ref().String()), cmp.Compare(a.Evidence, b.Evidence))
	})
	list.Context = c.context()
	return list, nil
}

func (c *checker) add(which check, level report.Level, about subject, evidence string) {
	c.findings = append(c.findings, report.Finding{
		TypeMeta: report.Type("Finding"), Metadata: report.Metadata{Namespace: about.namespace, Name: about.name}, SubjectKind: about.kind,
		ID: which.id, Level: level, Evidence: evidence, Remedy: which.remedy,
	})
}
