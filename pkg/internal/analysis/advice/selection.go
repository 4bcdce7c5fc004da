package advice

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// maxSimulatedPods bounds the cost of trying proposals one at a time, after they have failed together.
const maxSimulatedPods = 40_000

// selection is a set of proposals that can be rolled out together.
type selection struct {
	simulator *simulator
	ledger    *resizeLedger
	// tightest is the node that the first step is for, or "" if there is no first step.
	tightest string
	// wholeNode is true if the proposals are for every workload on that node.
	wholeNode bool
	// proposals holds every proposal in the scope. rolling holds the accepted proposals that a controller rolls out.
	proposals, rolling []*proposal
	// lastSuccess is the last simulation that rejected nothing, or nil.
	lastSuccess   *trialResult
	simulatedPods int
}

// carriesOut reports whether a proposal was accepted and has a command.
func (s *selection) carriesOut(p *proposal) bool {
	return p.accepted() && !p.withheld && (p.workload.canRollOut() || p.inPlace != nil)
}

// changed returns the proposals that are carried out, by workload.
func (s *selection) changed() map[*workload]*proposal {
	changed := map[*workload]*proposal{}
	for _, p := range s.proposals {
		if s.carriesOut(p) {
			changed[p.workload] = p
		}
	}
	return changed
}

// limitedAmong returns the proposals that limit a growing workload and are carried out.
func (s *selection) limitedAmong(proposals []*proposal) []*proposal {
	return slices.DeleteFunc(slices.Clone(proposals), func(p *proposal) bool { return p.limited == "" || !s.carriesOut(p) })
}

// selectOptions picks for each proposal the best option that succeeds together with the others, most urgent proposal first. It leaves the
// proposals in the order in which the user should apply them.
func (a *Advisor) selectOptions(proposals []*proposal, tightest string) *selection {
	ledger := a.newResizeLedger()
	s := &selection{simulator: a.simulator(a.scenario()), proposals: proposals, ledger: ledger, tightest: tightest}
	s.allowOneDeletion()
	var growing, ordinary, possibleLeaks, resized, partlyRead []*proposal
	for _, p := range proposals {
		w := p.workload
		isSimulated := w.canRollOut() && !w.hasOnlyFinishedPods() && a.seesAllOf(w)
		switch {
		case !p.accepted():
		case w.mayBeALeak() && isSimulated:
			possibleLeaks = append(possibleLeaks, p)
		case w.mayBeALeak() && a.withdrawIfUncovered(p, []*placement{a.baseline()}, nil):
		case !w.canRollOut():
			a.selectWithoutRollout(p, ledger)
			if p.inPlace != nil {
				resized = append(resized, p)
			}
		case w.hasOnlyFinishedPods():
			a.selectWithoutRollout(p, ledger)
		case !a.seesAllOf(w):
			partlyRead = append(partlyRead, p)
		case p.limited != "":
			growing = append(growing, p)
			if a.replacePendingResize(p, ledger) {
				resized = append(resized, p)
			}
		default:
			ordinary = append(ordinary, p)
		}
	}
	if resized != nil {
		s.simulator = a.newSimulator(s.simulator.scenario, resized)
	}
	a.accept(s, growing)
	a.accept(s, ordinary)
	a.selectForPartlyRead(slices.Concat(partlyRead, a.beyondExcerpt(slices.Concat(growing, ordinary))))
	a.acceptPossibleLeaks(s, possibleLeaks)
	a.refit(s, s.proposals)
	a.offerResizes(s, slices.DeleteFunc(resized, func(p *proposal) bool { return !p.accepted() }))
	a.noteSimulation(s, s.rolling)
	a.selectLeakLimits(s)
	return s
}

// accept simulates all the candidates together. The candidates that fail are then simulated one at a time, with each of their options.
func (a *Advisor) accept(s *selection, candidates []*proposal) {
	var deferred []*proposal
	for together := candidates; len(together) > 1; {
		v := a.try(s, together...)
		if v.succeeded() {
			break
		}
		var notRejected []*proposal
		for _, p := range together {
			p.rejection = v.rejectionFor(p.workload.subject)
			if v.rejections[p.workload.subject] == nil {
				notRejected = append(notRejected, p)
			}
		}
		if len(notRejected) == len(together) {
			notRejected = together[:len(together)/2]
		}
		together = notRejected
	}
	for _, p := range candidates {
		if !slices.Contains(s.rolling, p) {
			deferred = append(deferred, p)
		}
	}
	s.simulatedPods = 0
	for _, p := range deferred {
		a.acceptOne(s, p)
	}
}

func (a *Advisor) acceptOne(s *selection, p *proposal) {
	isTooLarge := s.lastSuccess != nil && len(s.lastSuccess.results) > 0 && len(s.lastSuccess.results[0].Pods) > maxSimulatedPods/4
	if (isTooLarge || s.simulatedPods > maxSimulatedPods) && p.rejection != nil {
		p.chosen = len(p.options)
		p.notChecked = append(p.notChecked, message.AdviceUncheckedSmallerChange(a.planCommand(p.workload)))
		return
	}
	for ; p.accepted(); p.chosen++ {
		v := a.try(s, p)
		if v.succeeded() {
			return
		}
		p.rejection = v.rejectionFor(p.workload.subject)
	}
}

// try adds the proposals to the selection if they succeed together with those that are already in it.
func (a *Advisor) try(s *selection, more ...*proposal) *trialResult {
	all := slices.Concat(s.rolling, more)
	// They are rolled out in the order in which they are printed.
	places := make(map[*proposal]int, len(s.proposals))
	for place, p := range s.proposals {
		places[p] = place
	}
	slices.SortFunc(all, func(x, y *proposal) int { return places[x] - places[y] })
	v := a.simulate(s.simulator, all)
	s.simulatedPods += v.simulatedPods
	if v.succeeded() {
		s.rolling = all
		s.lastSuccess = v
	}
	return v
}

