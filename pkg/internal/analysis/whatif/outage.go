package whatif

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/coverage"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/nodelifecycle"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Outage simulates the loss of the nodes that the query selects.
func Outage(views *nodeview.Views, query OutageQuery) (answer coverage.Answer[*report.OutageList], err error) {
	o, lost, err := newOutage(views, query)
	if err != nil {
		return answer, err
	}
	const explain = true
	loss := o.simulate(lost, explain)
	list, result := loss.list, loss.result

	others := o.plane.RandomOrders(result, func() *simulation.Result { return o.run(lost, false) })
	for _, race := range findRaces(result, others) {
		list.Races = append(list.Races, race.report())
	}

	o.notes.Add(message.OutageEstimates())
	autoscaler := o.autoscaler()
	if autoscaler != "" && slices.ContainsFunc(list.Items, isPending) {
		o.notes.Add(message.OutageAutoscaler(autoscaler))
	}
	o.noteWebhooks(result)
	o.finish()
	list.Undecided, list.UndecidedIDs = listGaps(o.gaps, coverage.Simulation)
	list.Context = o.context()
	list.UncheckedRisks, list.UncheckedRiskIDs = listGaps(loss.usageGaps, coverage.SimulatedUsage)
	gaps := slices.Concat(o.gaps, loss.usageGaps)
	return coverage.Answer[*report.OutageList]{Report: list, Coverage: gaps, Checks: loss.found.checks(query.FailOn)}, nil
}

func isPending(item report.Displaced) bool {
	return item.Fate == report.ReplacementPending && item.Refused == "" && item.ReplacementNode == ""
}

// outage simulates losses of nodes. Each loss starts from the unchanged snapshot.
type outage struct {
	*question
	query OutageQuery
	plane *simulation.ControlPlane
	deps  dependencies
	// foreign names the kinds of owner that are not modelled.
	foreign sets.Set[string]
}

func newOutage(views *nodeview.Views, query OutageQuery) (o *outage, picked []*snapshot.Node, err error) {
	q, err := newQuestion(views)
	if err != nil {
		return nil, nil, err
	}
	picked, err = query.pick(q.snap)
	if err != nil {
		return nil, nil, err
	}
	query.Timings.Grace = cmp.Or(query.Timings.Grace, nodelifecycle.GraceFor(q.snap.ServerVersion))
	o = &outage{
		question: q,
		query:    query,
		plane:    simulation.New(q.snap, snapshot.Policies{}),
		deps:     dependencies{budgets: query.Mode == Drain},
		foreign:  sets.New[string](),
	}
	return o, picked, nil
}

// run runs the simulation for one set of lost nodes.
func (o *outage) run(lost []*snapshot.Node, explain bool) *simulation.Result {
	switch {
	case o.query.Serial:
		return o.plane.Upgrade(lost, min(o.query.Surge, len(lost)))
	case o.query.Mode == Drain:
		return o.plane.Drain(lost, explain)
	}
	return o.plane.FailNodes(simulation.NodeFailure{Nodes: lost, Deleted: o.query.Mode == Deleted, Timings: o.query.Timings}, explain)
}

// loss is the outcome of losing one set of nodes.
type loss struct {
	list   *report.OutageList
	result *simulation.Result
	found  findings
	// usageGaps lists the headroom and usage that are needed to tell whether a remaining node would evict, and are unknown.
	usageGaps coverage.Record
}

func (o *outage) simulate(lost []*snapshot.Node, explain bool) loss {
	found := findings{}
	result := o.run(lost, explain)
	o.observe(result, &o.deps)
	disrupted := disruptedWorkloads(result)
	list := &report.OutageList{
		TypeMeta:          report.Type("PodOutageList"),
		Mode:              string(o.query.Mode),
		Assumptions:       o.assumptions(),
		Nodes:             o.lostNodes(lost, result),
		ControlPlaneLoses: result.ControlPlaneLoses,
		Items:             []report.Displaced{},
		Workloads:         describeWorkloads(disrupted),
		Downtime:          describeDowntime(disrupted, o.query.Mode),
		Survivors:         o.survivors(result, explain),
	}
	if result.ControlPlaneLoses != nil {
		found.add(OnPending, message.OutageControlPlaneLoses(result.ControlPlaneLoses[0]))
	}
	for _, p := range displacedPods(result) {
		item := o.describeDisplaced(p, result)
		list.Items = append(list.Items, item)
		found.add(OnPending, o.lastingHarm(p))
		list.DrainBlocked = list.DrainBlocked || o.query.Mode == Drain && blocksDrainDespiteFlags(p)
		for _, gap := range item.NotModelled {
			o.leaveUndecided(message.SimNotModelled(gap))
		}
		if p.Workload.CustomController && !item.TiedToNode {
			o.foreign.Insert(p.Spec.Owner.Kind)
		}
	}
	if o.query.Serial {
		describeSteps(list, result, lost)
	}
	if list.DrainBlocked {
		found.add(OnPending, message.OutageDrainDoesNotFinish())
	}
	if i := slices.IndexFunc(disrupted, hasDowntime); i >= 0 {
		found.add(OnDowntime, message.OutageWorkloadGoesDown(disrupted[i].Subject))
	}
	for _, node := range list.Survivors {
		if node.Overcommitted {
			found.add(OnRisk, message.OutageNodeRunsOut(node.Name))
		}
	}
	return loss{list: list, result: result, found: found, usageGaps: o.usageGaps(result, list.Survivors)}
}

