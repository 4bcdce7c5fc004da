package advice

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// incidentWindow is how long the kubelet may keep evicting for one cause, because its usage metrics lag behind.
const incidentWindow = 2 * time.Minute

// causeEvidence says why a workload is the probable cause of a node's memory shortage.
type causeEvidence struct {
	node          string
	probableCause termination.ProbableCause
}

// suspect is a container that is over its request, or was over its request when it was terminated.
type suspect struct {
	pod            snapshot.Ref
	owner          *report.Workload
	container      string
	usage, request int64
	// limit is zero if none is set. A suspect with a limit was evicted below that limit, or its node is too small to reach it.
	limit int64
	// terminatedAt is zero for a running container.
	terminatedAt time.Time
	basis        report.Basis
}

func (s suspect) overage() int64 { return s.usage - s.request }

// markProbableCauses marks the workloads that used up the memory of a node that is tight or has evicted. Evidence from the present is
// preferred to evidence from past evictions.
func (a *Advisor) markProbableCauses() {
	for _, node := range a.snap.Nodes {
		causes := a.ProbableCausesOn(node.Name)
		for _, terminated := range slices.Backward(a.evictions[node.Name]) {
			causes = append(causes, a.ProbableCauses(terminated)...)
		}
		for _, probableCause := range append(causes, a.overlookedOverage(node.Name)...) {
			w := a.workloadOf(snapshot.Ref(probableCause.Ref()), probableCause.Workload)
			if w != nil && (w.cause == nil || !a.isTight(w.cause.node) && a.isTight(node.Name)) {
				w.cause = &causeEvidence{node: node.Name, probableCause: probableCause}
			}
		}
	}
}

// overlookedOverage returns the container with the largest overage on a node that is tight or has evicted, if other rules may have missed it.
// That happens when its limit is too high to prevent an eviction, or when Prometheus pointed to another pod. The container may still have a
// leak.
func (a *Advisor) overlookedOverage(node string) []termination.ProbableCause {
	if !a.isTight(node) && len(a.evictions[node]) == 0 {
		return nil
	}
	view := a.view(node)
	suspects := slices.Concat(a.liveSuspects(view, time.Time{}), a.logOf(node).since[0].suspects())
	if len(suspects) == 0 {
		return nil
	}
	worst := slices.MaxFunc(suspects, func(x, y suspect) int { return cmp.Compare(x.overage(), y.overage()) })
	room := memoryOf(view).Room()
	isJudgedAlready := worst.limit == 0 && a.history.Window == 0
	isStopped := worst.limit > 0 && room != nil && worst.limit-worst.usage <= *room
	if isJudgedAlready || isStopped || worst.overage() < leastOverage(view.Node) {
		return nil
	}
	return []termination.ProbableCause{worst.describe()}
}

// leastOverage is the smallest overage for which a pod is suspected.
func leastOverage(node *snapshot.Node) int64 {
	return min(max(node.Capacity.Memory/50, 32*units.Mi), 256*units.Mi)
}

func (a *Advisor) isTight(node string) bool { return memoryOf(a.view(node)).TightOrEvicting() }

// ProbableCausesOn returns the probable causes for a node that is tight now, or soon will be.
func (a *Advisor) ProbableCausesOn(node string) []termination.ProbableCause {
	growers, looked := a.history.Growers[node]
	switch {
	case looked:
		return slices.Clip(growers)
	case !a.isTight(node):
		return nil
	}
	return a.largestOverage(a.view(node), a.snap.TakenAt, 0)
}

// ProbableCauses returns the probable causes of a termination: the pods that grew or, without history, the pod with the largest overage.
func (a *Advisor) ProbableCauses(terminated *termination.Termination) []termination.ProbableCause {
	if terminated.Culprits != nil || !RanOutOfMemory(terminated) {
		return terminated.Culprits
	}
	view := a.view(terminated.Node)
	at := terminated.Earliest()
	return a.largestOverage(view, at, a.unexplained(view, at))
}

// largestOverage returns the container with the largest overage at a given time. It returns nil if that overage is below leastOverage, or is
// smaller than the amount of memory whose user is unknown (unexplained).
func (a *Advisor) largestOverage(view *nodeview.View, at time.Time, unexplained int64) []termination.ProbableCause {
	reachesLimit := func(s suspect) bool { return s.limit > 0 && s.limit < view.Node.Allocatable.Memory }
	suspects := slices.Concat(slices.DeleteFunc(a.liveSuspects(view, at), reachesLimit), a.logOf(view.Node.Name).sinceIncident(at).suspects())
	suspects = dropLimitedSuspects(suspects, view.Node)
	if len(suspects) == 0 || !view.PodsKnown {
		return nil
	}
	worst := slices.MaxFunc(suspects, func(x, y suspect) int { return cmp.Compare(x.overage(), y.overage()) })
	if worst.overage() < max(leastOverage(view.Node), unexplained) {
		return nil
	}
	return []termination.ProbableCause{worst.describe()}
}

// dropLimitedSuspects removes the suspects that have a limit. Such a suspect stays only if its overage is at least a quarter of the node's
// allocatable, and four times the overage of every suspect without a limit.
func dropLimitedSuspects(suspects []suspect, node *snapshot.Node) []suspect {
	const far = 4
	bar := node.Allocatable.Memory / far
	for _, s := range suspects {
		if s.limit == 0 {
			bar = max(bar, far*s.overage())
		}
	}
	return slices.DeleteFunc(suspects, func(s suspect) bool { return s.limit > 0 && s.overage() < bar })
}

