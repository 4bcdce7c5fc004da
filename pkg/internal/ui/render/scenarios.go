package render

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Scenarios prints the answer of `outage --each`.
func (p *Printer) Scenarios(list *report.ScenarioList) error {
	return p.print(answer{
		document: list,
		notes:    list.Notes,
		items:    itemsOf(list.Items, func(s *report.Scenario) item { return item{list.Each + "/" + s.Metadata.Name, s} }),
		fields: []string{
			"metadata.name", "survivable", "pods", "replaced", "pending", "stuck", "lost", "preempted",
			"workloadsDown", "leastHeadroomBytes",
		},
		human: func(out *page) {
			table(out, scenarioColumns(list.Each), list.Items)
			if !out.noHeaders {
				out.blank()
				out.say(plain, scenarioTally(list))
			}
		},
	})
}

func scenarioColumns(each string) []column[report.Scenario] {
	number := func(header string, n func(*report.Scenario) int) column[report.Scenario] {
		return col(header, func(s *report.Scenario) string { return strconv.Itoa(n(s)) })
	}
	return []column[report.Scenario]{
		col(strings.ToUpper(each), func(s *report.Scenario) string { return s.Metadata.Name }),
		col("RECOVERS", recovers).tinted(recoveryTint),
		number("REPLACED", func(s *report.Scenario) int { return s.Replaced }).optional(2),
		number("PENDING", func(s *report.Scenario) int { return s.Pending }),
		number("STUCK+STAYS", func(s *report.Scenario) int { return s.Stuck }),
		number("LOST", func(s *report.Scenario) int { return s.Lost }),
		number("PREEMPTED", func(s *report.Scenario) int { return s.Preempted }).optional(1),
		number("DOWN", func(s *report.Scenario) int { return s.WorkloadsDown }),
		col("LEAST-HEADROOM", func(s *report.Scenario) string {
			if s.Replaced == 0 && s.LeastHeadroomBytes == nil {
				return none
			}
			return approx(size(s.LeastHeadroomBytes), report.Estimated)
		}),
	}
}

func recovers(s *report.Scenario) string {
	if s.Survivable {
		return "yes"
	}
	return "no"
}

func recoveryTint(s *report.Scenario) tint {
	if s.Survivable {
		return green
	}
	return red
}

func scenarioTally(list *report.ScenarioList) string {
	harmful := 0
	for i := range list.Items {
		if !list.Items[i].Survivable {
			harmful++
		}
	}
	if harmful == 0 {
		return "Any one " + list.Each + " can be lost: every pod finds a new place."
	}
	return fmt.Sprintf("%d of %s cannot be lost without lasting harm. Worst: %s",
		harmful, units.Count(len(list.Items), list.Each), list.Items[0].Metadata.Name)
}
