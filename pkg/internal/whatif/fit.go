package whatif

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/lookup"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/manifest"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/notes"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// FitQuery is the input of `fit`: manifests, or the name of a pod that exists.
type FitQuery struct {
	Input     *manifest.Input
	Pod       string
	Namespace string
	// Replicas overrides the manifests', if above zero.
	Replicas int
}

// fitter places incoming pods one after another.
type fitter struct {
	*whatIf
	policies snapshot.Policies
	ledger   *scheduling.Ledger
	items    []report.Fit
	// preempted holds each item's victims, whose replacements queue behind all that is incoming.
	preempted [][]*scheduling.Pod
}

// Fit says where each incoming pod would go, and whom it would preempt.
func Fit(views *nodeview.Views, query FitQuery) (*report.FitList, error) {
	snap := views.Snapshot()
	w, err := newWhatIf(views)
	if err != nil {
		return nil, err
	}
	f := &fitter{whatIf: w, policies: *cmp.Or(snap.Policies, &snapshot.Policies{}), items: []report.Fit{}}
	f.ledger = scheduling.NewLedger(&f.policies)
	if query.Input == nil {
		err = f.explainPending(query.Namespace, query.Pod)
	} else {
		err = f.fitAll(query)
	}
	if err != nil {
		return nil, err
	}
	for i := range f.items {
		if further := f.replace(f.preempted[i], f.items[i].Victims); len(further) > 0 {
			f.notes.Add(notes.Remark("knock-on", "the victims' replacements preempt in their turn, starting with "+further[0].String()))
		}
	}
	return &report.FitList{TypeMeta: report.Type("PodFitList"), Context: f.context(), Items: f.items}, nil
}

func (f *fitter) explainPending(namespace, name string) error {
	pod, err := lookup.Pod(f.snap, namespace, name)
	if err != nil {
		return fmt.Errorf("%w (a file needs -f)", err)
	}
	if pod.Node != "" || pod.Finished() {
		return fmt.Errorf("%s is not waiting for a node (it is %s on %s); see 'kubectl headroom pod %[1]s'", pod.Key(), pod.Phase, cmp.Or(pod.Node, "none"))
	}
	incoming := scheduling.NewPod(pod)
	f.record(incoming, f.cluster.Schedule(incoming))
	return nil
}

func (f *fitter) fitAll(query FitQuery) error {
	f.policies.PriorityClasses = slices.Concat(query.Input.PriorityClasses, f.policies.PriorityClasses)
	if f.snap.Failure("priorityclasses") != nil {
		// A pod that has a class shows its value.
		for _, pod := range f.snap.Pods {
			if pod.PriorityClass != "" {
				f.policies.PriorityClasses = append(f.policies.PriorityClasses,
					snapshot.PriorityClass{Name: pod.PriorityClass, Value: pod.Priority, NeverPreempt: pod.Placement.NeverPreempt})
			}
		}
	}
	for _, field := range query.Input.Unknown {
		f.notes.Add(notes.Caveat("unknown-field: "+field, field+", which was ignored; kubectl apply would refuse it"))
	}
	for _, w := range query.Input.Workloads {
		if w.Namespace = cmp.Or(w.Namespace, query.Namespace); query.Replicas > 0 {
			w.Replicas = new(int32(query.Replicas))
		}
		if err := f.roll(&w); err != nil {
			return fmt.Errorf("%s: %s %s: %w", w.File, w.Kind, w.Name, err)
		}
	}
	return nil
}

func (f *fitter) newItem(p *scheduling.Pod) *report.Fit {
	f.preempted = append(f.preempted, nil)
	f.items = append(f.items, report.Fit{
		TypeMeta: report.Type("PodFit"), Metadata: report.Metadata{Namespace: p.Namespace, Name: p.Name}, Workload: (*report.Workload)(p.Controller()),
		Priority: p.Priority, RequestBytes: p.Request.Memory, RequestMillicores: p.Request.CPU,
		Verdict: report.Pending, Candidates: []string{}, Victims: []report.Victim{}, NotModelled: f.cluster.NotModelled(p),
	})
	return &f.items[len(f.items)-1]
}

// record reports a decision and carries it out.
func (f *fitter) record(p *scheduling.Pod, d *scheduling.Decision) *report.Fit {
	item := f.newItem(p)
	if len(d.Feasible) == 0 {
		item.Obstacles = f.obstacles(d)
		if smaller, node := d.Shrunk(); node != nil {
			item.WouldFit = &report.WouldFit{Node: node.Name, RequestBytes: smaller.Memory, RequestMillicores: smaller.CPU}
		}
	}
	if d.Node == nil {
		item.Autoscaler = f.autoscaler()
		return item
	}

	item.Verdict, item.Node, item.Basis = report.Fits, d.Node.Name, report.Measured
	for _, node := range d.Feasible {
		item.Candidates = append(item.Candidates, node.Name)
	}
	for _, other := range d.Alternatives() {
		alternative := report.Alternative{Node: other.Node.Name}
		for _, victim := range other.Victims {
			alternative.Victims = append(alternative.Victims, report.Ref(victim.Ref()))
		}
		item.Alternatives = append(item.Alternatives, alternative)
	}
	if len(item.Candidates) > 1 || len(item.Alternatives) > 0 || d.Sampled {
		item.Basis = report.Estimated
		f.notes.Add(notes.Caveat("likeliest-node", "~ marks the likeliest node, an estimate: the scheduler could choose another"))
	}
	if d.Sampled {
		f.notes.Add(notes.Caveat("preemption-sampled", "so many nodes offer victims that the scheduler looks at a random part of them"))
	}
	if len(d.Victims) > 0 {
		item.Verdict, item.BudgetViolations, f.preempted[len(f.items)-1] = report.Preempts, d.Violations, d.Victims
	}
	item.Victims = f.carryOut(d, p.Request.Memory)
	if after := f.roomNow(item.Node); after != nil {
		item.HeadroomBytes, item.Overcommits = new(*after+p.Request.Memory), *after < 0
	}
	return item
}
