package advice

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// describe returns a proposal's items: a limit before a request for a culprit, and after it for a victim.
func (a *Advisor) describe(p *proposal) (changes []report.Change) {
	w := p.workload
	common := report.Change{
		TypeMeta:    report.Type("Change"),
		Metadata:    report.Metadata{Namespace: w.subject.Namespace, Name: w.subject.Name},
		SubjectKind: w.subject.Kind,
		SizedFrom:   p.sizing,
		Basis:       report.Estimated,
		Culprit:     p.limited != "",
		Reason:      p.reason,
		Unproved:    p.unproved,
	}
	if p.sizing == report.PeakUsage {
		common.Basis = report.Measured
	}
	switch {
	case p.options == nil:
		return nil
	case !p.accepted():
		return []report.Change{p.shortage(common)}
	}
	a.addCommands(p, &common)
	common.Cautions = slices.Concat(p.cautions, a.cautionsOn(p))
	model := a.modelOf(w)
	if class := p.edit().onPod(model).QOS; class != model.ComputeQOS() {
		common.QOSClass = string(class)
	}
	for _, r := range p.edit().resizes {
		common.Container = r.container
		common.UsageBytes = nonZero(r.used)
		request, limit := common, common
		request.Change, request.FromBytes, request.ToBytes = report.ChangeRequest, nonZero(r.from.request), nonZero(r.to.request)
		limit.Change, limit.FromBytes, limit.ToBytes = report.ChangeLimit, nonZero(r.from.limit), nonZero(r.to.limit)
		request.RaiseLimit = r.from.limit > 0 && r.to.limit > r.from.limit
		both := []report.Change{request, limit}
		if common.Culprit {
			slices.Reverse(both)
		}
		changes = append(changes, slices.DeleteFunc(both, func(c report.Change) bool { return units.CompareKnown(c.FromBytes, c.ToBytes) == 0 })...)
	}
	return changes
}

func nonZero(bytes int64) *int64 {
	if bytes == 0 {
		return nil
	}
	return &bytes
}

// shortage is the item that stands in for a change that cannot be made.
func (p *proposal) shortage(item report.Change) report.Change {
	item.Change = report.ChangeCapacity
	item.Container = p.limited
	wanted := "a limit"
	if len(p.options) > 0 {
		least := p.options[len(p.options)-1].resizes[0]
		item.Container = least.container
		item.UsageBytes = nonZero(least.used)
	}
	if p.limited == "" {
		wanted = "a request that covers its usage"
	} else if len(p.options) > 0 {
		wanted = "a limit of " + units.Exact(p.options[0].resizes[0].to.limit)
	}
	item.Cautions = []string{wanted + " cannot be rolled out: " + p.setback.reason}
	if s := p.setback; s.needed > s.free {
		item.FromBytes, item.ToBytes = &s.free, &s.needed
		item.ShortBytes = new(s.needed - s.free)
	}
	return item
}

func (a *Advisor) addCommands(p *proposal, item *report.Change) {
	w := p.workload
	switch {
	case p.withheld, a.snap.IsPast():
	case w.rolls():
		item.Command = a.rolloutCommand(w.subject, p.edit())
		item.Patch = p.edit().document(w.subject)
		if p.resizeFirst {
			item.Command = a.resizeCommand(p.inPlace, p.edit()) + " && " + item.Command
		} else if p.inPlace != nil {
			item.InPlace = &report.InPlace{Pod: p.inPlace.Name, Command: a.resizeCommand(p.inPlace, p.edit())}
		}
	case p.inPlace != nil:
		item.Command = a.resizeCommand(p.inPlace, p.edit())
	}
}

