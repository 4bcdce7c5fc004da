package advice

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// diskCandidate proposes a limit on the emptyDir or the container whose files are growing. It returns nil for any other workload.
// The limit is as high as the node can hold, because a pod's files have no usual size that the tool could know.
func (a *Advisor) diskCandidate(w *workload) *candidate {
	usage := a.Usage.Of(w.subject, snapshot.DiskResource)
	if usage.Whole().Behaviour().Pattern != report.Growing || a.templatePod(w) == nil {
		return nil
	}
	g, model := a.growthOf(w, usage), a.templatePod(w)
	r := resize{volume: g.Part.Volume, resource: corev1.ResourceEphemeralStorage, used: g.pod.Top}
	if i := slices.IndexFunc(model.Volumes, func(v snapshot.Volume) bool { return v.Name == r.volume }); i >= 0 {
		r.from.limit = model.Volumes[i].SizeLimit
	} else if c := cmp.Or(model.Container(g.Part.Container), w.mainContainer(model, newUsage())); c != nil {
		r.volume, r.container, r.role = "", c.Name, c.Role
		r.from = requestAndLimitOf(snapshot.Requirements{Requests: c.Requests, Limits: c.Limits}, corev1.ResourceEphemeralStorage)
		// Without a request, the API server would request all of the limit, and the pod would be evicted last.
		r.to.request = cmp.Or(r.from.request, smallRequest)
	}

	reason, room := a.describeGrowth(w, g), a.spareDisk(w, g)
	r.to.limit = room.choose(units.MaxAmount, max(g.leastLimit(), r.to.request))
	switch {
	case room.node == "" || r.to.limit == 0 || r.volume == "" && r.container == "":
		return hold(w, reason)
	case r.from.limit > 0 && r.from.limit <= room.each(0):
		return hold(w, message.AdviceLimitProtects(w.subject, r.from.limit))
	}
	return &candidate{workload: w, options: []edit{{resizes: []resize{r}}}, reason: reason, sizing: report.PeakUsage}
}

// spareDisk returns the disk space that the node of a growing pod has for the workload's replicas.
func (a *Advisor) spareDisk(w *workload, g *measuredGrowth) spare {
	view := a.userViews.About(eviction.Disk).Node(g.pod.Node)
	disk := view.Focus()
	if disk.Room() == nil {
		return spare{}
	}
	// The kubelet measures a pod's files only every one or two minutes, so the pod passes its limit by that much growth.
	room := spare{node: g.pod.Node, bytes: *disk.Room(), warn: max(disk.Warn, g.pod.PerHour/30)}
	for i := range view.Pods {
		if pod := &view.Pods[i]; slices.Contains(w.pods, pod.Pod) {
			room.replicas++
			room.bytes += ptr.Deref(pod.Charge, 0)
		}
	}
	room.replicas = max(room.replicas, 1)
	return room
}

// ForDisk returns the recommendation for a pod that grows on its node's disk, or that probably fills the disk. Otherwise it returns nil.
// The pod may have been deleted, and owner may be nil.
func (a *Advisor) ForDisk(pod report.Ref, owner *report.Workload) *Recommendation {
	w := a.workloadOf(snapshot.Ref(pod), owner)
	if w == nil {
		return nil
	}
	if c := a.diskCandidate(w); c != nil {
		if c.isHeld() {
			return &Recommendation{Remedy: c.held}
		}
		return a.recommend(a.validate([]candidate{*c}, "").decisions[0], nil)
	}
	if running := a.snap.Pod(snapshot.Ref(pod)); running != nil && running.Active() {
		if causes := a.Causes.OnDiskNow(a.userViews.About(eviction.Disk).Node(running.Node)); causes != nil && causes[0].Ref() == pod {
			advice := &Recommendation{Remedy: message.AdviceNeedsObservation(w.subject), Evidence: message.AdviceFillsDisk(running.Node, causes[0].Evidence)}
			if a.Usage.Of(w.subject, snapshot.DiskResource) != nil {
				advice.Remedy = message.AdviceNeedsLongerObservation(w.subject)
			}
			return advice
		}
	}
	return nil
}
