package whatif

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/admission"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/lookup"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/manifest"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/notes"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/paste"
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

// workloads returns those of the input, with the namespace and the replicas that the query gives them.
func (q FitQuery) workloads() []manifest.Workload {
	workloads := slices.Clone(q.Input.Workloads)
	for i := range workloads {
		w := &workloads[i]
		w.Namespace = cmp.Or(w.Namespace, q.Namespace)
		if q.Replicas > 0 {
			w.Replicas = new(int32(q.Replicas))
		}
	}
	return workloads
}

// Fit says where each incoming pod would go, and whom it would preempt.
func Fit(views *nodeview.Views, query FitQuery) (*report.FitList, error) {
	s, err := newSandbox(views)
	if err != nil {
		return nil, err
	}
	f := newFitter(s)
	if query.Input == nil {
		err = f.fitPending(query.Namespace, query.Pod)
	} else {
		err = f.fitInput(query)
	}
	if err != nil {
		return nil, err
	}
	if err := f.requirePolicies(); err != nil {
		return nil, err
	}
	f.replaceVictims()
	return &report.FitList{TypeMeta: report.Type("PodFitList"), Context: s.context(), Items: f.items}, nil
}

// fitter places incoming pods one after another.
type fitter struct {
	sandbox *sandbox
	// policies is a copy, to which the input adds its priority classes.
	policies snapshot.Policies
	quotas   *admission.Ledger
	resizes  []report.HeldRoom
	items    []report.Fit
	// preempted holds the victims of items, by index. Their replacements queue behind all that is incoming.
	preempted map[int][]*scheduling.PodInfo
}

func newFitter(s *sandbox) *fitter {
	policies := ptr.Deref(s.snap.Policies, snapshot.Policies{})
	return &fitter{
		sandbox:   s,
		policies:  policies,
		quotas:    admission.NewLedger(policies.Quotas),
		resizes:   pendingResizes(s.snap),
		items:     []report.Fit{},
		preempted: map[int][]*scheduling.PodInfo{},
	}
}

// requirePolicies refuses to say that a pod fits when a read broke that could have shown that it does not.
func (f *fitter) requirePolicies() error {
	if !slices.ContainsFunc(f.items, func(item report.Fit) bool { return item.Verdict != report.Pending }) {
		return nil
	}
	for _, read := range []snapshot.Read{
		"limitranges", "namespaces", "persistentvolumeclaims", "persistentvolumes", "priorityclasses", "resourcequotas",
		"runtimeclasses",
	} {
		if failure := f.sandbox.snap.Failure(read); failure.Broken() {
			return fmt.Errorf("cannot tell whether the pods would be admitted and placed, as %w", lookup.Unlisted(failure))
		}
	}
	return nil
}

func (f *fitter) fitPending(namespace, name string) error {
	pod, err := lookup.Pod(f.sandbox.snap, namespace, name)
	if err != nil {
		return fmt.Errorf("%w (a file needs -f)", err)
	}
	if pod.Node != "" || pod.Finished() {
		return fmt.Errorf("%s is not waiting for a node (it is %s on %s); see '%s'",
			pod.Key(), pod.Phase, cmp.Or(pod.Node, "none"), paste.For(f.sandbox.snap).Headroom("pod", paste.Name(pod.Key())))
	}
	incoming := scheduling.NewPodInfo(pod)
	decision := f.sandbox.cluster.Schedule(incoming)
	f.place(incoming, decision)
	return nil
}

func (f *fitter) fitInput(query FitQuery) error {
	input := query.Input
	inferred := inferPriorityClasses(f.sandbox.snap)
	f.policies.PriorityClasses = slices.Concat(input.PriorityClasses, f.policies.PriorityClasses, inferred)

	for _, field := range input.Unknown {
		f.sandbox.notes.Add(notes.Caveat("unknown-field: "+field, field+", which was ignored; kubectl apply would refuse it"))
	}
	workloads := query.workloads()
	if err := checkPodCount(workloads, f.sandbox.cluster); err != nil {
		return err
	}
	for _, w := range workloads {
		if err := f.rollOut(&w); err != nil {
			return fmt.Errorf("%s: %s %s: %w", w.File, w.Kind, w.Name, err)
		}
	}
	return nil
}

