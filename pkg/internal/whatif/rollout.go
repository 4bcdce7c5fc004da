package whatif

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/admission"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/manifest"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/notes"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const rolloutStalls = "the rollout stalls on the pods before it"

// rollout replaces a workload's running pods, if it has any, with new ones.
type rollout struct {
	fitter   *fitter
	sandbox  *sandbox
	workload *manifest.Workload

	replicas, maxSurge, maxUnavailable int
	// old are the pods still to be replaced, newest first.
	old []*scheduling.PodInfo
	// placed and pending count the new pods.
	placed, pending int
}

func (f *fitter) rollOut(w *manifest.Workload) error {
	template, refusal, err := admission.Admit(templateOf(w), &f.policies)
	if err != nil {
		return err
	}
	template.Owner = ownerOf(w)

	r := &rollout{fitter: f, sandbox: f.sandbox, workload: w, old: runningPods(w, f.sandbox.cluster)}
	pods := r.newPods(template)
	r.setBounds(len(pods))
	r.addNotes()

	if w.Recreate {
		r.retireAll()
	}
	for _, p := range pods {
		switch {
		case refusal != "":
			f.refuse(p, refusal)
		case w.Kind == "StatefulSet" || w.Kind == "DaemonSet":
			r.replacePredecessor(p)
		default:
			r.replaceAny(p)
		}
	}
	// What is left over when every new pod has its place is a scale-down.
	if r.placed == len(pods) {
		r.retireAll()
	}
	return nil
}

// runningPods returns the pods that a workload has today, newest first.
func runningPods(w *manifest.Workload, cluster *scheduling.Cluster) []*scheduling.PodInfo {
	query := snapshot.PodQuery{Workload: snapshot.Owner{Kind: w.Kind, Name: w.Name}}
	if w.Kind == "Pod" {
		query = snapshot.PodQuery{Name: w.Name}
	}
	var pods []*scheduling.PodInfo
	for _, p := range cluster.InitialPods(w.Namespace) {
		if query.Matches(p.Pod) && !p.Pod.Terminating() && !cluster.Removed(p) {
			pods = append(pods, p)
		}
	}
	slices.SortStableFunc(pods, func(a, b *scheduling.PodInfo) int { return b.Pod.Created.Compare(a.Pod.Created) })
	return pods
}

func (r *rollout) newPods(template *snapshot.Pod) []*scheduling.PodInfo {
	w := r.workload
	// A manifest without replicas leaves their number as it is.
	replicas := max(len(r.old), 1)
	if w.Replicas != nil {
		replicas = int(*w.Replicas)
	}
	switch w.Kind {
	case "DaemonSet":
		return daemonPods(w, template, r.sandbox.cluster)
	case "StatefulSet":
		return statefulPods(w, template, replicas)
	}
	return numberedPods(w, template, replicas)
}

// setBounds mirrors deployment/util.ResolveFenceposts. The manifest package has checked that both bounds parse.
func (r *rollout) setBounds(replicas int) {
	const roundUp, roundDown = true, false
	r.replicas = replicas
	r.maxSurge, _ = intstr.GetScaledValueFromIntOrPercent(&r.workload.Surge, replicas, roundUp)
	r.maxUnavailable, _ = intstr.GetScaledValueFromIntOrPercent(&r.workload.Unavailable, replicas, roundDown)
	if r.maxSurge == 0 {
		r.maxUnavailable = max(r.maxUnavailable, 1)
	}
}

func (r *rollout) addNotes() {
	w := r.workload
	about := w.Kind + " " + w.Name
	remark := func(id, predicate string) { r.sandbox.notes.Add(notes.Remark(id, about+" "+predicate)) }

	exists := len(r.old) > 0
	immutable := w.Kind == "Pod" || w.Kind == "Job"
	switch {
	case exists && immutable:
		remark("exists: "+about, "exists and cannot be changed in place, so it is taken to be deleted first")
	case exists:
		remark("rollout: "+about, "already runs, so this is a rollout of a changed template: old pods leave as new ones come")
	}
	if w.Held != "" {
		remark("held: "+about, "has "+w.Held+"; this is what follows once its pods are let through")
	}
}

