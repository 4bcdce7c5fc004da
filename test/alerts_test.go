package test

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
)

// -update writes the PrometheusRule from the rule file.
func TestThePrometheusRuleHasTheSameRules(t *testing.T) {
	const path = "../alerts/prometheusrule.yaml"
	want := `# rules.yaml, for the Prometheus operator. Add the labels that your Prometheus selects rules by, such as release.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: kubectl-headroom
spec:
`
	_, groups, _ := strings.Cut(readFile(t, "../alerts/rules.yaml"), "\ngroups:")
	for line := range strings.Lines("groups:" + groups) {
		if line != "\n" {
			want += "  "
		}
		want += line
	}
	if *update {
		writeFile(t, path, want)
	}
	if got := readFile(t, path); got != want {
		t.Errorf("run 'go test ./test -update':\n%s", diff.Diff(path, []byte(got), "rules.yaml", []byte(want)))
	}
}
