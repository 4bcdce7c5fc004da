package render

import (
	"slices"
	"strconv"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// upgrade writes a node pool's upgrade, node by node. The pods follow only with -o wide.
func (p *page) upgrade(list *report.OutageList) {
	if !p.noHeaders {
		p.outageSummary(upgradeHeadline(list), list)
		p.blank()
	}
	count := func(header string, n func(*report.UpgradeStep) int) column[report.UpgradeStep] {
		return number(header, func(step *report.UpgradeStep) string {
			if step.Result == report.NotReached {
				return none
			}
			return strconv.Itoa(n(step))
		})
	}
	table(p, []column[report.UpgradeStep]{
		col("NODE", func(step *report.UpgradeStep) string { return step.Node }),
		col("RESULT", func(step *report.UpgradeStep) string { return string(step.Result) }).tinted(stepTint),
		count("PODS-DRAINED", func(step *report.UpgradeStep) int { return step.Evicted }),
		count("PENDING-MEANWHILE", func(step *report.UpgradeStep) int { return step.Pending }),
	}, list.Steps)
	if p.wide && len(list.Items) > 0 {
		p.blank()
		table(p, p.displacedColumns(list), list.Items)
	}
}

func upgradeHeadline(list *report.OutageList) string {
	upgrading := "An upgrade of " + units.Count(len(list.Nodes), "node") + ", one at a time,"
	at := slices.IndexFunc(list.Steps, func(step report.UpgradeStep) bool { return step.Result == report.StuckOn })
	if at >= 0 {
		return upgrading + " gets stuck at the " + units.Ordinal(at+1) + " node, " + list.StuckAt + "."
	}
	return "In an upgrade of " + units.Count(len(list.Nodes), "node") + ", one at a time, " + describeHarm(list) + "."
}

func stepTint(step *report.UpgradeStep) tint {
	switch {
	case step.Result == report.StuckOn:
		return red
	case step.Result == report.NotReached:
		return faint
	case step.Pending > 0:
		return yellow
	}
	return green
}
