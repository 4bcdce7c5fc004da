package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/postmortem"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const holdersShown = 5

// DeathQuery picks the deaths of `why`.
type DeathQuery struct {
	snapshot.PodQuery
	Node  string
	Since time.Duration
}

// Deaths lists deaths: in order for a node or a workload, and otherwise the latest first.
func Deaths(snap *snapshot.Snapshot, query DeathQuery) (*report.DeathList, error) {
	list := &report.DeathList{TypeMeta: report.Type("PodDeathList"), Items: []report.Death{}}
	known := false
	for _, d := range postmortem.Deaths(snap, query.Name) {
		pod := &snapshot.Pod{Namespace: d.Metadata.Namespace, Name: d.Metadata.Name, Labels: d.Metadata.Labels}
		if d.Workload != nil {
			pod.Owner = snapshot.Owner(*d.Workload)
		}
		if query.Matches(pod) && (query.Node == "" || query.Node == d.Node) {
			if known = true; query.Since == 0 || snap.TakenAt.Sub(d.Time) <= query.Since {
				list.Items = append(list.Items, d)
			}
		}
	}
	isWorkload := query.Workload != snapshot.Owner{}
	if query.Node == "" && !isWorkload {
		slices.Reverse(list.Items)
	}

	var n notes
	if failure := snap.Failure(snapshot.ReadEvents); failure != nil {
		n.add("events-unread", "", "pods that are already deleted cannot be seen, as events could not be listed: "+failure.Message)
	} else if snap.History == nil {
		n.add("events-unread", "", "pods that are already deleted cannot be seen, as the snapshot has no events")
	} else {
		list.EventsSince = snap.History.Since
	}
	if snap.Failure(snapshot.ReadNodeEvents) != nil && slices.ContainsFunc(list.Items, func(d report.Death) bool { return d.Cause == report.CauseOOMKilled }) {
		n.add("node-events-unread", "", "a node-wide OOM cannot be ruled out; that needs 'list events' in the default namespace")
	}
	if snap.Failure(snapshot.ReadPods) != nil {
		n.add("pods-forbidden", "", "the snapshot holds the pods of one namespace at most")
	}
	list.Context = report.Context{ObservedAt: snap.TakenAt, Notes: n.list()}

	switch {
	case known || slices.ContainsFunc(snap.Pods, query.Matches):
	case query.Name != "":
		return nil, fmt.Errorf("no event remembers it, and %w", podNotFound(snap, query.Namespace, query.Name))
	case isWorkload:
		return nil, workloadNotFound(snap, query.PodQuery)
	}
	return list, nil
}

// Shortage returns the resource that the last of the deaths was about, or memory.
func Shortage(list *report.DeathList) eviction.Resource {
	if len(list.Items) == 0 {
		return eviction.Memory
	}
	other := map[string]eviction.Resource{"ephemeral-storage": eviction.Disk, "inodes": eviction.Inodes, "pids": eviction.PIDs}
	return cmp.Or(other[list.Items[len(list.Items)-1].Resource], eviction.Memory)
}

// AddHolders says who holds the node's resource now, exempt pods too, as the victim is often not the culprit.
func AddHolders(list *report.DeathList, snap *snapshot.Snapshot, name string, options Options) error {
	node, err := Node(snap, name, options)
	if err != nil {
		return err
	}
	holders := slices.DeleteFunc(node.Queue, func(p report.Pod) bool { return p.UsageBytes == nil && p.UsageCount == nil })
	slices.SortStableFunc(holders, PodOrders()["usage"])
	list.HoldersNode, list.Holders, list.Notes = name, holders[:min(len(holders), holdersShown)], append(list.Notes, node.Notes...)

	flag := ""
	if node.Resource != string(eviction.Memory) {
		flag = " --resource " + node.Resource
	}
	list.Command = "kubectl headroom nodes " + name + flag
	if len(holders) == 0 {
		return nil
	}
	if suspect := slices.MinFunc(holders, PodOrders()["overage"]); orZero(suspect.OverageBytes) > 0 {
		list.Command = fmt.Sprintf("kubectl headroom pod %s -n %s%s", suspect.Metadata.Name, suspect.Metadata.Namespace, flag)
		if suspect.Exempt {
			list.Command = fmt.Sprintf("kubectl describe pod %s -n %s", suspect.Metadata.Name, suspect.Metadata.Namespace)
		}
	}
	return nil
}
