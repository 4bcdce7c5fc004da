package whatif

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/coverage"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/lookup"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/simreason"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// FitQuery is the input of `fit`: manifests, or the name of a pod that exists.
type FitQuery struct {
	// Input has a namespace on every object.
	Input     *snapshot.Manifests
	Pod       string
	Namespace string
	// Replicas overrides the number in the manifests if it is above zero.
	Replicas int
	FailOn   FailOn
}

// Fit says whether each workload would start, where each new pod would be scheduled, and which pods it would preempt.
func Fit(views *nodeview.Views, query FitQuery) (answer coverage.Answer[*report.FitList], err error) {
	q, err := newQuestion(views)
	if err != nil {
		return answer, err
	}
	f := &fitter{
		question:       q,
		found:          findings{},
		list:           &report.FitList{TypeMeta: report.Type("PodFitList"), Items: []report.Fit{}},
		resizes:        pendingResizes(q.snap),
		reported:       sets.New[*simulation.Pod](),
		overcommitting: map[*simulation.Workload]*simulation.Pod{},
		suggestions:    map[*simulation.SchedulingFailure]*report.WouldFit{},
	}
	if query.Input == nil {
		err = f.fitPending(query.Namespace, query.Pod)
	} else {
		err = f.fitInput(query)
	}
	if err != nil {
		return answer, err
	}
	if err := f.requirePolicies(); err != nil {
		return answer, err
	}
	f.list.Undecided, f.list.UndecidedIDs = listGaps(q.gaps, coverage.Simulation)
	f.list.UncheckedRisks, f.list.UncheckedRiskIDs = listGaps(q.gaps, coverage.SimulatedUsage)
	f.list.Context = q.context()
	return coverage.Answer[*report.FitList]{Report: f.list, Coverage: q.gaps, Checks: f.found.checks(query.FailOn)}, nil
}

// fitter builds the answer of `fit` from one simulation.
type fitter struct {
	*question
	list    *report.FitList
	found   findings
	load    *load
	resizes []report.HeldRoom
	// reported are the pods that have their own item in the report.
	reported sets.Set[*simulation.Pod]
	// unmodelled are the workloads with the outcome NotModelled. --fail-on names one only if no workload stalls.
	unmodelled []snapshot.Subject
	// overcommitting has the first pod of each workload that needs more than its node's headroom.
	overcommitting map[*simulation.Workload]*simulation.Pod
	// suggestions is a cache for replicas that are Pending for the same reason.
	suggestions map[*simulation.SchedulingFailure]*report.WouldFit
}

// requirePolicies returns an error if a pod seems to fit, but a read that could show otherwise has failed.
func (f *fitter) requirePolicies() error {
	if !slices.ContainsFunc(f.reported.UnsortedList(), func(p *simulation.Pod) bool { return !isStuck(p) }) {
		return nil
	}
	for _, read := range []snapshot.Read{
		snapshot.ReadLimitRanges, snapshot.ReadNamespaces, snapshot.ReadClaims, snapshot.ReadVolumes,
		snapshot.ReadPriorityClasses, snapshot.ReadQuotas, snapshot.ReadRuntimeClasses,
	} {
		if failure := f.snap.Failure(read); failure.Broken() {
			return fmt.Errorf("cannot tell whether the pods would be admitted and placed, as %w", lookup.Unlisted(failure))
		}
	}
	return nil
}

func (f *fitter) fitPending(namespace, name string) error {
	pod, err := lookup.Pod(f.snap, namespace, name)
	if err != nil {
		return fmt.Errorf("%w (a file needs -f)", err)
	}
	if pod.Node != "" || pod.Finished() || pod.Terminating() {
		return fmt.Errorf("%s is not waiting for a node (it is %s on %s); see '%s'",
			pod.Key(), pod.Phase, cmp.Or(pod.Node, "none"), message.TargetOf(f.snap).HeadroomCommand("pod", message.SafeName(pod.Key())))
	}
	result, simulated := simulation.New(f.snap, snapshot.Policies{}).Retry(pod)
	f.load = newLoad(f.current, result)
	item := f.describePod(simulated)
	if refusal := pod.Condition(corev1.PodScheduled); refusal.Status == corev1.ConditionFalse {
		item.SchedulerMessage = refusal.Message
		// The real scheduler refused the pod and nothing has changed since, so it has a reason that is not modelled.
		if item.Verdict == report.Fits && result.Moves[0].Pod == simulated && item.NotModelled == nil {
			item.NotModelled = []string{"the scheduler's reason"}
		}
	}
	f.add(simulated, item)
	f.finish(result, dependencies{})
	return nil
}

