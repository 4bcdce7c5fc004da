package cmd

import (
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
	"github.com/kubectl-headroom/kubectl-headroom/test/apiserver"
)

type handler = func(w http.ResponseWriter, r *http.Request, recording http.HandlerFunc)

// intercept hands the matching requests to a handler.
func (b *bubble) intercept(uri string, h handler) {
	b.server.Fail(apiserver.Fault{Match: regexp.MustCompile(uri), Handler: h})
}

func late(by time.Duration) handler {
	return func(w http.ResponseWriter, r *http.Request, recording http.HandlerFunc) {
		select {
		case <-time.After(by):
			recording(w, r)
		case <-r.Context().Done():
		}
	}
}

// misrouted answers a request about one node as if it were about another.
func misrouted(from, to string) handler {
	return func(w http.ResponseWriter, r *http.Request, recording http.HandlerFunc) {
		r.URL.Path = strings.Replace(r.URL.Path, "/"+from, "/"+to, 1)
		r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "%3D"+from, "%3D"+to, 1)
		recording(w, r)
	}
}

func failing(uri, action, message string) func(*bubble) {
	return func(b *bubble) { b.fail(uri, action, message, 0) }
}

func unwrapped(text string) string { return strings.Join(strings.Fields(text), " ") }

// The messages are those of the API server, the kubelet and konnectivity.
func TestEachKubeletFailureHasItsOwnNameAndRemedy(t *testing.T) {
	const kubelet, unreached = "aks-like/proxy", "error trying to reach service: "
	type naming struct {
		cause                        report.KubeletCause
		mark, note, headline, remedy string
	}
	var (
		timedOut = naming{report.KubeletSilent, "KubeletSilent", "kubelet-silent", "does not answer", "out of memory"}
		slow     = naming{report.KubeletSlow, "KubeletSlow", "kubelet-slow", "is running, but is slow", "Raise --kubelet-timeout"}
		failed   = naming{report.KubeletFailed, "KubeletSilent", "kubelet-failed", "does not answer", "the kubelet's log"}
		login    = naming{report.LoginRefused, "LoginRefused", "login-refused", "your credentials", "Log in again"}
		refused  = naming{report.KubeletRefused, "KubeletRefused", "kubelet-refused", "refuses", "client certificate"}
		tunnel   = naming{report.NoRoute, "NoRoute", "kubelet-no-route", "cannot reach", "Check the tunnel"}
		gateway  = naming{report.Intercepted, "Intercepted", "kubelet-intercepted", "something else", "proxy or gateway"}
		cut      = naming{report.Disconnected, "Disconnected", "connection-lost", "broke", "network or VPN"}
		other    = naming{report.WrongNode, "WrongNode", "wrong-node", "another node", "the Node's address"}
	)
	for name, c := range map[string]struct {
		fault func(*bubble)
		want  naming
	}{
		"a hang":             {failing(kubelet, "hang", ""), timedOut},
		"a Summary after 6s": {func(b *bubble) { b.intercept(kubelet+"/stats", late(6*time.Second)) }, slow},
		"a 500":              {failing(kubelet, "plain500", "Internal Error: failed to get node info"), failed},
		"a wordless Status":  {failing(kubelet, "503", ""), failed},
		"a stalled TLS":      {failing(kubelet, "503", unreached+"net/http: TLS handshake timeout"), failed},
		"a closed port":      {failing(kubelet, "503", unreached+"dial tcp 192.0.2.1:10250: connect: connection refused"), failed},
		"a 401":              {failing(kubelet, "401", "Unauthorized"), login},
		"the kubelet's 401":  {failing(kubelet, "plain401", "Unauthorized"), refused},
		"the kubelet's 403":  {failing(kubelet, "plain403", "Forbidden (user=kube-apiserver, verb=get)"), refused},
		"no agent":           {failing(kubelet, "503", unreached+"No agent available"), tunnel},
		"a gateway's 403":    {failing(kubelet, "html403", "Access denied"), gateway},
		"a sign-in page":     {failing(kubelet, "plain200", `{"error":"session expired"}`), gateway},
		"a reset":            {failing(kubelet, "drop", ""), cut},
		"a reused address":   {func(b *bubble) { b.intercept(kubelet, misrouted("aks-like", "reserved")) }, other},
		"unknown pods": {func(b *bubble) {
			b.must(b.server.Edit("kubelets/aks-like/summary.json", `"uid": ?"`, `"uid":"x`))
		}, other},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
				c.fault(b)
				file := filepath.Join(t.TempDir(), "saved.json")
				b.run(ExitOK, "snapshot", file)
				for _, from := range []string{"--from=", "--from=" + file} {
					table := b.run(ExitOK, "nodes", from)
					expectMatches(t, table.stdout, 1, `\ANAME.*\naks-like +ok,`+c.want.mark+` .* ~\S+\.\..*\nreserved +ok +pods-cgroup +617Mi +100Mi +517Mi`)
					expectMatches(t, unwrapped(table.stderr), 1, `aks-like: .*`+c.want.remedy)
				}
				detail := b.run(ExitOK, "nodes", "aks-like")
				expectMatches(t, unwrapped(detail.stdout), 1, `Warning: The [^.]*`+c.want.headline)

				node := parseDocument[report.Node](t, b.run(ExitOK, "nodes", "aks-like", "-o", "json").stdout)
				if node.KubeletCause != c.want.cause || node.KubeletError == "" || node.Notes[0].ID != c.want.note {
					t.Errorf("got %q, %q and %+v", node.KubeletCause, node.KubeletError, node.Notes)
				}

				checked := b.run(ExitGate, "check")
				expectMatches(t, unwrapped(checked.stdout), 1, `notes\. Node aks-like error kubelet-\S+: .*? Recommended: [^:]*`+c.want.remedy)
				if suspectsMemory := strings.Contains(checked.stdout+checked.stderr, "of memory"); suspectsMemory != (c.want == timedOut) {
					t.Errorf("it said:\n%s%s", checked.stdout, checked.stderr)
				}
			})
		})
	}
}

