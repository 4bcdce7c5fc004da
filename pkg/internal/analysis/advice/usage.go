package advice

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// usage is the most that any of a workload's pods, and each of their containers, was seen to use.
type usage struct {
	pod        int64
	containers map[string]int64
	// fromPeaks is true if the usage includes peaks from samples. usual is then the usual usage of a pod.
	fromPeaks bool
	usual     int64
}

func newUsage() usage { return usage{containers: map[string]int64{}} }

// record adds a measurement of one container or, if container is empty, of a whole pod.
func (u *usage) record(container string, bytes int64) {
	u.pod = max(u.pod, bytes)
	if container != "" {
		u.containers[container] = max(u.containers[container], bytes)
	}
}

func (u usage) of(container string) int64 {
	if container == "" {
		return u.pod
	}
	return u.containers[container]
}

func (u usage) sizing() report.Sizing {
	if u.fromPeaks {
		return report.PeakUsage
	}
	return report.OneSample
}

func (a *Advisor) sampleOf(pod *snapshot.Pod) *nodeview.Pod { return a.view(pod.Node).Pod(pod) }

// presentUsage returns the highest current usage among the pods.
func (a *Advisor) presentUsage(pods []*snapshot.Pod) usage {
	seen := newUsage()
	for _, pod := range pods {
		sample := a.sampleOf(pod)
		seen.record("", ptr.Deref(sample.Usage.WorkingSet, 0))
		for i := range pod.Containers {
			seen.record(pod.Containers[i].Name, sample.UsageOf(&pod.Containers[i]))
		}
	}
	return seen
}

// highestUsage combines the current usage with the usage at evictions and the peaks in the samples. It ignores values above today's limits,
// because they were measured before those limits were set.
func (a *Advisor) highestUsage(w *workload) usage {
	seen := a.presentUsage(w.running())
	if len(w.evictions)+len(w.peaks) == 0 {
		return seen
	}
	model := a.templatePod(w)
	outdated := map[snapshot.Ref]bool{}
	for _, peak := range w.peaks {
		outdated[peak.Ref] = outdated[peak.Ref] || exceedsLimit(model, peak.Container, peak.Bytes)
	}
	for _, peak := range w.peaks {
		if !outdated[peak.Ref] {
			seen.record(peak.Container, peak.Bytes)
			seen.fromPeaks, seen.usual = true, max(seen.usual, peak.Mean)
		}
	}
	for _, terminated := range w.evictions {
		container, bytes := terminated.OneContainer(), ptr.Deref(terminated.UsageBytes, 0)
		if !exceedsLimit(model, container, bytes) && (w.usage == nil || w.usage.Grower() == nil) {
			seen.record(container, bytes)
		}
	}
	return seen
}

func exceedsLimit(pod *snapshot.Pod, container string, bytes int64) bool {
	limit := eviction.LimitOn(pod, container)
	return limit > 0 && bytes > limit+eviction.Drift(eviction.Memory)
}

// mainContainer returns the largest ordinary container that the template has, or nil.
func (w *workload) mainContainer(model *snapshot.Pod, seen usage) *snapshot.Container {
	apps := slices.DeleteFunc(slices.Clone(model.Containers), func(c snapshot.Container) bool {
		return c.Role != snapshot.App || !w.owns(c.Name)
	})
	var main *snapshot.Container
	for i := range apps {
		if main == nil || seen.of(apps[i].Name) > seen.of(main.Name) {
			main = &apps[i]
		}
	}
	return main
}
