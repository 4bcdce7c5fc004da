package advice

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/trend"
)

const (
	// longestStartUp is how long a workload that has never levelled off may still be starting.
	longestStartUp = 30 * time.Minute
	// mostCurves bounds the workloads whose curves are read. The others get no limit.
	mostCurves = 24
)

// growth is the evidence that a container has stayed above every healthy peak of its workload.
// Nothing else justifies a new or lower limit, or the deletion of a pod.
type growth struct {
	container string
	// healthyPeak is zero if the container has only ever grown.
	healthyPeak int64
	top         int64
	// ongoing is true if the pod that grew is still above the healthy peak.
	ongoing bool
}

// leastLimit leaves a margin over the healthy peak, because the true peak usually falls between two samples.
func (g *growth) leastLimit() int64 { return eviction.SuggestRequest(g.healthyPeak) }

// ProbableCauses returns the workloads whose curves are needed to tell growth from a healthy peak, most urgent first.
func (a *Advisor) ProbableCauses() (subjects []snapshot.Subject) {
	var calm []snapshot.Subject
	for _, w := range a.inScope(Scope{}) {
		switch {
		case w.blame == nil:
		case a.isTight(w.blame.node):
			subjects = append(subjects, w.subject)
		default:
			calm = append(calm, w.subject)
		}
	}
	subjects = append(subjects, calm...)
	return subjects[:min(len(subjects), mostCurves)]
}

// measureGrowth sets the curves of each probable cause against the healthy peaks of its workload.
func (a *Advisor) measureGrowth() {
	for subject, curves := range a.history.Curves {
		w := a.workloads[subject]
		if w == nil || w.blame == nil || a.modelOf(w) == nil {
			continue
		}
		// The query picks pods by the start of their names, which other workloads can share.
		curves = slices.DeleteFunc(slices.Clone(curves), func(curve snapshot.ContainerCurve) bool {
			owner := a.workloadOf(curve.Ref, nil)
			return owner != nil && owner != w
		})
		w.healthyPeaks = map[string]int64{}
		firstSeen := a.snap.TakenAt
		for _, curve := range curves {
			w.healthyPeaks[curve.Container] = max(w.healthyPeaks[curve.Container], a.runOf(w, curve).HealthyPeak())
			if len(curve.Samples) > 0 && curve.Samples[0].Time.Before(firstSeen) {
				firstSeen = curve.Samples[0].Time
			}
		}
		for _, curve := range curves {
			found := a.growthIn(w, curve, firstSeen)
			if found != nil && (w.growth == nil || found.top-found.healthyPeak > w.growth.top-w.growth.healthyPeak) {
				w.growth = found
			}
		}
	}
}

// growthIn returns nil unless the curve is that of the probable cause's own pod, and shows growth.
func (a *Advisor) growthIn(w *workload, curve snapshot.ContainerCurve, firstSeen time.Time) *growth {
	c := containerOf(a.modelOf(w), curve.Container)
	if curve.Ref != snapshot.Ref(w.blame.culprit.Ref()) || c == nil || c.Role == snapshot.Init {
		return nil
	}
	run := a.runOf(w, curve)
	healthy := w.healthyPeaks[c.Name]
	above := trend.Above(run.Samples, healthy)
	if above == nil {
		return nil
	}
	last := above[len(above)-1]
	if healthy == 0 && last.Time.Sub(firstSeen) < longestStartUp {
		return nil
	}
	found := &growth{container: c.Name, healthyPeak: healthy, ongoing: !run.Ended && last == run.Samples[len(run.Samples)-1]}
	for _, sample := range above {
		found.top = max(found.top, sample.Bytes)
	}
	return found
}

// runOf adds what the cluster knows to a curve: the container's usage now, and when it was killed.
func (a *Advisor) runOf(w *workload, curve snapshot.ContainerCurve) trend.Run {
	policy := a.modelOf(w).RestartPolicy
	run := trend.Run{
		Samples: curve.Samples,
		Finite:  policy == corev1.RestartPolicyNever || policy == corev1.RestartPolicyOnFailure,
		Ended:   true,
	}
	if pod := a.snap.Pod(curve.Ref); pod != nil && pod.Active() && !pod.Terminating() {
		run.Ended = false
		if used := a.useOf(pod, curve.Container); used > 0 {
			run.Samples = append(slices.Clip(curve.Samples), snapshot.Sample{Time: a.snap.TakenAt, Bytes: used})
		}
	}
	for _, death := range slices.Concat(w.evictions, w.kills) {
		if snapshot.Ref(death.Metadata.Ref()) == curve.Ref {
			run.Kills = append(run.Kills, death.Earliest())
		}
	}
	slices.SortFunc(run.Kills, time.Time.Compare)
	return run
}

// highestPeak returns the most that Prometheus saw a container use, healthy or not, or zero.
func (w *workload) highestPeak(container string) (most int64) {
	for _, peak := range w.peaks {
		if peak.Container == container {
			most = max(most, peak.Bytes)
		}
	}
	return most
}