func TestWhenAllKubeletsFailAlikeTheNetworkIsSuspected(t *testing.T) {
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		b.fail("/proxy/", "hang", "", 0)
		// check gives the remedy under each of the two nodes.
		for said, count := range map[string]int{b.run(ExitOK, "nodes").stderr: 1, b.run(ExitGate, "check").stdout: 2} {
			expectMatches(t, unwrapped(said), count, `All 2 kubelets failed in the same way. Check the tunnel`)
			expectMatches(t, unwrapped(said), 0, `of memory`)
		}
	})
}

func TestKubeletsBehindABrokenTunnelAreNotCalledSilent(t *testing.T) {
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		b.fail("/proxy/", "503", "error trying to reach service: No agent available", 0)
		nodes := b.run(ExitOK, "nodes")
		expectMatches(t, nodes.stdout, 1, `^2 nodes: 2 ok. 2 kubelets could not be reached`)
		expectMatches(t, nodes.stdout+nodes.stderr, 0, `KubeletSilent| silent|not answer`)
	})
}

func TestASlowKubeletStaysSlowInAWatch(t *testing.T) {
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		w := b.watchJSON("nodes", "--kubelet-timeout", "1s")
		b.intercept("aks-like/proxy/stats", late(2*time.Second))
		if cause := nextDocument[report.NodeList](w).Items[0].KubeletCause; cause != report.KubeletSlow {
			t.Errorf("got %q", cause)
		}
		b.fail("aks-like/proxy/configz", "hang", "", 0)
		if cause := nextDocument[report.NodeList](w).Items[0].KubeletCause; cause != report.KubeletSilent {
			t.Errorf("got %q", cause)
		}
	})
}

func TestWindowsKubeletsGetALongerTimeout(t *testing.T) {
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		b.must(b.server.Edit("nodes.json", `"operatingSystem":"linux"`, `"operatingSystem":"windows"`))
		b.intercept("/proxy/stats", late(10*time.Second))
		expectMatches(t, b.run(ExitOK, "nodes").stdout, 0, `,Kubelet`)
		expectMatches(t, b.run(ExitOK, "nodes", "--kubelet-timeout", "5s").stdout, 2, `KubeletSlow`)
	})
}

