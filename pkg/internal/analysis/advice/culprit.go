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

// oneIncident is how long the kubelet goes on evicting for one cause, as its figures trail.
const oneIncident = 2 * time.Minute

// blame is the case against a workload.
type blame struct {
	node    string
	culprit termination.Culprit
}

// suspect is a container that is, or died, over its request.
type suspect struct {
	pod            snapshot.Ref
	owner          *report.Workload
	container      string
	usage, request int64
	// limit is zero for none. One that has a limit was evicted short of it, or could never reach it.
	limit int64
	// died is zero for one that runs.
	died  time.Time
	basis report.Basis
}

func (s suspect) overage() int64 { return s.usage - s.request }

// markCulprits goes through the nodes that are tight or have evicted. What fills a node now comes before what did.
func (a *Advisor) markCulprits() {
	for _, node := range a.snap.Nodes {
		culprits := a.Filling(node.Name)
		for _, death := range slices.Backward(a.evictions[node.Name]) {
			culprits = append(culprits, a.Culprits(death)...)
		}
		for _, culprit := range append(culprits, a.unnamedLargest(node.Name)...) {
			w := a.workloadOf(snapshot.Ref(culprit.Ref()), culprit.Workload)
			if w != nil && (w.blame == nil || !a.isTight(w.blame.node) && a.isTight(node.Name)) {
				w.blame = &blame{node: node.Name, culprit: culprit}
			}
		}
	}
}

// unnamedLargest returns the largest overage on a node that is tight or has evicted, where it may not have been named as the cause:
// it has a limit that does not stop it short of the threshold, or Prometheus named another pod. It may still be a leak.
func (a *Advisor) unnamedLargest(node string) []termination.Culprit {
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
	return []termination.Culprit{worst.describe()}
}

// leastOverage is the smallest overage for which a pod is suspected.
func leastOverage(node *snapshot.Node) int64 {
	return min(max(node.Capacity.Memory/50, 32*units.Mi), 256*units.Mi)
}

func (a *Advisor) isTight(node string) bool { return memoryOf(a.view(node)).TightOrEvicting() }

// Filling returns who makes a node tight now, or is about to.
func (a *Advisor) Filling(node string) []termination.Culprit {
	growers, looked := a.history.Growers[node]
	switch {
	case looked:
		return slices.Clip(growers)
	case !a.isTight(node):
		return nil
	}
	return a.largestOverage(a.view(node), a.snap.TakenAt, 0)
}

// Culprits returns who used up the memory for which a pod died: who grew or, with no history of that, the largest overage.
func (a *Advisor) Culprits(death *termination.Termination) []termination.Culprit {
	if death.Culprits != nil || !RanOutOfMemory(death) {
		return death.Culprits
	}
	view := a.view(death.Node)
	at := death.Earliest()
	return a.largestOverage(view, at, a.unexplained(view, at))
}

// largestOverage names nobody whose overage is a trifle, or less than what is unexplained.
func (a *Advisor) largestOverage(view *nodeview.View, at time.Time, unexplained int64) []termination.Culprit {
	reachesLimit := func(s suspect) bool { return s.limit > 0 && s.limit < view.Node.Allocatable.Memory }
	suspects := slices.Concat(slices.DeleteFunc(a.liveSuspects(view, at), reachesLimit), a.logOf(view.Node.Name).sinceIncident(at).suspects())
	suspects = withoutTheLimited(suspects, view.Node)
	if len(suspects) == 0 || !view.PodsKnown {
		return nil
	}
	worst := slices.MaxFunc(suspects, func(x, y suspect) int { return cmp.Compare(x.overage(), y.overage()) })
	if worst.overage() < max(leastOverage(view.Node), unexplained) {
		return nil
	}
	return []termination.Culprit{worst.describe()}
}

