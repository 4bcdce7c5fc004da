package inspect

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Shortlist says whose pods are needed to give the first rows of Nodes, with the tally, notes and gate of them all.
type Shortlist struct {
	Query   NodeQuery
	Viewing nodeview.Options
	Rows    int
}

// Suits is false where the rows are groups, where their order rests on pods, and where some node is sure to need its own.
func (s Shortlist) Suits(nodes []*snapshot.Node) bool {
	if s.Query.GroupBy != "" || s.Query.SortBy == byRequests {
		return false
	}
	needsPods := func(node *snapshot.Node) bool { return !nodeview.MayStandAlone(eviction.RulesFor(node, "")) }
	return !slices.ContainsFunc(nodes, needsPods)
}

// Pick names the nodes that cannot be judged without their pods, and the first of the others.
// Wherever the former turn out to belong, the first rows are among these.
func (s Shortlist) Pick(snap *snapshot.Snapshot) []string {
	views := nodeview.All(snap, s.Viewing)
	answer, err := Nodes(Input{Views: views}, s.Query)
	if err != nil {
		return snap.NodeNames()
	}
	standsAlone := func(name string) bool { return views.Node(name).StandsAlone() }
	picked := slices.DeleteFunc(snap.NodeNames(), standsAlone)
	wanted := len(picked) + s.Rows
	for i := 0; i < len(answer.Report.Items) && len(picked) < wanted; i++ {
		if name := answer.Report.Items[i].Metadata.Name; standsAlone(name) {
			picked = append(picked, name)
		}
	}
	return picked
}
