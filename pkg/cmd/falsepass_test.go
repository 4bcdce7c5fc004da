package cmd

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/client-go/kubernetes/scheme"
	metricsapi "k8s.io/metrics/pkg/apis/metrics/v1beta1"
	"pgregory.net/rapid"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/check"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/test/apiserver"
	"github.com/kubectl-headroom/kubectl-headroom/test/seeded"
)

// failingCheck is a CI check that fails on a recording, for as few reasons as possible.
type failingCheck struct {
	// recording is a folder in test/recordings, or a file in test/recordings/controllers, whose own command goes before line.
	recording string
	prepare   func(*bubble)
	line      string
	// prometheus names a file of recorded answers in test/testdata/stores.
	prometheus string

	// answers holds the server's answer to each URI when nothing is broken.
	uris    []string
	answers map[string]*httptest.ResponseRecorder
}

// only is a check that fails on one kind of finding.
func only(id string) string {
	others := slices.DeleteFunc(check.IDs(), func(other string) bool { return other == id })
	return "check --fail-on note --ignore " + strings.Join(others, ",")
}

func failingChecks() []*failingCheck {
	noProxy := failing("/proxy/", "403", "forbidden")
	noConfigz := func(b *bubble) { b.server.SetFile("kubelets/aks-like/configz.json", nil) }
	oneNamespace := failing("^/api/v1/pods", "403", "forbidden")
	softThreshold := func(b *bubble) {
		b.must(b.server.Edit("kubelets/reserved/configz.json", `"evictionHard"`,
			`"evictionSoft":{"memory.available":"1800Mi"},"evictionSoftGracePeriod":{"memory.available":"10m"},"evictionHard"`))
	}
	fullDisk := func(b *bubble) {
		b.must(b.server.Edit("kubelets/reserved/configz.json", `"evictionHard": ?\{[^}]*`,
			`"evictionHard":{"memory.available":"100Mi","nodefs.available":"99%"`))
	}
	quota := func(b *bubble) {
		b.server.SetFile("resourcequotas.json", []byte(`{"kind":"List","items":[{"kind":"ResourceQuota",
"metadata":{"name":"q","namespace":"default"},"spec":{"hard":{"requests.memory":"1Mi"}}}]}`))
	}
	// The kubelet of reserved has 517Mi of headroom, and metrics-server makes that 519Mi.
	return []*failingCheck{
		{recording: "memory/before", line: "nodes --fail-below 518Mi"},
		{recording: "memory/before", line: "nodes reserved --fail-below 518Mi"},
		{recording: "memory/before", line: "nodes reserved --fail-below 530Mi --source metrics-server"},
		{recording: "memory/before", line: "nodes --fail-below 530Mi --source metrics-server"},
		{recording: "memory/before", line: "nodes aks-like --fail-below 500Mi", prepare: noProxy},
		{recording: "memory/before", line: "nodes --fail-below 100Mi", prepare: softThreshold},
		{recording: "memory/before", line: "nodes reserved --fail-below 100Mi", prepare: softThreshold},
		{recording: "memory/before", line: "nodes --resource disk --fail-below 1Mi", prepare: fullDisk},
		{recording: "memory/before", line: "nodes --strict", prepare: noConfigz},
		{recording: "memory/before", line: "pods -A --strict", prepare: noProxy},
		{recording: "edges/before", line: "check"},
		{recording: "edges/before", line: only("no-memory-threshold")},
		{recording: "memory/before", line: only("no-request")},
		{recording: "memory/before", line: only("no-request"), prepare: oneNamespace},
		{recording: "memory/before", line: only("far-over-request") + " -n shop"},
		{recording: "memory/before", line: only("far-over-request") + " -n shop", prepare: noProxy},
		{recording: "memory/before", line: "check", prepare: fullDisk},
		{recording: "memory/before", line: only("evicting"), prepare: softThreshold},
		{recording: "memory/before", line: only("low-headroom"), prepare: softThreshold},
		{recording: "memory/before", line: only("low-headroom"), prepare: fullDisk},
		{recording: "memory/before", line: only("low-headroom") + " --warn 518Mi"},
		{recording: "limits/before", line: only("near-limit")},
		{recording: "limits/before", line: only("thrashing")},
		{recording: "limits/before", line: only("cache-at-limit")},
		{recording: "memory/before", line: "fit --requests memory=1Gi"},
		{recording: "memory/before", line: "fit --requests memory=10Mi", prepare: quota},
		{recording: "memory/before", line: "fit --requests memory=10Mi --fail-on pending", prepare: quota},
		{recording: "memory/before", line: "plan -A --strict", prepare: noConfigz},
		{recording: "memory/before", line: "plan node/aks-like --strict", prepare: noConfigz},
		{recording: "memory/before", line: "plan -n shop --strict", prepare: noProxy},
	}
}

