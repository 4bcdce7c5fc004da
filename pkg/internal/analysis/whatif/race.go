package whatif

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// harm is a way in which a workload can end worse. Lower values are more serious.
type harm int

const (
	mayStall harm = iota
	mayEndShort
	mayGoDown
	mayBePreempted
	noHarm
)

// harms has the value of report.Race.May, and the message, for each harm.
var harms = [...]struct {
	may     string
	message func(snapshot.Subject) message.Message
}{
	mayStall:       {"stall", message.SimMayStall},
	mayEndShort:    {"end with fewer ready pods", message.SimMayEndShort},
	mayGoDown:      {"have no ready pod for a while", message.SimMayGoDown},
	mayBePreempted: {"have a pod preempted", message.SimMayBePreempted},
}

// race is a workload that ends worse if the same events come in another order.
type race struct {
	workload snapshot.Subject
	harm     harm
	// orders counts the orders of events with that harm, out of ofOrders.
	orders, ofOrders int
}

func (r race) message() message.Message {
	return message.Paragraph(harms[r.harm].message(r.workload), message.SimInOtherOrders(r.orders, r.ofOrders))
}

func (r race) report() report.Race {
	m := r.message()
	return report.Race{
		Kind: r.workload.Kind, Namespace: r.workload.Namespace, Name: r.workload.Name,
		ID: m.ID, Message: m.Text, May: harms[r.harm].may, Orders: r.orders, OfOrders: r.ofOrders,
	}
}

// findRaces compares the usual result with those of other orders of events.
// It returns the most serious race of each workload, sorted by kind and name.
func findRaces(usual *simulation.Result, others []*simulation.Result) []race {
	usualWorkloads := map[snapshot.Subject]*simulation.Workload{}
	for _, w := range usual.Workloads {
		usualWorkloads[w.Subject] = w
	}
	usuallyPreempted := preemptedIn(usual)
	worst := map[snapshot.Subject]race{}
	for _, result := range others {
		preempted := preemptedIn(result).Difference(usuallyPreempted)
		for _, w := range result.Workloads {
			h := harmTo(w, usualWorkloads[w.Subject], preempted.Has(w.Subject))
			r, seen := worst[w.Subject]
			if h == noHarm || seen && r.harm < h {
				continue
			}
			if !seen || h < r.harm {
				r = race{workload: w.Subject, harm: h, ofOrders: len(others)}
			}
			r.orders++
			worst[w.Subject] = r
		}
	}
	key := func(r race) string { return r.workload.Kind + " " + r.workload.Namespace + "/" + r.workload.Name }
	return slices.SortedFunc(maps.Values(worst), func(a, b race) int { return cmp.Compare(key(a), key(b)) })
}

// preemptedIn returns the workloads that have a pod preempted.
func preemptedIn(result *simulation.Result) sets.Set[snapshot.Subject] {
	subjects := sets.New[snapshot.Subject]()
	for _, p := range result.Pods {
		for _, victim := range p.Victims {
			subjects.Insert(victim.Workload.Subject)
		}
	}
	return subjects
}

// harmTo says how a workload ends worse than it does in the usual order. usual is nil if that order does not affect the workload.
func harmTo(w, usual *simulation.Workload, newlyPreempted bool) harm {
	if !w.Applied && !w.Disrupted {
		return noHarm
	}
	untouched := &simulation.Workload{Subject: w.Subject, ReadyBefore: w.ReadyBefore, LeastReady: w.ReadyBefore, Ready: w.ReadyBefore}
	usual = cmp.Or(usual, untouched)
	switch {
	case w.Applied && stalls(usual):
		return noHarm
	case w.Applied && stalls(w):
		return mayStall
	case w.Ready < usual.Ready && w.Ready < w.ReadyBefore:
		return mayEndShort
	case goesDown(w) && !goesDown(usual):
		return mayGoDown
	case newlyPreempted:
		return mayBePreempted
	}
	return noHarm
}

func stalls(w *simulation.Workload) bool {
	return !w.Refused.IsZero() || slices.ContainsFunc(w.After, isNotUp)
}
