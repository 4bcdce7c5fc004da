package advice

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// mostWork bounds the pods that are played to try proposals one at a time, after they have failed together.
const mostWork = 40_000

// settlement is a set of proposals that roll out together.
type settlement struct {
	stage *stage
	room  *room
	// tightest is the node that the first step is for, or "" if there is no first step.
	tightest string
	// wholeNode is true if the proposals are for every workload on that node.
	wholeNode bool
	// proposals are all that were asked about, and rolling the accepted ones that a controller carries out.
	proposals, rolling []*proposal
	// proof is the last clean rehearsal, and nil if there was none.
	proof *verdict
	work  int
}

// carriesOut reports whether a proposal has a command that was proved.
func (s *settlement) carriesOut(p *proposal) bool {
	return p.accepted() && !p.withheld && (p.workload.rolls() || p.inPlace != nil)
}

// changed returns the proposals that are carried out, by workload.
func (s *settlement) changed() map[*workload]*proposal {
	changed := map[*workload]*proposal{}
	for _, p := range s.proposals {
		if s.carriesOut(p) {
			changed[p.workload] = p
		}
	}
	return changed
}

// limitedAmong returns the culprits whose limit is carried out.
func (s *settlement) limitedAmong(proposals []*proposal) []*proposal {
	return slices.DeleteFunc(slices.Clone(proposals), func(p *proposal) bool { return p.limited == "" || !s.carriesOut(p) })
}

// settle gives each proposal its best option that holds together with the others, the more urgent first.
// It leaves them in the order in which they are to be carried out.
func (a *Advisor) settle(proposals []*proposal, tightest string) *settlement {
	room := a.newRoom()
	s := &settlement{stage: a.stage(a.realism()), proposals: proposals, room: room, tightest: tightest}
	s.allowOneDeletion()
	var culprits, victims, unproven, resized, unseen []*proposal
	for _, p := range proposals {
		w := p.workload
		isSimulated := w.rolls() && !w.isOnlyRemembered() && a.seesAllOf(w)
		switch {
		case !p.accepted():
		case w.mayBeALeak() && isSimulated:
			unproven = append(unproven, p)
		case w.mayBeALeak() && a.withdrawIfUncovered(p, []*world{a.baseline()}, nil):
		case !w.rolls():
			a.settleAlone(p, room)
			if p.inPlace != nil {
				resized = append(resized, p)
			}
		case w.isOnlyRemembered():
			a.settleAlone(p, room)
		case !a.seesAllOf(w):
			unseen = append(unseen, p)
		case p.limited != "":
			culprits = append(culprits, p)
			if a.takeBackResize(p, room) {
				resized = append(resized, p)
			}
		default:
			victims = append(victims, p)
		}
	}
	if resized != nil {
		s.stage = a.newStage(s.stage.realism, resized)
	}
	a.admit(s, culprits)
	a.admit(s, victims)
	a.settleUnseen(slices.Concat(unseen, a.beyondExcerpt(slices.Concat(culprits, victims))))
	a.admitUnproven(s, unproven)
	a.refit(s, s.proposals)
	a.offerResizes(s, slices.DeleteFunc(resized, func(p *proposal) bool { return !p.accepted() }))
	a.noteProof(s, s.rolling)
	a.settleLeaks(s)
	return s
}

// admit tries the candidates all at once. Those that fail then get their turns one by one, with each of their options.
func (a *Advisor) admit(s *settlement, candidates []*proposal) {
	var deferred []*proposal
	for together := candidates; len(together) > 1; {
		v := a.try(s, together...)
		if v.clean() {
			break
		}
		var blameless []*proposal
		for _, p := range together {
			p.setback = v.against(p.workload.subject)
			if v.setbacks[p.workload.subject] == nil {
				blameless = append(blameless, p)
			}
		}
		if len(blameless) == len(together) {
			blameless = together[:len(together)/2]
		}
		together = blameless
	}
	for _, p := range candidates {
		if !slices.Contains(s.rolling, p) {
			deferred = append(deferred, p)
		}
	}
	s.work = 0
	for _, p := range deferred {
		a.admitOne(s, p)
	}
}

func (a *Advisor) admitOne(s *settlement, p *proposal) {
	isVast := s.proof != nil && len(s.proof.stories) > 0 && len(s.proof.stories[0].Pods) > mostWork/4
	if (isVast || s.work > mostWork) && p.setback != nil {
		p.chosen = len(p.options)
		p.unproved = append(p.unproved, message.AdviceUncheckedSmallerChange(a.planCommand(p.workload)))
		return
	}
	for ; p.accepted(); p.chosen++ {
		v := a.try(s, p)
		if v.clean() {
			return
		}
		p.setback = v.against(p.workload.subject)
	}
}

// try adds the proposals to the settlement if they hold together with it.
func (a *Advisor) try(s *settlement, more ...*proposal) *verdict {
	all := slices.Concat(s.rolling, more)
	// They are rolled out in the order in which they are printed.
	places := make(map[*proposal]int, len(s.proposals))
	for place, p := range s.proposals {
		places[p] = place
	}
	slices.SortFunc(all, func(x, y *proposal) int { return places[x] - places[y] })
	v := a.rehearse(s.stage, all)
	s.work += v.work
	if v.clean() {
		s.rolling = all
		s.proof = v
	}
	return v
}

