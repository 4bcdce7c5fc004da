package inspect

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/advice"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/cause"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// RecentRestart is how long a pod's report mentions a restart of one of its containers.
const RecentRestart = 24 * time.Hour

// LastRestart returns when a container of a pod last restarted or failed, or zero if that was not recent.
func LastRestart(pod *snapshot.Pod, now time.Time) (last time.Time) {
	for i := range pod.Containers {
		container := &pod.Containers[i]
		for _, exit := range container.Exits {
			failed := container.Restarts > 0 || exit.Code != 0
			if failed && exit.Time.After(last) && now.Sub(exit.Time) <= RecentRestart {
				last = exit.Time
			}
		}
	}
	return last
}

// NeedsAdvice reports whether there may be something to change about a pod's workload.
func NeedsAdvice(input Input, pod *snapshot.Pod, wasOOMKilled bool) bool {
	if !pod.Active() {
		return false
	}
	view := input.Views.Node(pod.Node)
	ranked := view.Pod(pod)
	switch {
	case view.Resource != eviction.Memory:
		return view.Order.Rank(pod) > 0 && !ranked.Candidate.NoStats
	case ranked.Exposure == report.Exempt:
		return view.Focus().TightOrEvicting() || len(describePressure(view)) > 0
	}
	wasOver := input.Past != nil && slices.ContainsFunc(input.Past.Peaks, func(peak snapshot.Peak) bool {
		return isPeakOf(peak, pod) && peak.Bytes > ranked.Candidate.Request
	})
	return ranked.Exposure == report.Exposed || wasOOMKilled || wasOver
}

// PodExtras are the inputs of one pod's report that do not come from the snapshot. Each field is optional.
type PodExtras struct {
	// Grow asks what happens if the pod grows by this much.
	Grow int64
	// Termination is the termination of the pod. LastKill is the latest termination of one of its containers.
	Termination, LastKill *report.Death
	// FirstStep is the first thing to do about Termination. It requires Termination to be set.
	FirstStep *report.FirstStep
	Advisor   *advice.Advisor
}

// Pod explains one pod's rank in its node's eviction order.
func Pod(input Input, pod *snapshot.Pod, extras PodExtras) *report.Pod {
	b := newBuilder(input)
	rows := []report.Pod{describeInactivePod(pod)}
	detail := &report.PodDetail{}
	if pod.Active() {
		view := b.view(pod.Node)
		detail = explainRank(view, view.Pod(pod), extras.Grow)
		detail.Host = b.describeNode(view)
		detail.Host.Queue = evictionOrderRows(view, b.input.Growth)
		rows[0] = detail.Host.Queue[slices.IndexFunc(detail.Host.Queue, func(row report.Pod) bool { return row.Metadata.Ref() == ref(pod) })]
		if extras.Advisor != nil && extras.Termination == nil {
			detail.Fixes = extras.Advisor.Fixes(view, view.Pod(pod))
		}
		outlook := outlookOf(pod, view, extras.Advisor)
		if detail.Forecast, detail.ForecastID = outlook.Message.Text, outlook.Message.ID; !outlook.Message.IsZero() {
			detail.SecondsLeft = new(int64(outlook.Left.Seconds()))
		}
		detail.Risk = riskOf(&rows[0], detail.Host, outlook.FillsNode && outlook.Left < time.Hour)
		if extras.Termination == nil {
			detail.Advice = adviceOn(pod, view.Resource, extras.Advisor).Report()
		}
	}
	b.addPeaks(rows)
	if extras.Advisor != nil && pod.Active() {
		usage := extras.Advisor.Usage.Of(pod.Subject(), snapshot.Resource(rows[0].Resource))
		detail.History = addBehaviour(&rows[0], pod, usage)
	}
	detail.Reason, detail.Message = status(pod)
	detail.Recreated = pod.Static || pod.Controller() != nil
	detail.Resize = describeResize(pod.PendingResize())
	detail.Aftermath = afterEviction(pod)
	detail.Death, detail.LastKill = extras.Termination, extras.LastKill
	if extras.FirstStep != nil {
		detail.Advice = &report.Advice{First: extras.FirstStep, Remedy: detail.Death.Remedy, RemedyID: detail.Death.RemedyID, Changes: detail.Death.Changes}
	}
	answer := rows[0]
	answer.PodDetail = detail
	answer.Context = b.context()
	answer.Next = b.afterPod(&answer, extras.Advisor)
	return &answer
}

// outlookOf returns the zero value unless samples show that the pod's memory is growing.
func outlookOf(pod *snapshot.Pod, view *nodeview.View, advisor *advice.Advisor) cause.Outlook {
	if advisor == nil || view.Resource != eviction.Memory {
		return cause.Outlook{}
	}
	usage := advisor.Usage.Of(pod.Subject(), snapshot.MemoryResource)
	if whole := usage.Whole(); whole == nil || whole.Pattern != report.Growing {
		return cause.Outlook{}
	}
	return cause.OutlookOf(advisor.Usage, view, pod, usage.Grower())
}

func riskOf(pod *report.Pod, node *report.Node, fillsNodeSoon bool) report.EvictionRisk {
	gauge := node.Focus()
	isShort := fillsNodeSoon || gauge.Short() || gauge.UnderPressure || node.Trend != nil && node.Trend.Imminent
	isCovered := pod.Rule == report.WithinRequest
	switch {
	case pod.Exempt || pod.Unranked == report.NotApplicable || gauge.NoThreshold:
		return report.NoRisk
	case pod.Rule == "" && pod.Exposure != report.Shielded || gauge.Headroom == nil && pod.Exposure != report.Shielded:
		return report.UnknownRisk
	case isShort && (!isCovered && pod.Exposure != report.Shielded || pod.Turn != nil && *pod.Turn < 0):
		return report.HighRisk
	case isShort && pod.Turn != nil, pod.Rule == report.OverRequest && pod.Resource == string(eviction.Memory), pod.Rule == report.NoStats:
		return report.MediumRisk
	}
	return report.LowRisk
}