// inferPriorityClasses stands in for a list that could not be read: a pod that has a class shows its value.
func inferPriorityClasses(snap *snapshot.Snapshot) []snapshot.PriorityClass {
	if snap.Failure("priorityclasses") == nil {
		return nil
	}
	var classes []snapshot.PriorityClass
	for _, pod := range snap.Pods {
		if pod.PriorityClass == "" {
			continue
		}
		class := snapshot.PriorityClass{Name: pod.PriorityClass, Value: pod.Priority, NeverPreempt: pod.Placement.NeverPreempt}
		classes = append(classes, class)
	}
	return classes
}

// addItem reports a pod as Pending. The item can be edited until the next is added.
func (f *fitter) addItem(p *scheduling.PodInfo) *report.Fit {
	pod := p.Pod
	f.items = append(f.items, report.Fit{
		TypeMeta:          report.Type("PodFit"),
		Metadata:          report.Metadata{Namespace: pod.Namespace, Name: pod.Name},
		Workload:          (*report.Workload)(pod.Controller()),
		Priority:          pod.Priority,
		RequestBytes:      p.Request.Memory,
		RequestMillicores: p.Request.CPU,
		Verdict:           report.Pending,
		Candidates:        []string{},
		Victims:           []report.Victim{},
		NotModelled:       f.sandbox.cluster.NotModelled(pod),
	})
	return &f.items[len(f.items)-1]
}

// refuse reports a pod that is never created.
func (f *fitter) refuse(p *scheduling.PodInfo, reason string) *report.Fit {
	item := f.addItem(p)
	item.Refused = reason
	return item
}

// place reports a decision and carries it out.
func (f *fitter) place(p *scheduling.PodInfo, d *scheduling.Decision) *report.Fit {
	item := f.addItem(p)
	if len(d.Feasible) == 0 {
		item.Obstacles = f.sandbox.obstacles(d)
		item.WouldFit = wouldFit(d)
		item.Resizes = f.roomHeldFrom(p, d)
	}
	if d.Node == nil {
		item.Autoscaler = f.sandbox.autoscaler()
		return item
	}

	f.describeChoice(item, d)
	item.Verdict = report.Fits
	if len(d.Victims) > 0 {
		item.Verdict = report.Preempts
		item.BudgetViolations = d.BudgetViolations
		f.preempted[len(f.items)-1] = d.Victims
	}
	item.Victims = f.sandbox.apply(d, p.Request.Memory)
	if after := f.sandbox.headroom(item.Node); after != nil {
		item.HeadroomBytes = new(*after + p.Request.Memory)
		item.HeadroomBasis = f.sandbox.today.basis(item.Node)
		item.Overcommits = *after < 0
	}
	return item
}

func wouldFit(d *scheduling.Decision) *report.WouldFit {
	request, node := d.LargestFit()
	if node == nil {
		return nil
	}
	return &report.WouldFit{Node: node.Name(), RequestBytes: request.Memory, RequestMillicores: request.CPU}
}

// describeChoice says which node is chosen, and what else the scheduler could choose.
func (f *fitter) describeChoice(item *report.Fit, d *scheduling.Decision) {
	item.Node = d.Node.Name()
	for _, node := range d.Feasible {
		item.Candidates = append(item.Candidates, node.Name())
	}
	for _, candidate := range d.Alternatives() {
		item.Alternatives = append(item.Alternatives, newAlternative(candidate))
	}

	item.Basis = report.Measured
	if len(item.Candidates) > 1 || len(item.Alternatives) > 0 || d.Sampled {
		item.Basis = report.Estimated
		const message = "~ marks the likeliest node, an estimate: the scheduler could choose another"
		f.sandbox.notes.Add(notes.Caveat("likeliest-node", message))
	}
	if d.Sampled {
		const message = "so many nodes offer victims that the scheduler looks at a random part of them"
		f.sandbox.notes.Add(notes.Caveat("preemption-sampled", message))
	}
}

func newAlternative(candidate scheduling.Candidate) report.Alternative {
	alternative := report.Alternative{Node: candidate.Node.Name()}
	for _, victim := range candidate.Victims {
		alternative.Victims = append(alternative.Victims, report.Ref(victim.Pod.Ref()))
	}
	return alternative
}

func (f *fitter) replaceVictims() {
	for i := range f.items {
		further := f.sandbox.replaceVictims(f.preempted[i], f.items[i].Victims)
		if len(further) > 0 {
			message := "the victims' replacements preempt in their turn, starting with " + further[0].String()
			f.sandbox.notes.Add(notes.Remark("knock-on", message))
		}
	}
}