// cautionsOn says what else follows from an accepted change, and what may undo it.
func (a *Advisor) cautionsOn(p *proposal) (cautions []string) {
	add := func(applies bool, caution string) {
		if applies {
			cautions = append(cautions, caution)
		}
	}
	w := p.workload
	first := p.edit().resizes[0]
	add(p.limited != "" && first.to.request == 0, "with no request of its own, it will request as much as its limit")
	add(a.snap.IsPast(), "this is what it needed then, so there is no command")
	add(!w.rolls(), howToApply(p))
	add(w.rolls() && slices.ContainsFunc(w.nodes(), func(node string) bool { return isPressed(a.view(node).Node) }),
		"a node's MemoryPressure keeps its new pods off it for some minutes yet")
	if w.spec != nil {
		add(w.spec.Owner.Name != "", "it belongs to "+w.spec.Owner.Kind+" "+w.spec.Owner.Name+", which may undo this; change that instead")
		add(w.spec.Paused && w.spec.Job == nil, "it is paused, so its pods stay as they are until it is resumed")
		add(w.spec.Strategy.Type == string(appsv1.OnDeleteStatefulSetStrategyType), "its strategy is OnDelete, so each pod changes when you delete it")
		add(w.spec.Strategy.Partition > 0, "its partition keeps the pods under ordinal "+strconv.Itoa(int(w.spec.Strategy.Partition))+" as they are")
	}
	switch w.subject.Kind {
	case snapshot.KindReplicaSet, snapshot.KindReplicationController:
		add(true, "each pod changes when you delete it")
	case snapshot.KindCronJob:
		add(true, "it holds from the next run")
	}
	return append(cautions, a.autoscalersOf(w)...)
}

func howToApply(p *proposal) string {
	w := p.workload
	switch {
	case p.inPlace != nil:
		return "this resizes the pod in place; put the figures in its manifest too"
	case w.isBare():
		return "it has no controller and cannot be resized in place, so make it anew with these figures"
	case w.subject.Kind == snapshot.KindPod:
		return "it is a static pod, so set this in its manifest on the node"
	case w.subject.Kind == snapshot.KindJob:
		return "a Job's template cannot be changed, so set this for its next run"
	}
	return "its controller is not built in, so set this in the " + w.subject.Kind
}

func (a *Advisor) autoscalersOf(w *workload) (cautions []string) {
	targets := func(namespace string, target snapshot.Owner) bool {
		return w.subject == snapshot.Subject{Kind: target.Kind, Namespace: namespace, Name: target.Name}
	}
	for _, vpa := range a.policies().VerticalAutoscalers {
		if targets(vpa.Namespace, vpa.Target) && vpa.UpdateMode != "Off" {
			cautions = append(cautions, "VerticalPodAutoscaler (VPA) "+vpa.Name+" sets its pods' figures over the template's; bound it with minAllowed and maxAllowed")
		}
	}
	for _, hpa := range a.policies().Autoscalers {
		if targets(hpa.Namespace, hpa.Target) && hpa.OnMemory {
			cautions = append(cautions, "HorizontalPodAutoscaler (HPA) "+hpa.Name+" scales it by memory; against a larger request it may run fewer replicas")
		}
	}
	return cautions
}

// remedyOf puts a proposal in a sentence.
func remedyOf(p *proposal, changes []report.Change) string {
	if len(changes) == 0 {
		return p.held
	}
	first := changes[0]
	of := p.workload.String()
	switch {
	case first.ShortBytes != nil && first.Culprit:
		return "find why " + of + " grows, or add capacity: the cluster is " + units.Bytes(*first.ShortBytes) + " short, so " + first.Cautions[0]
	case first.ShortBytes != nil:
		return "add capacity: the cluster is " + units.Bytes(*first.ShortBytes) + " short for " + of + ", so " + first.Cautions[0]
	case first.Change == report.ChangeCapacity:
		return "for " + of + ", " + first.Cautions[0]
	}
	var parts []string
	for _, r := range p.edit().resizes {
		parts = append(parts, r.words(first.Culprit))
	}
	sizing := "its peak"
	if first.SizedFrom == report.OneSample {
		sizing = "one sample"
	}
	text := "in " + of + ", " + strings.Join(parts, ", and ") + " (sized from " + sizing + ")"
	if first.QOSClass != "" {
		text += ", which makes it " + first.QOSClass
	}
	if first.Culprit {
		text += ". It is then OOM-killed instead of its neighbours, so find why it grows"
	}
	return text
}

