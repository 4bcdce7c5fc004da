package advice

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/growth"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const (
	// Growth that begins within firstMinutes of a workload's start may be normal start-up, until longestStartUp has passed.
	firstMinutes, longestStartUp = 5 * time.Minute, 30 * time.Minute
	// maxCurves is the most workloads whose usage curves are read. Other workloads get no limit.
	maxCurves = 24
)

// measuredGrowth is the evidence that a container has stayed above every healthy peak of its workload.
// Nothing else justifies a new or lower limit, or the deletion of a pod.
type measuredGrowth struct {
	container string
	// healthyPeak is zero if the container has only ever grown.
	healthyPeak int64
	top         int64
	// pod is the replica that grew, and node is where it ran.
	pod  snapshot.Ref
	node string
	// ongoing is true if the usage of that pod is still rising.
	ongoing bool
}

// leastLimit leaves a margin over the healthy peak, because the true peak usually falls between two samples.
func (g *measuredGrowth) leastLimit() int64 { return eviction.SuggestRequest(g.healthyPeak) }

// WorkloadsNeedingCurves returns the workloads whose curves are needed to tell growth from a healthy peak: the probable causes, and
// then the others that are over their request on a node that is tight or has evicted, largest overage first.
func (a *Advisor) WorkloadsNeedingCurves() (subjects []snapshot.Subject) {
	overages := map[snapshot.Subject]int64{}
	for _, w := range a.inScope(Scope{}) {
		for _, pod := range w.running() {
			if a.isTight(pod.Node) || len(a.evictions[pod.Node]) > 0 {
				overages[w.subject] = max(overages[w.subject], a.sampleOf(pod).Candidate.Overage())
			}
		}
		for _, terminated := range w.evictions {
			overages[w.subject] = max(overages[w.subject], ptr.Deref(terminated.UsageBytes, 0)-ptr.Deref(terminated.RequestBytes, 0), 1)
		}
		if w.cause != nil {
			overages[w.subject] += units.MaxAmount
		}
		if overages[w.subject] > 0 {
			subjects = append(subjects, w.subject)
		}
	}
	slices.SortStableFunc(subjects, func(x, y snapshot.Subject) int { return cmp.Compare(overages[y], overages[x]) })
	return subjects[:min(len(subjects), maxCurves)]
}

// measureGrowth compares the usage curves of each suspect with the healthy peaks of its workload. Measured growth outweighs all other
// evidence: a pod that only reached its usual peak next to a growing pod is not the cause.
func (a *Advisor) measureGrowth() {
	explained := map[string]bool{}
	for subject, curves := range a.history.Curves {
		w := a.workloads[subject]
		if w == nil || a.templatePod(w) == nil {
			continue
		}
		for _, found := range a.growthOf(w, curves) {
			explained[found.node] = true
			if w.growth == nil || a.compareUrgency(found, w.growth) > 0 {
				w.growth = found
			}
		}
		if w.growth != nil {
			w.cause = &causeEvidence{node: w.growth.node, probableCause: w.growth.describe()}
		}
	}
	for subject := range a.history.Curves {
		if w := a.workloads[subject]; w != nil && w.mayBeALeak() && explained[w.cause.node] && a.isAtHealthyLevel(w) {
			w.cause = nil
		}
	}
}

// compareUrgency ranks growth that continues on a tight node highest. Otherwise the larger growth ranks higher.
func (a *Advisor) compareUrgency(x, y *measuredGrowth) int {
	urgency := func(g *measuredGrowth) int64 {
		if g.ongoing && a.isTight(g.node) {
			return units.MaxAmount + g.top - g.healthyPeak
		}
		return g.top - g.healthyPeak
	}
	return cmp.Compare(urgency(x), urgency(y))
}

