package whatif

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/nodelifecycle"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/notes"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Outage plays out the loss of the nodes that the query picks.
func Outage(views *nodeview.Views, query OutageQuery) (*report.OutageList, error) {
	s, err := newSandbox(views)
	if err != nil {
		return nil, err
	}
	lost, err := query.pick(s.snap)
	if err != nil {
		return nil, err
	}
	o := newOutage(s, query)
	o.explain = true
	list := o.play(lost)

	s.notes.Add(notes.Caveat("assumed-timings", "times and the replacements' nodes are estimates"))
	autoscaler := s.autoscaler()
	if autoscaler != "" && slices.ContainsFunc(list.Items, isPending) {
		s.notes.Add(notes.Remark("autoscaler", autoscaler+" may add a node for the pending replacements"))
	}
	list.Context = s.context()
	return list, nil
}

func isPending(item report.Displaced) bool { return item.Fate == report.ReplacementPending }

// outage plays out the loss of some nodes. It can be played once, as that changes its sandbox.
type outage struct {
	sandbox *sandbox
	mode    Mode
	timings nodelifecycle.Timings
	// explain is false when only the counts are wanted.
	explain bool

	// These tell of the cluster before the loss, and are shared by clones.
	zones   nodelifecycle.Zones
	readyOn map[snapshot.Subject][]string
}

func newOutage(s *sandbox, query OutageQuery) *outage {
	timings := query.Timings
	timings.Grace = cmp.Or(timings.Grace, nodelifecycle.GraceFor(s.snap.ServerVersion))
	return &outage{
		sandbox: s,
		mode:    query.Mode,
		timings: timings,
		zones:   nodelifecycle.NewZones(s.snap.Nodes),
		readyOn: nodesOfReadyPods(s.snap),
	}
}

func (o *outage) clone() *outage {
	clone := *o
	clone.sandbox = o.sandbox.clone()
	return &clone
}

func (o *outage) play(lost []*snapshot.Node) *report.OutageList {
	for _, node := range lost {
		o.sandbox.cluster.Node(node.Name).Closed = true
	}
	taintTimes := o.zones.TaintTimes(lost, o.timings)
	departures := o.departures(lost, taintTimes)
	items := o.displaceAll(departures)
	return &report.OutageList{
		TypeMeta:    report.Type("PodOutageList"),
		Mode:        string(o.mode),
		Assumptions: o.assumptions(),
		Nodes:       o.lostNodes(lost, taintTimes),
		Items:       items,
		Downtime:    o.downtime(departures, items),
		Survivors:   o.survivors(items),
	}
}

// assumptions lists the controller's flags that the times rest on. A drain rests on none.
func (o *outage) assumptions() []string {
	if o.mode == Drain {
		return nil
	}
	return []string{
		fmt.Sprintf("--node-monitor-grace-period=%s", o.timings.Grace),
		fmt.Sprintf("--node-eviction-rate=%g", o.timings.Rate),
		fmt.Sprintf("--secondary-node-eviction-rate=%g", o.timings.SecondaryRate),
		fmt.Sprintf("--unhealthy-zone-threshold=%g", o.timings.UnhealthyZone),
		fmt.Sprintf("--large-cluster-size-threshold=%d", o.timings.LargeZone),
	}
}

// lostNodes says when each node is noticed and tainted.
func (o *outage) lostNodes(lost []*snapshot.Node, taintTimes map[string]time.Duration) []report.LostNode {
	var nodes []report.LostNode
	for _, node := range lost {
		item := report.LostNode{Name: node.Name}
		if o.mode != Drain {
			item.NotReadyAfterSeconds = inSeconds(o.timings.Grace)
			if at, tainted := taintTimes[node.Name]; tainted {
				item.TaintedAfterSeconds = inSeconds(at)
			}
		}
		nodes = append(nodes, item)
	}
	return nodes
}

// survivors lists the nodes that take replacements: those of unknown headroom first, then the tightest.
func (o *outage) survivors(items []report.Displaced) []report.Survivor {
	arrivals := map[string]int{}
	for i := range items {
		if node := items[i].ReplacementNode; node != "" {
			arrivals[node]++
		}
	}
	var survivors []report.Survivor
	for _, node := range slices.Sorted(maps.Keys(arrivals)) {
		survivors = append(survivors, report.Survivor{
			Name:               node,
			Arrivals:           arrivals[node],
			HeadroomBytes:      o.sandbox.today.headroom(node),
			HeadroomBasis:      o.sandbox.today.basis(node),
			HeadroomAfterBytes: o.sandbox.headroom(node),
		})
	}
	slices.SortStableFunc(survivors, func(a, b report.Survivor) int {
		return units.CompareKnown(a.HeadroomAfterBytes, b.HeadroomAfterBytes)
	})
	return survivors
}

func inSeconds(d time.Duration) *int64 { return new(int64(d.Seconds())) }
