package test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
	"github.com/kubectl-headroom/kubectl-headroom/test/stores"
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

// Each stack has its own labels and its own interval. The leak takes four minutes to reach the threshold.
func TestHistoryAlertsOnEachStack(t *testing.T) {
	known := incidentTruth(t)
	live := answer[report.Node](t, recorded(t, "incident/before"), "nodes", "node-1")
	for name, c := range map[string]struct {
		steps []stores.Relabel
		// off is how far the quiet node's headroom may be from the kubelet's.
		off int64
	}{
		"kube-prometheus-stack": {[]stores.Relabel{stores.KubePrometheusStack(), stores.Replicated()}, 16 * mebi},
		"chart":                 {[]stores.Relabel{stores.PrometheusChart(), stores.Every(60)}, 16 * mebi},
		"victoria-stack":        {[]stores.Relabel{stores.VictoriaMetricsStack(), stores.Every(30)}, 16 * mebi},
		"grafana":               {[]stores.Relabel{stores.GrafanaMonitoring(), stores.Every(60)}, 150 * mebi},
		"unhonoured":            {[]stores.Relabel{stores.KubePrometheusStack(), stores.Unhonoured()}, 16 * mebi},
	} {
		t.Run(name, func(t *testing.T) {
			samples := func() []stores.Sample {
				all, err := incidentSeries()
				if err != nil {
					t.Fatal(err)
				}
				return stores.Apply(all, c.steps...)
			}
			quiet := known.QuietAt.Add(5 * time.Second)
			stores.CheckRules(t, "../alerts/rules.yaml", samples,
				stores.Claim{At: quiet, Query: fmt.Sprintf(`abs(node:headroom_memory:bytes{node="node-1"} - %d) < %d`, *live.HeadroomBytes, c.off)},
				stores.Claim{At: quiet, Query: `count(node_signal:headroom_memory:bytes{node="node-1"}) == 2`},
				stores.Claim{At: quiet, Query: `absent(ALERTS{alertstate="firing"})`},
				stores.Claim{At: known.RankedAt, Query: `ALERTS{alertname="NodeEvictsWithinMinutes", alertstate="firing", node="node-1"}`},
			)
		})
	}
}