// status returns the reason and message from the pod's status, for a pod that is unscheduled, waiting or failed.
func status(pod *snapshot.Pod) (reason, message string) {
	if pod.Node == "" && !pod.Finished() {
		scheduled := pod.Condition(corev1.PodScheduled)
		return scheduled.Reason, scheduled.Message
	}
	reason = pod.Reason
	for i := range pod.Containers {
		c := &pod.Containers[i]
		failed := len(c.Exits) > 0 && c.Exits[len(c.Exits)-1].Code != 0
		if pod.Phase == corev1.PodFailed && failed {
			reason = cmp.Or(reason, c.Exits[len(c.Exits)-1].Reason)
		} else if !pod.Finished() {
			reason = cmp.Or(reason, c.Waiting)
		}
	}
	return reason, pod.Message
}

func afterEviction(pod *snapshot.Pod) report.Aftermath {
	owner := pod.Controller()
	switch {
	case pod.Terminating():
		return report.AlreadyDeleted
	case pod.Static:
		return report.RecreatedInPlace
	case owner == nil:
		return report.NotRecreated
	}
	switch owner.Kind {
	case "DaemonSet":
		return report.RecreatedInPlace
	case "Job":
		return report.Retried
	case "Deployment", "ReplicaSet", "StatefulSet", "ReplicationController":
		return report.Recreated
	}
	return report.UpToOwner
}

func describeResize(resize *snapshot.Resize) *report.Resize {
	if resize == nil {
		return nil
	}
	described := &report.Resize{
		State:             resize.State,
		Message:           resize.Message,
		Since:             resize.Since,
		RequestBytes:      resize.Wanted.Memory,
		GrantedBytes:      resize.Granted.Memory,
		RequestMillicores: resize.Wanted.CPU,
		GrantedMillicores: resize.Granted.CPU,
		HoldsRoom:         resize.ReservesExtra(),
	}
	if resize.WantedLimit != resize.GrantedLimit {
		described.LimitBytes = resize.WantedLimit
		described.GrantedLimitBytes = resize.GrantedLimit
	}
	return described
}

func explainRank(view *nodeview.View, pod *nodeview.Pod, growth int64) *report.PodDetail {
	detail := &report.PodDetail{StorageLimits: describeStorageLimits(view, pod)}
	if view.Resource == eviction.Memory {
		detail.Request = requestOrigin(pod.Pod, view.Rules)
		detail.Limit = describeLimit(view, pod)
		detail.MemoryVolumes = describeMemoryVolumes(pod)
		detail.CacheBytes = largeCache(view, pod)
		detail.StallPercent = pod.Usage.Stall
	}
	if view.Resource == eviction.Memory && pod.Exposure == report.Shielded {
		detail.ReachedBy = view.Threats()
		if view.Order.Ranked {
			detail.SlackBytes = new(view.Order.UnusedRequests())
		}
	}
	if growth > 0 {
		detail.Growth = podGrowth(view, pod, growth, boundFromLimits(view, pod))
	}
	rank := view.Order.Rank(pod.Pod)
	if rank == 0 {
		return detail
	}

	ahead := view.Order.Candidates[:rank-1]
	detail.FreedAhead = eviction.Freed(ahead)
	if room := view.Focus().LeastHeadroom(); room != nil && len(view.Order.Margins) > 0 {
		turn := eviction.GrowthUntilEvicted(view.Order.Margins, detail.FreedAhead)
		detail.MinimumReclaim = max(*room+detail.FreedAhead-turn, 0)
	}
	if len(ahead) > 0 {
		previous := ahead[len(ahead)-1]
		detail.Behind = new(ref(previous.Pod))
		detail.BehindRule = ruleOf(view, previous)
		detail.DecidedBy = decidingKey(previous, pod.Candidate, view.Resource)
	}
	return detail
}

// largeCache returns how much of a pod's usage may be page cache, or zero unless that is at least 32Mi and a quarter of the usage.
func largeCache(view *nodeview.View, pod *nodeview.Pod) int64 {
	cache := view.PodCache(pod)
	if cache == nil || *cache < max(32*units.Mi, *pod.Usage.WorkingSet/4) {
		return 0
	}
	return *cache
}

func decidingKey(ahead, behind eviction.Candidate, resource eviction.Resource) string {
	samePriority := ahead.Priority == behind.Priority
	switch {
	case ahead.Group() != behind.Group() && (resource != eviction.PIDs || samePriority):
		return report.ByRule
	case !samePriority:
		return report.ByPriority
	case ahead.Overage() != behind.Overage():
		return report.ByOverage
	}
	return report.ByChance
}

// requestOrigin explains how the pod's request is calculated. It returns nil if the request is just the sum over the containers.
func requestOrigin(pod *snapshot.Pod, rules eviction.Rules) *report.RequestOrigin {
	request := eviction.PodRequest(pod, corev1.ResourceMemory, rules)
	origin := report.RequestOrigin{
		ContainersBytes: request.Containers,
		SidecarsBytes:   request.Sidecars,
		SidecarsIgnored: request.Sidecars > 0 && !rules.SidecarsAddUp,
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
