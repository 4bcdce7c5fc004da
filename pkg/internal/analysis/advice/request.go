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

// warmUp is the time after a rollout during which one measurement of a container with a limit is not enough to size its request.
const warmUp = 30 * time.Minute

// minimalRequest is the usage plus about 5%. It is used if the usual request, the usage plus 25%, does not fit.
func minimalRequest(used int64) int64 { return units.RoundUp(used+used/20+2*units.Mi, 4*units.Mi) }

// proposeRequest proposes a larger request for a workload whose pods use more than its template requests.
func (a *Advisor) proposeRequest(w *workload, seen usage) *proposal {
	if seen.pod == 0 || !a.mayBeOver(w, seen) {
		return a.awaitReplacement(w)
	}
	model := a.templatePod(w)
	requested := a.kubeletRequest(w, model).Total
	if eviction.Critical(model) || seen.pod <= requested {
		return a.awaitReplacement(w)
	}
	p := &proposal{workload: w, sizing: seen.sizing(), reason: a.describeRisk(w)}
	if p.held = a.mayHaveBurst(w); !p.held.IsZero() {
		return p
	}
	if a.isWarmingUp(w, seen) {
		p.held = message.AdviceRecentlyRolledOut(w.subject)
		return p
	}
	generous := a.cover(w, seen, eviction.SuggestRequest)
	if a.raisedLimitsFit(w, generous) {
		p.offer(generous)
	}
	p.offer(withinLimits(generous))
	p.offer(withinLimits(a.cover(w, seen, minimalRequest)))
	p.offer(a.cover(w, seen, minimalRequest))
	p.options = slices.DeleteFunc(p.options, func(option edit) bool {
		return a.kubeletRequest(w, option.onPod(model)).Total < seen.pod || w.setsLimitUnderPeak(option)
	})
	if len(p.options) == 0 {
		return nil
	}
	return p
}

// setsLimitUnderPeak reports whether an edit sets a limit below a peak that Prometheus recorded. That peak may have been healthy.
func (w *workload) setsLimitUnderPeak(e edit) bool {
	return slices.ContainsFunc(e.resizes, func(r resize) bool { return r.to.limit != r.from.limit && r.to.limit < w.highestPeak(r.container) })
}

// awaitReplacement is for a workload whose template needs no change. It returns nil unless a pod that is older than the template is still over
// its request.
func (a *Advisor) awaitReplacement(w *workload) *proposal {
	for _, pod := range w.running() {
		sample := a.sampleOf(pod)
		if w.spec != nil && !pod.Terminating() && sample.Exposure == report.Exposed && !sample.Usage.NoStats && sample.Candidate.Overage() > 0 {
			return &proposal{workload: w, held: message.AdviceOldPodOverRequest(w.subject, pod.Name)}
		}
	}
	return nil
}

// mayBeOver is a quick check of the template's requests. It avoids the cost of templatePod for most workloads.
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

// kubeletRequest returns a pod's request as the kubelet counts it. If the workload's kubelets differ, it uses the rules that count least.
func (a *Advisor) kubeletRequest(w *workload, pod *snapshot.Pod) eviction.Request {
	rules := eviction.RulesFor(&snapshot.Node{}, a.snap.ServerVersion)
	for _, node := range w.nodes() {
		own := a.view(node).Rules
		rules.SidecarsAddUp = rules.SidecarsAddUp && own.SidecarsAddUp
		rules.PodLevelResources = rules.PodLevelResources && own.PodLevelResources
	}
	return eviction.PodRequest(pod, corev1.ResourceMemory, rules)
}

