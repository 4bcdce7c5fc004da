package cmd

import (
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-headroom/kubectl-headroom/test/apiserver"
	"github.com/kubectl-headroom/kubectl-headroom/test/stores"
)

func TestNoBrokenAnswerPassesACICheckWithPrometheus(t *testing.T) {
	const beforeEviction = " --at 2026-12-25T14:24:10Z"
	noProxy := failing("/nodes/node-1/proxy/", "403", "forbidden")
	breakOneAnswer(t, []*failingCheck{
		{recording: "incident/after", prometheus: "everything", line: "nodes node-1 --since 7d --fail-below 100Mi"},
		{recording: "incident/after", prometheus: "count-restarted", line: "nodes node-1 --since 1h --fail-below 100Mi"},
		{recording: "incident/after", prometheus: "saved", line: "nodes --fail-below 100Mi" + beforeEviction},
		{recording: "incident/after", prometheus: "saved", line: "check --strict" + beforeEviction},
		{recording: "incident/after", prometheus: "saved", line: "pods -A --strict" + beforeEviction},
		{recording: "incident/before", prometheus: "now-chart", line: "nodes node-1 --strict", prepare: noProxy},
		// No answers are recorded for the queries of these commands.
		{recording: "incident/after", prometheus: noSeries, line: "nodes --since 7d --fail-below 1Mi"},
		{recording: "incident/before", prometheus: noSeries, line: "pod meshed --strict"},
		{recording: "incident/before", prometheus: noSeries, line: "check --strict"},
		{recording: "incident/before", prometheus: noSeries, line: "plan -A --strict"},
		{recording: "incident/before", prometheus: noSeries, line: "plan -n shop --since 1d --strict"},
	})
}

const (
	prometheusService = "monitoring/main:9090"
	prometheusPath    = "/services/main:9090/proxy/"
	// noSeries stands in place of a file's name, for a Prometheus that works but has no series.
	noSeries = "no series"
)

func isPrometheusQuery(uri string) bool { return strings.Contains(uri, prometheusPath) }

// servePrometheus replays the recorded answers behind the API server's proxy.
// After a broken answer, the command may send a query that was never recorded. That query gets an error, and does not fail the test.
func (c *failingCheck) servePrometheus(b *bubble) {
	var prometheus http.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if answer := c.answers[r.URL.RequestURI()]; answer != nil {
			_, _ = w.Write(answer.Body.Bytes())
		} else {
			http.Error(w, "not recorded", http.StatusBadRequest)
		}
	})
	switch {
	case c.prometheus == noSeries:
		prometheus = http.HandlerFunc(answerWithNoSeries)
	case c.answers == nil:
		prometheus = stores.Replay(b.t, filepath.Join("../../test/testdata/stores", c.prometheus+".json.gz"))
	}
	service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: "monitoring", Name: "main"}}
	service.Spec.Ports = []corev1.ServicePort{{Port: 9090}}
	b.must(b.server.Put(service))
	b.server.Fail(apiserver.Fault{
		Match:   regexp.MustCompile(prometheusPath),
		Handler: func(w http.ResponseWriter, r *http.Request, _ http.HandlerFunc) { prometheus.ServeHTTP(w, r) },
	})
}

func answerWithNoSeries(w http.ResponseWriter, r *http.Request) {
	resultType := "vector"
	if strings.HasSuffix(r.URL.Path, "/query_range") {
		resultType = "matrix"
	}
	fmt.Fprintf(w, `{"status":"success","data":{"resultType":%q,"result":[]}}`, resultType)
}

func wrongPrometheusBodies() []string {
	return []string{
		`{"status":"error","errorType":"execution","error":"too many samples"}`,
		`{"status":"success"}`,
		`{"status":"success","data":{}}`,
		`{"status":"success","data":{"resultType":"scalar","result":[1,"1"]}}`,
		`{"status":"success","data":{"resultType":"vector","result":[{"metric":{},"value":[1,"x"]}]}}`,
		`{"status":"success","data":{"resultType":"matrix","result":[{"metric":{},"values":[[1,"NaN"]]}]}}`,
		`{"status":"success","warnings":["store-1 is down"],"data":{"resultType":"vector","result":[]}}`,
		`{"status":"success","warnings":["store-1 is down"],"data":{"resultType":"matrix","result":[]}}`,
		`{"status":"success","isPartial":true,"data":{"resultType":"matrix","result":[]}}`,
	}
}
