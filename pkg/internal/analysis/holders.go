package analysis

import (
	"fmt"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/notes"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const holdersShown = 5

// Scene returns the node on which the last of the deaths happened and what it was short of.
// Without a death, that is the memory of the node in question, if there is one.
func Scene(list *report.DeathList, query DeathQuery) (node string, shortage eviction.Resource) {
	if len(list.Items) == 0 {
		return query.Node, eviction.Memory
	}
	last := &list.Items[len(list.Items)-1]
	switch last.Resource {
	case "ephemeral-storage":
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
	list.Notes = append(list.Notes, node.Notes...)
	list.Command = nextLook(node, holders)
	return nil
}

// HoldersUnknown says why there are no holders.
func HoldersUnknown(list *report.DeathList, cause error) {
	var gaps notes.List
	gaps.Add(notes.Caveat("holders-unknown", "who holds the memory now is unknown: "+cause.Error()))
	list.Notes = append(list.Notes, gaps.Report()...)
}

// nextLook returns the command that shows the pod furthest over its request, or else the node.
func nextLook(node *report.Node, holders []report.Pod) string {
	flag := ""
	if node.Resource != string(eviction.Memory) {
		flag = " --resource " + node.Resource
	}
	var suspect report.Pod
	if len(holders) > 0 {
		suspect = slices.MinFunc(holders, byOverage)
	}
	switch {
	case ptr.Deref(suspect.OverageBytes, 0) <= 0:
		return "kubectl headroom nodes " + node.Metadata.Name + flag
	case suspect.Exempt:
		return fmt.Sprintf("kubectl describe pod %s -n %s", suspect.Metadata.Name, suspect.Metadata.Namespace)
	}
	return fmt.Sprintf("kubectl headroom pod %s -n %s%s", suspect.Metadata.Name, suspect.Metadata.Namespace, flag)
}
