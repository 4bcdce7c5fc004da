package inspect

import (
	"cmp"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// tally counts nodes that are sorted worst first.
func tally(nodes []*report.Node) report.Tally {
	t := report.Tally{Nodes: len(nodes)}
	for _, node := range nodes {
		if node.NotApplicable != "" {
			t.NotApplicable++
			continue
		}
		switch node.State {
		case report.Unknown:
			t.Unknown++
		case report.Evicting:
			t.Evicting++
		case report.Tight:
			t.Tight++
		case report.NoEviction:
			t.NoEviction++
		case report.OK:
			t.OK++
			if node.Trend != nil && node.Trend.Imminent {
				t.OKButImminent++
			}
		}
		t.Worst = cmp.Or(t.Worst, node.Metadata.Name)
		if node.KubeletError != "" {
			t.Silent++
		}
		if node.KubeletCause.OnTheWay() {
			t.NotReached++
		}
	}
	return t
}

// groups groups nodes by the value of a label. The nodes must be sorted worst first, and the groups are then in that order too.
func groups(nodes []*report.Node, label string) []report.Group {
	var values []string
	members := map[string][]*report.Node{}
	for _, node := range nodes {
		value := node.Metadata.Labels[label]
		if members[value] == nil {
			values = append(values, value)
		}
		members[value] = append(members[value], node)
	}
	all := make([]report.Group, len(values))
	for i, value := range values {
		all[i] = summarizeGroup(value, members[value])
	}
	return all
}

func summarizeGroup(value string, members []*report.Node) report.Group {
	group := report.Group{Value: value, State: members[0].State, Tally: tally(members)}
	for _, node := range members {
		if node.NotApplicable == "" && nodeview.Worse(node.State, group.State) {
			group.State = node.State
		}
		least := headroomOfNode(node)
		if least == nil || group.LeastHeadroom != nil && *least >= *group.LeastHeadroom {
			continue
		}
		group.LeastHeadroom, group.Basis = least, node.Basis
		gauge := node.Focus()
		if gauge.NoThreshold || *least < *cmp.Or(gauge.HeadroomLow, gauge.Headroom) {
			group.Basis = report.Estimated
		}
	}
	return group
}
