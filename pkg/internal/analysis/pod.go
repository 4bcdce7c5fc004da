package analysis

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// highestUserPriority is scheduling.HighestUserDefinablePriority.
const highestUserPriority = 1_000_000_000

// Pod explains one pod's place in its node's queue.
func Pod(snap *snapshot.Snapshot, namespace, name string, options Options) (*report.Pod, error) {
	i := slices.IndexFunc(snap.Pods, snapshot.PodQuery{Namespace: namespace, Name: name}.Matches)
	if i < 0 {
		return nil, podNotFound(snap, namespace, name)
	}
	pod, a := snap.Pods[i], newAnalyzer(snap, options)
	detail := &report.PodDetail{Recreated: pod.Static || workload(pod) != nil}
	detail.Reason, detail.Message = status(pod)

	answer := outOfQueue(pod)
	if pod.Node != "" && !pod.Finished() {
		v := a.view(pod.Node)
		host := v.report()
		host.Queue = v.rows()
		answer = host.Queue[slices.IndexFunc(host.Queue, func(p report.Pod) bool { return p.Metadata.Ref() == ref(pod) })]
		detail.Host = &host
		v.explain(v.tenants[slices.IndexFunc(v.tenants, func(t *tenant) bool { return t.pod == pod })], detail)
	}
	answer.PodDetail, answer.Context = detail, a.context()
	return &answer, nil
}

// status returns the cluster's own account of a pod that is not simply running.
func status(pod *snapshot.Pod) (reason, message string) {
	if pod.Node == "" && !pod.Finished() {
		scheduled := pod.Condition(corev1.PodScheduled)
		return scheduled.Reason, scheduled.Message
	}
	reason = pod.Reason
	for i := range pod.Containers {
		c := &pod.Containers[i]
		if pod.Phase == corev1.PodFailed && len(c.Exits) > 0 && c.Exits[len(c.Exits)-1].Code != 0 {
			reason = cmp.Or(reason, c.Exits[len(c.Exits)-1].Reason)
		} else if !pod.Finished() {
			reason = cmp.Or(reason, c.Waiting)
		}
	}
	return reason, pod.Message
}

func (v *view) explain(t *tenant, detail *report.PodDetail) {
	queue, _ := v.queue()
	detail.StorageLimits = v.storageLimits(t)
	if v.Resource == eviction.Memory {
		detail.Request, detail.Limit = v.requestOrigin(t.pod), ownLimit(t)
	}
	if place := placeOf(t.pod, queue); place >= 0 {
		detail.FreedAhead = freedBy(queue[:place])
		detail.Fixes = v.fixes(queue, place, detail.Limit)
		if place > 0 {
			detail.Behind, detail.DecidedBy = new(ref(queue[place-1].Pod)), v.decidingKey(queue[place-1], queue[place])
		}
	}
	if limit := detail.Limit; limit != nil && limit.RoomBytes != nil {
		if outcome := v.podGrowth(t, detail.Host, *limit.RoomBytes, nil).Outcome; outcome != "" {
			limit.ComesFirst = new(outcome == report.Survives)
		}
	}
	if v.Grow > 0 {
		detail.Growth = v.podGrowth(t, detail.Host, v.Grow, v.ownRoom(detail))
	}
}

func placeOf(pod *snapshot.Pod, queue []eviction.Candidate) int {
	return slices.IndexFunc(queue, func(c eviction.Candidate) bool { return c.Pod == pod })
}

func (v *view) decidingKey(ahead, behind eviction.Candidate) string {
	switch {
	case ahead.Group() != behind.Group() && (v.Resource != eviction.PIDs || ahead.Priority == behind.Priority):
		return report.ByRule
	case ahead.Priority != behind.Priority:
		return report.ByPriority
	case ahead.Overage() != behind.Overage():
		return report.ByOverage
	}
	return report.ByChance
}

func (v *view) requestOrigin(pod *snapshot.Pod) *report.RequestOrigin {
	request := eviction.PodRequest(pod, corev1.ResourceMemory, v.rules)
	origin := report.RequestOrigin{
		ContainersBytes: request.Containers,
		SidecarsBytes:   request.Sidecars,
		SidecarsIgnored: request.Sidecars > 0 && !v.rules.SidecarsAddUp,
		InitContainer:   request.Init,
		PodLevel:        request.PodLevel,
		PodLevelIgnored: pod.PodLevel != nil && !request.PodLevel,
		Resizing:        request.Resizing,
		OverheadBytes:   request.Overhead,
	}
	if origin == (report.RequestOrigin{ContainersBytes: request.Total}) {
		return nil
	}
	return &origin
}

// fixes tries a request that covers the usage and a priority above the pods behind, and keeps what helps.
func (v *view) fixes(queue []eviction.Candidate, place int, limit *report.OwnLimit) []report.Fix {
	var all []report.Fix
	self := queue[place]
	if self.Group() == eviction.OverRequest && (v.Resource == eviction.Memory || v.Resource == eviction.Disk) {
		changed := self
		changed.Request = eviction.SuggestRequest(self.Usage)
		if rank := placeOf(self.Pod, v.requeue(queue, changed)) + 1; rank > place+1 {
			all = append(all, report.Fix{RequestBytes: &changed.Request, Rank: rank, RaiseLimit: limit != nil && changed.Request > limit.LimitBytes})
		}
	}

	changed := self
	for _, behind := range queue[place+1:] {
		if (behind.Group() == self.Group() || v.Resource == eviction.PIDs) && behind.Priority < highestUserPriority {
			changed.Priority = behind.Priority + 1
		}
	}
	if rank := placeOf(self.Pod, v.requeue(queue, changed)) + 1; rank > place+1 && !self.NoStats {
		all = append(all, report.Fix{Priority: &changed.Priority, Rank: rank})
	}
	return all
}

// requeue returns the queue as it would be with one pod's figures changed.
func (v *view) requeue(queue []eviction.Candidate, changed eviction.Candidate) []eviction.Candidate {
	queue = slices.Clone(queue)
	if place := placeOf(changed.Pod, queue); place >= 0 {
		queue[place] = changed
		eviction.OrderFor(v.Resource).Sort(queue)
	}
	return queue
}
