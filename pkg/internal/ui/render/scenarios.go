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
			if !out.noHeaders {
				out.say(bold, scenarioTally(list))
				out.blank()
			}
			out.list(tableOf(out, scenarioColumns(list.Each), mayFit(out, list.Items)), len(list.Items), list.Each, func(d *page, _ int) {
				d.nextStep(nil, list.Next)
			})
		},
	})
}

func scenarioColumns(each string) []column[report.Scenario] {
	count := func(header string, n func(*report.Scenario) int) column[report.Scenario] {
		return number(header, func(s *report.Scenario) string { return strconv.Itoa(n(s)) })
	}
	return []column[report.Scenario]{
		col(strings.ToUpper(each), func(s *report.Scenario) string { return s.Metadata.Name }),
		col("RECOVERS", recovers).tinted(recoveryTint),
		count("REPLACED", func(s *report.Scenario) int { return s.Replaced }).optional(3),
		count("PODS-NOT-BACK", func(s *report.Scenario) int { return s.Pending + s.Stuck + s.Lost }),
		count("PENDING", func(s *report.Scenario) int { return s.Pending }).optional(2),
		count("STUCK", func(s *report.Scenario) int { return s.Stuck }).optional(2),
		count("LOST", func(s *report.Scenario) int { return s.Lost }).optional(2),
		count("PREEMPTED", func(s *report.Scenario) int { return s.Preempted }).optional(1),
		count("WORKLOADS-DOWN", func(s *report.Scenario) int { return s.WorkloadsDown }),
		number("LEAST-HEADROOM", func(s *report.Scenario) string {
			if s.Replaced == 0 && s.LeastHeadroomBytes == nil {
				return none
			}
			return headroomLeft(s.LeastHeadroomBytes)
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
		return "The cluster recovers from the loss of any one " + list.Each + "."
	}
	return fmt.Sprintf("For %d of %s, the cluster does not recover by itself from the loss.", harmful, units.Count(len(list.Items), list.Each))
}
