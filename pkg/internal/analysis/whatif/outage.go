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

// Outage plays out the loss of the nodes that the query picks.
func Outage(views *nodeview.Views, query OutageQuery) (answer Answer[*report.OutageList], err error) {
	o, lost, err := newOutage(views, query)
	if err != nil {
		return answer, err
	}
	const explain = true
	loss := o.play(lost, explain)
	list, story := loss.list, loss.result

	others := o.plane.OtherOrders(story, func() *simulation.Result { return o.storyOf(lost, false) })
	list.Races = newRaces(story, others).list()

	o.notes.Add(message.Caveat("assumed-timings", "times and the replacements' nodes are estimates"))
	autoscaler := o.autoscaler()
	if autoscaler != "" && slices.ContainsFunc(list.Items, isPending) {
		o.notes.Add(message.Remark("autoscaler", autoscaler+" may add a node for the pending replacements"))
	}
	o.noteWebhooks(story)
	o.finish()
	list.Undecided = o.gaps.Reasons()
	list.Context = o.context()
	list.UncheckedRisks = loss.usageGaps.Reasons()
	return Answer[*report.OutageList]{Report: list, Coverage: slices.Concat(o.gaps, loss.usageGaps), Checks: loss.found.checks(query.FailOn)}, nil
}

func isPending(item report.Displaced) bool {
	return item.Fate == report.ReplacementPending && item.Refused == "" && item.ReplacementNode == ""
}

// outage plays out losses of nodes, each from the cluster as it is.
type outage struct {
	*inquiry
	query OutageQuery
	plane *simulation.ControlPlane
	on    reliance
	// foreign names the kinds of owner that are not modelled.
	foreign sets.Set[string]
}

func newOutage(views *nodeview.Views, query OutageQuery) (o *outage, picked []*snapshot.Node, err error) {
	q, err := newInquiry(views)
	if err != nil {
		return nil, nil, err
	}
	picked, err = query.pick(q.snap)
	if err != nil {
		return nil, nil, err
	}
	query.Timings.Grace = cmp.Or(query.Timings.Grace, nodelifecycle.GraceFor(q.snap.ServerVersion))
	o = &outage{
		inquiry: q,
		query:   query,
		plane:   simulation.New(q.snap, snapshot.Policies{}),
		on:      reliance{budgets: query.Mode == Drain},
		foreign: sets.New[string](),
	}
	return o, picked, nil
}

func (o *outage) storyOf(lost []*snapshot.Node, explain bool) *simulation.Result {
	switch {
	case o.query.Serial:
		return o.plane.Upgrade(lost, min(o.query.Surge, len(lost)))
	case o.query.Mode == Drain:
		return o.plane.Drain(lost, explain)
	}
	return o.plane.Lose(simulation.Loss{Nodes: lost, Deleted: o.query.Mode == Deleted, Timings: o.query.Timings}, explain)
}

// loss is the outcome of losing one set of nodes.
type loss struct {
	list   *report.OutageList
	result *simulation.Result
	found  findings
	// usageGaps lists the headroom and usage that are needed to tell whether a remaining node would evict, and are unknown.
	usageGaps coverage.Record
}

func (o *outage) play(lost []*snapshot.Node, explain bool) loss {
	found := findings{}
	story := o.storyOf(lost, explain)
	o.observe(story, &o.on)
	touched := touchedWorkloads(story)
	list := &report.OutageList{
		TypeMeta:          report.Type("PodOutageList"),
		Mode:              string(o.query.Mode),
		Assumptions:       o.assumptions(),
		Nodes:             o.lostNodes(lost, story),
		ControlPlaneLoses: story.ControlPlaneLoses,
		Items:             []report.Displaced{},
		Workloads:         describeWorkloads(touched),
		Downtime:          describeDowntime(touched, o.query.Mode),
		Survivors:         o.survivors(story, explain),
	}
	if story.ControlPlaneLoses != nil {
		found.add(OnPending, message.SimControlPlaneLoses(story.ControlPlaneLoses[0]))
	}
	for _, p := range displacedPods(story) {
		item := o.describeDisplaced(p, story)
		list.Items = append(list.Items, item)
		found.add(OnPending, o.lastingHarm(p))
		list.DrainBlocked = list.DrainBlocked || o.query.Mode == Drain && blocksForGood(p)
		for _, gap := range item.NotModelled {
			o.leaveUndecided(gap + " is not modelled")
		}
		if p.Workload.Foreign && !item.TiedToNode {
			o.foreign.Insert(p.Spec.Owner.Kind)
		}
	}
	if o.query.Serial {
		describeSteps(list, story, lost)
	}
	if list.DrainBlocked {
		found.add(OnPending, message.SimDrainDoesNotFinish())
	}
	if len(list.Downtime) > 0 {
		down := list.Downtime[0]
		subject := snapshot.Subject{Kind: down.Workload.Kind, Namespace: down.Namespace, Name: down.Workload.Name}
		found.add(OnDowntime, message.SimWorkloadGoesDown(fullName(subject)))
	}
	for _, node := range list.Survivors {
		if node.Overcommitted {
			found.add(OnRisk, message.SimNodeRunsOut(node.Name))
		}
	}
	return loss{list: list, result: story, found: found, usageGaps: o.usageGaps(story, list.Survivors)}
}

