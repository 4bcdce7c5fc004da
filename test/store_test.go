package test

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
	"github.com/kubectl-headroom/kubectl-headroom/test/apiserver"
	"github.com/kubectl-headroom/kubectl-headroom/test/stores"
)

// incidentServer is recorded for a test that changes the server.
func incidentServer(t *testing.T, folder string) (*apiserver.Server, string) {
	t.Helper()
	server, err := apiserver.Start(filepath.Join("recordings", "incident", folder))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	writeFile(t, kubeconfig, server.Kubeconfig())
	return server, recordedFlag + kubeconfig
}

func route(server *apiserver.Server, pattern string, to http.Handler) {
	server.Fail(apiserver.Fault{Match: regexp.MustCompile(pattern), Handler: func(w http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
		to.ServeHTTP(w, r)
	}})
}

func refuse(server *apiserver.Server, pattern, code string) {
	server.Fail(apiserver.Fault{Match: regexp.MustCompile(pattern), Action: code, Message: "refused"})
}

func addService(t *testing.T, server *apiserver.Server, name string, labels map[string]string, ports ...corev1.ServicePort) {
	t.Helper()
	service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: "monitoring", Name: name, Labels: labels}}
	service.Spec.Ports = ports
	if err := server.Put(service); err != nil {
		t.Fatal(err)
	}
}

func says(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }
}

const noSeries = `{"status":"success","data":{"resultType":"vector","result":[]}}`

func TestHistoryThroughTheProxy(t *testing.T) {
	moment := at(incidentTruth(t).RankedAt)
	server, cluster := incidentServer(t, "after")
	store := storeOf(t, "proxied", stores.Prometheus)
	expect := func(wantStatus int, want string, args ...string) {
		t.Helper()
		if _, stderr, status := run(t, append(args, cluster)...); status != wantStatus || !strings.Contains(stderr, want) {
			t.Errorf("%v: status %d, and no %q in: %s", args, status, want, stderr)
		}
	}
	expect(1, "no Service is labelled as a Prometheus", "nodes", moment)

	const name = "app.kubernetes.io/name"
	addService(t, server, "dead", map[string]string{name: "thanos-query"}, corev1.ServicePort{Name: "http", Port: 10902})
	addService(t, server, "empty", map[string]string{name: "vmsingle"}, corev1.ServicePort{Port: 8428})
	addService(t, server, "main", map[string]string{name: "prometheus"},
		corev1.ServicePort{Name: "reloader-web", Port: 8080}, corev1.ServicePort{Name: "http-web", Port: 9090})
	refuse(server, "services/dead:10902/proxy", "503")
	route(server, "services/empty:8428/proxy/api/v1/", says(noSeries))
	route(server, "services/prefixed:9090/proxy/api/v1/", http.NotFoundHandler())
	route(server, "services/main:9090/proxy/api/v1/", store)
	for _, where := range []string{"", "auto", "monitoring/main", "monitoring/main:9090", "monitoring/svc/main"} {
		expect(0, "by Prometheus at monitoring/main:9090.", "nodes", moment, "--prometheus", where)
	}
	expect(1, "port-forward -n monitoring service/dead 9090:10902 --kubeconfig", "nodes", moment, "--prometheus", "monitoring/dead")
	addService(t, server, "prefixed", nil, corev1.ServicePort{Port: 9090})
	expect(1, "as in monitoring/prefixed:9090/prometheus", "nodes", moment, "--prometheus", "monitoring/prefixed")
	expect(1, "there is no Service mian in namespace monitoring", "nodes", moment, "--prometheus", "monitoring/mian")
	expect(1, "before its retention", "nodes", "--at=3d")
	expect(1, "is in the future", "nodes", "--at=2030-01-01 00:00")

	server.Requests()
	for _, question := range []string{"nodes", "pods", "check", "why"} {
		run(t, cluster, question)
	}
	if slices.ContainsFunc(server.Requests(), func(request string) bool { return strings.Contains(request, "services") }) {
		t.Error("a store was looked for unasked")
	}

	server.Mend()
	refuse(server, "/services", "403")
	expect(1, "needs 'list' on services", "nodes", moment)
	expect(1, "ask for 'get' on services/proxy, or run 'kubectl port-forward", "nodes", moment, "--prometheus", "monitoring/main:9090")
	expect(0, "Note: The answer has no history: cannot read Prometheus at monitoring/main:9090", "why", "-A", "--prometheus", "monitoring/main:9090")
}