// seesAllOf returns false if the snapshot is an excerpt that lacks some of the workload's pods or its namespace's policies.
func (a *Advisor) seesAllOf(w *workload) bool {
	excerpt := a.snap.Excerpt
	return excerpt == nil || !slices.ContainsFunc(w.pods, func(pod *snapshot.Pod) bool { return !excerpt.CompleteWorkloads.Has(pod.Subject()) })
}

// beyondExcerpt returns the proposals that did not fit on the nodes of an excerpt. They may fit on the nodes that were not read.
func (a *Advisor) beyondExcerpt(tried []*proposal) []*proposal {
	return slices.DeleteFunc(tried, func(p *proposal) bool { return a.snap.Excerpt == nil || p.accepted() || p.rejection.refused })
}

func (a *Advisor) selectForPartlyRead(partlyRead []*proposal) {
	for _, p := range partlyRead {
		p.chosen = 0
		for p.accepted() {
			refusal := a.refusalOf(p.edit().onPod(a.templatePod(p.workload)))
			if refusal == "" {
				break
			}
			p.rejection = &rejection{reason: message.SimPodRefused(refusal), refused: true}
			p.chosen++
		}
		p.withheld = true
		p.notChecked = append(p.notChecked, message.AdviceUncheckedOtherNodes(len(a.snap.Nodes), a.planCommand(p.workload)))
	}
}

// placements returns where the pods end up, for each simulated order of events.
func (a *Advisor) placements(s *selection) (placements []*placement) {
	if s.lastSuccess == nil || len(s.lastSuccess.results) == 0 {
		return []*placement{a.newPlacement(&simulation.Result{})}
	}
	for _, result := range s.lastSuccess.results {
		placements = append(placements, a.newPlacement(result))
	}
	return placements
}

// placementsAtLimits is like placements, but counts each growing workload at its new limit.
func (a *Advisor) placementsAtLimits(s *selection) []*placement {
	placements := a.placements(s)
	for _, p := range s.limitedAmong(s.proposals) {
		p.countAtLimit(placements)
	}
	return placements
}

// refit lowers the proposals' limits to fit the final placement, counting the other growing workloads at their limits. It restores the earlier
// limits if the lower ones fail in the simulation, which can happen when the request defaults to the limit.
func (a *Advisor) refit(s *selection, proposals []*proposal) {
	limited := s.limitedAmong(proposals)
	if len(limited) == 0 {
		return
	}
	placements := a.placements(s)
	for _, p := range s.limitedAmong(s.proposals) {
		if !slices.Contains(limited, p) {
			p.countAtLimit(placements)
		}
	}
	if !a.lowerLimitsToFit(limited, placements) || a.try(s).succeeded() {
		return
	}
	for _, p := range limited {
		p.chosen++
		p.cautions = append(p.cautions, message.AdviceEvictedBeforeLimitAnywhere())
	}
}

// noteSimulation adds to each proposal the side effects that the simulation showed, and what the simulation could not check.
func (a *Advisor) noteSimulation(s *selection, proposals []*proposal) {
	records := map[snapshot.Subject]*simulation.Workload{}
	if s.lastSuccess != nil && len(s.lastSuccess.results) > 0 {
		for _, record := range s.lastSuccess.results[0].Workloads {
			records[record.Subject] = record
		}
	}
	unread := a.unreadPolicies()
	for _, p := range proposals {
		w := p.workload
		record := records[w.subject]
		if record == nil {
			p.notChecked = append(p.notChecked, message.AdviceUncheckedUnlisted())
		} else if record.ReadyBefore > 0 && record.LeastReady == 0 && w.subject.Kind != snapshot.KindCronJob {
			p.cautions = append(p.cautions, message.AdviceDowntime())
		}
		if a.surgesPastHeadroom(p) {
			p.cautions = append(p.cautions, message.AdviceSurgeMayEvict(w.cause.node))
		}
		if w.spec == nil {
			p.notChecked = append(p.notChecked, message.AdviceUncheckedTemplate())
		}
		if features := scheduling.UnmodelledFeatures(a.templatePod(w)); features != nil {
			p.notChecked = append(p.notChecked, message.AdviceUncheckedFeature(features[0]))
		}
		if unread != nil {
			p.notChecked = append(p.notChecked, message.AdviceUncheckedPolicies(unread))
		}
	}
}

// unreadPolicies returns the kinds of policy that could not be listed. A kind counts as listed if some objects were read in the user's
// namespace, even if the cluster-wide list was forbidden.
func (a *Advisor) unreadPolicies() (unread []string) {
	policies := a.policies()
	if !a.snap.Has(snapshot.ReadLimitRanges) && len(policies.LimitRanges) == 0 {
		unread = append(unread, "LimitRanges")
	}
	if !a.snap.Has(snapshot.ReadQuotas) && len(policies.Quotas) == 0 {
		unread = append(unread, "ResourceQuotas")
	}
	return unread
}

// surgesPastHeadroom reports whether a growing workload's new pod may use more than the node's headroom while the old pod still runs.
func (a *Advisor) surgesPastHeadroom(p *proposal) bool {
	w := p.workload
	if p.limited == "" || p.edit().podToDelete != nil || w.subject.Kind != snapshot.KindDeployment || a.podWorthDeleting(w) == nil {
		return false
	}
	recreates := w.spec != nil && w.spec.Strategy.Type == string(appsv1.RecreateDeploymentStrategyType)
	return !recreates && a.expectedUse(w) > *memoryOf(a.view(a.podWorthDeleting(w).Node)).Room()
}
