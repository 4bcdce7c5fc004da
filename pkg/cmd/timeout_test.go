package cmd

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// The times in this file are those of "Time and size limits" in docs/reference/sources.md.

// hangKubelets replaces the nodes by Ready ones whose kubelets never answer, and removes the pods.
func (b *bubble) hangKubelets(nodes int) {
	list := corev1.NodeList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "NodeList"}}
	ready := corev1.NodeCondition{Type: corev1.NodeReady, Status: corev1.ConditionTrue}
	for i := range nodes {
		list.Items = append(list.Items, corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("n", i)},
			Status:     corev1.NodeStatus{Conditions: []corev1.NodeCondition{ready}},
		})
	}
	content, err := json.Marshal(list)
	b.must(err)
	b.server.SetFile("nodes.json", content)
	b.server.SetFile("pods.json", nil)
}

func expectTook(t *testing.T, command finished, want time.Duration) {
	t.Helper()
	if command.took != want {
		t.Errorf("it took %s, not %s", command.took, want)
	}
}

func TestFrozenKubeletsShareOneTimeout(t *testing.T) {
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		b.hangKubelets(2)
		nodes := b.run(ExitOK, "nodes", "--kubelet-timeout", "3s", "-o", "json")
		if tally := parseDocument[report.NodeList](t, nodes.stdout).Tally; tally.Silent != 2 {
			t.Errorf("got %+v", tally)
		}
		// The first call starts a tenth of the timeout before the others, and then all four wait together.
		b.expectRequests(4, "/proxy/")
		expectTook(t, nodes, 3300*time.Millisecond)
	})
}

func TestAnUnreachableZoneDoesNotStallTheAnswer(t *testing.T) {
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		b.hangKubelets(300)
		nodes := b.run(ExitOK, "nodes", "--kubelet-timeout", "1s", "-o", "json")
		tally := parseDocument[report.NodeList](t, nodes.stdout).Tally
		if tally.Unknown != 300 || tally.Silent == 0 || tally.Silent == 300 {
			t.Errorf("got %+v; the deadline should have left some kubelets unread, and not called them silent", tally)
		}
		expectTook(t, nodes, 3*time.Second+300*10*time.Millisecond)
	})
}

// Two recorded kubelets hung while their nodes read Ready.
func TestHungKubeletsShareANoteThatASnapshotKeeps(t *testing.T) {
	inBubble(t, "edges/after", func(t *testing.T, b *bubble) {
		file := filepath.Join(t.TempDir(), "hung.json")
		b.run(ExitOK, "snapshot", file, "--kubelet-timeout", "2s")
		nodes := b.run(ExitOK, "nodes", "--from", file)
		expectMatches(t, nodes.stdout, 1, `\ANAME.*\nno-threshold +unknown,KubeletSilent .*\nsoft +unknown,KubeletSilent`)
		expectMatches(t, nodes.stderr, 1, `no-threshold, soft: The kubelet timed out \(no answer within 2s\)`)
	})
}

func TestASilentServerTimesOut(t *testing.T) {
	cases := map[string]struct {
		hangs string
		flags []string
		after time.Duration
	}{
		"before its first answer": {hangs: ".", after: 8 * time.Second},
		"after its first answer":  {hangs: `/nodes\?`, after: time.Minute},
		"with a short timeout":    {hangs: ".", flags: []string{"--request-timeout", "200ms"}, after: 200 * time.Millisecond},
		"with a long timeout":     {hangs: ".", flags: []string{"--request-timeout", "5m"}, after: 5 * time.Minute},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
				b.fail(c.hangs, "hang", "", 0)
				nodes := b.run(ExitError, append([]string{"nodes"}, c.flags...)...)
				expectMatches(t, nodes.stderr, 1, `\Aerror: cannot reach the API server`)
				expectTook(t, nodes, c.after)
			})
		})
	}
}

func TestARefusedConnectionIsOneLine(t *testing.T) {
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		b.server.Restart(time.Hour)
		nodes := b.run(ExitError, "nodes")
		expectMatches(t, nodes.stderr, 1, `\Aerror: cannot reach the API server at apiserver.invalid:6443 .* VPN\n\z`)
		expectTook(t, nodes, 0)
	})
}

func TestTransientFaultsAreRetried(t *testing.T) {
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		healthy := b.run(ExitOK, "pods", "-A")
		b.fail(`^/api/v1/nodes\?`, "429", "too many requests", 1)
		b.fail(`^/api/v1/pods\?limit`, "503", "etcd is electing", 2)
		b.fail(`pods\?continue=10`, "410", "the continue token is too old", 1)
		b.fail(`reserved/proxy/configz`, "502", "bad gateway", 1)
		retried := b.run(ExitOK, "pods", "-A")
		if retried.stdout != healthy.stdout || retried.stderr != "" {
			t.Errorf("got\n%s%s\nwant\n%s", retried.stdout, retried.stderr, healthy.stdout)
		}
		if retried.took < time.Second {
			t.Errorf("it took %s, though the server asked for a second's rest", retried.took)
		}
	})
}

func TestWithoutThePodsThereIsStillAHeadroom(t *testing.T) {
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		b.fail("/pods", "500", "etcd is down", 0)
		nodes := b.run(ExitOK, "nodes")
		expectMatches(t, nodes.stdout, 1, `^reserved +ok +pods-cgroup +617Mi +100Mi +517Mi .* \?$`)
		expectMatches(t, nodes.stderr, 1, `the pods could not be listed: etcd is down`)
		b.expectRequests(1+3, "/v1/pods")
	})
}

func TestAFailingServerIsOneLine(t *testing.T) {
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		b.fail(".", "500", "etcd is down", 0)
		expectMatches(t, b.run(ExitError, "nodes").stderr, 1, `\Aerror: .* is failing \(etcd is down\).*\n\z`)
	})
}

func TestThrottlingIsWaitedOutForTenSecondsAtMost(t *testing.T) {
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		b.fail(`/nodes\?`, "429", "too many requests", 0)
		nodes := b.run(ExitError, "nodes")
		expectMatches(t, nodes.stderr, 1, `\Aerror: .* is overloaded`)
		if nodes.took < 5*time.Second || nodes.took > 10*time.Second {
			t.Errorf("it gave up after %s", nodes.took)
		}
	})
}

// Completion has a deadline, whether the names come from a cluster or from a snapshot.
func TestCompletionOffersNames(t *testing.T) {
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		for want, typed := range map[string][]string{
			"aks-like\nreserved": {"nodes", ""},
			"burstable-over":     {"pod", "-n", "shop", "b"},
			"shop/guaranteed":    {"pod", "shop/g"},
			"node/reserved":      {"pods", "node/r"},
			"ip-10-0-8-17.eu-central-1.compute.internal": {"nodes", "--demo", "ip-10-0-8"},
			"shop": {"pods", "--demo", "-n", "s"},
		} {
			if got := b.run(ExitOK, append([]string{"__complete"}, typed...)...).stdout; got != want+"\n:4\n" {
				t.Errorf("%q offered %q, not %q", typed, got, want)
			}
		}
	})
}

func TestCompletionOffersNoNamesWhenTheServerIsSilent(t *testing.T) {
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		b.fail(".", "hang", "", 0)
		completion := b.run(ExitOK, "__complete", "nodes", "")
		expectMatches(t, completion.stdout, 1, `\A:4\n\z`)
		expectTook(t, completion, 2*time.Second)
	})
}
