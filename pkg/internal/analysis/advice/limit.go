package advice

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// leastMargin is the least headroom that a limit must leave, for the drift of everything else on the node.
const leastMargin = 16 * units.Mi

// tokenRequest is for a culprit that had none. It still schedules much as it did, and still goes first.
const tokenRequest = 32 * units.Mi

// proposeLimit stops a growing workload short of its neighbours. Its request stays: a larger one would only let it outlast them.
func (a *Advisor) proposeLimit(w *workload) *proposal {
	model := a.modelOf(w)
	c := containerOf(model, w.growth.container)
	p := &proposal{
		workload: w,
		sizing:   report.PeakUsage,
		limited:  c.Name,
		reason:   w.probableCause(),
	}
	had := limitOn(model, c.Name)
	present := a.presentUse(w, c.Name)
	needed := max(present, w.growth.leastLimit())
	wanted := eviction.SuggestRequest(max(present, w.growth.top))
	spare := a.spareFor(w, c.Name, a.baseline())
	limit := spare.choose(max(wanted, c.Requests.Memory), max(needed, c.Requests.Memory-1))

	switch {
	case had > 0 && spare.node == "":
		p.held = message.AdviceLimitNotChecked(w.subject, had)
	case had > 0 && a.holds(w, c.Name, had):
		p.held = w.heldBy(c.Name, had)
	case had > 0 && (limit == 0 || limit >= had || c.Limits.Memory == 0):
		p.held = message.Paragraph(message.AdviceLimitExceedsNode(w.subject, had, spare.node), a.leakHint(w, c.Name, c.Requests.Memory, spare))
	case !w.owns(c.Name):
		p.held = message.AdviceLimitInjectedContainer(w.target(c.Name))
	case limit == 0:
		p.setback = spare.shortfall(c, max(needed, c.Requests.Memory))
		p.options = []edit{}
		p.ifALeak = a.proposeIfALeak(p, c, spare)
	default:
		a.offerLimits(p, unchanged(c, present), limit)
		if spare.node == "" {
			p.unproved = append(p.unproved, message.AdviceUncheckedLimit())
		}
	}
	return p
}

// heldBy tells of a limit that is low enough. One that a template or a LimitRange sets does not reach the pods from before it.
func (w *workload) heldBy(container string, limit int64) message.Message {
	var older []string
	for _, pod := range w.running() {
		if own := limitOn(pod, container); containerOf(pod, container) != nil && (own == 0 || own > limit) {
			older = append(older, pod.Name)
		}
	}
	if older != nil {
		return message.AdviceLimitAwaitsNewPods(w.subject, limit, older)
	}
	return message.AdviceLimitProtects(w.subject, limit)
}

// offerLimits has each limit with a restart first, where that buys time. The lower ones are for a LimitRange or a quota.
func (a *Advisor) offerLimits(p *proposal, r resize, limit int64) {
	least := max(snug(r.used), r.from.request, limit/4, p.workload.growth.leastLimit())
	for _, r.to.limit = range []int64{limit, min(roundDown((limit+least)/2, least), limit), min(least, limit)} {
		requests := []int64{r.from.request}
		if quarter := roundDown(r.to.limit/4, 0); r.from.request == 0 {
			// With none the API server requests all of the limit, which shields the culprit. Only a LimitRange's ratio can force that.
			requests = []int64{min(tokenRequest, quarter), quarter, 0}
		}
		for _, r.to.request = range requests {
			if pod := a.worthRestarting(p.workload); pod != nil && !pod.Resizing() {
				p.offer(edit{resizes: []resize{r}, restart: pod})
			}
			p.offer(edit{resizes: []resize{r}})
		}
	}
}

// worthRestarting returns the culprit's own pod, if it is still growing, its node is tight and a controller would replace it.
func (a *Advisor) worthRestarting(w *workload) *snapshot.Pod {
	pod := a.snap.Pod(snapshot.Ref(w.blame.culprit.Ref()))
	replaced := w.rolls() && w.subject.Kind != snapshot.KindCronJob
	if pod == nil || !replaced || !w.growth.ongoing || !pod.Active() || pod.Terminating() || !a.isTight(pod.Node) {
		return nil
	}
	return pod
}

// presentUse returns the most that one container uses in any running replica.
func (a *Advisor) presentUse(w *workload, container string) (most int64) {
	for _, pod := range w.running() {
		most = max(most, a.useOf(pod, container))
	}
	return most
}