// The kubelet's own Summary, recorded at the same moment, says what is right.
func TestHistoryBeatsMetricsServer(t *testing.T) {
	server, cluster := incidentServer(t, "before")
	measured := answer[report.Node](t, cluster, "nodes", "node-1")
	refuse(server, "nodes/node-1/proxy", "403")
	summed := answer[report.Node](t, cluster, "nodes", "node-1")
	if *summed.HeadroomBytes-*measured.HeadroomBytes < 100*mebi {
		t.Fatal("metrics-server does not miss the tmpfs, so this shows nothing")
	}
	for name, stack := range map[string]stores.Relabel{"now-chart": stores.PrometheusChart(), "now-stack": stores.KubePrometheusStack()} {
		node := answer[report.Node](t, cluster, storeFlag(t, storeOf(t, name, stores.Prometheus, stack)), "nodes", "node-1")
		off := *node.HeadroomBytes - *measured.HeadroomBytes
		if node.Source != "prometheus" || node.Basis != report.Estimated || max(off, -off) > 16*mebi {
			t.Errorf("%s: %s and %s, and off by %dMi", name, node.Source, node.Basis, off/mebi)
		}
		sameRank := func(a, b report.Pod) bool { return a.Metadata.Name == b.Metadata.Name }
		if !slices.EqualFunc(node.Queue, measured.Queue, sameRank) {
			t.Errorf("%s: the queue is not the kubelet's", name)
		}
		if hasLimit := name == "now-chart"; hasLimit != (node.HeadroomLowBytes == nil) {
			t.Errorf("%s: the low end is %v", name, node.HeadroomLowBytes)
		}
	}

	for name, broken := range map[string]http.Handler{"store-unsampled": says(noSeries), "store-failed": http.NotFoundHandler()} {
		node := answer[report.Node](t, cluster, storeFlag(t, broken), "nodes", "node-1")
		if node.Source != "metrics-server" || !slices.Contains(noteIDs(node.Notes), name) {
			t.Errorf("%s: from %s, with %v", name, node.Source, node.Notes)
		}
	}
}

func TestBadAnswersOfAStoreAreNoAnswers(t *testing.T) {
	cluster := recorded(t, "incident/after")
	for body, want := range map[string]string{
		`{"status":"success","warnings":["store-1 is down"],"data":{"resultType":"vector","result":[]}}`: "partial: store-1 is down",
		`{"status":"success","isPartial":true,"data":{"resultType":"vector","result":[]}}`:               "partial",
		`{"status":"error","error":"too many samples"}`:                                                  "too many samples",
		`{"status":"success","data":{"resultType":"vector","result":[{"value":[1,"x"]}]}}`:               "not a number",
		`{"status":"success","data":{"resultType":"vector","result":[`:                                   "not what was asked for",
		`<html>Sign in</html>`: "any login that it needs",
		noSeries:               "nothing is known",
	} {
		if stdout, stderr, status := run(t, cluster, storeFlag(t, says(body)), "nodes", "--at=5m"); status != 1 || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("%s: status %d: %s%s", body, status, stdout, stderr)
		}
	}

	empty := storeFlag(t, says(noSeries))
	node := answer[report.Node](t, cluster, empty, "nodes", "node-1", "--since=7d")
	if node.Lowest != nil || node.Evictions != nil {
		t.Errorf("an empty store gives %+v and %v evictions", node.Lowest, node.Evictions)
	}
	if _, _, status := run(t, cluster, empty, "nodes", "--since=7d", "--fail-below=1Mi"); status != 2 {
		t.Errorf("an unknown week passes the gate, with status %d", status)
	}
}

