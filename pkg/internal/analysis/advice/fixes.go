package advice

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Fixes returns what moves a pod back in a queue, which may be of any resource. For memory the request is that of its advice.
func (a *Advisor) Fixes(view *nodeview.View, pod *nodeview.Pod) (fixes []report.Fix) {
	w := a.workloadOf(pod.Pod.Ref(), (*report.Workload)(pod.Pod.Controller()))
	rank := view.Order.Rank(pod.Pod)
	isMemory := view.Resource == eviction.Memory
	// A culprit that is moved back takes its neighbours down before it.
	if w == nil || rank == 0 || pod.Candidate.NoStats || isMemory && (w.blame != nil || pod.Exposure != report.Exposed) {
		return nil
	}
	switch view.Resource {
	case eviction.Memory:
		fixes = a.memoryFix(view, pod)
	case eviction.Disk:
		fixes = a.diskFix(w, view, pod)
	}
	fixes = append(fixes, a.priorityFix(w, view, pod)...)
	return slices.DeleteFunc(fixes, func(fix report.Fix) bool { return fix.Rank <= rank && fix.RequestBytes == nil })
}

func (a *Advisor) memoryFix(view *nodeview.View, pod *nodeview.Pod) []report.Fix {
	advice := a.For(report.Ref(pod.Pod.Ref()), (*report.Workload)(pod.Pod.Controller()))
	if advice == nil {
		return nil
	}
	var e edit
	var fix report.Fix
	var largest int64
	for _, r := range advice.resizes {
		if r.to.request == r.from.request {
			continue
		}
		e.resizes = append(e.resizes, resize{container: r.container, to: figures{request: r.to.request}})
		fix.RaiseLimit = fix.RaiseLimit || r.raisesLimit()
		if r.to.request > largest {
			largest = r.to.request
			fix.Container, fix.ContainerBytes, fix.Command = r.container, new(largest), advice.command
		}
	}
	if e.resizes == nil {
		return nil
	}
	changed := pod.Candidate
	changed.Request = eviction.PodRequest(e.onPod(pod.Pod), corev1.ResourceMemory, view.Rules).Total
	fix.RequestBytes = &changed.Request
	fix.Rank = view.Order.With(changed).Rank(pod.Pod)
	return []report.Fix{fix}
}

// diskFix puts the request on the first container, as volumes belong to none.
func (a *Advisor) diskFix(w *workload, view *nodeview.View, pod *nodeview.Pod) []report.Fix {
	changed := pod.Candidate
	main := w.mainContainer(a.modelOf(w), newUsage())
	if changed.Group() != eviction.OverRequest || main == nil {
		return nil
	}
	changed.Request = eviction.SuggestRequest(changed.Usage)
	now := figuresOf(snapshot.Requirements{Requests: main.Requests, Limits: main.Limits}, corev1.ResourceEphemeralStorage)
	r := resize{container: main.Name, resource: corev1.ResourceEphemeralStorage, from: now, to: now}
	r = requesting(r, now.request+changed.Request-pod.Candidate.Request)
	command, holds := a.prove(w, edit{resizes: []resize{r}})
	if !holds {
		return nil
	}
	return []report.Fix{{
		RequestBytes:   &changed.Request,
		Container:      main.Name,
		ContainerBytes: &r.to.request,
		RaiseLimit:     r.to.limit > r.from.limit,
		Rank:           view.Order.With(changed).Rank(pod.Pod),
		Command:        command,
	}}
}

// priorityFix takes the lowest class there is that moves the pod back, and preempts nobody as it rolls out.
func (a *Advisor) priorityFix(w *workload, view *nodeview.View, pod *nodeview.Pod) []report.Fix {
	classes := slices.Clone(a.policies().PriorityClasses)
	slices.SortFunc(classes, func(x, y snapshot.PriorityClass) int {
		return cmp.Or(cmp.Compare(x.Value, y.Value), cmp.Compare(x.Name, y.Name))
	})
	rank := view.Order.Rank(pod.Pod)
	for _, class := range classes {
		changed := pod.Candidate
		changed.Priority = class.Value
		moved := view.Order.With(changed)
		newRank := moved.Rank(pod.Pod)
		if class.Value >= eviction.CriticalPriority || newRank <= rank {
			continue
		}
		command, holds := a.prove(w, edit{class: class.Name})
		if !holds {
			return nil
		}
		fix := report.Fix{Priority: &class.Value, PriorityClass: class.Name, Rank: newRank, Command: command}
		for _, passed := range moved.Candidates[rank-1 : newRank-1] {
			fix.Outranks = append(fix.Outranks, report.Ref(passed.Pod.Ref()))
		}
		return []report.Fix{fix}
	}
	return nil
}

// prove rehearses one edit on its own. There is no command for a workload that cannot be rolled out, or is not all seen.
func (a *Advisor) prove(w *workload, e edit) (command string, holds bool) {
	if !w.rolls() || !a.seesAllOf(w) || a.snap.IsPast() {
		return "", a.refusalOf(e.onPod(a.modelOf(w))) == ""
	}
	p := &proposal{workload: w, options: []edit{e}}
	return a.rolloutCommand(w.subject, e), a.rehearse(a.stage(a.realism()), []*proposal{p}).clean()
}
