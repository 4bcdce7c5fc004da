package whatif

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// disruptedWorkloads returns the workloads that lose a pod, in the order of the simulation. It leaves out static pods.
func disruptedWorkloads(result *simulation.Result) (disrupted []*simulation.Workload) {
	static := sets.New[*simulation.Workload]()
	for _, p := range result.Pods {
		if p.Spec.Static {
			static.Insert(p.Workload)
		}
	}
	for _, w := range result.Workloads {
		if w.Disrupted && !static.Has(w) {
			disrupted = append(disrupted, w)
		}
	}
	return disrupted
}

func describeWorkloads(disrupted []*simulation.Workload) []report.TouchedWorkload {
	described := []report.TouchedWorkload{}
	for _, w := range disrupted {
		subject := w.Subject
		described = append(described, report.TouchedWorkload{
			Kind:      subject.Kind,
			Namespace: subject.Namespace,
			Name:      subject.Name,
			Readiness: *readinessOf(w),
		})
	}
	return described
}

// hasDowntime leaves out DaemonSets, whose pods are not meant to move.
func hasDowntime(w *simulation.Workload) bool {
	return goesDown(w) && w.Subject.Kind != snapshot.KindDaemonSet
}

// describeDowntime lists the workloads that have no ready pod at some moment. Those that stay down come first, and bare pods last.
func describeDowntime(disrupted []*simulation.Workload, mode Mode) (down []report.Downtime) {
	for _, w := range disrupted {
		if !hasDowntime(w) {
			continue
		}
		downtime := report.Downtime{Namespace: w.Subject.Namespace, Workload: report.Workload{Kind: w.Subject.Kind, Name: w.Subject.Name}}
		switch {
		case w.BackAt == nil || w.Ready == 0:
		case w.DownWithout != "":
			downtime.UntilReturnOf = w.DownWithout
		case mode == Drain:
			downtime.Seconds = inSeconds(0)
		default:
			downtime.Seconds = inSeconds(*w.BackAt)
		}
		down = append(down, downtime)
	}
	slices.SortStableFunc(down, func(a, b report.Downtime) int {
		return cmp.Or(
			trueFirst(a.Workload.Kind != snapshot.KindPod, b.Workload.Kind != snapshot.KindPod),
			trueFirst(a.Seconds == nil, b.Seconds == nil),
		)
	})
	return down
}