func (r resize) words(culprit bool) string {
	what := "container " + r.container
	if r.container == "" {
		what = "the pod's own resources"
	}
	switch {
	case culprit && r.to.request != r.from.request:
		return "limit " + what + " to " + units.Exact(r.to.limit) + ", with a request of " + units.Exact(r.to.request)
	case culprit:
		return "limit " + what + " to " + units.Exact(r.to.limit)
	case r.to.limit > r.from.limit:
		return "request " + units.Exact(r.to.request) + " for " + what + ", and raise its limit to match"
	}
	return "request " + units.Exact(r.to.request) + " for " + what
}

// firstStep is for the tightest of some nodes, and is nil if none of them is tight.
func (a *Advisor) firstStep(s *settlement, nodes []string) *report.FirstStep {
	tight := slices.DeleteFunc(slices.Clone(nodes), func(node string) bool { return !a.isTight(node) })
	if len(tight) == 0 || a.snap.IsPast() {
		return nil
	}
	node := slices.MinFunc(tight, func(x, y string) int {
		return cmp.Or(cmp.Compare(*memoryOf(a.view(x)).Room(), *memoryOf(a.view(y)).Room()), cmp.Compare(x, y))
	})
	step := &report.FirstStep{Node: node, Message: node + " is evicting"}
	if room := *memoryOf(a.view(node)).Room(); room >= 0 {
		step.Message = node + " is tight, with " + units.Bytes(room) + " left"
	}
	for _, p := range s.proposals {
		if blame := p.workload.blame; blame != nil && blame.node == node && !p.withheld && a.buyTime(step, s, p) {
			return step
		}
	}
	isLive := func(c report.Culprit) bool {
		pod := a.snap.Pod(snapshot.Ref(c.Ref()))
		return pod != nil && pod.Active() && !pod.Terminating()
	}
	culprits := a.Filling(node)
	switch i := slices.IndexFunc(culprits, isLive); {
	case i >= 0 && !slices.ContainsFunc(s.proposals, func(p *proposal) bool { return p.workload == a.workloadOf(snapshot.Ref(culprits[i].Ref()), nil) }):
		step.Message += ", likely for " + culprits[i].Ref().String() + "; deal with that"
		step.Command = a.PlanCommand(snapshot.Ref(culprits[i].Ref()))
	case i >= 0:
		step.Message += ", likely for " + culprits[i].Ref().String() + "; stop or move that pod to buy time"
	case len(culprits) > 0 && culprits[0].Kind == report.PodCulprit:
		return nil // It has been evicted, and the node's figures trail.
	default:
		step.Message += "; move a pod off it to buy time, as a request frees nothing"
	}
	return step
}

// buyTime reports whether there is a command for it. A restart frees memory, where a resize only stops the growth.
func (a *Advisor) buyTime(step *report.FirstStep, s *settlement, p *proposal) bool {
	pod := a.worthRestarting(p.workload)
	switch {
	case p.accepted() && p.edit().restart != nil, !p.accepted() && pod != nil && a.canRestart(s.stage, pod):
		used := a.useOf(pod, "")
		step.Message += "; restart " + pod.Key() + " to free up to " + units.Bytes(used) + " until it grows again"
		step.Command = a.restartCommand(pod)
	case p.accepted() && p.inPlace != nil:
		step.Message += "; limit " + p.inPlace.Key() + " in place to stop its growth"
		step.Command = a.resizeCommand(p.inPlace, p.edit())
	case !p.accepted() && pod != nil && len(p.options) > 0 && a.grants(pod, p.options[0], s.room):
		step.Message += "; limit " + pod.Key() + " in place to stop its growth, for as long as that pod lives"
		step.Command = a.resizeCommand(pod, p.options[0])
	}
	return step.Command != ""
}

// canRestart reports whether a pod's replacement would preempt nobody.
func (a *Advisor) canRestart(on *stage, pod *snapshot.Pod) bool {
	v := &verdict{setbacks: map[snapshot.Subject]*setback{}}
	on.judgePreemptions(on.plane.Rehearse([]*snapshot.Pod{pod}, nil), v)
	return v.clean()
}
