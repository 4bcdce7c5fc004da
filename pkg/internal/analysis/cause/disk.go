package cause

import (
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/growth"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// A pod is suspected of filling a disk only if its overage is at least this fraction of the disk. Images and logs of the node fill it too.
const diskDivisor = 10

// ofDiskEviction explains an eviction for disk space.
func (f *Finder) ofDiskEviction(t *termination.Termination) termination.Explanation {
	view := f.views.About(eviction.Disk).Node(t.Node)
	disk := view.Focus()
	if !disk.Known() {
		return termination.Explanation{}
	}
	shortage := growth.Shortage{Node: t.Node, Resource: snapshot.DiskResource, Time: t.DecidedAt(), Capacity: disk.Capacity}
	if found := FromSamples(f.history, f.views.Snapshot(), shortage); len(found.Culprits) > 0 {
		return found
	}

	// The kubelet's message leaves out volumes, so the best measure of the evicted pod is the space that has become free.
	used := ptr.Deref(t.UsageBytes, 0)
	evidence := message.LargestDiskUser(used)
	if freed := *disk.Left - ptr.Deref(t.AvailableBytes, *disk.Left); freed > used && f.mayHaveEmptyDir(t) {
		used, evidence = freed, message.FreedDisk(freed)
	}
	running := largestOnDisk(view, t.DecidedAt())
	switch least := disk.Capacity / diskDivisor; {
	case running != nil && running.Candidate.Overage() > max(used, least):
		return termination.Explanation{Culprits: describeDiskUser(running)}
	case used < least || t.Metadata.Name == "":
		return termination.Explanation{}
	}
	return termination.Explanation{Culprits: []termination.ProbableCause{{
		Kind: report.PodCulprit, Namespace: t.Metadata.Namespace, Name: t.Metadata.Name, Workload: t.Workload,
		Weak: true, Evidence: evidence, Basis: report.Estimated,
	}}}
}

// AwaitsDiskSample reports whether a pod was evicted so recently that the node's disk may not show the space that has become free.
func (f *Finder) AwaitsDiskSample(t *termination.Termination) bool {
	// The kubelet must stop the pod, delete its volumes, and measure the disk again.
	const delay = 45 * time.Second
	snap, disk := f.views.Snapshot(), f.views.About(eviction.Disk).Node(t.Node).Focus()
	isRecent := !snap.Access.Replay && !snap.IsPast() && snap.TakenAt.Sub(t.Time) < delay
	return isRecent && disk.TightOrEvicting() && f.mayHaveEmptyDir(t)
}

// mayHaveEmptyDir returns false only if the evicted pod is known to have had no emptyDir on disk.
func (f *Finder) mayHaveEmptyDir(t *termination.Termination) bool {
	pod := f.views.Snapshot().Pod(t.Pod())
	return pod == nil || slices.ContainsFunc(pod.Volumes, func(v snapshot.Volume) bool { return v.Source == snapshot.EmptyDir && v.OnDisk() })
}

// OnDiskNow returns the pod that probably fills a node's disk, or nil. That is the pod with the largest overage, if that is a large
// part of the disk, and if samples do not show the pod to be steady.
func (f *Finder) OnDiskNow(view *nodeview.View) []termination.ProbableCause {
	pod, disk := largestOnDisk(view, f.views.Snapshot().TakenAt), view.Focus()
	if pod == nil || !disk.Known() || pod.Candidate.Overage() < disk.Capacity/diskDivisor {
		return nil
	}
	pattern := f.history.Of(pod.Pod.Subject(), snapshot.DiskResource).Whole().Behaviour().Pattern
	if pattern == report.Steady || pattern == report.Cyclic {
		return nil
	}
	return describeDiskUser(pod)
}

// largestOnDisk returns the pod with the largest overage among those that existed at a given time, or nil.
func largestOnDisk(view *nodeview.View, at time.Time) (largest *nodeview.Pod) {
	for i := range view.Pods {
		pod := &view.Pods[i]
		if pod.Charge != nil && !pod.Pod.Created.After(at) && (largest == nil || pod.Candidate.Overage() > largest.Candidate.Overage()) {
			largest = pod
		}
	}
	return largest
}

func describeDiskUser(pod *nodeview.Pod) []termination.ProbableCause {
	return []termination.ProbableCause{{
		Kind: report.PodCulprit, Namespace: pod.Pod.Namespace, Name: pod.Pod.Name, Workload: (*report.Workload)(pod.Pod.Controller()),
		Weak: true, Evidence: message.LargestDiskUser(*pod.Charge), UsageBytes: pod.Charge, Basis: pod.Usage.Basis,
	}}
}
