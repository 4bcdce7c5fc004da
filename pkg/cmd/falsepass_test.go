package cmd

import (
	"bytes"
	"encoding/json"
	"fmt"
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

// failingGate is a command that does not pass on a recording, for as few reasons as can be.
type failingGate struct {
	recording string
	prepare   func(*bubble)
	line      string

	// answers holds what the command is told when nothing is broken, by URI.
	uris    []string
	answers map[string]*httptest.ResponseRecorder
}

// only is a check that fails on one kind of finding.
func only(id string) string {
	others := slices.DeleteFunc(check.IDs(), func(other string) bool { return other == id })
	return "check --fail-on note --ignore " + strings.Join(others, ",")
}

func failingGates() []*failingGate {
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
	return []*failingGate{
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
	}
}

// passes runs the command. For fit, to pass is to give any verdict but Pending.
func (g *failingGate) passes(b *bubble, flags ...string) (passed bool, said string) {
	if g.prepare != nil {
		g.prepare(b)
	}
	args := slices.Concat(strings.Fields(g.line), flags)
	if args[0] == "fit" {
		args = append(args, "-o", "jsonpath={.items[*].verdict}")
	}
	var stdout, stderr bytes.Buffer
	status := b.execute(b.t.Context(), args, &stdout, &stderr, func() render.Screen { return render.Screen{} })
	return status == ExitOK && stdout.String() != "Pending", fmt.Sprintf("status %d\n%s%s", status, &stdout, &stderr)
}

// learn runs the command with nothing broken.
func (g *failingGate) learn(t *testing.T) {
	b := newBubble(t, g.recording)
	if passed, said := g.passes(b); passed || strings.HasPrefix(said, "status 1") {
		t.Fatalf("%s should be answered and fail, but gave %s", g.line, said)
	}
	g.answers = map[string]*httptest.ResponseRecorder{}
	for _, request := range b.server.Requests() {
		uri := strings.TrimPrefix(request, "GET ")
		answer := httptest.NewRecorder()
		b.server.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, uri, nil))
		g.answers[uri] = answer
		g.uris = append(g.uris, uri)
	}
	slices.Sort(g.uris)
}

// breakage is what happens to one answer.
type breakage struct {
	name  string
	fault apiserver.Fault
	// isAccessLevel marks an answer that a cluster gives for good to a user with fewer rights, or when it lacks
	// an optional API. No gate but --strict fails on that.
	isAccessLevel bool
}

func exactly(uri string) *regexp.Regexp { return regexp.MustCompile("^" + regexp.QuoteMeta(uri) + "$") }

func withBody(name, uri string, body []byte) breakage {
	write := func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) { _, _ = w.Write(body) }
	return breakage{name: name, fault: apiserver.Fault{Match: exactly(uri), Handler: write}}
}

func drawStatus(t *rapid.T, _ *failingGate, uri string) breakage {
	form := rapid.SampledFrom([]string{"", "plain", "html"}).Draw(t, "form")
	code := rapid.SampledFrom([]int{204, 302, 400, 401, 403, 404, 410, 429, 500, 502, 503}).Draw(t, "code")
	message := rapid.SampledFrom([]string{
		"injected", "error trying to reach service: No agent available", "the server could not find the requested resource",
	}).Draw(t, "message")
	optional := regexp.MustCompile(`configz|^/apis/|quotas`).MatchString(uri)
	action := form + strconv.Itoa(code)
	return breakage{
		name:          action + " " + message,
		fault:         apiserver.Fault{Match: exactly(uri), Action: action, Message: message},
		isAccessLevel: action == "403" || optional && (action == "404" || action == "plain404"),
	}
}

func drawSilence(t *rapid.T, _ *failingGate, uri string) breakage {
	action := rapid.SampledFrom([]string{"hang", "drop"}).Draw(t, "action")
	return breakage{name: action, fault: apiserver.Fault{Match: exactly(uri), Action: action}}
}

