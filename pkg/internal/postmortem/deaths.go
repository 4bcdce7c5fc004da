package postmortem

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Deaths returns every death that the snapshot remembers, oldest first. An ordinary deletion, and
// a process that exits by itself, are nobody's kill: they are included only for the pod named asked.
func Deaths(snap *snapshot.Snapshot, asked string) []report.Death {
	a := newArchive(snap)
	var all []report.Death
	for _, l := range a.lives {
		var deaths []*death
		ended := a.podDeath(l, l.ref.Name == asked)
		if l.pod != nil {
			deaths = a.containerDeaths(l, ended, l.ref.Name == asked)
		}
		if ended != nil {
			deaths = append(deaths, ended)
		}
		for _, d := range deaths {
			d.Metadata = report.Metadata{Namespace: l.ref.Namespace, Name: l.ref.Name}
			if d.Deleted = l.pod == nil; !d.Deleted {
				d.Metadata.Labels = l.pod.Labels
			}
			d.Node, d.Workload = cmp.Or(l.node(), d.Node), a.workload(l)
			all = append(all, d.finish())
		}
	}
	slices.SortStableFunc(all, func(x, y report.Death) int { return x.Time.Compare(y.Time) })
	return all
}

// podDeath finds what ended the whole pod. A condition or an event alone shows only an intent,
// so a pod that still exists counts only once it has finished or been deleted.
func (a *archive) podDeath(l *life, asked bool) *death {
	pod, d := l.pod, newDeath()
	if pod != nil && !pod.Finished() && !pod.Terminating() {
		return nil
	}
	event := l.last("Evicted", "Preempted", "Preempting", "TaintManagerEviction", "NodeShutdown", "OutOf")
	var condition snapshot.Condition
	if pod != nil && pod.Condition(corev1.DisruptionTarget).Status == corev1.ConditionTrue {
		condition = pod.Condition(corev1.DisruptionTarget)
	}
	switch {
	case pod != nil && pod.Reason != "" && d.read(pod.Message+" "+pod.Reason):
		d.Evidence, d.Message = "the pod's status", pod.Message
	case d.read(condition.Message):
		d.Evidence, d.Message = "the pod's DisruptionTarget condition", condition.Message
	case event != nil && d.read(event.Message):
		d.Evidence, d.Message = "the pod's "+event.Reason+" event", event.Message
	case pod != nil && pod.Phase == corev1.PodFailed && pod.Reason == "Evicted":
		d.Evidence, d.Message = "the kubelet evicted it, in words that this release does not know", pod.Message
	default:
		return a.deletion(l, asked)
	}
	d.Message = strings.TrimSpace(d.Message)

	if d.Time = condition.Since; event != nil {
		d.Time = event.Time
	} else if d.Time.IsZero() {
		d.Time = lastExit(pod)
	}
	switch d.Cause {
	case report.CausePreempted:
		a.namePreemptor(d, l.last("Preempted"))
	case report.CauseNodeLost:
		a.judgeTaint(d, l)
	case report.CauseMemoryPressure, report.CauseDiskPressure:
		a.weighRequest(d, pod)
	}
	return d
}

// deletion looks at a pod that was deleted with no word of why. The Eviction API leaves no event,
// so all that remains of a drain is a pod that was stopped on a cordoned node.
func (a *archive) deletion(l *life, asked bool) *death {
	stopped, d := l.last("Killing"), newDeath()
	if l.pod != nil && !l.pod.Terminating() || stopped == nil || !strings.HasPrefix(stopped.Message, "Stopping container") {
		if l.pod != nil && l.pod.Phase == corev1.PodFailed && l.pod.Reason != "" && asked {
			d.Evidence, d.Message, d.Time = "its status gives the reason "+l.pod.Reason, l.pod.Message, lastExit(l.pod)
			return d
		}
		return nil
	}
	d.Time = stopped.Time
	switch byController := a.removals[l.ref].Sub(stopped.Time).Abs() < time.Minute; {
	case l.pod == nil && !byController && a.cordonedAt(l.node(), stopped.Time):
		d.Cause, d.Confidence, d.Evidence = report.CauseEvictionAPI, report.Likely, "it was stopped while its node was cordoned, as in a drain"
	case !asked:
		return nil
	case byController:
		d.Evidence = "its own controller deleted it, as in a rollout or a scale-down"
	default:
		d.Evidence = "it was deleted, and no event says by whom; only the audit log does"
	}
	return d
}