// seesAllOf is false where an excerpt lacks some of a workload's pods, or its namespace's policies.
func (a *Advisor) seesAllOf(w *workload) bool {
	excerpt := a.snap.Excerpt
	return excerpt == nil || !slices.ContainsFunc(w.pods, func(pod *snapshot.Pod) bool { return !excerpt.Whole.Has(pod.Subject()) })
}

// beyondExcerpt returns the proposals that found no room on the nodes that were read, and may on the others.
func (a *Advisor) beyondExcerpt(tried []*proposal) []*proposal {
	return slices.DeleteFunc(tried, func(p *proposal) bool { return a.snap.Excerpt == nil || p.accepted() || p.setback.refused })
}

func (a *Advisor) settleUnseen(unseen []*proposal) {
	for _, p := range unseen {
		p.chosen = 0
		for p.accepted() {
			refusal := a.refusalOf(p.edit().onPod(a.modelOf(p.workload)))
			if refusal == "" {
				break
			}
			p.setback = &setback{reason: message.SimPodRefused(refusal), refused: true}
			p.chosen++
		}
		p.withheld = true
		p.unproved = append(p.unproved, message.AdviceUncheckedOtherNodes(len(a.snap.Nodes), a.planCommand(p.workload)))
	}
}

// worlds returns where the pods end up, in each order of events.
func (a *Advisor) worlds(s *settlement) (worlds []*world) {
	if s.proof == nil || len(s.proof.stories) == 0 {
		return []*world{a.newWorld(&simulation.Result{})}
	}
	for _, story := range s.proof.stories {
		worlds = append(worlds, a.newWorld(story))
	}
	return worlds
}

// worldsAtLimits is worlds with each growing workload at its new limit.
func (a *Advisor) worldsAtLimits(s *settlement) []*world {
	worlds := a.worlds(s)
	for _, p := range s.limitedAmong(s.proposals) {
		p.countIn(worlds)
	}
	return worlds
}

// refit goes back to the limits as they were if lower ones do not roll out, as where the request follows the limit.
// The settlement's other culprits count at their limits.
func (a *Advisor) refit(s *settlement, proposals []*proposal) {
	limited := s.limitedAmong(proposals)
	if len(limited) == 0 {
		return
	}
	worlds := a.worlds(s)
	for _, p := range s.limitedAmong(s.proposals) {
		if !slices.Contains(limited, p) {
			p.countIn(worlds)
		}
	}
	if !a.refitLimits(limited, worlds) || a.try(s).clean() {
		return
	}
	for _, p := range limited {
		p.chosen++
		p.cautions = append(p.cautions, message.AdviceEvictedBeforeLimitAnywhere())
	}
}

// noteProof says what the rehearsal showed of each rollout, and what it could not.
func (a *Advisor) noteProof(s *settlement, proposals []*proposal) {
	records := map[snapshot.Subject]*simulation.Workload{}
	if s.proof != nil && len(s.proof.stories) > 0 {
		for _, record := range s.proof.stories[0].Workloads {
			records[record.Subject] = record
		}
	}
	unread := a.unreadPolicies()
	for _, p := range proposals {
		w := p.workload
		record := records[w.subject]
		if record == nil {
			p.unproved = append(p.unproved, message.AdviceUncheckedUnlisted())
		} else if record.ReadyBefore > 0 && record.LeastReady == 0 && w.subject.Kind != snapshot.KindCronJob {
			p.cautions = append(p.cautions, message.AdviceDowntime())
		}
		if a.surgesPastHeadroom(p) {
			p.cautions = append(p.cautions, message.AdviceSurgeMayEvict(w.blame.node))
		}
		if w.spec == nil {
			p.unproved = append(p.unproved, message.AdviceUncheckedTemplate())
		}
		if features := scheduling.UnmodelledAsks(a.modelOf(w)); features != nil {
			p.unproved = append(p.unproved, message.AdviceUncheckedFeature(features[0]))
		}
		if unread != nil {
			p.unproved = append(p.unproved, message.AdviceUncheckedPolicies(unread))
		}
	}
}

// unreadPolicies passes over a kind that is refused across the cluster if some of it was read in the user's namespace.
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

// surgesPastHeadroom reports whether a culprit's new pod may use more than its node has left while the old one runs.
func (a *Advisor) surgesPastHeadroom(p *proposal) bool {
	w := p.workload
	if p.limited == "" || p.edit().restart != nil || w.subject.Kind != snapshot.KindDeployment || a.worthRestarting(w) == nil {
		return false
	}
	recreates := w.spec != nil && w.spec.Strategy.Type == string(appsv1.RecreateDeploymentStrategyType)
	return !recreates && a.expectedUse(w) > *memoryOf(a.view(a.worthRestarting(w).Node)).Room()
}
