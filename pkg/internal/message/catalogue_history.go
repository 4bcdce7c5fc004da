package message

import (
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// What Prometheus lacks of the time in question.
var (
	PrometheusFailed = define1(caveat, "store-failed", "The answer has no history: {error}.", cited("error"))
	TrendsStartNow   = define1(remark, "store-failed/trends", "The trends start from now, because Prometheus gave no history: {error}.", cited("error"))
	HistoryEmpty     = define0(caveat, "store-empty", "Prometheus has no sample of any node in that time, so nothing is known about it.")
	HistoryTooShort  = define2(caveat, "store-too-short",
		"Prometheus goes back only {length}, to {start}. What happened before that is unknown.", age("length"), instant("start"))
	HistoryHasGaps = define1(caveat, "store-gaps", "Prometheus has no samples from {gaps}. What happened then is unknown.", intervals("gaps"))
	HistoryCovers  = define3(statement, "history-covers", "Prometheus has samples only from {covered}, of the time from {from} to {to}.",
		intervals("covered"), instant("from"), instant("to"))

	NodeHistoryUnknown = define0(caveat, "history-unknown", "Prometheus has no usable sample of the node in that time.")
	NodeHistoryHasGaps = define0(caveat, "history-gaps", "Some of that time has no samples, and the headroom may have been lower then.")
	EvictionsUnknown   = define0(caveat, "evictions-unknown",
		"Evictions cannot be seen, because Prometheus has neither kubelet_evictions nor kube_pod_status_reason.")
	PeakUnknown = define1(caveat, "peak-unknown", "Prometheus has no sample of some pods, such as {pod}.", pod())
	PeakSummed  = define0(caveat, "peak-summed", "Prometheus lacks the pods' own cgroups, so a peak marked ~ is the sum of the containers.")

	LabelsFromToday = define0(caveat, "labels-borrowed", "The selector uses today's labels, so it misses the nodes and pods that are gone.")
	NodeIsGone      = define0(statement, "node-is-gone", "The Node no longer exists.")
)

// intervals writes each stretch of time as "START to END".
func intervals(name string) param[[]snapshot.Interval] {
	return param[[]snapshot.Interval]{name, func(all []snapshot.Interval) string {
		var texts []string
		for _, each := range all {
			texts = append(texts, each.From.Format(time.RFC3339)+" to "+each.To.Format(time.RFC3339))
		}
		return units.Names(texts)
	}}
}
