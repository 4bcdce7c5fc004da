package whatif

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/lookup"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/notes"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Mode is how nodes are lost.
type Mode string

// The modes of `outage`.
const (
	PowerCut Mode = "power-cut"
	Deleted  Mode = "deleted"
	Drain    Mode = "drain"
)

// OutageQuery says which nodes are lost, and how.
type OutageQuery struct {
	Names    []string
	Selector labels.Selector
	Zones    []string
	Mode     Mode
	Timings  scheduling.Timings
}

func zoneOf(node *snapshot.Node) string {
	return cmp.Or(node.Labels[corev1.LabelTopologyZone], node.Labels[corev1.LabelFailureDomainBetaZone])
}

// pick returns the nodes that all of the query's conditions hold for.
func (q *OutageQuery) pick(snap *snapshot.Snapshot) ([]string, error) {
	for _, name := range q.Names {
		if _, err := lookup.Node(snap, name); err != nil {
			return nil, err
		}
	}
	var names []string
	zones := map[string]bool{}
	for _, node := range snap.Nodes {
		zones[zoneOf(node)] = true
		if (q.Names == nil || slices.Contains(q.Names, node.Name)) && (q.Selector == nil || q.Selector.Matches(node.Labels)) &&
			(q.Zones == nil || slices.Contains(q.Zones, zoneOf(node))) {
			names = append(names, node.Name)
		}
	}
	for _, zone := range q.Zones {
		if !zones[zone] {
			delete(zones, "")
			return nil, fmt.Errorf("no node is in zone %q; the zones are: %s", zone, cmp.Or(units.Names(slices.Sorted(maps.Keys(zones))), "none"))
		}
	}
	if names == nil {
		return nil, errors.New("no node matches; see 'kubectl get nodes --show-labels'")
	}
	q.Timings.Grace = cmp.Or(q.Timings.Grace, scheduling.GraceFor(snap.ServerVersion))
	return names, nil
}

// outage is the loss of some nodes being played out.
type outage struct {
	*whatIf
	OutageQuery
	*report.OutageList
	// explain is false when only the counts are wanted.
	explain  bool
	arrivals map[string]int
}

// Outage plays out the loss of the nodes that the query picks.
func Outage(views *nodeview.Views, query OutageQuery) (*report.OutageList, error) {
	snap := views.Snapshot()
	w, err := newWhatIf(views)
	if err != nil {
		return nil, err
	}
	names, err := query.pick(snap)
	if err != nil {
		return nil, err
	}
	list := w.lose(names, query, true)
	w.notes.Add(notes.Caveat("assumed-timings", "times and the replacements' nodes are estimates"))
	if name := w.autoscaler(); name != "" && slices.ContainsFunc(list.Items, func(d report.Displaced) bool { return d.Fate == report.ReplacementPending }) {
		w.notes.Add(notes.Remark("autoscaler", name+" may add a node for the pending replacements"))
	}
	list.Context = w.context()
	return list, nil
}

// departure is a pod on a lost node, with the time at which it is deleted, if it is.
type departure struct {
	*scheduling.Pod
	at      time.Duration
	deleted bool
}

func (w *whatIf) lose(names []string, query OutageQuery, explain bool) *report.OutageList {
	o := &outage{whatIf: w, OutageQuery: query, explain: explain, arrivals: map[string]int{}}
	o.OutageList = &report.OutageList{TypeMeta: report.Type("PodOutageList"), Mode: string(query.Mode), Items: []report.Displaced{}}
	for _, name := range names {
		w.cluster.Node(name).Closed = true
	}
	departures := o.timeline(names)
	// Pods that go at one time queue by priority.
	slices.SortStableFunc(departures, func(a, b departure) int {
		return cmp.Or(compareBool(b.deleted, a.deleted), cmp.Compare(a.at, b.at), cmp.Compare(b.Priority, a.Priority))
	})
	for i, d := range departures {
		// The controller deletes all that are due before the scheduler sees their replacements.
		for _, due := range departures[i:] {
			if query.Mode == Drain || i > 0 && departures[i-1].at == d.at || !due.deleted || due.at != d.at {
				break
			}
			if query.Mode == Deleted {
				w.cluster.Remove(due.Pod)
			} else {
				w.cluster.Terminate(due.Pod)
			}
		}
		o.Items = append(o.Items, o.displace(d))
	}
	o.findDowntime(departures)
	for _, name := range slices.Sorted(maps.Keys(o.arrivals)) {
		o.Survivors = append(o.Survivors, report.Survivor{Name: name, Arrivals: o.arrivals[name], HeadroomBytes: w.room(name), HeadroomAfterBytes: w.roomNow(name)})
	}
	slices.SortStableFunc(o.Survivors, func(a, b report.Survivor) int { return units.CompareKnown(a.HeadroomAfterBytes, b.HeadroomAfterBytes) })
	return o.OutageList
}