// growthOf records a workload's healthy peaks, and returns the growth of each container that has stayed above them.
func (a *Advisor) growthOf(w *workload, curves []snapshot.ContainerCurve) (all []*measuredGrowth) {
	w.healthyPeaks = map[string]int64{}
	firstSeen := a.snap.TakenAt
	var own []snapshot.ContainerCurve
	for _, curve := range curves {
		// The query matches pods by name prefix. A pod whose owner is unknown may belong to this workload, so its peak counts as a healthy
		// peak, but its growth does not count as evidence.
		owner := a.workloadOf(curve.Ref, nil)
		if owner == w || owner == nil {
			w.healthyPeaks[curve.Container] = max(w.healthyPeaks[curve.Container], a.runOf(w, curve).HealthyPeak())
		}
		if owner == w && len(curve.Samples) > 0 {
			own = append(own, curve)
			firstSeen = slices.MinFunc([]time.Time{firstSeen, curve.Samples[0].Time}, time.Time.Compare)
		}
	}
	for _, curve := range own {
		if found := a.growthIn(w, curve, firstSeen); found != nil {
			all = append(all, found)
		}
	}
	return all
}

// growthIn returns the growth in a curve if it went past the container's request and helped to fill a node. Otherwise it returns nil.
func (a *Advisor) growthIn(w *workload, curve snapshot.ContainerCurve, firstSeen time.Time) *measuredGrowth {
	c := containerOf(a.templatePod(w), curve.Container)
	run := a.runOf(w, curve)
	healthy := w.healthyPeaks[curve.Container]
	above := growth.Above(run.Samples, healthy)
	if c == nil || c.Role == snapshot.Init || above == nil {
		return nil
	}
	last := above[len(above)-1]
	found := &measuredGrowth{
		container:   c.Name,
		healthyPeak: healthy,
		top:         slices.MaxFunc(above, func(x, y snapshot.Sample) int { return cmp.Compare(x.Bytes, y.Bytes) }).Bytes,
		pod:         curve.Ref,
		node:        a.nodeFilledBy(w, curve.Ref, snapshot.Interval{From: above[0].Time, To: last.Time}),
		ongoing:     !run.Ended && last == run.Samples[len(run.Samples)-1] && growth.IsRising(run.Samples),
	}
	mayBeStarting := above[0].Time.Sub(firstSeen) < firstMinutes && last.Time.Sub(firstSeen) < longestStartUp
	if mayBeStarting || found.node == "" || found.top <= c.Requests.Memory {
		return nil
	}
	return found
}

// nodeFilledBy returns a pod's node if the node evicted or was tight while the pod grew. Otherwise it returns "".
func (a *Advisor) nodeFilledBy(w *workload, ref snapshot.Ref, grew snapshot.Interval) string {
	if w.cause != nil && snapshot.Ref(w.cause.probableCause.Ref()) == ref {
		return w.cause.node
	}
	if i := slices.IndexFunc(w.evictions, func(terminated *termination.Termination) bool { return snapshot.Ref(terminated.Metadata.Ref()) == ref }); i >= 0 {
		return w.evictions[i].Node
	}
	pod := a.snap.Pod(ref)
	if pod == nil || pod.Node == "" {
		return ""
	}
	meanwhile := func(at time.Time) bool { return grew.Near(at, incidentWindow) }
	if a.isTight(pod.Node) && meanwhile(a.snap.TakenAt) || slices.ContainsFunc(a.logOf(pod.Node).times, meanwhile) {
		return pod.Node
	}
	return ""
}

func (g *measuredGrowth) describe() termination.ProbableCause {
	evidence := message.AdviceGrew(g.pod.Name, g.container, g.top)
	if g.healthyPeak > 0 {
		evidence = message.AdviceGrewPastPeak(g.pod.Name, g.container, g.top, g.healthyPeak)
	}
	return termination.ProbableCause{Kind: report.PodCulprit, Namespace: g.pod.Namespace, Name: g.pod.Name, Evidence: evidence}
}

// runOf adds what the cluster knows to a curve: the container's usage now, and when it was killed.
func (a *Advisor) runOf(w *workload, curve snapshot.ContainerCurve) growth.Run {
	policy := a.templatePod(w).RestartPolicy
	run := growth.Run{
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
	for _, terminated := range slices.Concat(w.evictions, w.kills) {
		if snapshot.Ref(terminated.Metadata.Ref()) == curve.Ref {
			run.Kills = append(run.Kills, terminated.Earliest())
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
