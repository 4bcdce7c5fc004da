package render

import (
	"fmt"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// nodesFooter explains the rows that are shown, counts all nodes by state, and gives the next step.
func (p *page) nodesFooter(list *report.NodeList, shown int) {
	const mostExplained = 2
	if list.Tally.Nodes == 0 {
		return
	}
	if len(list.Items) > 0 {
		p.blank()
	}
	if !list.Since.IsZero() {
		p.say(plain, historySummary(list))
		return
	}
	p.flow("", strings.SplitAfter(p.stateCounts(list.Tally), " "))
	if list.GroupBy == "" {
		explained := 0
		for i := range list.Items[:shown] {
			if text := explainRow(list, &list.Items[i]); text != "" && explained < mostExplained {
				p.sayIndented("", "  ", plain, list.Items[i].Metadata.Name+": "+text)
				explained++
			}
		}
		p.sayIndented("", "  ", faint, onlyIf(shown > 0 && list.Items[0].Growth == nil, explainSignals(list.Items[:shown])))
	}
	p.next(list.Next)
}

// explainRow returns "" for a node that needs no explanation.
func explainRow(list *report.NodeList, n *report.Node) string {
	if growth := n.Growth; growth != nil {
		return onlyIf(len(growth.Evicted) > 0 || growth.GrowerGoes || growth.Exhausted, describeGrowth(n))
	}
	// The notes say why a node is unknown.
	isWorthExplaining := needsAttention(n) && (n.State != report.Unknown || list.Notes == nil)
	return sentences(onlyIf(isWorthExplaining, stateReason(n)), n.Forecast)
}

// stateCounts counts the nodes by state.
func (p *page) stateCounts(t report.Tally) string {
	var counts []string
	add := func(count int, t tint, state string) {
		if count > 0 {
			counts = append(counts, p.paint(t, fmt.Sprintf("%d %s", count, state)))
		}
	}
	for i, count := range []int{t.Unknown, t.Evicting, t.Tight, t.NoEviction, t.OK - t.OKButImminent} {
		state := report.States()[i]
		add(count, stateTint(state), string(state))
		if state == report.Evicting {
			add(t.OKButImminent, red, "about to evict")
		}
	}
	add(t.NotApplicable, plain, "n/a")
	line := units.Count(t.Nodes, "node") + ": " + strings.Join(counts, ", ") + "."
	if silent := t.Silent - t.NotReached; silent > 0 {
		line += " " + p.paint(magenta, units.Count(silent, "kubelet")+" did not answer.")
	}
	if t.NotReached > 0 {
		line += " " + p.paint(magenta, units.Count(t.NotReached, "kubelet")+" could not be reached.")
	}
	return line
}