func drawWrongBody(t *rapid.T, _ *failingGate, uri string) breakage {
	body := rapid.SampledFrom([]string{
		`{"error":"session expired"}`, `{}`, `null`, ``, `[]`, `<html>Sign in</html>`, `{"items":null}`,
		`{"kind":"Status","apiVersion":"v1","status":"Failure","code":500}`,
		`{"kind":"SecretList","apiVersion":"v1","metadata":{},"items":[]}`,
		"k8s\x00\x0a\x0c\x0a\x02v1\x12\x06Status\x12\x02\x0a\x00",
		`{"node":{}}`, `{"kubeletconfig":{}}`,
	}).Draw(t, "body")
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

func drawCut(t *rapid.T, g *failingGate, uri string) breakage {
	body := g.answers[uri].Body.Bytes()
	ends := rapid.IntRange(0, len(body)-1)
	if encoded := asProtobuf(body); encoded != nil && rapid.Bool().Draw(t, "protobuf") {
		body = encoded
		// The cuts that leave valid protobuf are after the magic and after the type, whose length is in byte 5.
		ends = rapid.OneOf(rapid.IntRange(0, len(body)-1), rapid.SampledFrom([]int{4, 6 + int(body[5])}))
	}
	end := ends.Draw(t, "end")
	return withBody(fmt.Sprintf("%.4q cut at %d", body, end), uri, body[:end])
}

// drawAnotherNode sends both of a kubelet's calls astray for /configz, which alone names no node.
func drawAnotherNode(t *rapid.T, g *failingGate, uri string) breakage {
	nodes := []string{"aks-like", "reserved"}
	if g.recording == "edges/before" {
		nodes = []string{"disk", "no-threshold", "soft"}
	}
	at := slices.IndexFunc(nodes, func(node string) bool { return strings.Contains(uri, node) })
	if at < 0 {
		return drawWrongBody(t, g, uri)
	}
	from := nodes[at]
	to := rapid.SampledFrom(slices.Delete(nodes, at, at+1)).Draw(t, "node")
	match := exactly(uri)
	if strings.HasSuffix(uri, "/configz") {
		if strings.Contains(g.line, "--source metrics-server") {
			return drawWrongBody(t, g, uri)
		}
		match = regexp.MustCompile(from + "/proxy/")
	}
	return breakage{name: "the answer of " + to, fault: apiserver.Fault{Match: match, Handler: misrouted(from, to)}}
}

func drawTime(t *rapid.T, g *failingGate, uri string) breakage {
	shifts := []time.Duration{2 * time.Minute, 10 * time.Minute, 2 * time.Hour, 9000 * time.Hour}
	shift := rapid.SampledFrom(shifts).Draw(t, "shift")
	if rapid.Bool().Draw(t, "old") {
		shift = -shift
	}
	inHeader := rapid.Bool().Draw(t, "in the Date header")
	timestamp := regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z`)
	shifted := func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
		body := g.answers[uri].Body.Bytes()
		if inHeader {
			now, _ := http.ParseTime(w.Header().Get("Date"))
			w.Header().Set("Date", now.Add(shift).Format(http.TimeFormat))
		} else {
			body = timestamp.ReplaceAllFunc(body, func(text []byte) []byte {
				then, _ := time.Parse(time.RFC3339, string(text))
				return []byte(then.Add(shift).Format(time.RFC3339))
			})
		}
		w.WriteHeader(g.answers[uri].Code)
		_, _ = w.Write(body)
	}
	return breakage{name: "times off by " + shift.String(), fault: apiserver.Fault{Match: exactly(uri), Handler: shifted}}
}

func TestNoBrokenAnswerPassesAGate(t *testing.T) {
	gates := failingGates()
	for _, g := range gates {
		synctest.Test(t, g.learn)
	}
	ways := []func(*rapid.T, *failingGate, string) breakage{
		drawStatus, drawWrongBody, drawCut, drawAnotherNode, drawTime, drawSilence,
	}
	seeded.Check(t, func(rt *rapid.T) {
		g := gates[evenly(rt, "gate", len(gates))]
		uri := g.uris[evenly(rt, "answer", len(g.uris))]
		broken := ways[evenly(rt, "way", len(ways))](rt, g, uri)
		var flags []string
		if broken.isAccessLevel {
			flags = []string{"--strict"}
		}

		var passed bool
		var said string
		synctest.Test(t, func(t *testing.T) {
			b := newBubble(t, g.recording)
			b.server.Fail(broken.fault)
			passed, said = g.passes(b, flags...)
		})
		if passed {
			rt.Fatalf("%s passed on %s when %s gave %s:\n%s", g.line, g.recording, uri, broken.name, said)
		}
	})
}

// evenly draws an index without rapid's liking for small numbers.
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