// replacePredecessor brings in a StatefulSet or DaemonSet pod, which takes the place of one particular old pod.
// That pod goes first or, with a surge, once the new one has its place.
func (r *rollout) replacePredecessor(p *scheduling.PodInfo) {
	predecessor := r.predecessorOf(p)
	atBound := predecessor != nil && r.pending >= max(r.maxUnavailable, r.maxSurge)
	ordered := r.workload.Kind == "StatefulSet" && !r.workload.Parallel
	if atBound || (ordered && r.pending > 0) {
		r.fitter.refuse(p, rolloutStalls)
		return
	}

	var replaces string
	if predecessor != nil && r.maxSurge == 0 {
		replaces = r.retire(predecessor)
	}
	item := r.record(r.create(p))
	if predecessor != nil && r.maxSurge > 0 && item.Verdict != report.Pending {
		replaces = r.retire(predecessor)
	}
	item.Replaces = replaces
}

func (r *rollout) predecessorOf(p *scheduling.PodInfo) *scheduling.PodInfo {
	for _, old := range r.old {
		successorName := old.Pod.Name
		if r.workload.Kind == "DaemonSet" {
			successorName = daemonPodName(r.workload, old.Pod.Node)
		}
		if successorName == p.Pod.Name {
			return old
		}
	}
	return nil
}

// replaceAny brings in one of a set of like pods. Old pods leave only when they must: to keep within
// maxSurge or, as far as maxUnavailable allows, because the new pod has no room.
func (r *rollout) replaceAny(p *scheduling.PodInfo) {
	var replaces string
	for r.atMaxSurge() {
		if !r.mayRetire() {
			r.fitter.refuse(p, rolloutStalls)
			return
		}
		replaces = r.retireNewest()
	}
	c := r.create(p)
	for !c.hasNode() && r.mayRetire() {
		r.withdraw(c)
		replaces = r.retireNewest()
		c = r.create(p)
	}
	item := r.record(c)
	item.Replaces = replaces
}

func (r *rollout) atMaxSurge() bool {
	return len(r.old)+r.placed+r.pending >= r.replicas+r.maxSurge
}

func (r *rollout) mayRetire() bool {
	available := len(r.old) + r.placed
	return len(r.old) > 0 && available > r.replicas-r.maxUnavailable
}

// creation is how a new pod fares: a quota refuses it, or else the scheduler decides.
type creation struct {
	pod      *scheduling.PodInfo
	refusal  string
	decision *scheduling.Decision
}

func (c creation) hasNode() bool { return c.refusal == "" && c.decision.Node != nil }

// create charges a pod to the quotas and asks the scheduler. Its result must be recorded or withdrawn.
func (r *rollout) create(p *scheduling.PodInfo) creation {
	if refusal := r.fitter.quotas.Charge(p); refusal != "" {
		return creation{pod: p, refusal: refusal}
	}
	return creation{pod: p, decision: r.sandbox.cluster.Schedule(p)}
}

func (r *rollout) withdraw(c creation) {
	if c.refusal == "" {
		r.fitter.quotas.Release(c.pod)
	}
}

func (r *rollout) record(c creation) *report.Fit {
	if c.hasNode() {
		r.placed++
	} else {
		r.pending++
	}
	if c.refusal != "" {
		return r.fitter.refuse(c.pod, c.refusal)
	}
	return r.fitter.place(c.pod, c.decision)
}

// retire deletes an old pod, and returns its name.
func (r *rollout) retire(old *scheduling.PodInfo) string {
	i := slices.Index(r.old, old)
	r.old = slices.Delete(r.old, i, i+1)
	r.sandbox.growth[old.Pod.Node] -= r.sandbox.today.memoryOf(old)
	r.sandbox.cluster.Remove(old)
	r.fitter.quotas.Release(old)
	return old.Pod.Name
}

func (r *rollout) retireNewest() string { return r.retire(r.old[0]) }

func (r *rollout) retireAll() {
	for len(r.old) > 0 {
		r.retireNewest()
	}
}