func lastExit(pod *snapshot.Pod) time.Time {
	last := cmp.Or(pod.Started, pod.Created)
	for i := range pod.Containers {
		for _, exit := range pod.Containers[i].Exits {
			if exit.Time.After(last) {
				last = exit.Time
			}
		}
	}
	return last
}

func (a *archive) namePreemptor(d *death, event *snapshot.Event) {
	if event != nil {
		d.read(event.Message)
		d.Preemptor = cmp.Or(event.Related, d.Preemptor)
	}
	if preemptor := a.byUID[types.UID(d.Preemptor)]; preemptor != nil && d.Preemptor != "" {
		d.Preemptor = preemptor.ref.String()
	}
}

// judgeTaint tells a lost node from a NoExecute taint that someone put on a healthy one.
func (a *archive) judgeTaint(d *death, l *life) {
	node := a.snap.Node(l.node())
	if l.last("NodeNotReady") != nil || node != nil && !node.Ready() {
		d.Confidence = report.Certain
	} else if d.Confidence != report.Certain {
		d.Evidence += "; nothing shows that the node was down, so someone may have tainted it"
	}
}

// weighRequest replaces the blamed containers' requests with the one that the kubelet ranked by.
func (a *archive) weighRequest(d *death, pod *snapshot.Pod) {
	if pod == nil || !d.inBytes() || d.podLevel {
		return
	}
	node := cmp.Or(a.snap.Node(pod.Node), &snapshot.Node{})
	request := eviction.PodRequest(pod, corev1.ResourceName(d.Resource), eviction.RulesFor(node, a.snap.ServerVersion))
	d.RequestBytes = &request.Total
	for i := range pod.Containers {
		if c := &pod.Containers[i]; c.Role != snapshot.Init && d.UsageBytes != nil && !slices.Contains(d.blamed, c.Name) {
			d.UsageIsPartial = true
			d.unblamed += c.Requests.Get(corev1.ResourceName(d.Resource))
		}
	}
}

// containerDeaths finds the containers that the kernel killed, whether or not they have been restarted.
func (a *archive) containerDeaths(l *life, ended *death, asked bool) []*death {
	var deaths []*death
	for i := range l.pod.Containers {
		c := &l.pod.Containers[i]
		for _, exit := range slices.Backward(c.Exits) {
			// The kill that ends an evicted or deleted pod is no death of its own.
			partOfEnd := ended != nil && !exit.Time.Before(ended.Time.Add(-time.Minute)) || l.pod.Terminating()
			if d := a.exitDeath(l, c, exit, asked); d != nil && (!partOfEnd || ended == nil && exit.Reason == "OOMKilled") {
				deaths = append(deaths, d)
				break
			}
		}
	}
	return deaths
}

func (a *archive) exitDeath(l *life, c *snapshot.Container, exit snapshot.Exit, asked bool) *death {
	d := newDeath()
	d.Time, d.Container, d.Restarts, d.Message = exit.Time, c.Name, c.Restarts, exit.Reason
	limit := c.InForce().Limits.Memory
	if l.pod.PodLevel != nil {
		limit = cmp.Or(limit, l.pod.PodLevel.Limits.Memory)
	}
	nodeRanOut, probe := a.systemOOMNear(l.pod.Node, exit.Time), l.last("Killing")
	switch oom := exit.Reason == "OOMKilled"; {
	case oom && limit == 0:
		d.Cause, d.Confidence, d.Evidence = report.CauseNodeOOM, report.Certain, "it was OOM-killed and has no limit, so the node or the pods' cgroup ran out"
	case nodeRanOut && (oom || exit.Code == 137):
		d.Cause, d.Confidence, d.Evidence = report.CauseNodeOOM, report.Likely, "it was killed as the node reported SystemOOM"
	case oom:
		d.Cause, d.Confidence, d.Evidence = report.CauseOOMKilled, report.Likely, "it was OOM-killed, it has a limit, and no event shows the node running out"
		d.LimitBytes = &limit
	case exit.Reason == "ContainerStatusUnknown" || exit.Code == 0 || exit.Code != 137 && !asked:
		return nil
	case probe != nil && strings.Contains(probe.Message, "probe") && exit.Time.Sub(probe.Time).Abs() < 2*time.Minute:
		d.Evidence = "the kubelet restarted it: " + probe.Message
	case exit.Code == 137:
		d.Evidence = onlySIGKILL
	default:
		d.Evidence = "its process exited with code " + strconv.Itoa(int(exit.Code)) + "; nothing shows an eviction or an OOM kill"
	}
	if d.Cause != report.CauseUnknown {
		d.Resource, d.RequestBytes = "memory", &c.Requests.Memory
	}
	return d
}
