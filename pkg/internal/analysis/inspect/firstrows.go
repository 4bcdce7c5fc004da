package inspect

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Shortlist finds the nodes whose pods must be listed for `nodes --top`. The pods of the other nodes do not affect the first rows, the
// tally, the notes or the CI check.
type Shortlist struct {
	Query   NodeQuery
	Viewing nodeview.Options
	Rows    int
}

// Applies reports whether a shortlist can be used. It cannot if the rows are groups, if the sort order depends on pods, or if some node's
// kubelet version always requires its pods.
func (s Shortlist) Applies(nodes []*snapshot.Node) bool {
	if s.Query.GroupBy != "" || s.Query.SortBy == byRequests {
		return false
	}
	needsPods := func(node *snapshot.Node) bool {
		return !nodeview.MayBeIndependentOfOtherPods(eviction.RulesFor(node, ""))
	}
	return !slices.ContainsFunc(nodes, needsPods)
}

// Pick returns the nodes whose state depends on their pods, plus the first Rows of the other nodes. The final first rows are always among
// these nodes.
func (s Shortlist) Pick(snap *snapshot.Snapshot) []string {
	views := nodeview.All(snap, s.Viewing)
	answer, err := Nodes(Input{Views: views}, s.Query)
	if err != nil {
		return snap.NodeNames()
	}
	standsAlone := func(name string) bool { return views.Node(name).IndependentOfOtherPods() }
	picked := slices.DeleteFunc(snap.NodeNames(), standsAlone)
	wanted := len(picked) + s.Rows
	for i := 0; i < len(answer.Report.Items) && len(picked) < wanted; i++ {
		if name := answer.Report.Items[i].Metadata.Name; standsAlone(name) {
			picked = append(picked, name)
		}
	}
	return picked
}
