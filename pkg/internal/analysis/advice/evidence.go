package advice

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/cause"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/growth"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// This file gives each workload the evidence about it: its terminations, whether it is a probable cause, its peaks and its growth.

// causeEvidence says why a workload is the probable cause of a node's memory shortage.
type causeEvidence struct {
	node string
	termination.ProbableCause
}

// measuredGrowth is the growth of one container or volume. Nothing else justifies a new or lower limit, or the deletion of a pod.
type measuredGrowth struct {
	*growth.Profile
	// pod is the growth of the replica that is most urgent.
	pod growth.Growth
	// others are the workload's other containers that are growing.
	others []*growth.Profile
}

// leastLimit leaves a margin over the healthy peak, because the true peak usually falls between two samples.
func (g *measuredGrowth) leastLimit() int64 { return eviction.SuggestRequest(g.HealthyPeak) }

// distinctTerminations returns the terminations oldest first. If two sources report the same eviction, the first is kept.
func distinctTerminations(terminations []termination.Termination) (distinct []*termination.Termination) {
	slices.SortStableFunc(terminations, func(x, y termination.Termination) int { return x.DecidedAt().Compare(y.DecidedAt()) })
	type identity struct {
		node string
		pod  snapshot.Ref
		time int64
	}
	seen := map[identity]bool{}
	for i := range terminations {
		t := &terminations[i]
		if id := (identity{t.Node, t.Pod(), t.DecidedAt().UnixNano()}); !seen[id] || !t.RanOutOfMemory() {
			seen[id] = true
			distinct = append(distinct, t)
		}
	}
	return distinct
}

func (a *Advisor) addTerminations(terminations []*termination.Termination) {
	for _, t := range terminations {
		switch w := a.workloadOf(t.Pod(), t.Workload); {
		case w == nil:
		case t.Cause == report.CauseOOMKilled:
			w.kills = append(w.kills, t)
		case t.RanOutOfMemory():
			w.evictions = append(w.evictions, t)
		}
	}
}

// addCauses marks the workloads that used up the memory of a node that is tight or has evicted. It prefers evidence from the present,
// and then from the latest eviction.
func (a *Advisor) addCauses() {
	a.shortWithoutLeak = sets.New[string]()
	for _, node := range a.snap.Nodes {
		causes := slices.Clip(a.Causes.Now(node.Name).Culprits)
		for _, t := range slices.Backward(a.Causes.EvictionsOn(node.Name)) {
			causes = append(causes, a.Causes.Of(t).Culprits...)
		}
		isGrowing := func(c termination.ProbableCause) bool { return c.Behaviour.Pattern == report.Growing }
		if (a.isTight(node.Name) || a.Causes.EvictionsOn(node.Name) != nil) && !slices.ContainsFunc(causes, isGrowing) {
			a.shortWithoutLeak.Insert(node.Name)
		}
		for _, found := range causes {
			w := a.workloadOf(snapshot.Ref(found.Ref()), found.Workload)
			if w != nil && (w.cause == nil || !a.isTight(w.cause.node) && a.isTight(node.Name)) {
				w.cause = &causeEvidence{node: node.Name, ProbableCause: found}
			}
		}
	}
}

// addUsage gives each workload its peaks and its growth. The peaks from curves are better, because they leave out growth.
func (a *Advisor) addUsage() {
	for _, peak := range a.history.Peaks {
		if w := a.workloadOf(peak.Ref, nil); w != nil {
			w.peaks, w.seenFor = append(w.peaks, peak), a.history.Covered
			if w.spec != nil && !w.spec.Created.IsZero() {
				w.seenFor = min(w.seenFor, a.snap.TakenAt.Sub(w.spec.Created))
			}
		}
	}
	for _, w := range a.workloads {
		if w.usage = a.Usage.Of(w.subject, snapshot.MemoryResource); w.usage == nil || a.templatePod(w) == nil {
			continue
		}
		if slices.ContainsFunc(w.usage.Parts, func(part *growth.Profile) bool { return part.Growths != nil }) {
			w.peaks = nil
		}
		for _, part := range w.usage.Parts {
			w.peaks = append(w.peaks, part.Peaks()...)
		}
		w.seenFor = max(w.seenFor, w.usage.Whole().SeenFor)
		w.growth = a.growthOf(w, w.usage)
	}
}