func (o *outage) finish() {
	if len(o.foreign) > 0 {
		o.notes.Add(message.OutageUnknownOwner(sets.List(o.foreign)))
	}
	o.noteUnread(o.deps)
}

// assumptions lists the kube-controller-manager flags that the times depend on. They do not affect a drain.
func (o *outage) assumptions() []string {
	if o.query.Mode == Drain {
		return nil
	}
	timings := o.query.Timings
	return []string{
		fmt.Sprintf("--node-monitor-grace-period=%s", timings.Grace),
		fmt.Sprintf("--node-eviction-rate=%g", timings.Rate),
		fmt.Sprintf("--secondary-node-eviction-rate=%g", timings.SecondaryRate),
		fmt.Sprintf("--unhealthy-zone-threshold=%g", timings.UnhealthyZone),
		fmt.Sprintf("--large-cluster-size-threshold=%d", timings.LargeZone),
	}
}

// lostNodes says when each node becomes NotReady and is tainted.
func (o *outage) lostNodes(lost []*snapshot.Node, result *simulation.Result) (nodes []report.LostNode) {
	for _, node := range lost {
		item := report.LostNode{Name: node.Name}
		if o.query.Mode != Drain && result.ControlPlaneLoses == nil {
			item.NotReadyAfterSeconds = inSeconds(o.query.Timings.Grace)
		}
		if at, tainted := result.TaintTimes[node.Name]; tainted {
			item.TaintedAfterSeconds = inSeconds(at)
		}
		nodes = append(nodes, item)
	}
	return nodes
}

// survivors lists the nodes that receive replacement pods. Nodes with unknown headroom come first, and then those with the least.
func (o *outage) survivors(result *simulation.Result, explain bool) (survivors []report.Survivor) {
	arrivals := map[string]int{}
	for _, move := range result.Moves {
		if isReplacementArriving(move) {
			arrivals[move.Pod.Node]++
		}
	}
	added := newLoad(o.current, result)
	for _, node := range slices.Sorted(maps.Keys(arrivals)) {
		survivor := report.Survivor{Name: node, Arrivals: arrivals[node]}
		original, isSpare := result.Spares[node]
		if !isSpare {
			survivor.HeadroomBytes, survivor.HeadroomBasis = o.current.headroom(node), o.current.basis(node)
		} else if room := added.spareHeadroom(node, original); room != nil {
			survivor.HeadroomBytes, survivor.HeadroomBasis = room, report.Estimated
		}
		if current := survivor.HeadroomBytes; current != nil {
			survivor.HeadroomAfterBytes = new(*current - added.peaks[node].growth)
			survivor.Overcommitted = *survivor.HeadroomAfterBytes < 0
		}
		if survivor.Overcommitted && explain && !isSpare {
			survivor.Evicts = added.evicted(node, added.peaks[node])
		}
		survivors = append(survivors, survivor)
	}
	slices.SortStableFunc(survivors, func(a, b report.Survivor) int {
		return units.CompareKnown(a.HeadroomAfterBytes, b.HeadroomAfterBytes)
	})
	return survivors
}

func isReplacementArriving(move simulation.Move) bool {
	return move.Arrives && move.Pod.Predecessor != nil && !move.Pod.OnFailedNode
}

func (o *outage) usageGaps(result *simulation.Result, survivors []report.Survivor) (gaps coverage.Record) {
	for _, survivor := range survivors {
		if !o.current.isHeadroomReliable(cmp.Or(result.Spares[survivor.Name], survivor.Name)) {
			gaps = append(gaps, gapIn(coverage.SimulatedUsage, message.SimHeadroomUnknown(survivor.Name)))
		}
	}
	for _, move := range result.Moves {
		moved := move.Pod.Predecessor
		if isReplacementArriving(move) && !moved.New && !moved.Spec.Idle() && o.current.usage(moved.Spec).WorkingSet == nil {
			gaps = append(gaps, gapIn(coverage.SimulatedUsage, message.SimUsageUnknown(refOf(moved))))
		}
	}
	return gaps
}

// describeSteps lists the steps of an upgrade, one for each node.
func describeSteps(list *report.OutageList, result *simulation.Result, pool []*snapshot.Node) {
	for _, simulated := range result.Steps {
		step := report.UpgradeStep{
			Node:    simulated.Node,
			Spare:   simulated.Spare,
			Result:  report.Drained,
			Evicted: simulated.Evicted,
			Pending: simulated.Pending,
		}
		if simulated.Blockers != nil {
			step.Result = report.StuckOn
			list.StuckAt = simulated.Node
			list.DrainBlocked = true
		}
		list.Steps = append(list.Steps, step)
	}
	for _, node := range pool[min(len(result.Steps), len(pool)):] {
		list.Steps = append(list.Steps, report.UpgradeStep{Node: node.Name, Result: report.NotReached})
	}
}

func inSeconds(d time.Duration) *int64 { return new(int64(d.Seconds())) }