func compareBool(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

func inSeconds(d time.Duration) *int64 { return new(int64(d.Seconds())) }

// timeline records when each node is noticed and tainted, and returns when each of its pods is deleted.
func (o *outage) timeline(names []string) (departures []departure) {
	t := o.Timings
	tainted := o.cluster.TaintTimes(t)
	if o.OutageQuery.Mode != Drain {
		o.Assumptions = []string{
			fmt.Sprintf("--node-monitor-grace-period=%s", t.Grace), fmt.Sprintf("--node-eviction-rate=%g", t.Rate),
			fmt.Sprintf("--secondary-node-eviction-rate=%g", t.SecondaryRate), fmt.Sprintf("--unhealthy-zone-threshold=%g", t.UnhealthyZone),
			fmt.Sprintf("--large-cluster-size-threshold=%d", t.LargeZone),
		}
	}
	for _, name := range names {
		node := report.LostNode{Name: name}
		taintedAt, isTainted := tainted[name]
		if o.OutageQuery.Mode != Drain {
			if node.NotReadyAfterSeconds = inSeconds(t.Grace); isTainted {
				node.TaintedAfterSeconds = inSeconds(taintedAt)
			}
		}
		o.Nodes = append(o.Nodes, node)
		for _, pod := range o.cluster.Node(name).Pods {
			endures, finite := scheduling.Endurance(pod)
			d := departure{pod, taintedAt + endures, isTainted && finite && !pod.Static}
			switch collected := t.Grace + scheduling.PodGCDelay; {
			case pod.Terminating():
				continue
			case o.OutageQuery.Mode == Drain:
				d.at, d.deleted = 0, !tiedToNode(pod)
			case o.OutageQuery.Mode == Deleted && (!d.deleted || d.at > collected || o.waitsForPod(pod) != ""):
				d.at, d.deleted = collected, true
			}
			departures = append(departures, d)
		}
	}
	return departures
}

func tiedToNode(p *scheduling.Pod) bool { return p.Static || p.Owner.Kind == "DaemonSet" }

// findDowntime lists the workloads whose every ready pod was on the lost nodes.
func (o *outage) findDowntime(departures []departure) {
	back := map[snapshot.Subject]*int64{}
	var order []snapshot.Subject
	for i, d := range departures {
		item, about := &o.Items[i], d.Subject()
		if !d.Ready || tiedToNode(d.Pod) || about.Kind == "Job" {
			continue
		}
		if _, seen := back[about]; !seen {
			back[about], order = nil, append(order, about)
		}
		if item.Fate == report.Replaced && back[about] == nil {
			back[about] = item.DeletedAfterSeconds
		}
	}
	if o.OutageQuery.Mode == Drain {
		// A budget keeps a pod running, or makes the drain wait for a replacement.
		for i, d := range departures {
			if o.Items[i].Fate == report.Stays {
				delete(back, d.Subject())
			}
		}
	}
	for _, about := range order {
		survives := slices.ContainsFunc(o.readyOn(about), func(node string) bool { return !o.cluster.Node(node).Closed })
		if seconds, down := back[about]; down && !survives {
			o.Downtime = append(o.Downtime, report.Downtime{Namespace: about.Namespace, Workload: report.Workload{Kind: about.Kind, Name: about.Name}, Seconds: seconds})
		}
	}
}

// readyOn returns the nodes of a workload's ready pods.
func (w *whatIf) readyOn(about snapshot.Subject) []string {
	if w.ready == nil {
		w.ready = map[snapshot.Subject][]string{}
		for _, pod := range w.snap.Pods {
			if pod.Ready && !pod.Terminating() && w.snap.Node(pod.Node) != nil {
				w.ready[pod.Subject()] = append(w.ready[pod.Subject()], pod.Node)
			}
		}
	}
	return w.ready[about]
}
