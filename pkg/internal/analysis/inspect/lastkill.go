package inspect

import (
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/lookup"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// recentKill is how long a kill is worth a line in the answer about a living pod.
const recentKill = 24 * time.Hour

// LastRestart returns when a container of a pod last stopped and was to start again, if that was recent, or else zero.
func LastRestart(snap *snapshot.Snapshot, ref report.Ref) (last time.Time) {
	pod, err := lookup.Pod(snap, ref.Namespace, ref.Name)
	if err != nil {
		return last
	}
	for i := range pod.Containers {
		container := &pod.Containers[i]
		for _, exit := range container.Exits {
			failed := container.Restarts > 0 || exit.Code != 0
			if failed && exit.Time.After(last) && snap.TakenAt.Sub(exit.Time) <= recentKill {
				last = exit.Time
			}
		}
	}
	return last
}

// LastKill picks the latest recent kill of a living pod's container out of the pod's deaths, or returns nil.
func LastKill(deaths *report.DeathList) *report.Death {
	for i := range deaths.Items {
		death := &deaths.Items[i]
		recent := deaths.ObservedAt.Sub(death.Time) <= recentKill
		if recent && !death.Deleted && death.Cause != report.CauseUnknown {
			return death
		}
	}
	return nil
}