func TestAStoresCredentialsGoOnlyToIt(t *testing.T) {
	const token, key, password = "token-1234567890", "key-abcdefghijk", "pass-zyxwvutsr"
	var got http.Header
	store := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got = r.Header.Clone()
		_, typed, _ := r.BasicAuth()
		http.Error(w, fmt.Sprint("refused: ", r.Header.Get("Authorization"), " ", r.Header.Get("X-Key"), " ", typed), http.StatusForbidden)
	}))
	defer store.Close()
	folder := t.TempDir()
	ca, tokenFile, saved := filepath.Join(folder, "ca.pem"), filepath.Join(folder, "token"), filepath.Join(folder, "saved.json")
	writeFile(t, ca, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: store.Certificate().Raw})))
	writeFile(t, tokenFile, "\ufeff"+token+"\r\n")
	cluster := recorded(t, "incident/after")

	if _, stderr, _ := run(t, cluster, "nodes", "--at=5m", "--prometheus", store.URL); !strings.Contains(stderr, "--prometheus-ca") {
		t.Errorf("an unknown CA gives: %s", stderr)
	}
	for _, c := range []struct {
		url, variable string
		flags         []string
		authorization string
	}{
		{url: store.URL},
		{store.URL, "", []string{"--prometheus-token-file", tokenFile}, "Bearer " + token},
		{store.URL, token, nil, "Bearer " + token},
		{strings.Replace(store.URL, "//", "//me:"+password+"@", 1), "", nil, "Basic bWU6cGFzcy16eXh3dnV0c3I="},
	} {
		t.Setenv("HEADROOM_PROMETHEUS_TOKEN", c.variable)
		flags := append(slices.Clone(c.flags), cluster, "--token=of-the-cluster", "--prometheus", c.url, "--prometheus-ca", ca, "--prometheus-header", "X-Key: "+key)
		_, stderr, _ := run(t, append(flags, "snapshot", saved)...)
		if got.Get("Authorization") != c.authorization || got.Get("X-Key") != key {
			t.Errorf("the store got %v", got)
		}
		file, err := os.ReadFile(saved)
		if shown := stderr + string(file); err != nil || !strings.Contains(shown, "refused") ||
			strings.Contains(shown, token) || strings.Contains(shown, key) || strings.Contains(shown, password) || strings.Contains(shown, "bWU6") {
			t.Errorf("%v: %s", err, stderr)
		}
	}
}

func TestHistoryFlagsThatDoNotGoTogether(t *testing.T) {
	cluster := recorded(t, "incident/after")
	for args, want := range map[string]string{
		"nodes --at yesterday":                                      "2h for two hours ago",
		"nodes --since 7":                                           "12h or 7d",
		"nodes --since 0s":                                          "a minute or more",
		"nodes --at 2h -w":                                          "--watch and --at cannot be used together",
		"nodes --since 2h -w":                                       "--watch cannot be combined with --since",
		"nodes --since 2h --resource disk":                          "--since works only for memory",
		"nodes --at 2h --source kubelet":                            "leave out --source",
		"nodes --at 2h --demo":                                      "a snapshot holds one moment",
		"why --demo --prometheus auto":                              "leave out --prometheus",
		"pods --sort-by peak":                                       "--since 7d",
		"nodes --prometheus localhost:9090":                         "http://localhost:9090",
		"nodes --prometheus http://a:secret@b/?token=secret":        "base URL",
		"nodes --prometheus http://a:1/secret@b":                    "write / as %2F",
		"nodes --prometheus http://a:secret@[b":                     "not an http or https URL",
		"nodes --prometheus auto --prometheus-header secret":        "NAME: VALUE",
		"nodes --prometheus a/b --prometheus-token-file f":          "passes no token",
		"nodes --prometheus http://b --prometheus-token-file /no":   "no such file",
		"nodes --prometheus auto --prometheus-label prod":           "NAME=VALUE",
		"nodes --prometheus-label cluster=prod":                     "add --prometheus",
		"nodes --prometheus a/b --prometheus-header authorization:": "does not pass the header",
	} {
		_, stderr, status := run(t, append(strings.Fields(args), cluster)...)
		if status != 1 || !strings.Contains(stderr, want) || strings.Contains(stderr, "secret") {
			t.Errorf("%s: status %d: %s", args, status, stderr)
		}
	}
}
