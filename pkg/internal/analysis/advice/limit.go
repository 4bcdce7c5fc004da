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

// leastMargin is the least headroom that a limit must leave, because the usage of everything else on the node varies.
const leastMargin = 16 * units.Mi

// smallRequest is given to a growing container that had no request. It is small, so that scheduling hardly changes and the pod is still
// evicted first.
const smallRequest = 32 * units.Mi

// proposeLimit proposes a limit that stops a growing workload before other pods are evicted. The request is not raised, because the other pods
// would then be evicted first.
func (a *Advisor) proposeLimit(w *workload) *proposal {
	model := a.templatePod(w)
	c := containerOf(model, w.growth.container)
	p := &proposal{
		workload: w,
		sizing:   report.PeakUsage,
		limited:  c.Name,
		reason:   w.describeCause(),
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
	case had > 0 && a.limitFits(w, c.Name, had):
		p.held = w.describeExistingLimit(c.Name, had)
	case had > 0 && (limit == 0 || limit >= had || c.Limits.Memory == 0):
		p.held = message.Paragraph(message.AdviceLimitExceedsNode(w.subject, had, spare.node), a.leakHint(w, c.Name, c.Requests.Memory, spare))
	case !w.owns(c.Name):
		p.held = message.AdviceLimitInjectedContainer(w.target(c.Name))
	case limit == 0:
		p.rejection = spare.shortfall(c, max(needed, c.Requests.Memory))
		p.options = []edit{}
		p.ifALeak = a.proposeIfALeak(p, c, spare)
	default:
		a.offerLimits(p, unchanged(c, present), limit)
		if spare.node == "" {
			p.notChecked = append(p.notChecked, message.AdviceUncheckedLimit())
		}
	}
	return p
}

// describeExistingLimit explains that an existing limit is low enough. A limit from a template or a LimitRange does not apply to pods that
// were created before it was set.
func (w *workload) describeExistingLimit(container string, limit int64) message.Message {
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

// offerLimits adds up to three limits as options, highest first. The lower limits are in case a LimitRange or a ResourceQuota refuses the
// highest. If deleting the growing pod helps, each limit is first offered together with that deletion.
func (a *Advisor) offerLimits(p *proposal, r resize, limit int64) {
	least := max(minimalRequest(r.used), r.from.request, limit/4, p.workload.growth.leastLimit())
	for _, r.to.limit = range []int64{limit, min(roundDown((limit+least)/2, least), limit), min(least, limit)} {
		requests := []int64{r.from.request}
		if quarter := roundDown(r.to.limit/4, 0); r.from.request == 0 {
			// Without a request, the API server sets the request to the limit, and the growing pod is evicted last. So zero is the last
			// choice, for a LimitRange whose maxLimitRequestRatio refuses the others.
			requests = []int64{min(smallRequest, quarter), quarter, 0}
		}
		for _, r.to.request = range requests {
			if pod := a.podWorthDeleting(p.workload); pod != nil && !pod.Resizing() {
				p.offer(edit{resizes: []resize{r}, podToDelete: pod})
			}
			p.offer(edit{resizes: []resize{r}})
		}
	}
}

// podWorthDeleting returns the pod that grew, if it is still growing, its node is tight and a controller would replace it. Otherwise it
// returns nil.
func (a *Advisor) podWorthDeleting(w *workload) *snapshot.Pod {
	pod := a.snap.Pod(snapshot.Ref(w.cause.probableCause.Ref()))
	replaced := w.canRollOut() && w.subject.Kind != snapshot.KindCronJob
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

// spare is the memory that a workload's tightest node has for one container, summed over the replicas on that node.
type spare struct {
	// node is empty when no headroom is known.
	node     string
	bytes    int64
	replicas int64
	// warn is the headroom under which that node is tight.
	warn int64
}

func (s spare) each(margin int64) int64 { return (s.bytes - margin) / s.replicas }

// choose returns the limit closest to wanted that is above floor and leaves headroom, or zero if there is none. If possible, the limit keeps
// the node from being tight. Otherwise the container and the node each get half of the memory above floor.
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

// roundDown rounds down to a multiple of 16Mi or 4Mi if the result stays above floor, and otherwise to a multiple of 1Mi.
func roundDown(bytes, floor int64) int64 {
	for _, step := range []int64{16 * units.Mi, 4 * units.Mi} {
		if round := bytes / step * step; round > floor {
			return round
		}
	}
	return bytes / units.Mi * units.Mi
}

func (s spare) shortfall(c *snapshot.Container, needed int64) *rejection {
	reason := message.AdviceNodeOvercommitted(s.node, needed, c.Name)
	return &rejection{reason: reason, free: max(s.bytes, 0), needed: minimalRequest(needed)*s.replicas + leastMargin}
}

// spareFor returns the least spare memory among the workload's nodes in a placement, including the node that the workload filled.
func (a *Advisor) spareFor(w *workload, container string, in *placement) (least spare) {
	present := a.presentUse(w, container)
	for _, node := range in.nodesOf(w) {
		headroom := in.headroom(node, w)
		if headroom == nil {
			continue
		}
		here := spare{node: node, bytes: *headroom, warn: memoryOf(a.view(node)).Warn}
		for _, r := range in.podsOn(node) {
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

// shareOf returns the part of a placed pod's usage that belongs to one container.
func (a *Advisor) shareOf(r placedPod, container string, present int64) int64 {
	if !r.arrived && !a.sampleOf(r.pod).Usage.NoStats {
		return a.useOf(r.pod, container)
	}
	others := max(a.presentUsage(r.workload.running()).pod-present, 0)
	return max(r.usage-others, 0)
}

// limitFits reports whether the workload's nodes keep some headroom when every replica reaches the limit. It returns true if the headroom is
// unknown.
func (a *Advisor) limitFits(w *workload, container string, limit int64) bool {
	least := a.spareFor(w, container, a.baseline())
	return least.node == "" || limit <= least.each(0)
}

// lowerLimitsToFit lowers the limit of a growing workload if the plan's other changes, or its move to another node, leave it less memory. It
// reports whether it lowered any limit.
func (a *Advisor) lowerLimitsToFit(proposals []*proposal, placements []*placement) (lowered bool) {
	for _, p := range proposals {
		r := p.edit().resizes[0]
		var tightest spare
		for _, in := range placements {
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
		p.options = slices.Insert(p.options, p.chosen, edit{resizes: []resize{r}, podToDelete: p.edit().podToDelete})
		p.countAtLimit(placements)
	}
	return lowered
}
