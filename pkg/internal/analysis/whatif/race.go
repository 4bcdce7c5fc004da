package whatif

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// races tells how the stories of other orders of events end worse than the usual one.
type races struct {
	usual  map[snapshot.Subject]*simulation.Workload
	others []*simulation.Result
	// preempted are the workloads that have a victim in the usual order.
	preempted sets.Set[snapshot.Subject]
}

func newRaces(usual *simulation.Result, others []*simulation.Result) races {
	r := races{usual: map[snapshot.Subject]*simulation.Workload{}, others: others, preempted: preemptedIn(usual)}
	for _, w := range usual.Workloads {
		r.usual[w.Subject] = w
	}
	return r
}

func preemptedIn(story *simulation.Result) sets.Set[snapshot.Subject] {
	subjects := sets.New[snapshot.Subject]()
	for _, p := range story.Pods {
		for _, victim := range p.Victims {
			subjects.Insert(victim.Workload.Subject)
		}
	}
	return subjects
}

// The ways in which a workload can fare worse, the gravest first.
const (
	mayStall     = "stall"
	mayEndShort  = "end with fewer ready pods"
	mayGoDown    = "have no ready pod for a while"
	mayLoseAPod  = "have a pod preempted"
	faresNoWorse = ""
)

// list returns the gravest race of each workload, in the order of their names.
func (r races) list() (all []report.Race) {
	counts := map[snapshot.Subject]map[string]int{}
	for _, story := range r.others {
		preempted := preemptedIn(story)
		for _, w := range story.Workloads {
			if harm := r.worse(w, preempted.Has(w.Subject)); harm != faresNoWorse {
				if counts[w.Subject] == nil {
					counts[w.Subject] = map[string]int{}
				}
				counts[w.Subject][harm]++
			}
		}
	}
	for subject, byHarm := range counts {
		harms := []string{mayStall, mayEndShort, mayGoDown, mayLoseAPod}
		harm := harms[slices.IndexFunc(harms, func(harm string) bool { return byHarm[harm] > 0 })]
		all = append(all, report.Race{
			Kind:      subject.Kind,
			Namespace: subject.Namespace,
			Name:      subject.Name,
			May:       harm,
			Orders:    byHarm[harm],
			OfOrders:  len(r.others),
		})
	}
	slices.SortFunc(all, func(a, b report.Race) int { return cmp.Compare(a.String(), b.String()) })
	return all
}

func (r races) worse(w *simulation.Workload, preempted bool) string {
	if !w.Applied && !w.Disrupted {
		return faresNoWorse
	}
	untouched := &simulation.Workload{Subject: w.Subject, ReadyBefore: w.ReadyBefore, LeastReady: w.ReadyBefore, Ready: w.ReadyBefore}
	usual := cmp.Or(r.usual[w.Subject], untouched)
	switch {
	case w.Applied && stalls(usual):
		return faresNoWorse
	case w.Applied && stalls(w):
		return mayStall
	case w.Ready < usual.Ready && w.Ready < w.ReadyBefore:
		return mayEndShort
	case goesDown(w) && !goesDown(usual):
		return mayGoDown
	case preempted && !r.preempted.Has(w.Subject):
		return mayLoseAPod
	}
	return faresNoWorse
}

func stalls(w *simulation.Workload) bool {
	return w.Refusal != "" || slices.ContainsFunc(w.After, isNotUp)
}
