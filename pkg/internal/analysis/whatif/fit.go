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
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/manifest"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// FitQuery is the input of `fit`: manifests, or the name of a pod that exists.
type FitQuery struct {
	// Input has a namespace on every object.
	Input     *manifest.Input
	Pod       string
	Namespace string
	// Replicas overrides the manifests', if above zero.
	Replicas int
	FailOn   FailOn
}

// Fit says how each workload would fare, where each incoming pod would go, and whom it would preempt.
func Fit(views *nodeview.Views, query FitQuery) (answer Answer[*report.FitList], err error) {
	q, err := newInquiry(views)
	if err != nil {
		return answer, err
	}
	f := &fitter{
		inquiry:     q,
		found:       findings{},
		list:        &report.FitList{TypeMeta: report.Type("PodFitList"), Items: []report.Fit{}},
		resizes:     pendingResizes(q.snap),
		reported:    sets.New[*simulation.Pod](),
		suggestions: map[*simulation.SchedulingFailure]*report.WouldFit{},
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
	f.list.Undecided = q.gaps.Blocking(coverage.Simulation).Reasons()
	f.list.UncheckedRisks = q.gaps.Blocking(coverage.SimulatedUsage).Reasons()
	f.list.Context = q.context()
	return Answer[*report.FitList]{Report: f.list, Coverage: q.gaps, Checks: f.found.checks(query.FailOn)}, nil
}

// fitter tells one story as the answer of `fit`.
type fitter struct {
	*inquiry
	list    *report.FitList
	found   findings
	load    *load
	resizes []report.HeldRoom
	// reported are the pods that are items.
	reported sets.Set[*simulation.Pod]
	// unmodelled are the workloads with the outcome NotModelled. --fail-on names one only if no workload stalls.
	unmodelled []snapshot.Subject
	// suggestions saves work for the replicas that are Pending for the same reason.
	suggestions map[*simulation.SchedulingFailure]*report.WouldFit
}

// requirePolicies refuses to say that a pod fits when a read broke that could have shown that it does not.
func (f *fitter) requirePolicies() error {
	if !slices.ContainsFunc(f.list.Items, func(item report.Fit) bool { return item.Verdict != report.Pending }) {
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
	story, played := simulation.New(f.snap, snapshot.Policies{}).Retry(pod)
	f.load = newLoad(f.today, story)
	item := f.describePod(played)
	if refusal := pod.Condition(corev1.PodScheduled); refusal.Status == corev1.ConditionFalse {
		item.SchedulerMessage = refusal.Message
		// With nothing changed since, the scheduler knows something that these rules do not.
		if item.Verdict == report.Fits && story.Moves[0].Pod == played && item.NotModelled == nil {
			item.NotModelled = []string{"the scheduler's reason"}
		}
	}
	f.add(played, item)
	f.finish(story, reliance{})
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
	story := plane.Apply(release.changes)
	f.load = newLoad(f.today, story)
	for _, w := range story.Workloads {
		if w.Applied {
			f.addWorkload(w, release.mayBeUnchanged.Has(w.Subject))
		}
	}
	for _, w := range f.unmodelled {
		f.found.add(OnPending, message.SimWorkloadNotModelled(fullName(w)))
	}
	for _, custom := range input.Custom {
		f.addCustom(custom)
	}
	others := plane.OtherOrders(story, func() *simulation.Result { return plane.Apply(release.changes) })
	f.list.Races = newRaces(story, others).list()
	for _, race := range f.list.Races {
		f.found.add(OnRisk, message.SimWorkloadRaces(race.String(), race.May))
	}
	f.noteRefusals(input, story)
	f.noteMissingNamespaces(input)
	scalable := func(change simulation.Change) bool { return change.Workload.Kind != snapshot.KindPod }
	f.finish(story, reliance{manifests: slices.ContainsFunc(release.changes, scalable), accounts: input.LeansOnServiceAccounts()})
	return nil
}

// noteRefusals names what kubectl apply would not get through.
func (f *fitter) noteRefusals(input *manifest.Input, story *simulation.Result) {
	for _, field := range input.Unknown {
		f.notes.Add(message.Caveat("unknown-field: "+field, field+", which was ignored; kubectl apply would refuse it"))
		f.leaveUndecided(field)
	}
	for i := range input.Workloads {
		if w := &input.Workloads[i]; w.Sketch {
			text := about(w.Spec.Subject()) + " names no image, so kubectl apply would refuse it"
			f.notes.Add(message.Remark("sketch", text))
			f.leaveUndecided(text)
		}
	}
	for _, refusal := range story.RefusedClaims {
		f.notes.Add(message.Caveat("claim-refused: "+refusal, refusal))
		f.leaveUndecided(refusal)
	}
}

// noteMissingNamespaces does not refuse the workloads, as Helm may be told to create their namespace.
func (f *fitter) noteMissingNamespaces(input *manifest.Input) {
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
			text := "namespace " + name + " does not exist"
			f.notes.Add(message.Caveat("namespace-missing: "+name, text+"; create it first, or put it in the input"))
			f.leaveUndecided(text)
		}
	}
}

func (f *fitter) add(p *simulation.Pod, item report.Fit) {
	f.reported.Insert(p)
	f.list.Items = append(f.list.Items, item)
	for _, gap := range item.NotModelled {
		f.leaveUndecided(gap + " is not modelled")
	}
}

func (f *fitter) finish(story *simulation.Result, on reliance) {
	for _, p := range story.Pods {
		if len(p.Victims) > 0 {
			f.found.add(OnPreempts, message.SimPodPreempted(refOf(p.Victims[0])))
		}
		if f.reported.Has(p) && isStuck(p) {
			f.found.add(OnPending, message.SimPodStaysPending(refOf(p)))
		}
		if !f.reported.Has(p) {
			f.list.FurtherVictims = append(f.list.FurtherVictims, describeVictims(p.Victims)...)
		}
	}
	if further := f.list.FurtherVictims; further != nil {
		f.notes.Add(message.Remark("knock-on", "other pods preempt in their turn, starting with "+further[0].String()))
	}
	f.observe(story, &on)
	f.noteWebhooks(story)
	f.noteUnread(on)
}