// unexplained estimates how much memory was in use at a past eviction and belongs neither to today's pods nor to the evicted pods. It allows
// for the headroom that a healthy node normally has. Something used that memory and has since shrunk or been deleted.
func (a *Advisor) unexplained(view *nodeview.View, at time.Time) int64 {
	memory := memoryOf(view)
	if !memory.Known() || memory.TightOrEvicting() {
		return 0
	}
	missing := *memory.Room() - a.logOf(view.Node.Name).sinceIncident(at).usage
	for i := range view.Pods {
		if pod := &view.Pods[i]; pod.Pod.Created.After(at) {
			missing += ptr.Deref(pod.Usage.WorkingSet, 0)
		}
	}
	return missing - memory.Warn/2
}

// mayHaveBurst returns a reason if an evicted workload may have caused its own eviction, and otherwise the zero message. The kubelet's usage
// metric for a container lags behind, so the unexplained memory may have been this container's, if its limit allowed that much.
func (a *Advisor) mayHaveBurst(w *workload) message.Message {
	if len(w.evictions) == 0 {
		return message.Message{}
	}
	terminated := w.evictions[len(w.evictions)-1]
	if terminated.UsageBytes == nil || terminated.Culprits != nil || a.ProbableCauses(terminated) != nil {
		return message.Message{}
	}
	container, limit := containerNamedIn(terminated), a.limitAtTermination(terminated)
	missing := a.unexplained(a.view(terminated.Node), terminated.Earliest())
	if missing < *terminated.UsageBytes || *terminated.UsageBytes+missing > limit || a.limitFits(w, container, limit) {
		return message.Message{}
	}
	return message.AdviceMayHaveBurst(w.subject, terminated.Node, limit)
}

func (a *Advisor) liveSuspects(view *nodeview.View, at time.Time) (suspects []suspect) {
	for i := range view.Pods {
		sample := &view.Pods[i]
		pod := sample.Pod
		if sample.Candidate.Overage() <= 0 && !pod.Resizing() || !at.IsZero() && pod.Created.After(at) {
			continue
		}
		for _, c := range pod.Containers {
			if c.Role == snapshot.Init {
				continue
			}
			suspects = append(suspects, suspect{
				pod:       pod.Ref(),
				owner:     (*report.Workload)(pod.Controller()),
				container: c.Name,
				usage:     sample.UsageOf(&c),
				request:   requestOf(pod, &c),
				limit:     limitOn(pod, c.Name),
				basis:     sample.Usage.Basis,
			})
		}
	}
	return suspects
}

// requestOf returns a container's memory request. If the pod has pod-level resources, it returns the whole pod's request.
func requestOf(pod *snapshot.Pod, c *snapshot.Container) int64 {
	if pod.PodLevel != nil {
		return pod.Reserves(corev1.ResourceMemory)
	}
	return c.InForce().Requests.Memory
}

// suspectOf returns the evicted container as a suspect. The termination's usage must be known.
func (a *Advisor) suspectOf(terminated *termination.Termination) suspect {
	return suspect{
		pod:          snapshot.Ref(terminated.Metadata.Ref()),
		owner:        terminated.Workload,
		container:    containerNamedIn(terminated),
		usage:        *terminated.UsageBytes,
		request:      a.requestAtTermination(terminated),
		limit:        a.limitAtTermination(terminated),
		terminatedAt: terminated.Earliest(),
		basis:        report.Measured,
	}
}

// podSpecFor returns the terminated pod or, if it was deleted, a pod built from its workload's template. It returns nil if neither exists.
func (a *Advisor) podSpecFor(terminated *termination.Termination) *snapshot.Pod {
	ref := snapshot.Ref(terminated.Metadata.Ref())
	if pod := a.snap.Pod(ref); pod != nil {
		return pod
	}
	if w := a.workloadOf(ref, terminated.Workload); w != nil {
		return a.templatePod(w)
	}
	return nil
}

// limitAtTermination returns the limit that the terminated container had. It returns zero if today's limit is below what the container used,
// because that limit must have been set later.
func (a *Advisor) limitAtTermination(terminated *termination.Termination) int64 {
	spec := a.podSpecFor(terminated)
	if spec == nil || exceedsLimit(spec, containerNamedIn(terminated), *terminated.UsageBytes) {
		return 0
	}
	return limitOn(spec, containerNamedIn(terminated))
}

// requestAtTermination returns the request of the container that the termination names. While the pod still exists, RequestBytes is the
// request of the whole pod, so the container's request is read from the pod.
func (a *Advisor) requestAtTermination(terminated *termination.Termination) int64 {
	if pod := a.snap.Pod(snapshot.Ref(terminated.Metadata.Ref())); pod != nil && !terminated.Deleted {
		if c := containerOf(pod, containerNamedIn(terminated)); c != nil {
			return min(requestOf(pod, c), ptr.Deref(terminated.RequestBytes, units.MaxAmount))
		}
	}
	return ptr.Deref(terminated.RequestBytes, 0)
}

func (s suspect) describe() termination.ProbableCause {
	evidence := message.AdviceLargestOverage
	switch {
	case !s.terminatedAt.IsZero() && s.limit > 0:
		evidence = message.AdviceLargestOverageEvictedLimited
	case !s.terminatedAt.IsZero():
		evidence = message.AdviceLargestOverageEvicted
	case s.limit > 0:
		evidence = message.AdviceLargestOverageLimited
	}
	return termination.ProbableCause{
		Kind:         report.PodCulprit,
		Namespace:    s.pod.Namespace,
		Name:         s.pod.Name,
		Workload:     s.owner,
		Container:    s.container,
		Weak:         true,
		Evidence:     evidence(s.container, s.usage, s.overage()),
		UsageBytes:   &s.usage,
		RequestBytes: &s.request,
		Basis:        s.basis,
	}
}