func TestACorrectSummaryIsNotIgnored(t *testing.T) {
	const summary = "kubelets/reserved/summary.json"
	for name, edits := range map[string][][3]string{
		"a name in capitals": {{summary, `"nodeName": ?"reserved"`, `"nodeName":"RESERVED"`}},
		"no name":            {{summary, `"nodeName": ?"reserved",`, ``}},
		"all pods just replaced": {
			{summary, `"uid": ?"`, `"uid":"x`},
			{"pods.json", `"startTime":"[^"]*"`, `"startTime":"2026-12-25T05:59:40Z"`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
				for _, edit := range edits {
					b.must(b.server.Edit(edit[0], edit[1], edit[2]))
				}
				expectMatches(t, b.run(ExitOK, "nodes").stdout, 1, `^reserved +ok +pods-cgroup +617Mi +100Mi +517Mi`)
			})
		})
	}
}

func TestAFailedListIsNotReportedAsAMissingPermission(t *testing.T) {
	fit := []string{"fit", "--requests", "memory=1Gi"}
	for name, c := range map[string]struct {
		fault  func(*bubble)
		args   []string
		status int
		want   string
	}{
		"a reset under fit":   {failing("^/api/v1/pods", "drop", ""), fit, ExitError, `pods could not be listed \(EOF\).*VPN`},
		"a sign-in under fit": {failing("^/api/v1/pods", "plain200", "{}"), fit, ExitError, `not a PodList.*gateway`},
		"a sign-in under outage": {
			failing("^/api/v1/pods", "plain200", `{"error":"session expired"}`), []string{"outage", "--each"}, ExitError, `not a PodList.*gateway`,
		},
		"a 401 under outage": {failing("^/api/v1/pods", "401", "Unauthorized"), []string{"outage", "--each"}, ExitError,
			`log in again`},
		"a gateway on the nodes": {failing("^/api/v1/nodes", "html403", ""), []string{"nodes"}, ExitOK,
			`nodes could not be read: HTTP 403`},
		"a gateway on all":     {failing(".", "html403", ""), []string{"nodes"}, ExitError, `proxy or gateway`},
		"a gateway on one pod": {failing(".", "html403", ""), []string{"pod", "x"}, ExitError, `proxy or gateway`},
		"a gateway on metrics": {failing("metrics", "html403", ""), []string{"nodes", "--source", "metrics-server"}, ExitOK,
			`metrics-server does not answer \(HTTP 403`},
		"one namespace that fails": {func(b *bubble) {
			b.fail("^/api/v1/pods", "403", "forbidden", 0)
			b.fail("/default/pods", "500", "etcd is down", 0)
		}, []string{"nodes"}, ExitOK, `pods could not be listed: etcd is down`},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
				c.fault(b)
				said := unwrapped(b.run(c.status, c.args...).stderr)
				expectMatches(t, said, 1, c.want)
				expectMatches(t, said, 0, `that needs|needs? '|permission|may not`)
			})
		})
	}
}

func TestEventsThatFailAreNotSaidToBeAbsent(t *testing.T) {
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		b.fail("events", "500", "etcd is down", 0)
		said := b.run(ExitOK, "why", "-A").stdout
		expectMatches(t, said, 1, `the events could not be read`)
		expectMatches(t, said, 0, `there are no events`)
		expectMatches(t, b.run(ExitError, "why", "gone").stderr, 1, `the events that might mention it could not be read`)
	})
}

func TestAWatchOfSignInPagesStillSeesADeletion(t *testing.T) {
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		b.intercept("watch=true", func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
			time.Sleep(2 * time.Second)
			_, _ = w.Write([]byte("<html>Sign in</html>"))
		})
		w := b.watchJSON("pods", "-A")
		b.must(b.server.Delete(b.pod("default", "low-under")))
		items := nextDocument[report.PodList](w).Items
		if len(items) == 0 || slices.ContainsFunc(items, func(pod report.Pod) bool { return pod.Metadata.Name == "low-under" }) {
			t.Errorf("got %+v", items)
		}
	})
}
