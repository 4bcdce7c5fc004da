package inspect

import (
	"cmp"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/termination"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// ErrNotUnderstood is returned for a text in which nothing is of a form that we know.
var ErrNotUnderstood = errors.New("no death is in that text; paste the Message line of the pod, or any mix of " +
	"'kubectl describe pod', the pod as YAML or JSON, lines of 'kubectl get events' or 'get pods', " +
	"the kubelet's log, and 'dmesg' or 'journalctl -k'")

// PastedTerminations lists the deaths in a text, which has been read as a snapshot.
func PastedTerminations(snap *snapshot.Snapshot) (*report.DeathList, error) {
	list := &report.DeathList{TypeMeta: report.Type("PodDeathList"), Pasted: true, Items: []report.Death{}}
	list.Items = append(list.Items, termination.Explain(snap)...)
	if len(list.Items) > 0 {
		return list, nil
	}
	if i := slices.IndexFunc(snap.Pods, isPending); i >= 0 {
		pointToFit(list, snap, snap.Pods[i])
		return list, nil
	}
	showsPods := slices.ContainsFunc(snap.Pods, func(pod *snapshot.Pod) bool { return pod.Name != "" })
	showsEvents := slices.ContainsFunc(snap.History.Events, func(event snapshot.Event) bool { return event.Reason != "" })
	if !showsPods && !showsEvents {
		return nil, ErrNotUnderstood
	}
	return list, nil
}

func isPending(pod *snapshot.Pod) bool {
	return pod.Node == "" && pod.Phase == corev1.PodPending && !pod.Terminating()
}

// pointToFit answers a question about a pod that has not died, but waits for a node.
func pointToFit(list *report.DeathList, snap *snapshot.Snapshot, pod *snapshot.Pod) {
	args := []string{"fit", cmp.Or(message.SafeName(pod.Name), "POD")}
	if pod.Namespace != "" {
		args = append(args, "-n", pod.Namespace)
	}
	list.Pending = true
	list.Command = message.TargetOf(snap).HeadroomCommand(args...)
}
