package advice

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// settling is how long after a rollout one sample says too little of a container that its limit holds.
const settling = 30 * time.Minute

// snug is the least that is worth requesting for a usage, where there is no room for a quarter more.
func snug(used int64) int64 { return units.RoundUp(used+used/20+2*units.Mi, 4*units.Mi) }

// proposeRequest shields a workload whose pods use more than they would request.
func (a *Advisor) proposeRequest(w *workload, seen usage) *proposal {
	if seen.pod == 0 || !a.mayBeOver(w, seen) {
		return a.awaitReplacement(w)
	}
	model := a.modelOf(w)
	requested := a.kubeletRequest(w, model).Total
	if eviction.Critical(model) || seen.pod <= requested {
		return a.awaitReplacement(w)
	}
	p := &proposal{workload: w, sizing: seen.sizing(), reason: a.exposure(w)}
	if p.held = a.mayHaveBurst(w); !p.held.IsZero() {
		return p
	}
	if a.isSettling(w, seen) {
		p.held = message.AdviceRecentlyRolledOut(w.subject)
		return p
	}
	roomy := a.cover(w, seen, eviction.SuggestRequest)
	if a.limitsAreHeld(w, roomy) {
		p.offer(roomy)
	}
	p.offer(withinLimits(roomy))
	p.offer(withinLimits(a.cover(w, seen, snug)))
	p.offer(a.cover(w, seen, snug))
	p.options = slices.DeleteFunc(p.options, func(option edit) bool {
		return a.kubeletRequest(w, option.onPod(model)).Total < seen.pod || w.setsLimitUnderPeak(option)
	})
	if len(p.options) == 0 {
		return nil
	}
	return p
}

// setsLimitUnderPeak reports whether an edit writes a limit under a peak in Prometheus, which may have been a healthy one.
func (w *workload) setsLimitUnderPeak(e edit) bool {
	return slices.ContainsFunc(e.resizes, func(r resize) bool { return r.to.limit != r.from.limit && r.to.limit < w.highestPeak(r.container) })
}

// awaitReplacement is for a workload whose template needs nothing. It is nil unless a pod from before that is still exposed.
func (a *Advisor) awaitReplacement(w *workload) *proposal {
	for _, pod := range w.running() {
		sample := a.sampleOf(pod)
		if w.spec != nil && !pod.Terminating() && sample.Exposure == report.Exposed && !sample.Usage.NoStats && sample.Candidate.Overage() > 0 {
			return &proposal{workload: w, held: message.AdviceOldPodOverRequest(w.subject, pod.Name)}
		}
	}
	return nil
}

// mayBeOver spares most workloads the making of a model.
func (a *Advisor) mayBeOver(w *workload, seen usage) bool {
	if w.spec == nil {
		return true
	}
	var requested int64
	for _, c := range w.spec.Template.Containers {
		if c.Role == snapshot.App {
			requested += c.Requests.Memory().Value()
		}
	}
	return seen.pod > requested || w.spec.Template.PodLevel != nil
}

// kubeletRequest follows the kubelet, of those that run the workload, that counts least.
func (a *Advisor) kubeletRequest(w *workload, pod *snapshot.Pod) eviction.Request {
	rules := eviction.RulesFor(&snapshot.Node{}, a.snap.ServerVersion)
	for _, node := range w.nodes() {
		own := a.view(node).Rules
		rules.SidecarsAddUp = rules.SidecarsAddUp && own.SidecarsAddUp
		rules.PodLevelResources = rules.PodLevelResources && own.PodLevelResources
	}
	return eviction.PodRequest(pod, corev1.ResourceMemory, rules)
}

// cover raises the request of each container that is over its own. What they leave uncovered, such as a tmpfs or
// a container that the template lacks, goes on the largest.
func (a *Advisor) cover(w *workload, seen usage, size func(int64) int64) edit {
	model := a.modelOf(w)
	if a.kubeletRequest(w, model).PodLevel {
		now := figuresOf(*model.PodLevel, corev1.ResourceMemory)
		return edit{resizes: []resize{requesting(resize{from: now, to: now, used: seen.pod}, size(seen.pod))}}
	}
	var e edit
	for i := range model.Containers {
		c := &model.Containers[i]
		if used := seen.of(c.Name); c.Role != snapshot.Init && w.owns(c.Name) && used > c.Requests.Memory {
			e.resizes = append(e.resizes, requesting(unchanged(c, used), size(used)))
		}
	}

	request := a.kubeletRequest(w, e.onPod(model))
	main := w.mainContainer(model, seen)
	if request.Total >= snug(seen.pod) || main == nil {
		return e
	}
	place := slices.IndexFunc(e.resizes, func(r resize) bool { return r.container == main.Name })
	if place < 0 {
		place = len(e.resizes)
		e.resizes = append(e.resizes, unchanged(main, seen.of(main.Name)))
	}
	counted := request.Total
	if request.Init != "" {
		counted = request.Containers
	}
	topped := &e.resizes[place]
	topped.used = max(topped.used, seen.pod-(counted-topped.to.request))
	*topped = requesting(*topped, max(size(topped.used), units.RoundUp(topped.to.request+snug(seen.pod)-counted, 4*units.Mi)))
	return e
}

// requesting takes the limit up with the request, as the API server refuses a request above it.
func requesting(r resize, request int64) resize {
	r.to.request = max(request, r.from.request)
	if r.from.limit > 0 {
		r.to.limit = max(r.from.limit, r.to.request)
	}
	return r
}