func (a *Advisor) useOf(pod *snapshot.Pod, container string) int64 {
	sample := a.sampleOf(pod)
	if c := containerOf(pod, container); c != nil {
		return sample.UsageOf(c)
	}
	return ptr.Deref(sample.Usage.WorkingSet, 0)
}

// spare is what the tightest of a workload's nodes can give to one container, in all of its replicas there together.
type spare struct {
	// node is empty when no headroom is known.
	node     string
	bytes    int64
	replicas int64
	// warn is the headroom under which that node is tight.
	warn int64
}

func (s spare) each(margin int64) int64 { return (s.bytes - margin) / s.replicas }

// choose returns the limit nearest to the one that is wanted that is above a floor and leaves headroom, or zero.
// It keeps the node from being tight if it can, and otherwise splits what is left with it.
func (s spare) choose(wanted, floor int64) int64 {
	if s.node == "" {
		return wanted
	}
	most := s.each(s.warn)
	if most < floor+floor/10 {
		most = min((floor+s.each(0))/2, s.each(leastMargin))
	}
	if limit := min(wanted, roundDown(most, floor)); limit > floor {
		return limit
	}
	return 0
}

// roundDown takes the roundest figure that stays above a floor.
func roundDown(bytes, floor int64) int64 {
	for _, step := range []int64{16 * units.Mi, 4 * units.Mi} {
		if round := bytes / step * step; round > floor {
			return round
		}
	}
	return bytes / units.Mi * units.Mi
}

func (s spare) shortfall(c *snapshot.Container, needed int64) *setback {
	reason := message.AdviceNodeOvercommitted(s.node, needed, c.Name)
	return &setback{reason: reason, free: max(s.bytes, 0), needed: snug(needed)*s.replicas + leastMargin}
}

// spareFor looks at the nodes that the workload is on in a world, and at the one that it filled.
func (a *Advisor) spareFor(w *workload, container string, in *world) (least spare) {
	present := a.presentUse(w, container)
	for _, node := range in.nodesOf(w) {
		headroom := in.headroom(node, w)
		if headroom == nil {
			continue
		}
		here := spare{node: node, bytes: *headroom, warn: memoryOf(a.view(node)).Warn}
		for _, r := range in.residents(node) {
			if r.workload == w {
				here.replicas++
				here.bytes += a.shareOf(r, container, present)
			}
		}
		here.replicas = max(here.replicas, 1)
		if least.node == "" || here.each(leastMargin) < least.each(leastMargin) {
			least = here
		}
	}
	return least
}

// shareOf returns how much of what a resident is counted for is one container's.
func (a *Advisor) shareOf(r resident, container string, present int64) int64 {
	if !r.arrived && !a.sampleOf(r.pod).Usage.NoStats {
		return a.useOf(r.pod, container)
	}
	others := max(a.presentUsage(r.workload.running()).pod-present, 0)
	return max(r.usage-others, 0)
}

// holds reports whether the workload's nodes keep some headroom with every replica at a limit. It is true where that is unknown.
func (a *Advisor) holds(w *workload, container string, limit int64) bool {
	least := a.spareFor(w, container, a.baseline())
	return least.node == "" || limit <= least.each(0)
}

// refitLimits lowers a culprit's limit where the plan's other changes, or its own move, leave it less room.
// It reports whether it lowered any.
func (a *Advisor) refitLimits(proposals []*proposal, worlds []*world) (lowered bool) {
	for _, p := range proposals {
		r := p.edit().resizes[0]
		var tightest spare
		for _, in := range worlds {
			spare := a.spareFor(p.workload, p.limited, in)
			if spare.node == "" || r.to.limit <= spare.each(leastMargin) {
				continue
			}
			if limit := spare.choose(r.to.limit, max(r.used, r.to.request-1, p.workload.growth.leastLimit())); limit > 0 {
				r.to.limit = limit
				lowered = true
			} else if tightest.node == "" || spare.each(0) < tightest.each(0) {
				tightest = spare
			}
		}
		if tightest.node != "" {
			hint := a.leakHint(p.workload, p.limited, r.to.request, tightest)
			p.cautions = append(p.cautions, message.Paragraph(message.AdviceEvictedBeforeLimit(tightest.node), hint))
		}
		p.options = slices.Insert(p.options, p.chosen, edit{resizes: []resize{r}, restart: p.edit().restart})
		p.countIn(worlds)
	}
	return lowered
}