func (f *fitter) fitInput(query FitQuery) error {
	input := query.Input
	if err := checkServed(input, f.snap.ServerVersion); err != nil {
		return err
	}
	plane := simulation.New(f.snap, input.Policies)
	release, err := newRelease(f.snap, plane, query)
	if err != nil {
		return err
	}
	result := plane.Apply(release.changes)
	f.load = newLoad(f.current, result)
	for _, w := range result.Workloads {
		if w.Applied {
			f.addWorkload(w, release.mayBeUnchanged.Has(w.Subject))
		}
	}
	for _, w := range f.unmodelled {
		f.found.add(OnPending, message.FitWorkloadNotModelled(w))
	}
	for _, custom := range input.Custom {
		f.addCustom(custom)
	}
	others := plane.RandomOrders(result, func() *simulation.Result { return plane.Apply(release.changes) })
	for _, race := range findRaces(result, others) {
		f.list.Races = append(f.list.Races, race.report())
		f.found.add(OnRisk, race.message())
	}
	f.noteRefusals(input, result)
	f.noteMissingNamespaces(input)
	scalable := func(change simulation.Change) bool { return change.Workload.Kind != snapshot.KindPod }
	f.finish(result, dependencies{manifests: slices.ContainsFunc(release.changes, scalable), accounts: input.NeedsExistingServiceAccounts()})
	return nil
}

// noteRefusals names the objects that kubectl apply would refuse.
func (f *fitter) noteRefusals(input *snapshot.Manifests, result *simulation.Result) {
	for _, field := range input.Unknown {
		f.noteUndecided(message.FitUnknownField(field).About(field))
	}
	for i := range input.Workloads {
		if w := &input.Workloads[i]; w.Sketch {
			f.noteUndecided(message.FitSketch(kindAndName(w.Spec.Subject())))
		}
	}
	for _, claim := range result.ClaimRefusals {
		// The released id includes the refusal.
		f.noteUndecided(simreason.Explain(claim).About("claim " + claim.Name + " is refused, as " + claim.Refusal))
	}
}

// noteMissingNamespaces adds a note and does not refuse the workloads, because Helm can create a missing namespace.
func (f *fitter) noteMissingNamespaces(input *snapshot.Manifests) {
	if !f.snap.Has(snapshot.ReadNamespaces) || len(f.snap.Policies.Namespaces) == 0 {
		return
	}
	known := sets.New[string]()
	for _, namespace := range slices.Concat(f.snap.Policies.Namespaces, input.Policies.Namespaces) {
		known.Insert(namespace.Name)
	}
	for i := range input.Workloads {
		if name := input.Workloads[i].Spec.Namespace; !known.Has(name) {
			known.Insert(name)
			f.noteUndecided(message.FitNamespaceMissing(name).About(name))
		}
	}
}

func (f *fitter) add(p *simulation.Pod, item report.Fit) {
	f.reported.Insert(p)
	f.list.Items = append(f.list.Items, item)
	for _, gap := range item.NotModelled {
		f.leaveUndecided(message.SimNotModelled(gap))
	}
}

func (f *fitter) finish(result *simulation.Result, deps dependencies) {
	for _, p := range result.Pods {
		if len(p.Victims) > 0 {
			f.found.add(OnPreempts, message.FitPodPreempted(refOf(p.Victims[0])))
		}
		if f.reported.Has(p) && isStuck(p) {
			f.found.add(OnPending, message.FitPodStaysPending(refOf(p)))
		}
		if !f.reported.Has(p) {
			f.list.FurtherVictims = append(f.list.FurtherVictims, describeVictims(p.Victims)...)
		}
	}
	if further := f.list.FurtherVictims; further != nil {
		f.notes.Add(message.FitFurtherPreemption(further[0].Ref))
	}
	f.observe(result, &deps)
	f.noteWebhooks(result)
	f.noteUnread(deps)
}
