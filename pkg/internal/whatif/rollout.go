package whatif

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/manifest"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/notes"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/scheduling"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// newHash stands for the pod-template-hash of a Deployment's next ReplicaSet.
const newHash = "new"

// rollout replaces a workload's running pods, if it has any, with new ones.
type rollout struct {
	*fitter
	// old are the pods still to be replaced, newest first.
	old []*scheduling.Pod
	// placed and waiting count the new pods.
	placed, waiting              int
	replicas, surge, unavailable int
}

func (f *fitter) roll(w *manifest.Workload) error {
	template, refusal, err := scheduling.Admit(templateOf(w), &f.policies)
	if err != nil {
		return err
	}
	r := &rollout{fitter: f, replicas: 1}
	query := snapshot.PodQuery{Workload: snapshot.Owner{Kind: w.Kind, Name: w.Name}}
	if template.Owner = query.Workload; w.Kind == "Pod" {
		query, template.Owner = snapshot.PodQuery{Name: w.Name}, snapshot.Owner{}
	} else if w.Kind == "Deployment" {
		template.Owner = snapshot.Owner{Kind: "ReplicaSet", Name: w.Name + "-" + newHash}
	}
	for _, p := range f.cluster.PodsOf(w.Namespace) {
		if query.Matches(p.Pod) && !p.Terminating() && !f.cluster.Removed(p) {
			r.old = append(r.old, p)
		}
	}
	slices.SortStableFunc(r.old, func(a, b *scheduling.Pod) int { return b.Created.Compare(a.Created) })
	if w.Replicas != nil {
		r.replicas = int(*w.Replicas)
	} else if len(r.old) > 0 {
		r.replicas = len(r.old)
	}
	about := w.Kind + " " + w.Name
	switch {
	case len(r.old) > 0 && (w.Kind == "Pod" || w.Kind == "Job"):
		f.notes.Add(notes.Remark("exists: "+about, about+" exists and cannot be changed in place, so it is taken to be deleted first"))
	case len(r.old) > 0:
		f.notes.Add(notes.Remark("rollout: "+about, about+" already runs, so this is a rollout of a changed template: old pods leave as new ones come"))
	}
	if w.Held != "" {
		f.notes.Add(notes.Remark("held: "+about, about+" has "+w.Held+"; this is what follows once its pods are let through"))
	}

	pods := r.podsOf(w, template)
	r.surge, _ = intstr.GetScaledValueFromIntOrPercent(&w.Surge, r.replicas, true) // The manifest package has checked both.
	r.unavailable, _ = intstr.GetScaledValueFromIntOrPercent(&w.Unavailable, r.replicas, false)
	if r.surge == 0 {
		r.unavailable = max(r.unavailable, 1) // deployment/util.ResolveFenceposts
	}
	for w.Recreate && len(r.old) > 0 {
		r.retire(0)
	}
	for _, pod := range pods {
		if refusal != "" {
			f.newItem(pod).Refused = refusal
		} else {
			r.step(w, pod)
		}
	}
	// What is left over when every new pod has its place is a scale-down.
	for r.placed == len(pods) && len(r.old) > 0 {
		r.retire(0)
	}
	return nil
}

func templateOf(w *manifest.Workload) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: w.Template.ObjectMeta, Spec: w.Template.Spec}
	pod.Namespace, pod.Name = w.Namespace, w.Name
	switch w.Kind {
	case "Deployment":
		pod.Labels = labels.Merge(pod.Labels, labels.Set{appsv1.DefaultDeploymentUniqueLabelKey: newHash})
	case "DaemonSet": // daemon/util.AddOrUpdateDaemonPodTolerations
		tolerate := func(effect corev1.TaintEffect, keys ...string) {
			for _, key := range keys {
				pod.Spec.Tolerations = append(slices.Clip(pod.Spec.Tolerations), corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: effect})
			}
		}
		tolerate(corev1.TaintEffectNoExecute, corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable)
		tolerate(corev1.TaintEffectNoSchedule, corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable)
	}
	return pod
}

// podsOf makes the workload's new pods, under the names that they get or else numbered.
func (r *rollout) podsOf(w *manifest.Workload, template *snapshot.Pod) []*scheduling.Pod {
	var pods []*scheduling.Pod
	if w.Kind == "DaemonSet" {
		for _, node := range r.cluster.DaemonNodes(scheduling.NewPod(template)) {
			pod := scheduling.PinnedTo(*template, node)
			pod.Name, pods = w.Name+"-"+node, append(pods, scheduling.NewPod(pod))
		}
		r.replicas = len(pods)
		return pods
	}
	for i := range r.replicas {
		pod := *template
		if w.Kind == "StatefulSet" {
			pod.Name, pod.Volumes = fmt.Sprintf("%s-%d", w.Name, i), slices.Clone(pod.Volumes)
			for _, claim := range w.Claims {
				pod.Volumes = append(pod.Volumes, snapshot.Volume{Name: claim, Claim: claim + "-" + pod.Name})
			}
		} else if r.replicas > 1 {
			pod.Name = fmt.Sprintf("%s-%d", w.Name, i+1)
		}
		pods = append(pods, scheduling.NewPod(&pod))
	}
	return pods
}

func (r *rollout) retire(i int) string {
	old := r.old[i]
	r.old = slices.Delete(r.old, i, i+1)
	r.growth[old.Node] -= r.weight(old)
	r.cluster.Remove(old)
	r.ledger.Release(old)
	return old.Name
}

// step brings in one new pod. Old pods leave only when they must: to keep within the surge, or,
// as far as maxUnavailable allows, because the new pod has no room.
func (r *rollout) step(w *manifest.Workload, pod *scheduling.Pod) {
	kind := w.Kind
	var replaces string
	mayRetire := func() bool { return len(r.old) > 0 && len(r.old)+r.placed > r.replicas-r.unavailable }
	// A StatefulSet or DaemonSet pod takes the place of one particular predecessor.
	own := slices.IndexFunc(r.old, func(old *scheduling.Pod) bool {
		return kind == "StatefulSet" && old.Name == pod.Name || kind == "DaemonSet" && pod.Name == pod.Owner.Name+"-"+old.Node
	})
	paired := kind == "StatefulSet" || kind == "DaemonSet"
	const stalls = "the rollout stalls on the pods before it"
	if own >= 0 && r.waiting >= max(r.unavailable, r.surge) || kind == "StatefulSet" && !w.Parallel && r.waiting > 0 {
		r.newItem(pod).Refused = stalls
		return
	}
	if own >= 0 && r.surge == 0 {
		replaces, own = r.retire(own), -1
	}
	for !paired && len(r.old)+r.placed+r.waiting >= r.replicas+r.surge {
		if !mayRetire() {
			r.newItem(pod).Refused = stalls
			return
		}
		replaces = r.retire(0)
	}
	for {
		refusal, d := r.ledger.Charge(pod), r.cluster.Schedule(pod)
		if (refusal != "" || d.Node == nil) && !paired && mayRetire() {
			if refusal == "" {
				r.ledger.Release(pod)
			}
			replaces = r.retire(0)
			continue
		}
		var item *report.Fit
		if refusal != "" {
			item = r.newItem(pod)
		} else {
			item = r.record(pod, d)
		}
		if item.Verdict == report.Pending {
			r.waiting++
		} else if r.placed++; own >= 0 {
			replaces = r.retire(own)
		}
		item.Refused, item.Replaces = refusal, replaces
		return
	}
}
