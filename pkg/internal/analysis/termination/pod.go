package termination

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// slowestEviction is how long a pod that the kubelet has evicted may go on reading Running. Later, it was spared.
const slowestEviction = 15 * time.Minute

// podEnds finds what ended the whole pod. Only a pasted text that names no pod can give more than one end.
func (h *history) podEnds(record *podRecord, asked bool) []*clue {
	clues := h.statements(record)
	if !h.hasEnded(record) {
		clues = h.evictionsUnderWay(clues)
	}
	if record.isNameless() && len(clues) > 1 {
		return distinct(clues)
	}
	end := judge(clues)
	if end == nil {
		end = h.unstatedEnd(record, asked)
	}
	if end == nil {
		return nil
	}
	h.refine(end, record)
	return []*clue{end}
}

// hasEnded tells a death from an intent, which is all that a condition or an event shows of a pod that lives.
// A pasted row may be of a later pod of the same name, so beside one an event is taken at its word.
func (h *history) hasEnded(record *podRecord) bool {
	pod := record.pod
	if pod == nil || pod.Finished() || pod.Terminating() {
		return true
	}
	return h.pasted() && !hasSpec(pod) && record.condition(corev1.DisruptionTarget).Status != corev1.ConditionTrue
}

// evictionsUnderWay keeps the kubelet's own word. It cannot be refused, but the status trails it by the grace period.
func (h *history) evictionsUnderWay(clues []*clue) []*clue {
	var kept []*clue
	for _, c := range clues {
		stopping := c.isByKubelet() || c.cause == report.CausePreemptedByKubelet
		if stopping && near(c.when.time, h.snap.TakenAt, slowestEviction, slowestEviction) {
			c.underWay = true
			kept = append(kept, c)
		}
	}
	return kept
}

// judge returns the first clue, with all that the others of its cause add, or nil.
func judge(clues []*clue) *clue {
	if len(clues) == 0 {
		return nil
	}
	// A tool's vague words give way to anything certain.
	lead := clues[max(slices.IndexFunc(clues, func(c *clue) bool { return c.confidence == report.Certain || c.actor == "" }), 0)]
	for _, other := range clues {
		if other != lead && lead.sharesCause(other) {
			lead.learn(other)
		}
	}
	// The kubelet writes its condition only once the pod has stopped, so an event is nearer to the decision.
	dated := slices.IndexFunc(clues, func(c *clue) bool { return c.fromEvent && c.cause == lead.cause && !c.when.time.IsZero() })
	if dated >= 0 {
		lead.when.time = clues[dated].when.time
	}
	return lead
}

// unstatedEnd looks at a pod of whose end nothing was said, or returns nil.
func (h *history) unstatedEnd(record *podRecord, asked bool) *clue {
	if stop, deleted := h.deletion(record); deleted {
		return h.deletionClue(record, stop, asked)
	}
	pod := record.pod
	if asked && pod != nil && pod.Phase == corev1.PodFailed && pod.Reason != "" {
		return unexplained("").citing("its status gives the reason "+pod.Reason, pod.Message)
	}
	return nil
}

// refine adds what the rest of the snapshot knows.
func (h *history) refine(end *clue, record *podRecord) {
	if end.when.time.IsZero() && record.pod != nil {
		end.when.time, end.when.notBefore = stoppedAt(record.pod)
	}
	switch end.cause {
	case report.CausePreempted:
		if preemptor := h.recordWithUID(types.UID(end.preemptor)); preemptor != nil {
			end.preemptor = preemptor.ref.String()
		}
	case report.CauseNodeLost:
		h.confirmNodeLoss(end, record)
	case report.CauseEvictionAPI:
		h.nameActor(end, record)
	case report.CauseMemoryPressure, report.CauseDiskPressure:
		h.usePodRequest(end, record.pod)
	}
}

// stoppedAt returns when the pod's last container stopped or, if its status has lost that, the last time that it was alive.
func stoppedAt(pod *snapshot.Pod) (stopped, notBefore time.Time) {
	notBefore = cmp.Or(pod.Started, pod.Created)
	for i := range pod.Containers {
		container := &pod.Containers[i]
		for _, exit := range container.Exits {
			notBefore = later(notBefore, exit.Time)
		}
		if exit, final := finalExit(container); final && container.Role != snapshot.Init {
			stopped = later(stopped, exit.Time)
		}
	}
	return stopped, notBefore
}

// finalExit returns a container's present state, if that is a termination.
func finalExit(container *snapshot.Container) (snapshot.Exit, bool) {
	if container.Running || container.Waiting != "" || len(container.Exits) == 0 {
		return snapshot.Exit{}, false
	}
	return container.Exits[len(container.Exits)-1], true
}

// confirmNodeLoss tells a lost node from a NoExecute taint that someone put on a healthy one.
func (h *history) confirmNodeLoss(end *clue, record *podRecord) {
	node := h.snap.Node(record.node())
	isDown := node != nil && !node.NameOnly && !node.Ready()
	wasDown := record.lastEvent(withReason("NodeNotReady")) != nil
	if isDown || wasDown {
		end.confidence = report.Certain
	}
	if end.confidence != report.Certain {
		end.evidence += "; nothing shows that the node was down, so someone may have tainted it"
	}
}

// usePodRequest replaces the blamed containers' requests with the one that the kubelet ranked by.
func (h *history) usePodRequest(end *clue, pod *snapshot.Pod) {
	if pod == nil || !hasSpec(pod) || !end.inBytes() || end.usage != nil && end.usage.podLevel {
		return
	}
	name := corev1.ResourceMemory
	if end.cause == report.CauseDiskPressure {
		name = corev1.ResourceEphemeralStorage
	}
	node := cmp.Or(h.snap.Node(pod.Node), &snapshot.Node{})
	rules := eviction.RulesFor(node, h.snap.ServerVersion)
	end.request = new(eviction.PodRequest(pod, name, rules).Total)
	if end.usage == nil {
		return
	}
	for i := range pod.Containers {
		container := &pod.Containers[i]
		if container.Role == snapshot.Init || slices.Contains(end.usage.blamed, container.Name) {
			continue
		}
		end.usage.partial = true
		end.usage.othersAtMost += container.Requests.Get(name)
		if container.Role == snapshot.Sidecar && !rules.SidecarsBlamed {
			end.usage.othersUnbounded = true
		}
	}
	end.usage.blamedLimit = blamedLimit(pod, end.usage.blamed, name)
}

// blamedLimit returns the total of the limits of the containers that were blamed, or zero if one of them has none.
func blamedLimit(pod *snapshot.Pod, blamed []string, name corev1.ResourceName) int64 {
	var total int64
	for i := range pod.Containers {
		container := &pod.Containers[i]
		if !slices.Contains(blamed, container.Name) {
			continue
		}
		if container.Limits.Get(name) == 0 {
			return 0
		}
		total += container.Limits.Get(name)
	}
	return total
}

// hasSpec reports whether the pod's requests and limits are known, which a pasted part of one may leave out.
func hasSpec(pod *snapshot.Pod) bool {
	return len(pod.Containers) > 0 && !slices.ContainsFunc(pod.Containers, func(c snapshot.Container) bool { return c.StatusOnly })
}
