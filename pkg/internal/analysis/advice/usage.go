package advice

import (
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// usage is the most that any of a workload's pods, and each of their containers, was seen to use.
type usage struct {
	pod        int64
	containers map[string]int64
	// fromPeaks is true if the usage includes peaks from Prometheus.
	fromPeaks bool
}

func newUsage() usage { return usage{containers: map[string]int64{}} }

// record adds a measurement of one container or, if container is empty, of a whole pod.
func (u *usage) record(container string, bytes int64) {
	u.pod = max(u.pod, bytes)
	if container != "" {
		u.containers[container] = max(u.containers[container], bytes)
	}
}

func (u *usage) of(container string) int64 {
	if container == "" {
		return u.pod
	}
	return u.containers[container]
}

func (u *usage) sizing() report.Sizing {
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

// highestUsage combines the current usage with the usage at evictions and the peaks from Prometheus. It ignores values above today's limits,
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
			seen.fromPeaks = true
		}
	}
	for _, terminated := range w.evictions {
		container, bytes := containerNamedIn(terminated), ptr.Deref(terminated.UsageBytes, 0)
		if !exceedsLimit(model, container, bytes) {
			seen.record(container, bytes)
		}
	}
	return seen
}

// containerNamedIn returns the container whose usage a termination reports, or "" if the usage is of several containers or of the pod.
func containerNamedIn(terminated *termination.Termination) string {
	if strings.Contains(terminated.Container, ",") {
		return ""
	}
	return terminated.Container
}

// limitOn returns the memory limit that applies to a container or, if container is empty, to the pod. It returns zero if there is none.
func limitOn(pod *snapshot.Pod, container string) int64 {
	if c := containerOf(pod, container); c != nil && c.InForce().Limits.Memory > 0 {
		return c.InForce().Limits.Memory
	}
	return eviction.PodLimit(pod)
}

func exceedsLimit(pod *snapshot.Pod, container string, bytes int64) bool {
	limit := limitOn(pod, container)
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