// withinLimits returns the edit with each request cut to the limit that there is.
func withinLimits(e edit) edit {
	var within edit
	for _, r := range e.resizes {
		if r.to.limit > r.from.limit && r.used <= r.from.limit {
			r.to = figures{request: r.from.limit, limit: r.from.limit}
		}
		if r.to != r.from {
			within.resizes = append(within.resizes, r)
		}
	}
	return within
}

// limitsAreHeld reports whether the workload's nodes are known to have room for it to reach each limit that an edit raises.
func (a *Advisor) limitsAreHeld(w *workload, e edit) bool {
	return !slices.ContainsFunc(e.resizes, func(r resize) bool {
		if r.to.limit <= r.from.limit {
			return false
		}
		least := a.spareFor(w, r.container, a.baseline())
		return least.node == "" || r.to.limit > least.each(0)
	})
}

// isSettling recognises a culprit that has just been given its limit, which nothing else records.
func (a *Advisor) isSettling(w *workload, seen usage) bool {
	model := a.modelOf(w)
	main := w.mainContainer(model, seen)
	if main == nil || seen.fromPeaks || len(w.evictions) > 0 {
		return false
	}
	limit := limitOn(model, main.Name)
	isOld := func(pod *snapshot.Pod) bool { return a.snap.TakenAt.Sub(pod.Created) > settling }
	if limit == 0 || seen.of(main.Name) > limit || slices.ContainsFunc(w.running(), isOld) {
		return false
	}
	// Such a limit was sized on a leak that has since been restarted, or is on a node that has been in trouble.
	const farBelow = 4
	inTrouble := func(node string) bool {
		return len(a.evictions[node]) > 0 || a.isTight(node) || isPressed(a.view(node).Node)
	}
	mayHaveLeaked := farBelow*seen.of(main.Name) <= limit || slices.ContainsFunc(w.nodes(), inTrouble)
	return mayHaveLeaked && w.wasRolledOut() && a.holds(w, main.Name, limit)
}

func (w *workload) wasRolledOut() bool {
	if w.spec == nil {
		return false
	}
	if w.spec.Stateful != nil { // Its revisions are not numbered, but its pods are then younger than it.
		return w.newest().Created.Sub(w.spec.Created) > settling
	}
	return !slices.Contains([]string{"", "1"}, w.spec.Revision)
}

// exposure says how a workload stands.
func (a *Advisor) exposure(w *workload) message.Message {
	var exposed []*snapshot.Pod
	for _, pod := range w.running() {
		if sample := a.sampleOf(pod); sample.Exposure == report.Exposed && !sample.Usage.NoStats {
			exposed = append(exposed, pod)
		}
	}
	switch {
	case len(w.evictions) > 0:
		return message.AdvicePodsWereEvicted(len(w.evictions), w.evictions[len(w.evictions)-1].Node)
	case len(exposed) == 0 && len(w.peaks) > 0:
		return message.AdviceWasOverRequest(a.history.Covered)
	case len(exposed) == 0:
		return message.AdviceTemplateRequestsTooLittle()
	}
	rankOf := func(pod *snapshot.Pod) int { return a.view(pod.Node).Order.Rank(pod) }
	first := slices.MinFunc(exposed, func(x, y *snapshot.Pod) int {
		return cmp.Or(cmp.Compare(rankOf(x), rankOf(y)), units.CompareKnown(memoryOf(a.view(x.Node)).Room(), memoryOf(a.view(y.Node)).Room()))
	})
	over := message.AdvicePodOverRequest()
	if count := len(w.running()); count > 1 {
		over = message.AdvicePodsOverRequest(len(exposed), count)
	}
	if rankOf(first) == 0 {
		return over
	}
	return message.Paragraph(over, message.AdviceEvictionRank(first.Name, rankOf(first), first.Node))
}

// proposeAfterKill raises a limit only on the evidence of a replica that lives on more. Any other may be holding a leak.
func (a *Advisor) proposeAfterKill(w *workload, kill *termination.Termination) *proposal {
	limit := *kill.LimitBytes
	living := a.presentUsage(slices.DeleteFunc(slices.Clone(w.pods), func(pod *snapshot.Pod) bool { return !pod.Active() }))
	if needed := living.of(kill.Container); needed > limit {
		if peak := w.highestPeak(kill.Container); peak > 0 {
			living.see(kill.Container, peak)
			living.fromPeaks = true
		}
		p := &proposal{workload: w, sizing: living.sizing()}
		p.reason = message.AdviceLimitIsTooLow(limit, kill.Container, needed)
		p.offer(a.cover(w, living, eviction.SuggestRequest))
		p.offer(a.cover(w, living, snug))
		return p
	}
	if kill.AtStart {
		return &proposal{workload: w, held: message.AdviceKilledAtStart(limit, w.target(kill.Container), kill.Remedy)}
	}
	raised := eviction.SuggestRequest(max(limit, w.highestPeak(kill.Container)))
	higherLimit := message.AdviceHigherLimitDoesNotFit(raised)
	if a.holds(w, kill.Container, raised) && a.admitsLimit(w, kill.Container, raised) {
		higherLimit = message.AdviceHigherLimitFits(raised)
	}
	return &proposal{workload: w, held: message.Paragraph(message.AdviceKilledAtLimit(w.target(kill.Container), limit), higherLimit)}
}

func (a *Advisor) admitsLimit(w *workload, container string, limit int64) bool {
	model := a.modelOf(w)
	c := containerOf(model, container)
	if c == nil {
		return true
	}
	raised := unchanged(c, 0)
	raised.to.limit = limit
	return a.refusalOf(edit{resizes: []resize{raised}}.onPod(model)) == ""
}
