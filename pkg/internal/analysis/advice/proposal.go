package advice

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// proposal is what might be done about one workload, and what came of trying it.
type proposal struct {
	workload *workload
	// options are best first. With none, held says why.
	options []edit
	held    message.Message
	reason  message.Message
	sizing  report.Sizing
	// limited is the container that a culprit's limit is on.
	limited string
	// ifALeak has a limit under a culprit's usage, where none above it has room.
	ifALeak *proposal

	// chosen is the place of the option being tried. Once it is past the last, setback says what stopped them.
	chosen   int
	setback  *setback
	inPlace  *snapshot.Pod
	cautions []message.Message
	unproved []message.Message
	// withheld is true when too little was read to stand behind a command.
	withheld bool
}

func (p *proposal) accepted() bool { return p.chosen < len(p.options) }

func (p *proposal) edit() edit { return p.options[p.chosen] }

func (p *proposal) offer(option edit) {
	if !slices.ContainsFunc(p.options, option.sameAs) {
		p.options = append(p.options, option)
	}
}

// propose returns nil for a workload that needs nothing.
func (a *Advisor) propose(w *workload) *proposal {
	hasWork := w.spec != nil && !w.spec.Deleted || slices.ContainsFunc(w.pods, func(pod *snapshot.Pod) bool { return !pod.Finished() })
	if !hasWork && (len(w.pods) == 0 || len(w.evictions)+len(w.kills) == 0) {
		return nil
	}
	switch {
	case w.growth != nil:
		return a.proposeLimit(w)
	case w.mayBeALeak():
		return a.proposeForUnproven(w)
	}
	return a.proposeForVictim(w)
}

func (a *Advisor) proposeForVictim(w *workload) *proposal {
	if kill := a.lastKill(w); kill != nil {
		return a.proposeAfterKill(w, kill)
	}
	return a.proposeRequest(w, a.wholeUsage(w))
}

// lastKill returns the latest OOM kill within a day at a limit that the workload still has, or nil.
func (a *Advisor) lastKill(w *workload) *termination.Termination {
	for _, kill := range slices.Backward(w.kills) {
		recent := a.snap.TakenAt.Sub(kill.Earliest()) < 24*time.Hour
		if recent && kill.LimitBytes != nil && *kill.LimitBytes == limitOn(a.modelOf(w), kill.Container) {
			return kill
		}
	}
	return nil
}

// proposeAll returns the proposals for a scope, most urgent first.
func (a *Advisor) proposeAll(scope Scope) (proposals []*proposal) {
	type urgent struct {
		*proposal
		turn int64
	}
	var all []urgent
	for _, w := range a.inScope(scope) {
		if p := a.propose(w); p != nil {
			all = append(all, urgent{p, a.turnOf(w)})
		}
	}
	slices.SortStableFunc(all, func(x, y urgent) int {
		return cmp.Or(cmp.Compare(x.workload.gravity(), y.workload.gravity()), cmp.Compare(x.turn, y.turn))
	})
	for _, each := range all {
		proposals = append(proposals, each.proposal)
	}
	return proposals
}

// inScope returns the workloads in the order of their names.
func (a *Advisor) inScope(scope Scope) (all []*workload) {
	for _, subject := range slices.SortedFunc(maps.Keys(a.workloads), compareSubjects) {
		if w := a.workloads[subject]; w.subject == subject && scope.has(w) {
			all = append(all, w)
		}
	}
	return all
}

func compareSubjects(x, y snapshot.Subject) int {
	return cmp.Or(cmp.Compare(x.Namespace, y.Namespace), cmp.Compare(x.Name, y.Name), cmp.Compare(x.Kind, y.Kind))
}

// gravity is lowest for a workload that grows, and then for one that has lost a pod. One that may be a leak comes last.
func (w *workload) gravity() int {
	switch {
	case w.growth != nil:
		return 0
	case w.mayBeALeak():
		return 3
	case len(w.evictions)+len(w.kills) > 0:
		return 1
	}
	return 2
}

// turnOf returns the least growth of a node that would take one of its pods.
func (a *Advisor) turnOf(w *workload) int64 {
	turn := int64(math.MaxInt64)
	for _, pod := range w.running() {
		view := a.view(pod.Node)
		room := memoryOf(view).Room()
		if room == nil {
			continue
		}
		growth := *room
		for _, ahead := range view.Order.Candidates[:max(view.Order.Rank(pod)-1, 0)] {
			growth += ahead.Usage
		}
		turn = min(turn, growth)
	}
	return turn
}
