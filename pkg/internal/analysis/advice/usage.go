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
	// fromPeaks is true when a store had its pods.
	fromPeaks bool
}

func newUsage() usage { return usage{containers: map[string]int64{}} }

// see takes in a figure of one container or, with no name, of a whole pod.
func (u *usage) see(container string, bytes int64) {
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

// presentUsage is that of the pods as they are now.
func (a *Advisor) presentUsage(pods []*snapshot.Pod) usage {
	seen := newUsage()
	for _, pod := range pods {
		sample := a.sampleOf(pod)
		seen.see("", ptr.Deref(sample.Usage.WorkingSet, 0))
		for i := range pod.Containers {
			seen.see(pod.Containers[i].Name, sample.UsageOf(&pod.Containers[i]))
		}
	}
	return seen
}

// wholeUsage adds the deaths and the peaks. It leaves out what today's limits would not allow, which is from before them.
func (a *Advisor) wholeUsage(w *workload) usage {
	seen := a.presentUsage(w.running())
	if len(w.evictions)+len(w.peaks) == 0 {
		return seen
	}
	model := a.modelOf(w)
	outdated := map[snapshot.Ref]bool{}
	for _, peak := range w.peaks {
		outdated[peak.Ref] = outdated[peak.Ref] || exceedsLimit(model, peak.Container, peak.Bytes)
	}
	for _, peak := range w.peaks {
		if !outdated[peak.Ref] {
			seen.see(peak.Container, peak.Bytes)
			seen.fromPeaks = true
		}
	}
	for _, death := range w.evictions {
		container, bytes := blamedIn(death), ptr.Deref(death.UsageBytes, 0)
		if !exceedsLimit(model, container, bytes) {
			seen.see(container, bytes)
		}
	}
	return seen
}

// blamedIn returns the one container whose usage a death gives, or "" if that is of several or of the pod.
func blamedIn(death *termination.Termination) string {
	if strings.Contains(death.Container, ",") {
		return ""
	}
	return death.Container
}

// limitOn returns the limit that holds a container or, with no name, the pod. It is zero if none does.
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