// start serves the recording, and returns the arguments of the command.
func (c *failingCheck) start(t *testing.T, broken ...apiserver.Fault) (b *bubble, args []string) {
	if strings.HasPrefix(c.recording, "controllers/") {
		b, args = bubbleOnScenario(t, c.recording)
	} else {
		b = newBubble(t, c.recording)
	}
	// The server applies the first fault that matches, so the broken answer is added before all others.
	for _, fault := range broken {
		b.server.Fail(fault)
	}
	if c.prepare != nil {
		c.prepare(b)
	}
	args = append(args, strings.Fields(c.line)...)
	if c.prometheus != "" {
		c.servePrometheus(b)
		args = append(args, "--prometheus", prometheusService)
	}
	return b, args
}

// passes runs a command. Without --fail-on, fit passes if it gives any verdict but Pending.
func passes(b *bubble, args []string) (passed bool, said string) {
	if args[0] == "fit" && !slices.Contains(args, "--fail-on") {
		args = append(args, "-o", "jsonpath={.items[*].verdict}")
	}
	var stdout, stderr bytes.Buffer
	status := b.execute(b.t.Context(), args, &stdout, &stderr, func() render.Screen { return render.Screen{} })
	return status == ExitOK && stdout.String() != "Pending", fmt.Sprintf("status %d\n%s%s", status, &stdout, &stderr)
}

// learn runs the command with nothing broken, and saves the server's answers.
func (c *failingCheck) learn(t *testing.T) {
	b, args := c.start(t)
	if passed, said := passes(b, args); passed || strings.HasPrefix(said, "status 1") {
		t.Fatalf("%s on %s should be answered and fail, but gave %s", c.line, c.recording, said)
	}
	answers := map[string]*httptest.ResponseRecorder{}
	for _, request := range b.server.Requests() {
		uri := strings.TrimPrefix(request, "GET ")
		answer := httptest.NewRecorder()
		b.server.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, uri, nil))
		answers[uri] = answer
	}
	c.answers, c.uris = answers, slices.Sorted(maps.Keys(answers))
}

// breakage is what happens to one answer.
type breakage struct {
	name  string
	fault apiserver.Fault
	// isMissingAccess marks the normal answer to a user with fewer permissions, or of a cluster without an optional API.
	// Only --strict has to fail on such an answer.
	isMissingAccess bool
}

func exactly(uri string) *regexp.Regexp { return regexp.MustCompile("^" + regexp.QuoteMeta(uri) + "$") }

func withBody(name, uri string, body []byte) breakage {
	write := func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) { _, _ = w.Write(body) }
	return breakage{name: name, fault: apiserver.Fault{Match: exactly(uri), Handler: write}}
}

func drawStatus(t *rapid.T, c *failingCheck, uri string) breakage {
	form := rapid.SampledFrom([]string{"", "plain", "html"}).Draw(t, "form")
	code := rapid.SampledFrom([]int{204, 302, 400, 401, 403, 404, 410, 429, 500, 502, 503}).Draw(t, "code")
	message := rapid.SampledFrom([]string{
		"injected", "error trying to reach service: No agent available", "the server could not find the requested resource",
	}).Draw(t, "message")
	action := form + strconv.Itoa(code)
	isOptional := regexp.MustCompile(`configz|^/apis/|quotas`).MatchString(uri)
	// fit --fail-on and outage --fail-on must fail when a list is forbidden. So must a check that was told to use Prometheus.
	isSimulation := strings.Contains(c.line, "--fail-on") && !strings.HasPrefix(c.line, "check")
	isUsage := regexp.MustCompile(`/proxy/|metrics\.k8s\.io`).MatchString(uri)
	mayBeForbidden := !isPrometheusQuery(uri) && (isUsage || !isSimulation)
	return breakage{
		name:            action + " " + message,
		fault:           apiserver.Fault{Match: exactly(uri), Action: action, Message: message},
		isMissingAccess: mayBeForbidden && action == "403" || isOptional && (action == "404" || action == "plain404"),
	}
}

func drawSilence(t *rapid.T, _ *failingCheck, uri string) breakage {
	action := rapid.SampledFrom([]string{"hang", "drop"}).Draw(t, "action")
	return breakage{name: action, fault: apiserver.Fault{Match: exactly(uri), Action: action}}
}

func drawWrongBody(t *rapid.T, _ *failingCheck, uri string) breakage {
	bodies := []string{
		`{"error":"session expired"}`, `{}`, `null`, ``, `[]`, `<html>Sign in</html>`, `{"items":null}`,
		`{"kind":"Status","apiVersion":"v1","status":"Failure","code":500}`,
		`{"kind":"SecretList","apiVersion":"v1","metadata":{},"items":[]}`,
		"k8s\x00\x0a\x0c\x0a\x02v1\x12\x06Status\x12\x02\x0a\x00",
		`{"node":{}}`, `{"kubeletconfig":{}}`,
	}
	if isPrometheusQuery(uri) {
		bodies = append(bodies, wrongPrometheusBodies()...)
	}
	body := rapid.SampledFrom(bodies).Draw(t, "body")
	return withBody(strconv.Quote(body), uri, []byte(body))
}