func (o *outage) finish() {
	if len(o.foreign) > 0 {
		o.notes.Add(message.Caveat("unknown-owner", "only built-in controllers are known to replace a pod, and some pods belong to "+
			units.Names(sets.List(o.foreign))+"; such an owner may replace its pods, or pin them to their node"))
	}
	o.noteUnread(o.on)
}

// assumptions lists the controller's flags that the times rest on. A drain rests on none.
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

// lostNodes says when each node is noticed and tainted.
func (o *outage) lostNodes(lost []*snapshot.Node, story *simulation.Result) (nodes []report.LostNode) {
	for _, node := range lost {
		item := report.LostNode{Name: node.Name}
		if o.query.Mode != Drain && story.ControlPlaneLoses == nil {
			item.NotReadyAfterSeconds = inSeconds(o.query.Timings.Grace)
		}
		if at, tainted := story.TaintTimes[node.Name]; tainted {
			item.TaintedAfterSeconds = inSeconds(at)
		}
		nodes = append(nodes, item)
	}
	return nodes
}

// survivors lists the nodes that take replacements: those of unknown headroom first, then the tightest.
func (o *outage) survivors(story *simulation.Result, explain bool) (survivors []report.Survivor) {
	arrivals := map[string]int{}
	for _, move := range story.Moves {
		if isReplacementArriving(move) {
			arrivals[move.Pod.Node]++
		}
	}
	added := newLoad(o.today, story)
	for _, node := range slices.Sorted(maps.Keys(arrivals)) {
		survivor := report.Survivor{Name: node, Arrivals: arrivals[node]}
		original, isSpare := story.Spares[node]
		if !isSpare {
			survivor.HeadroomBytes, survivor.HeadroomBasis = o.today.headroom(node), o.today.basis(node)
		} else if room := added.spareHeadroom(node, original); room != nil {
			survivor.HeadroomBytes, survivor.HeadroomBasis = room, report.Estimated
		}
		if today := survivor.HeadroomBytes; today != nil {
			survivor.HeadroomAfterBytes = new(*today - added.peaks[node].growth)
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
	return move.Arrives && move.Pod.Predecessor != nil && !move.Pod.OnDeadNode
}

func (o *outage) usageGaps(story *simulation.Result, survivors []report.Survivor) (gaps coverage.Record) {
	for _, survivor := range survivors {
		if !o.today.isHeadroomReliable(cmp.Or(story.Spares[survivor.Name], survivor.Name)) {
			gaps = append(gaps, gapIn(coverage.SimulatedUsage, message.SimHeadroomUnknown(survivor.Name)))
		}
	}
	for _, move := range story.Moves {
		moved := move.Pod.Predecessor
		if isReplacementArriving(move) && !moved.New && !moved.Spec.Idle() && o.today.usage(moved.Spec).WorkingSet == nil {
			gaps = append(gaps, gapIn(coverage.SimulatedUsage, message.SimUsageUnknown(refOf(moved))))
		}
	}
	return gaps
}

// describeSteps tells an upgrade node by node.
func describeSteps(list *report.OutageList, story *simulation.Result, pool []*snapshot.Node) {
	for _, played := range story.Steps {
		step := report.UpgradeStep{
			Node:    played.Node,
			Spare:   played.Spare,
			Result:  report.Drained,
			Evicted: played.Evicted,
			Pending: played.Pending,
		}
		if played.Blockers != nil {
			step.Result = report.StuckOn
			list.StuckAt = played.Node
			list.DrainBlocked = true
		}
		list.Steps = append(list.Steps, step)
	}
	for _, node := range pool[min(len(story.Steps), len(pool)):] {
		list.Steps = append(list.Steps, report.UpgradeStep{Node: node.Name, Result: report.NotReached})
	}
}

func inSeconds(d time.Duration) *int64 { return new(int64(d.Seconds())) }
