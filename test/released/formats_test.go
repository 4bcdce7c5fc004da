package released

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A script may pick a column by its place, so new ones go at the end.
func TestCSVColumns(t *testing.T) {
	t.Parallel()
	var today []string
	columnsOf := func(got result) []string {
		header, _, _ := strings.Cut(got.stdout, "\n")
		return strings.Split(header, ",")
	}
	record := func(headroom func(string) result, lines ...string) {
		for _, line := range lines {
			for i, column := range columnsOf(headroom(line + " -o csv")) {
				today = append(today, fmt.Sprintf("%s: column %02d is %s", line, i+1, column))
			}
		}
	}
	onDemo := serve(t, releasedDemo)
	record(onDemo, "nodes", "nodes app-1", "nodes --resource disk", "nodes --resource pids", "nodes --grow 1Gi",
		"pods -A", "pod report", "pods -A --resource inodes", "pods -A --order oom", "why -A", "why data/export", "check",
		"fit --requests memory=1Gi", "outage app-1", "outage app-1 --drain", "outage --each", "size --memory 8Gi", "plan -A")
	record(serve(t, "memory/before", quietWatch()), "nodes -w", "nodes reserved -w", "pods -A -w", "pods -A --order oom -w")
	record(onDemo, "nodes -L a,b -L c", "pods -A -L a,b -L c")
	keep(t, "csv.txt", today)
}

// A further label would make another series, so the labels of a released metric are frozen as a whole.
func TestMetrics(t *testing.T) {
	t.Parallel()
	family := regexp.MustCompile(`(?m)^# TYPE (\w+) (\w+)$`)
	sample := regexp.MustCompile(`(?m)^(\w+)(?:\{(.*)\})? \S+$`)
	label := regexp.MustCompile(`(\w+)="([^"]*)"`)
	var today []string
	namesAnObject := []string{"node", "namespace", "name", "pod", "pool"}
	for _, line := range []string{"nodes", "nodes soft", "check"} {
		text := serve(t, "edges/before", pidThreshold())(line + " -o prometheus").stdout
		for _, match := range family.FindAllStringSubmatch(text, -1) {
			today = append(today, fmt.Sprintf("%s: %s is a %s", line, match[1], match[2]))
		}
		for _, match := range sample.FindAllStringSubmatch(text, -1) {
			var labels []string
			for _, pair := range label.FindAllStringSubmatch(match[2], -1) {
				if slices.Contains(namesAnObject, pair[1]) {
					labels = append(labels, pair[1])
				} else {
					labels = append(labels, pair[0])
				}
			}
			today = append(today, fmt.Sprintf("%s: %s{%s}", line, match[1], strings.Join(sortedSet(labels), ",")))
		}
	}
	keep(t, "metrics.txt", today)
}

func pidThreshold() change {
	return edit("kubelets/soft/configz.json", `"memory.available":"5%"`,
		`"memory.available":"5%","pid.available":"100","nodefs.available":"1%","nodefs.inodesFree":"1%"`)
}
