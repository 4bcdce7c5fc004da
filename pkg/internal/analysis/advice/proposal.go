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

// proposal holds the possible changes to one workload, and the result of simulating them.
type proposal struct {
	workload *workload
	// options are ordered best first. If options is nil, held says why the workload is left unchanged.
	options []edit
	held    message.Message
	reason  message.Message
	sizing  report.Sizing
	// limited is the name of the growing container that gets a limit, or "".
	limited string
	// ifALeak proposes a limit below the current usage. It is set only if no limit above the usage fits.
	ifALeak *proposal

	// chosen is the index of the current option. It is len(options) when all were rejected, and rejection then says why.
	chosen     int
	rejection  *rejection
	inPlace    *snapshot.Pod
	cautions   []message.Message
	notChecked []message.Message
	// withheld is true if no command is given, because too little of the cluster was read to simulate the change.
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
		return a.proposeForPossibleLeak(w)
	}
	return a.proposeWithoutGrowth(w)
}

func (a *Advisor) proposeWithoutGrowth(w *workload) *proposal {
	if kill := a.lastKill(w); kill != nil {
		return a.proposeAfterKill(w, kill)
	}
	return a.proposeRequest(w, a.highestUsage(w))
}

// lastKill returns the latest OOM kill of the last 24 hours that happened at a limit the workload still has, or nil.
func (a *Advisor) lastKill(w *workload) *termination.Termination {
	for _, kill := range slices.Backward(w.kills) {
		recent := a.snap.TakenAt.Sub(kill.Earliest()) < 24*time.Hour
		if recent && kill.LimitBytes != nil && *kill.LimitBytes == limitOn(a.templatePod(w), kill.Container) {
			return kill
		}
	}
	return nil
}

// proposeAll returns the proposals for a scope, most urgent first.
func (a *Advisor) proposeAll(scope Scope) (proposals []*proposal) {
	type urgent struct {
		*proposal
		untilEviction int64
	}
	var all []urgent
	for _, w := range a.inScope(scope) {
		if p := a.propose(w); p != nil {
			all = append(all, urgent{p, a.growthUntilEviction(w)})
		}
	}
	slices.SortStableFunc(all, func(x, y urgent) int {
		return cmp.Or(cmp.Compare(x.workload.urgencyClass(), y.workload.urgencyClass()), cmp.Compare(x.untilEviction, y.untilEviction))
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

// urgencyClass orders the workloads, lowest first: those that grow, those that lost a pod, the others, and those that may leak.
func (w *workload) urgencyClass() int {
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

// growthUntilEviction returns the smallest growth in a node's usage at which one of the workload's pods is evicted.
func (a *Advisor) growthUntilEviction(w *workload) int64 {
	untilEviction := int64(math.MaxInt64)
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
		untilEviction = min(untilEviction, growth)
	}
	return untilEviction
}
