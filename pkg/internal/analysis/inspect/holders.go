package inspect

import (
	"cmp"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const holdersShown = 5

// Scene returns the node on which the last of the deaths happened and what it was short of.
// Without a death, that is the memory of the node in question, if there is one.
func Scene(list *report.DeathList, query TerminationQuery) (node string, shortage eviction.Resource) {
	if len(list.Items) == 0 {
		return query.Node, eviction.Memory
	}
	last := &list.Items[len(list.Items)-1]
	switch last.Resource {
	case "ephemeral-storage", "nodefs", "imagefs":
		return last.Node, eviction.Disk
	case "inodes":
		return last.Node, eviction.Inodes
	case "pids":
		return last.Node, eviction.PIDs
	}
	return last.Node, eviction.Memory
}

// AddHolders says who holds the node's resource now, exempt pods too, as the victim is often not the culprit.
func AddHolders(list *report.DeathList, views *nodeview.Views, name string) error {
	node, err := Node(Input{Views: views}, name, 0)
	if err != nil {
		return err
	}
	holders := slices.DeleteFunc(node.Queue, func(p report.Pod) bool { return p.UsageBytes == nil && p.UsageCount == nil })
	slices.SortStableFunc(holders, byUsage)
	list.HoldersNode = name
	list.Holders = holders[:min(len(holders), holdersShown)]
	addReported(list, node.Notes)
	if node.Resource == string(eviction.Memory) {
		addNextStep(list, views, name)
	}
	list.Command = cmp.Or(list.Command, nextLook(message.TargetOf(views.Snapshot()), node, holders))
	return nil
}

// HoldersUnknown says why there are no holders.
func HoldersUnknown(list *report.DeathList, cause error) {
	var gaps message.List
	gaps.Add(message.Caveat("holders-unknown", "who holds the memory now is unknown: "+cause.Error()))
	list.Notes = append(list.Notes, gaps.Report()...)
}

// nextLook is for a resource other than memory. It returns the command that shows the pod furthest over its request, or else the node.
func nextLook(aim message.Target, node *report.Node, holders []report.Pod) string {
	var suspect report.Pod
	if len(holders) > 0 {
		suspect = slices.MinFunc(holders, byOverage)
	}
	args := []string{"pod", message.SafeName(suspect.Metadata.Name), "-n", suspect.Metadata.Namespace}
	switch {
	case ptr.Deref(suspect.OverageBytes, 0) <= 0:
		args = []string{"nodes", message.SafeName(node.Metadata.Name)}
	case suspect.Exempt:
		return aim.ReadCommand(slices.Insert(args, 0, "describe")...)
	}
	return aim.HeadroomCommand(append(args, "--resource", node.Resource)...)
}
