package render

import (
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

func needsAttention(n *report.Node) bool { return n.State != report.OK && n.NotApplicable == "" }

func headroomTint(n *report.Node) tint { return stateTint(n.Focus().State) }

func nodeTint(n *report.Node) tint {
	switch {
	case n.NotApplicable != "", n.Gone:
		return faint
	case evictsSoon(n):
		return red
	case n.KubeletError != "":
		return magenta
	}
	return stateTint(n.State)
}

func evictsSoon(n *report.Node) bool {
	return n.Trend != nil && n.Trend.Imminent && n.State != report.Evicting
}

// StateOf returns a node's state and conditions, as a table shows them.
func StateOf(n *report.Node) string { return strings.Join(stateAndConditions(n), ",") }

// stateAndConditions returns the node's state and then its other problems, as kubectl adds SchedulingDisabled to Ready.
func stateAndConditions(n *report.Node) []string {
	if n.NotApplicable != "" {
		return []string{"n/a", n.NotApplicable}
	}
	if n.Gone {
		return []string{"gone"}
	}
	conditions := []string{string(n.State)}
	if others := otherShortages(n); len(others) > 0 && isMemory(n.Resource) {
		var names []string
		if n.Focus().Short() {
			names = []string{n.Resource}
		}
		for _, g := range others {
			names = append(names, g.Name)
		}
		conditions[0] += "(" + strings.Join(names, "+") + ")"
	}
	if soon := "EvictsSoon"; evictsSoon(n) {
		if n.Focus().NoThreshold {
			soon = "RunsOutSoon"
		}
		conditions = slices.DeleteFunc(slices.Insert(conditions, 0, soon), func(word string) bool { return word == string(report.OK) })
	}
	if n.KubeletError != "" {
		conditions = append(conditions, kubeletCondition(n.KubeletCause))
	}
	if n.Ready != nil && !*n.Ready {
		conditions = append(conditions, "NotReady")
	}
	if n.Cordoned {
		conditions = append(conditions, "Cordoned")
	}
	for _, pressure := range n.Pressure {
		conditions = append(conditions, pressure.Condition)
	}
	if n.Stale {
		conditions = append(conditions, "Stale("+age(n.Sample)+")")
	}
	return conditions
}
