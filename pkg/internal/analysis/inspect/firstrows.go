package inspect

import (
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// RowPicker finds the first rows of `nodes` among the nodes that have been read so far.
type RowPicker struct {
	Query   NodeQuery
	Viewing nodeview.Options
}

// NeedsAllPods reports whether the order of the rows depends on their pods.
func (q NodeQuery) NeedsAllPods() bool { return q.SortBy == byRequests }

// First returns the nodes of the first rows.
func (p RowPicker) First(snap *snapshot.Snapshot, count int) (names []string) {
	rows := p.rowsOf(nodeview.Of(snap, p.Viewing))
	for i := range rows[:min(count, len(rows))] {
		names = append(names, rows[i].Metadata.Name)
	}
	return names
}

// NeedingPods returns the nodes whose place in the list is not settled, and the first of the other nodes. The final first rows are always
// among these. The pods of the remaining nodes affect neither the tally, nor the notes, nor a CI check.
func (p RowPicker) NeedingPods(snap *snapshot.Snapshot, count int) []string {
	views := nodeview.All(snap, p.Viewing)
	isSettled := func(name string) bool {
		// A pressure condition starts to count when the node's sample gets stale, which can happen during a long read.
		view := views.Node(name)
		return view.IndependentOfOtherPods() && !view.Node.HasPressure()
	}
	names := slices.DeleteFunc(snap.NodeNames(), isSettled)
	rows := p.rowsOf(views)
	for i := 0; i < len(rows) && count > 0; i++ {
		if !isSettled(rows[i].Metadata.Name) {
			continue
		}
		names = append(names, rows[i].Metadata.Name)
		// A terminal may show later rows in place of the unknown rows at the start, so those are not counted.
		if rows[i].State != report.Unknown || rows[i].NotApplicable != "" {
			count--
		}
	}
	return names
}

func (p RowPicker) rowsOf(views *nodeview.Views) []report.Node {
	answer, err := Nodes(Input{Views: views}, p.Query)
	if err != nil {
		return nil // The only error is that no node could be read.
	}
	return answer.Report.Items
}
