package cmd

import (
	"strings"
	"testing"
	"time"
)

// The cases are those of "CI checks and failed reads" in docs/reference/sources.md.
func TestOnlyAFailedReadFailsACICheck(t *testing.T) {
	const (
		errors   = "check"
		warnings = "check --fail-on warning --ignore no-request,far-over-request,exposed-first-to-go,daemons-over-reserved"
		below    = "nodes --fail-below 100Mi"
		fit      = "fit --requests memory=10Mi"
	)
	type faults = []func(*bubble)
	var (
		noProxy      = failing("/proxy/", "403", "forbidden")
		noMetrics    = failing("metrics.k8s.io", "404", "the server could not find the requested resource")
		noNodes      = failing("^/api/v1/nodes", "403", "forbidden")
		oneNamespace = failing("^/api/v1/pods|v1beta1/(pods|nodes)", "403", "forbidden")
		aged         = func(b *bubble) { b.server.Advance(time.Hour) }
	)
	for name, c := range map[string]struct {
		faults faults
		// pass are the commands that exit with 0, and fail those that do not and say why.
		pass, fail []string
		why        string
	}{
		"no nodes/proxy":            {faults: faults{noProxy}, pass: []string{errors, warnings, below}},
		"no metrics-server":         {faults: faults{noMetrics}, pass: []string{errors, warnings, below}},
		"no usage at all":           {faults: faults{noProxy, noMetrics}, pass: []string{errors, warnings}},
		"no configz":                {faults: faults{failing("configz", "plain404", "")}, pass: []string{errors, warnings, below}},
		"the view role":             {faults: faults{noNodes}, pass: []string{errors, warnings}},
		"one namespace":             {faults: faults{noNodes, oneNamespace}, pass: []string{errors, warnings}},
		"no access to quota":        {faults: faults{failing("resourcequotas", "403", "")}, pass: []string{fit}},
		"an unused source":          {faults: faults{failing("metrics.k8s.io", "503", "")}, pass: []string{errors, warnings, below}},
		"PodDisruptionBudgets fail": {faults: faults{failing("budgets", "500", "")}, pass: []string{fit}},

		"configz fails": {
			faults: faults{failing("reserved/proxy/configz", "plain500", "")},
			pass:   []string{errors + " --ignore no-memory-threshold,evicting"},
			fail:   []string{errors, errors + " --ignore no-memory-threshold", warnings, below}, why: `configuration could not be read|unknown: reserved`,
		},
		"a Summary fails": {
			faults: faults{failing("reserved/proxy/stats", "plain500", "")},
			pass:   []string{errors + " --ignore kubelet-silent,evicting"},
			fail:   []string{errors + " --ignore kubelet-silent", warnings + ",kubelet-silent", below}, why: `Summary API could not be read|unknown: reserved`,
		},
		"a tunnel is down": {
			faults: faults{failing("/proxy/stats", "503", "error trying to reach service: No agent available")},
			fail:   []string{errors + " --ignore kubelet-not-reached"}, why: `\(kubelet-silent\) failed .* kubelet was not reached`,
		},
		"the pods fail": {
			faults: faults{failing("^/api/v1/pods", "500", "")},
			pass:   []string{errors, below}, fail: []string{warnings}, why: `input is missing .* pods could not be listed`,
		},
		"the only source fails": {
			faults: faults{noProxy, failing("metrics.k8s.io", "503", "")},
			pass:   []string{errors + " --ignore evicting"}, fail: []string{errors, warnings}, why: `No usage could be read from metrics-server`,
		},
		"stale metrics": {
			faults: faults{aged},
			pass:   []string{errors + " --ignore evicting"}, fail: []string{errors, warnings}, why: `metrics are stale`,
		},
		"quotas fail": {
			faults: faults{failing("resourcequotas", "500", "etcd is down")},
			pass:   []string{"fit --requests memory=1Ti"}, fail: []string{fit}, why: `resourcequotas could not be listed \(etcd`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
				for _, fault := range c.faults {
					fault(b)
				}
				for _, line := range c.pass {
					b.run(ExitOK, strings.Fields(line)...)
				}
				for _, line := range c.fail {
					status := ExitGate
					if line == fit {
						status = ExitError
					}
					expectMatches(t, b.run(status, strings.Fields(line)...).stderr, 1, `(`+c.why+`).*\n\z`)
				}
			})
		})
	}
}
