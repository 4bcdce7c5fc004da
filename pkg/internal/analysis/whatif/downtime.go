package whatif

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/simulation"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// touchedWorkloads returns those that lose a pod, in the order of the story. A static pod is no workload.
func touchedWorkloads(story *simulation.Result) (touched []*simulation.Workload) {
	static := sets.New[*simulation.Workload]()
	for _, p := range story.Pods {
		if p.Spec.Static {
			static.Insert(p.Workload)
		}
	}
	for _, w := range story.Workloads {
		if w.Disrupted && !static.Has(w) {
			touched = append(touched, w)
		}
	}
	return touched
}

func describeWorkloads(touched []*simulation.Workload) []report.TouchedWorkload {
	described := []report.TouchedWorkload{}
	for _, w := range touched {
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

// describeDowntime lists the workloads that have no ready pod at some moment, first those that stay down, and bare pods last.
func describeDowntime(touched []*simulation.Workload, mode Mode) (down []report.Downtime) {
	for _, w := range touched {
		if !goesDown(w) || w.Subject.Kind == snapshot.KindDaemonSet {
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