// withoutTheLimited keeps one that has a limit only if it took much of the node, and far more than any that has none.
func withoutTheLimited(suspects []suspect, node *snapshot.Node) []suspect {
	const far = 4
	bar := node.Allocatable.Memory / far
	for _, s := range suspects {
		if s.limit == 0 {
			bar = max(bar, far*s.overage())
		}
	}
	return slices.DeleteFunc(suspects, func(s suspect) bool { return s.limit > 0 && s.overage() < bar })
}

// unexplained returns how much of what filled a node then is neither there now nor went with the dead, beyond what
// a calm node has free. That much was held by something that has gone or shrunk, and has left no trace.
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

// mayHaveBurst says why an evicted workload may be no victim, or is empty. The kubelet's figure for a container
// trails, so what has gone from the node unexplained may have been its own, if its limit allowed that much.
func (a *Advisor) mayHaveBurst(w *workload) message.Message {
	if len(w.evictions) == 0 {
		return message.Message{}
	}
	death := w.evictions[len(w.evictions)-1]
	if death.UsageBytes == nil || death.Culprits != nil || a.Culprits(death) != nil {
		return message.Message{}
	}
	container, limit := blamedIn(death), a.limitAtDeath(death)
	missing := a.unexplained(a.view(death.Node), death.Earliest())
	if missing < *death.UsageBytes || *death.UsageBytes+missing > limit || a.holds(w, container, limit) {
		return message.Message{}
	}
	return message.AdviceMayHaveBurst(w.subject, death.Node, limit)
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

// requestOf gives a container all of a pod-level request.
func requestOf(pod *snapshot.Pod, c *snapshot.Container) int64 {
	if pod.PodLevel != nil {
		return pod.Reserves(corev1.ResourceMemory)
	}
	return c.InForce().Requests.Memory
}

// suspectOf is for an eviction whose usage is known.
func (a *Advisor) suspectOf(death *termination.Termination) suspect {
	return suspect{
		pod:       snapshot.Ref(death.Metadata.Ref()),
		owner:     death.Workload,
		container: blamedIn(death),
		usage:     *death.UsageBytes,
		request:   a.requestAtDeath(death),
		limit:     a.limitAtDeath(death),
		died:      death.Earliest(),
		basis:     report.Measured,
	}
}

// bodyOf returns the dead pod, or else one like it, or nil.
func (a *Advisor) bodyOf(death *termination.Termination) *snapshot.Pod {
	ref := snapshot.Ref(death.Metadata.Ref())
	if pod := a.snap.Pod(ref); pod != nil {
		return pod
	}
	if w := a.workloadOf(ref, death.Workload); w != nil {
		return a.modelOf(w)
	}
	return nil
}

// limitAtDeath is zero where today's limit is under what the pod used, and so came later.
func (a *Advisor) limitAtDeath(death *termination.Termination) int64 {
	body := a.bodyOf(death)
	if body == nil || exceedsLimit(body, blamedIn(death), *death.UsageBytes) {
		return 0
	}
	return limitOn(body, blamedIn(death))
}

// requestAtDeath is the blamed container's. A death has the whole pod's for as long as the pod is there.
func (a *Advisor) requestAtDeath(death *termination.Termination) int64 {
	if pod := a.snap.Pod(snapshot.Ref(death.Metadata.Ref())); pod != nil && !death.Deleted {
		if c := containerOf(pod, blamedIn(death)); c != nil {
			return min(requestOf(pod, c), ptr.Deref(death.RequestBytes, units.Most))
		}
	}
	return ptr.Deref(death.RequestBytes, 0)
}

func (s suspect) describe() termination.Culprit {
	evidence := message.AdviceLargestOverage
	switch {
	case !s.died.IsZero() && s.limit > 0:
		evidence = message.AdviceLargestOverageEvictedLimited
	case !s.died.IsZero():
		evidence = message.AdviceLargestOverageEvicted
	case s.limit > 0:
		evidence = message.AdviceLargestOverageLimited
	}
	return termination.Culprit{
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