// cover raises the request of each container that is over its request. Any remaining usage of the pod, such as a tmpfs or an injected
// container, is added to the request of the largest container.
func (a *Advisor) cover(w *workload, seen usage, size func(int64) int64) edit {
	model := a.templatePod(w)
	if a.kubeletRequest(w, model).PodLevel {
		now := requestAndLimitOf(*model.PodLevel, corev1.ResourceMemory)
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
	if request.Total >= minimalRequest(seen.pod) || main == nil {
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
	*topped = requesting(*topped, max(size(topped.used), units.RoundUp(topped.to.request+minimalRequest(seen.pod)-counted, 4*units.Mi)))
	return e
}

// requesting sets the request and, if necessary, raises the limit to match, because the API server refuses a request above the limit.
func requesting(r resize, request int64) resize {
	r.to.request = max(request, r.from.request)
	if r.from.limit > 0 {
		r.to.limit = max(r.from.limit, r.to.request)
	}
	return r
}

// withinLimits returns the edit with each request capped at the existing limit, if the usage is within that limit.
func withinLimits(e edit) edit {
	var within edit
	for _, r := range e.resizes {
		if r.to.limit > r.from.limit && r.used <= r.from.limit {
			r.to = requestAndLimit{request: r.from.limit, limit: r.from.limit}
		}
		if r.to != r.from {
			within.resizes = append(within.resizes, r)
		}
	}
	return within
}

// raisedLimitsFit reports whether the workload's nodes are known to have room for each limit that an edit raises.
func (a *Advisor) raisedLimitsFit(w *workload, e edit) bool {
	return !slices.ContainsFunc(e.resizes, func(r resize) bool {
		if r.to.limit <= r.from.limit {
			return false
		}
		least := a.spareFor(w, r.container, a.baseline())
		return least.node == "" || r.to.limit > least.each(0)
	})
}

// isWarmingUp guesses whether a workload has just been given a limit to stop a leak. The cluster keeps no record of why a limit was set.
func (a *Advisor) isWarmingUp(w *workload, seen usage) bool {
	model := a.templatePod(w)
	main := w.mainContainer(model, seen)
	if main == nil || seen.fromPeaks || len(w.evictions) > 0 {
		return false
	}
	limit := limitOn(model, main.Name)
	isOld := func(pod *snapshot.Pod) bool { return a.snap.TakenAt.Sub(pod.Created) > warmUp }
	if limit == 0 || seen.of(main.Name) > limit || slices.ContainsFunc(w.running(), isOld) {
		return false
	}
	// Such a limit is far above the usage of the restarted pod, or the pod's node has recently been short of memory.
	const farBelow = 4
	inTrouble := func(node string) bool {
		return len(a.evictions[node]) > 0 || a.isTight(node) || hasPressureTaint(a.view(node).Node)
	}
	mayHaveLeaked := farBelow*seen.of(main.Name) <= limit || slices.ContainsFunc(w.nodes(), inTrouble)
	return mayHaveLeaked && w.wasRolledOut() && a.limitFits(w, main.Name, limit)
}

func (w *workload) wasRolledOut() bool {
	if w.spec == nil {
		return false
	}
	if w.spec.Stateful != nil { // A StatefulSet has no revision number, but after a rollout its pods are newer than the StatefulSet.
		return w.newest().Created.Sub(w.spec.Created) > warmUp
	}
	return !slices.Contains([]string{"", "1"}, w.spec.Revision)
}

// describeRisk says why a workload needs a larger request.
func (a *Advisor) describeRisk(w *workload) message.Message {
	var overRequest []*snapshot.Pod
	for _, pod := range w.running() {
		if sample := a.sampleOf(pod); sample.Exposure == report.Exposed && !sample.Usage.NoStats {
			overRequest = append(overRequest, pod)
		}
	}
	switch {
	case len(w.evictions) > 0:
		return message.AdvicePodsWereEvicted(len(w.evictions), w.evictions[len(w.evictions)-1].Node)
	case len(overRequest) == 0 && len(w.peaks) > 0:
		return message.AdviceWasOverRequest(a.history.Covered)
	case len(overRequest) == 0:
		return message.AdviceTemplateRequestsTooLittle()
	}
	rankOf := func(pod *snapshot.Pod) int { return a.view(pod.Node).Order.Rank(pod) }
	first := slices.MinFunc(overRequest, func(x, y *snapshot.Pod) int {
		return cmp.Or(cmp.Compare(rankOf(x), rankOf(y)), units.CompareKnown(memoryOf(a.view(x.Node)).Room(), memoryOf(a.view(y.Node)).Room()))
	})
	over := message.AdvicePodOverRequest()
	if count := len(w.running()); count > 1 {
		over = message.AdvicePodsOverRequest(len(overRequest), count)
	}
	if rankOf(first) == 0 {
		return over
	}
	if len(w.running()) == 1 {
		return message.AdviceOnlyPodOverRequest(rankOf(first), first.Node)
	}
	return message.Paragraph(over, message.AdviceEvictionRank(first.Name, rankOf(first), first.Node))
}

// proposeAfterKill raises the limit of an OOMKilled container only if a running replica uses more than that limit. Without this evidence, the
// limit may be stopping a leak.
func (a *Advisor) proposeAfterKill(w *workload, kill *termination.Termination) *proposal {
	limit := *kill.LimitBytes
	living := a.presentUsage(slices.DeleteFunc(slices.Clone(w.pods), func(pod *snapshot.Pod) bool { return !pod.Active() }))
	if needed := living.of(kill.Container); needed > limit {
		if peak := w.highestPeak(kill.Container); peak > 0 {
			living.record(kill.Container, peak)
			living.fromPeaks = true
		}
		p := &proposal{workload: w, sizing: living.sizing()}
		p.reason = message.AdviceLimitIsTooLow(limit, kill.Container, needed)
		p.offer(a.cover(w, living, eviction.SuggestRequest))
		p.offer(a.cover(w, living, minimalRequest))
		return p
	}
	if kill.AtStart {
		return &proposal{workload: w, held: message.AdviceKilledAtStart(limit, w.target(kill.Container), kill.Remedy)}
	}
	raised := eviction.SuggestRequest(max(limit, w.highestPeak(kill.Container)))
	higherLimit := message.AdviceHigherLimitDoesNotFit(raised)
	if a.limitFits(w, kill.Container, raised) && a.admitsLimit(w, kill.Container, raised) {
		higherLimit = message.AdviceHigherLimitFits(raised)
	}
	return &proposal{workload: w, held: message.Paragraph(message.AdviceKilledAtLimit(w.target(kill.Container), limit), higherLimit)}
}

func (a *Advisor) admitsLimit(w *workload, container string, limit int64) bool {
	model := a.templatePod(w)
	c := containerOf(model, container)
	if c == nil {
		return true
	}
	raised := unchanged(c, 0)
	raised.to.limit = limit
	return a.refusalOf(edit{resizes: []resize{raised}}.onPod(model)) == ""
}
