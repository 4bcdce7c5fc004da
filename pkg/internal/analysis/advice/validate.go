package advice

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// maxSimulatedPods bounds the cost of trying decisions one at a time, after they have failed together.
const maxSimulatedPods = 40_000

// decision is a candidate with what its validation found.
type decision struct {
	candidate
	// remaining are the options that have not been rejected, and the first of them is the chosen one.
	// If there are none, rejection says why the last one failed.
	remaining  []edit
	rejection  *rejection
	inPlace    *snapshot.Pod
	cautions   []message.Message
	notChecked []message.Message
	// withheld is true if no command is given, because too little of the cluster was read to simulate the change.
	withheld bool
}

func (p *decision) accepted() bool { return len(p.remaining) > 0 }

func (p *decision) edit() edit { return p.remaining[0] }

// reject moves on to the next option.
func (p *decision) reject(why *rejection) { p.remaining, p.rejection = p.remaining[1:], why }

// isCarriedOut reports whether a decision has a command that is a part of the plan.
func (p *decision) isCarriedOut() bool {
	return p.accepted() && !p.withheld && !p.isOptional && (p.workload.canRollOut() || p.inPlace != nil)
}

// validated is the result of validating some candidates together.
type validated struct {
	// decisions are in the order in which the user should apply them.
	decisions []decision
	// placements say where the pods end up for each simulated order of events, the usual order first.
	// They count each growing workload at its new limit.
	placements []*placement
	// warnings name the nodes that the changes may leave tight or evicting.
	warnings []message.Message
	// tightest is the node that the first step is for, or "". stopgap is how to delay evictions there, or nil.
	tightest string
	stopgap  *stopgap
}

// selection is the state of one validation.
type selection struct {
	simulator *simulator
	ledger    *resizeLedger
	tightest  string
	// decisions has one for each candidate. rolling holds the accepted ones that a controller rolls out.
	decisions, rolling []*decision
	// lastSuccess is the last simulation that rejected nothing, or nil.
	lastSuccess   *trialResult
	simulatedPods int
}

// changed returns the decisions that are carried out, by workload.
func (v validated) changed() map[*workload]*decision {
	changed := map[*workload]*decision{}
	for i := range v.decisions {
		if d := &v.decisions[i]; d.isCarriedOut() {
			changed[d.workload] = d
		}
	}
	return changed
}

// limitedAmong returns the decisions that limit a growing workload and are carried out.
func limitedAmong(decisions []*decision) []*decision {
	return slices.DeleteFunc(slices.Clone(decisions), func(p *decision) bool { return p.limited == "" || !p.isCarriedOut() })
}

// validate picks for each candidate the best option that succeeds together with the others, most urgent candidate first.
// tightest is the node that needs a first step, or "".
func (a *Advisor) validate(candidates []candidate, tightest string) validated {
	s := &selection{simulator: a.simulator(a.scenario()), ledger: a.newResizeLedger(), tightest: tightest}
	for _, c := range candidates {
		s.decisions = append(s.decisions, &decision{candidate: c, remaining: slices.Clone(c.options)})
	}
	s.allowOneDeletion()
	var growing, ordinary, optional, resized, partlyRead []*decision
	for _, p := range s.decisions {
		switch w := p.workload; {
		case !p.accepted():
		case p.isOptional:
			optional = append(optional, p)
		case !w.canRollOut() || w.hasOnlyFinishedPods():
			a.selectWithoutRollout(p, s.ledger)
		case !a.seesAllOf(w):
			partlyRead = append(partlyRead, p)
		case p.limited != "":
			growing = append(growing, p)
			a.replacePendingResize(p, s.ledger)
		default:
			ordinary = append(ordinary, p)
		}
		if p.inPlace != nil {
			resized = append(resized, p)
		}
	}
	if resized != nil {
		s.simulator = a.newSimulator(s.simulator.scenario, resized)
	}
	a.accept(s, growing)
	a.accept(s, ordinary)
	a.selectForPartlyRead(slices.Concat(partlyRead, a.beyondExcerpt(slices.Concat(growing, ordinary))))
	a.refit(s)
	a.offerResizes(s, slices.DeleteFunc(resized, func(p *decision) bool { return !p.accepted() }))
	a.noteSimulation(s, s.rolling)
	a.tryOptional(*s, optional)

	result := validated{placements: a.placements(s), tightest: tightest, stopgap: a.stopgapOf(s)}
	for _, p := range limitedAmong(s.decisions) {
		p.countAtLimit(result.placements)
	}
	for _, p := range s.decisions {
		result.decisions = append(result.decisions, *p)
	}
	result.warnings = a.warnOfTightNodes(result)
	return result
}

// tryOptional simulates the most urgent optional limit on a copy of the selection, so that the plan holds with it and without it.
// With several such limits, every combination would have to be simulated.
func (a *Advisor) tryOptional(s selection, optional []*decision) {
	for i, p := range optional {
		if i > 0 || !a.seesAllOf(p.workload) {
			p.remaining = nil
			continue
		}
		if a.accept(&s, optional[:1]); p.accepted() {
			a.lowerLimitToFit(p, a.placements(&s))
			a.noteSimulation(&s, optional[:1])
		}
	}
}

// accept simulates all the candidates together. The candidates that fail are then simulated one at a time, with each of their options.
func (a *Advisor) accept(s *selection, candidates []*decision) {
	var deferred []*decision
	for together := candidates; len(together) > 1; {
		v := a.try(s, together...)
		if v.succeeded() {
			break
		}
		var notRejected []*decision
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

func (a *Advisor) acceptOne(s *selection, p *decision) {
	isTooLarge := s.lastSuccess != nil && len(s.lastSuccess.results) > 0 && len(s.lastSuccess.results[0].Pods) > maxSimulatedPods/4
	if (isTooLarge || s.simulatedPods > maxSimulatedPods) && p.rejection != nil {
		p.remaining = nil
		p.notChecked = append(p.notChecked, message.AdviceUncheckedSmallerChange(a.planCommand(p.workload)))
		return
	}
	for p.accepted() {
		v := a.try(s, p)
		if v.succeeded() {
			return
		}
		p.reject(v.rejectionFor(p.workload.subject))
	}
}

// try adds the decisions to the selection if they succeed together with those that are already in it.
func (a *Advisor) try(s *selection, more ...*decision) *trialResult {
	all := slices.Concat(s.rolling, more)
	// They are rolled out in the order in which they are printed.
	places := make(map[*decision]int, len(s.decisions))
	for place, p := range s.decisions {
		places[p] = place
	}
	slices.SortFunc(all, func(x, y *decision) int { return places[x] - places[y] })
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

// beyondExcerpt returns the decisions that did not fit on the nodes of an excerpt. They may fit on the nodes that were not read.
func (a *Advisor) beyondExcerpt(tried []*decision) []*decision {
	return slices.DeleteFunc(tried, func(p *decision) bool { return a.snap.Excerpt == nil || p.accepted() || p.rejection.refused })
}

func (a *Advisor) selectForPartlyRead(partlyRead []*decision) {
	for _, p := range partlyRead {
		p.remaining = withoutDeletions(p.options)
		for p.accepted() {
			refusal := a.refusalOf(p.edit().onPod(a.templatePod(p.workload)))
			if refusal == "" {
				break
			}
			p.reject(&rejection{reason: message.SimPodRefused(refusal), refused: true})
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