// asProtobuf returns nil for what a server gives only as JSON.
func asProtobuf(body []byte) []byte {
	var named runtime.TypeMeta
	_ = json.Unmarshal(body, &named)
	types := runtime.NewScheme()
	_ = metricsapi.AddToScheme(types)
	object, err := types.New(named.GroupVersionKind())
	if err != nil {
		object, err = scheme.Scheme.New(named.GroupVersionKind())
	}
	if err != nil || json.Unmarshal(body, object) != nil {
		return nil
	}
	encoded, _ := runtime.Encode(protobuf.NewSerializer(types, types), object)
	return encoded
}

func drawCut(t *rapid.T, c *failingCheck, uri string) breakage {
	body := c.answers[uri].Body.Bytes()
	ends := rapid.IntRange(0, len(body)-1)
	if encoded := asProtobuf(body); encoded != nil && rapid.Bool().Draw(t, "protobuf") {
		body = encoded
		// The cuts that leave valid protobuf are after the magic and after the type, whose length is in byte 5.
		ends = rapid.OneOf(rapid.IntRange(0, len(body)-1), rapid.SampledFrom([]int{4, 6 + int(body[5])}))
	}
	end := ends.Draw(t, "end")
	return withBody(fmt.Sprintf("%.4q cut at %d", body, end), uri, body[:end])
}

// drawAnotherNode answers with another node's data. /configz names no node, so the Summary is misrouted together with it.
func drawAnotherNode(t *rapid.T, c *failingCheck, uri string) breakage {
	nodes := []string{"aks-like", "reserved"}
	switch c.recording {
	case "edges/before":
		nodes = []string{"disk", "no-threshold", "soft"}
	case "preemption/before", "node-loss/before":
		nodes = []string{"worker-a", "worker-b"}
	}
	at := slices.IndexFunc(nodes, func(node string) bool { return strings.Contains(uri, node) })
	if at < 0 {
		return drawWrongBody(t, c, uri)
	}
	from := nodes[at]
	to := rapid.SampledFrom(slices.Delete(nodes, at, at+1)).Draw(t, "node")
	match := exactly(uri)
	if strings.HasSuffix(uri, "/configz") {
		if strings.Contains(c.line, "--source metrics-server") {
			return drawWrongBody(t, c, uri)
		}
		match = regexp.MustCompile(from + "/proxy/")
	}
	return breakage{name: "the answer of " + to, fault: apiserver.Fault{Match: match, Handler: misrouted(from, to)}}
}

func drawTime(t *rapid.T, c *failingCheck, uri string) breakage {
	shifts := []time.Duration{2 * time.Minute, 10 * time.Minute, 2 * time.Hour, 9000 * time.Hour}
	shift := rapid.SampledFrom(shifts).Draw(t, "shift")
	if rapid.Bool().Draw(t, "old") {
		shift = -shift
	}
	inHeader := rapid.Bool().Draw(t, "in the Date header")
	timestamp := regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z`)
	shifted := func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
		body := c.answers[uri].Body.Bytes()
		if inHeader {
			now, _ := http.ParseTime(w.Header().Get("Date"))
			w.Header().Set("Date", now.Add(shift).Format(http.TimeFormat))
		} else {
			body = timestamp.ReplaceAllFunc(body, func(text []byte) []byte {
				then, _ := time.Parse(time.RFC3339, string(text))
				return []byte(then.Add(shift).Format(time.RFC3339))
			})
		}
		w.WriteHeader(c.answers[uri].Code)
		_, _ = w.Write(body)
	}
	return breakage{name: "times off by " + shift.String(), fault: apiserver.Fault{Match: exactly(uri), Handler: shifted}}
}

func TestNoBrokenAnswerPassesACICheck(t *testing.T) { breakOneAnswer(t, failingChecks()) }

// breakOneAnswer runs randomly chosen checks, each with one broken answer, and expects that none passes.
func breakOneAnswer(t *testing.T, checks []*failingCheck) {
	for _, c := range checks {
		synctest.Test(t, c.learn)
	}
	ways := []func(*rapid.T, *failingCheck, string) breakage{
		drawStatus, drawWrongBody, drawCut, drawAnotherNode, drawTime, drawSilence,
	}
	seeded.Check(t, func(rt *rapid.T) {
		c := checks[evenly(rt, "check", len(checks))]
		uri := c.uris[evenly(rt, "answer", len(c.uris))]
		broken := ways[evenly(rt, "way", len(ways))](rt, c, uri)
		var flags []string
		if broken.isMissingAccess {
			flags = []string{"--strict"}
		}

		var passed bool
		var said string
		synctest.Test(t, func(t *testing.T) {
			b, args := c.start(t, broken.fault)
			passed, said = passes(b, append(args, flags...))
		})
		if passed {
			rt.Fatalf("%s passed on %s when %s gave %s:\n%s", c.line, c.recording, uri, broken.name, said)
		}
	})
}

// evenly draws an index with equal chances, because rapid's integers favour small numbers.
func evenly(t *rapid.T, label string, count int) int {
	index := 0
	for _, set := range rapid.SliceOfN(rapid.Bool(), 10, 10).Draw(t, label) {
		index *= 2
		if set {
			index++
		}
	}
	return index % count
}