// growthOf returns the growth of a workload that is growing, or that was growing when it caused an eviction. Otherwise it returns nil.
func (a *Advisor) growthOf(w *workload, usage *growth.Workload) *measuredGrowth {
	// Of several growing containers, one that has no limit yet comes first.
	others := slices.DeleteFunc(usage.Growers(), func(p *growth.Profile) bool { return p.Pattern != report.Growing || p.Part.Container == "" })
	grower := usage.Grower()
	if i := slices.IndexFunc(others, func(p *growth.Profile) bool { return eviction.LimitOn(a.templatePod(w), p.Part.Container) == 0 }); i >= 0 {
		grower = others[i]
	}
	others = slices.DeleteFunc(others, func(p *growth.Profile) bool { return p == grower })
	wasCause := w.cause != nil && w.cause.Behaviour.Pattern == report.Growing
	if grower == nil || grower.Pattern != report.Growing && !wasCause {
		return nil
	}
	urgency := func(g growth.Growth) int64 {
		if g.Ongoing && a.isTight(g.Node) {
			return units.MaxAmount + g.Top
		}
		return g.Top
	}
	worst := slices.MaxFunc(grower.Current(), func(x, y growth.Growth) int { return cmp.Compare(urgency(x), urgency(y)) })
	return &measuredGrowth{Profile: grower, pod: worst, others: others}
}

// describeGrowth gives the evidence against a growing workload.
func (a *Advisor) describeGrowth(w *workload, g *measuredGrowth) message.Message {
	evidence := cause.DescribeGrowth(g.Profile, a.snap.TakenAt)
	if w.cause != nil && g == w.growth {
		return message.AdviceProbableCause(w.subject, w.cause.node, evidence)
	}
	return message.AdviceGrowing(w.subject, evidence)
}

// mostExamined bounds the pods whose curves are read from Prometheus for one answer.
const mostExamined = 2000

// noise is the smallest change in usage that counts.
const noise = 16 * units.Mi

// WorthExamining returns the workloads in a namespace, or in all, whose curves may change the advice, and how many more it leaves out.
// Those are the probable causes, the workloads that lost a pod or a container, and then those that are furthest above their mean usage.
// Last come those whose leak a rollout may just have emptied.
func (a *Advisor) WorthExamining(namespace string) (subjects []snapshot.Subject, leftOut int) {
	rises := map[*workload]int64{}
	for _, w := range a.inScope(Scope{}) {
		rise := a.presentUsage(w.running()).pod - w.lowestMean()
		switch isInScope := namespace == "" || namespace == w.subject.Namespace; {
		case w.cause != nil:
			rises[w] = 2 * units.MaxAmount
		case !isInScope:
		case len(w.evictions)+len(w.kills) > 0:
			rises[w] = units.MaxAmount
		case len(w.peaks) > 0 && rise > noise/2:
			rises[w] = rise
		case w.replacedARisenPod(a.snap.TakenAt):
			rises[w] = 0
		}
	}
	pods := 0
	for _, w := range slices.SortedFunc(maps.Keys(rises), func(x, y *workload) int {
		return cmp.Or(cmp.Compare(rises[y], rises[x]), compareSubjects(x.subject, y.subject))
	}) {
		if pods >= mostExamined {
			leftOut++
			continue
		}
		pods += max(len(w.pods), 1)
		subjects = append(subjects, w.subject)
	}
	return subjects, leftOut
}

// replacedARisenPod reports whether the workload has a pod that is less than a day old, and had one that went well above its own mean usage.
func (w *workload) replacedARisenPod(now time.Time) bool {
	running := w.running()
	isNew := func(pod *snapshot.Pod) bool { return now.Sub(pod.Created) < units.Day }
	return slices.ContainsFunc(running, isNew) && slices.ContainsFunc(w.peaks, func(peak snapshot.Peak) bool {
		isGone := !slices.ContainsFunc(running, func(pod *snapshot.Pod) bool { return pod.Ref() == peak.Ref })
		return isGone && peak.Bytes-peak.Mean > max(noise, peak.Mean/10)
	})
}

// lowestMean returns the lowest mean usage of any of the workload's pods, past or present.
func (w *workload) lowestMean() int64 {
	means := map[snapshot.Ref]int64{}
	for _, peak := range w.peaks {
		means[peak.Ref] = max(means[peak.Ref], peak.Mean)
	}
	lowest := units.MaxAmount
	for _, mean := range means {
		lowest = min(lowest, mean)
	}
	return lowest
}
