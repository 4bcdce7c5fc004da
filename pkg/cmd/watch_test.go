package cmd

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
	"github.com/kubectl-headroom/kubectl-headroom/test/apiserver"
)

// listRequest matches the first request of a list, but not its later pages or a watch.
const listRequest = `/(nodes|pods)\?limit=`

func (b *bubble) watchJSON(args ...string) *runningWatch {
	b.t.Helper()
	return b.watch(append(args, "-o", "json")...)
}

// addPod adds the running pod shop/added.
func (b *bubble) addPod() *corev1.Pod {
	b.t.Helper()
	pod := b.pod("shop", "guaranteed")
	pod.Name = "added"
	pod.UID = "added"
	b.must(b.server.Put(pod))
	return pod
}

// evicted returns a pod as the kubelet left it later in the recording. The kubelet's log ranks low-under second.
func (b *bubble) evicted(name string) *corev1.Pod {
	b.t.Helper()
	return newBubble(b.t, "memory/after").pod("default", name)
}

// expectPods lets a round of `pods -o json` pass.
func (w *runningWatch) expectPods(want ...string) []report.Pod {
	w.t.Helper()
	pods := nextDocument[report.PodList](w).Items
	slices.SortFunc(pods, func(a, b report.Pod) int { return strings.Compare(a.Metadata.Name, b.Metadata.Name) })
	var got []string
	for _, pod := range pods {
		got = append(got, pod.Metadata.Name)
	}
	if !slices.Equal(got, want) {
		w.t.Fatalf("the pods are %v, not %v", got, want)
	}
	return pods
}

// expectNodes lets a round of `nodes -o json` pass.
func (w *runningWatch) expectNodes(want ...string) {
	w.t.Helper()
	var got []string
	for _, node := range nextDocument[report.NodeList](w).Items {
		got = append(got, node.Metadata.Name)
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		w.t.Fatalf("the nodes are %v, not %v", got, want)
	}
}

func (b *bubble) expectRequests(count int, pattern string) {
	b.t.Helper()
	if got := b.requests(pattern); len(got) != count {
		b.t.Errorf("%d requests match %#q, not %d: %q", len(got), pattern, count, got)
	}
}

func TestWatchFollowsAPodThatIsAddedChangedAndDeleted(t *testing.T) {
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		w := b.watchJSON("pods", "-n", "shop")
		b.expectRequests(2, listRequest)
		w.expectPods("burstable-over", "guaranteed")

		pod := b.addPod()
		w.expectPods("added", "burstable-over", "guaranteed")

		pod.Spec.Priority = new(int32(777))
		b.must(b.server.Put(pod))
		if got := w.expectPods("added", "burstable-over", "guaranteed")[0].Priority; got != 777 {
			t.Errorf("the priority is still %d", got)
		}

		b.must(b.server.Delete(pod))
		w.expectPods("burstable-over", "guaranteed")
		b.must(b.server.Delete(b.pod("shop", "guaranteed")))
		w.expectPods("burstable-over")
		b.expectRequests(0, listRequest)
	})
}

func TestWatchFollowsANodeThatIsAddedAndDeleted(t *testing.T) {
	inBubble(t, "memory/before", func(_ *testing.T, b *bubble) {
		w := b.watchJSON("nodes")
		b.server.Requests()

		node := &corev1.Node{}
		b.must(b.server.Get("", "reserved", node))
		node.Name = "added"
		for _, file := range []string{"/configz.json", "/summary.json"} {
			content := strings.ReplaceAll(string(b.server.File("kubelets/reserved"+file)), `"reserved"`, `"added"`)
			b.server.SetFile("kubelets/added"+file, []byte(content))
		}
		b.must(b.server.Put(node))
		w.expectNodes("added", "aks-like", "reserved")
		b.expectRequests(1, "configz")

		b.must(b.server.Delete(node))
		w.expectNodes("aks-like", "reserved")
		b.expectRequests(0, "added|"+listRequest)
	})
}

func TestWatchFollowsANodeIntoAndOutOfItsSelector(t *testing.T) {
	inBubble(t, "memory/before", func(_ *testing.T, b *bubble) {
		w := b.watchJSON("nodes", "-l", "!retired")
		node := &corev1.Node{}
		b.must(b.server.Get("", "reserved", node))
		node.Labels["retired"] = "yes"
		b.must(b.server.Put(node))
		w.expectNodes("aks-like")

		delete(node.Labels, "retired")
		b.must(b.server.Put(node))
		w.expectNodes("aks-like", "reserved")
	})
}

func TestWatchListsAgainAfterA410(t *testing.T) {
	for name, how := range map[string]apiserver.Expiry{"event": apiserver.AsEvent, "status": apiserver.AsStatus} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, "memory/before", func(_ *testing.T, b *bubble) {
				w := b.watchJSON("pods", "-n", "shop")
				b.server.Requests()
				b.server.HoldEvents()
				added := b.addPod()
				b.must(b.server.Delete(b.pod("shop", "guaranteed")))
				w.expectPods("burstable-over", "guaranteed")

				b.server.Expire(how)
				w.expectPods("added", "burstable-over")
				b.expectRequests(2, listRequest)

				b.must(b.server.Delete(added))
				w.expectPods("burstable-over")
				b.expectRequests(0, listRequest)
			})
		})
	}
}

func TestWatchSurvivesAnAPIServerRestart(t *testing.T) {
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		w := b.watchJSON("pods", "-n", "shop")
		// Long enough for a growing backoff to overshoot the first round after it.
		const rounds = 12
		b.server.Restart(rounds * defaultInterval)
		added := b.addPod()
		b.must(b.server.Delete(b.pod("shop", "guaranteed")))
		for range rounds - 1 {
			if pod := w.expectPods("burstable-over", "guaranteed")[0]; !pod.Stale || pod.UsageBytes == nil {
				t.Fatalf("while the server is away: %+v", pod)
			}
		}
		_, stderr := w.next()
		expectMatches(t, stderr, 1, `^Retrying: cannot reach the API server .*connection refused`)

		if pod := w.expectPods("added", "burstable-over")[1]; pod.Stale {
			t.Errorf("once the server is back: %+v", pod)
		}
		b.server.Requests()
		b.must(b.server.Delete(added))
		w.expectPods("burstable-over")
		b.expectRequests(0, listRequest)
	})
}

func TestWatchReportsNoKubeletErrorWhenTheAPIServerFails(t *testing.T) {
	for name, inMidRound := range map[string]bool{"between rounds": false, "in mid-round": true} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
				w := b.watchJSON("nodes", "reserved")
				if inMidRound {
					b.fail("/version", "plain200", string(b.server.File("version.json")), 1)
				}
				b.fail(".", "503", "shutting down", 0)
				if node := nextDocument[report.Node](w); !node.Stale || node.HeadroomBytes == nil || node.KubeletError != "" {
					t.Errorf("while the server fails: %+v", node)
				}
				b.server.Mend()
				if node := nextDocument[report.Node](w); node.Stale || node.HeadroomBytes == nil || node.KubeletError != "" {
					t.Errorf("once it is mended: %+v", node)
				}
			})
		})
	}
}

var lowUnder = report.Ref{Namespace: "default", Name: "low-under"}

// evictionNote returns the text that announces the eviction of low-under, with the rank from the kubelet's log.
func evictionNote(at time.Time) string {
	return message.TerminatedInWatch(lowUnder, "reserved", at, string(report.CauseMemoryPressure), 1).Text
}

func TestWatchAnnouncesAnEvictionOnceWithItsRank(t *testing.T) {
	evictions := map[string]func(*bubble, *corev1.Pod){
		"the pod stays": func(b *bubble, evicted *corev1.Pod) { b.must(b.server.Put(evicted)) },
		"it is deleted before the next round": func(b *bubble, evicted *corev1.Pod) {
			b.must(b.server.Put(evicted))
			b.must(b.server.Delete(evicted))
		},
		"only its deletion tells": func(b *bubble, evicted *corev1.Pod) { b.must(b.server.Delete(evicted)) },
		"it is deleted, and then the watch expires": func(b *bubble, evicted *corev1.Pod) {
			b.must(b.server.Delete(evicted))
			synctest.Wait()
			b.server.Expire(apiserver.AsEvent)
		},
		"it comes and goes while the server is cut off": func(b *bubble, evicted *corev1.Pod) {
			b.server.CutOff(3 * time.Second)
			synctest.Wait()
			b.must(b.server.Put(evicted))
			b.must(b.server.Delete(evicted))
		},
		"it is missing from a new list": func(b *bubble, evicted *corev1.Pod) {
			b.must(b.server.Put(evicted))
			synctest.Wait()
			b.server.HoldEvents()
			b.must(b.server.Delete(evicted))
			b.server.Expire(apiserver.AsEvent)
		},
		"a new list has a namesake in its place": func(b *bubble, evicted *corev1.Pod) {
			successor := b.pod(evicted.Namespace, evicted.Name)
			successor.UID = "successor"
			b.must(b.server.Put(evicted))
			synctest.Wait()
			b.server.HoldEvents()
			b.must(b.server.Delete(evicted))
			b.must(b.server.Put(successor))
			b.server.Expire(apiserver.AsEvent)
		},
	}
	for name, evict := range evictions {
		t.Run(name, func(t *testing.T) {
			inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
				w := b.watch("nodes")
				evict(b, b.evicted("low-under"))
				_, stderr := w.next()
				atAnyTime := strings.Replace(regexp.QuoteMeta(evictionNote(time.Time{})), "00:00:00", `[\d:]{8}`, 1)
				expectMatches(t, stderr, 1, atAnyTime)
				for range 3 {
					if _, stderr = w.next(); stderr != "" {
						t.Errorf("a later round printed %q", stderr)
					}
				}
			})
		})
	}
}

func TestWatchDoesNotReportADeletionAsATermination(t *testing.T) {
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		w := b.watch("pods", "-A")
		b.must(b.server.Delete(b.pod("default", "low-under")))
		stdout, stderr := w.next()
		expectMatches(t, stdout, 1, "default/over-a-little")
		expectMatches(t, stdout+stderr, 0, "low-under")
	})
}

func TestWatchOfOnePodContinuesAfterItsEviction(t *testing.T) {
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		w := b.watchJSON("pod", "low-under")
		pod := parseDocument[report.Pod](t, w.stdout.take())
		if pod.Exposure != report.Shielded || pod.Rank != 2 || pod.QueueLength != 5 || pod.Node != "reserved" {
			t.Errorf("before the eviction: %+v", pod)
		}
		b.expectRequests(0, "aks-like|"+listRequest)

		successor := b.pod("default", "low-under")
		evicted := b.evicted("low-under")
		b.must(b.server.Put(evicted))
		pod = nextDocument[report.Pod](w)
		if pod.Rank != 0 || pod.Death == nil || pod.Death.Cause != report.CauseMemoryPressure {
			t.Errorf("after the eviction: %+v with %+v", pod, pod.Death)
		}
		isAnnouncement := func(note report.Note) bool {
			return note.ID == "death: default/low-under MemoryPressure" && note.Message == evictionNote(pod.ObservedAt)
		}
		if !slices.ContainsFunc(pod.Notes, isAnnouncement) {
			t.Errorf("no note announces the eviction: %+v", pod.Notes)
		}

		// After the pod is deleted, its events still show what happened.
		b.server.SetFile("events.json", newBubble(t, "memory/after").server.File("events.json"))
		b.must(b.server.Delete(evicted))
		w.next()
		found := nextDocument[report.DeathList](w).Items
		if len(found) != 1 || found[0].Metadata.Ref() != lowUnder || found[0].Cause != report.CauseMemoryPressure {
			t.Errorf("after the deletion: %+v", found)
		}

		// As in a StatefulSet, a pod with the same name starts on another node.
		successor.UID = "successor"
		successor.Spec.NodeName = "aks-like"
		b.must(b.server.Put(successor))
		if pod = nextDocument[report.Pod](w); pod.Rank == 0 || pod.QueueLength != 7 || pod.Node != "aks-like" {
			t.Errorf("the new pod: %+v", pod)
		}
	})
}

func TestWatchForecastsALeak(t *testing.T) {
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		const podsSample = `(?s)("name": ?"pods".*?)"memory": ?\{\s*"time": ?"[^"]*",\s*"availableBytes": ?\d+`
		w := b.watchJSON("nodes", "reserved")
		node := parseDocument[report.Node](t, w.stdout.take())

		// The pods' cgroup loses 10Mi every 10s, from 500Mi above the 100Mi threshold.
		for step := range int64(6) {
			b.server.Advance(defaultInterval)
			at := node.ObservedAt.Add(defaultInterval).Format(time.RFC3339)
			available := (600 - 10*step) << 20
			sample := fmt.Sprintf(`${1}"memory":{"time":%q,"availableBytes":%d`, at, available)
			b.must(b.server.Edit("kubelets/reserved/summary.json", podsSample, sample))

			node = nextDocument[report.Node](w)
			if want := available - 100<<20; *node.HeadroomBytes != want {
				t.Errorf("the headroom is %d, not %d", *node.HeadroomBytes, want)
			}
			if step < 2 && node.Trend.SecondsLeft != nil {
				t.Errorf("a time was given after %d samples", len(node.Trend.Headroom))
			}
		}
		if left := node.Trend.SecondsLeft; left == nil || *left < 360 || *left > 540 {
			t.Errorf("450Mi at 1Mi/s gave %+v", node.Trend)
		}
	})
}

func TestQuietWatchPollsOnlyUsage(t *testing.T) {
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		w := b.watch("nodes", "--interval", "1m")
		b.expectRequests(2, "configz")

		// Each watch request lasts four minutes, and the next goes on from where it was.
		w.wait(10 * time.Minute)
		requests := strings.Join(b.server.Requests(), "\n")
		expectMatches(t, requests, 0, "configz|limit=")
		expectMatches(t, requests, 2*10, "stats/summary")
		expectMatches(t, requests, 2*2, "watch=true")
	})
}

func TestWatchReadsConfigzAgainWhenAKubeletRestarts(t *testing.T) {
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		w := b.watchJSON("nodes", "reserved")
		before := nextDocument[report.Node](w)
		b.server.Requests()
		b.must(b.server.Edit("kubelets/reserved/configz.json", `"memory.available": ?"100Mi"`, `"memory.available":"300Mi"`))
		b.must(b.server.Edit("kubelets/reserved/summary.json", `("name": ?"kubelet",\s*"startTime": ?")\d{4}`, "${1}2001"))
		if after := nextDocument[report.Node](w); *before.HeadroomBytes-*after.HeadroomBytes != 200<<20 {
			t.Errorf("200Mi more of threshold took the headroom from %d to %d", *before.HeadroomBytes, *after.HeadroomBytes)
		}
		w.next()
		b.expectRequests(1, "configz")
	})
}

func TestWatchListsEachRoundForAUserWhoMayNotWatch(t *testing.T) {
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		b.fail("watch=true", "403", `User "u" cannot watch resource`, 0)
		w := b.watchJSON("pods", "-n", "shop")
		b.server.Requests()

		added := b.addPod()
		if pod := w.expectPods("added", "burstable-over", "guaranteed")[1]; pod.Stale {
			t.Errorf("got %+v", pod)
		}
		b.must(b.server.Delete(added))
		w.expectPods("burstable-over", "guaranteed")

		requests := strings.Join(b.server.Requests(), "\n")
		expectMatches(t, requests, 2*2, listRequest)
		expectMatches(t, requests, 2*2, "watch=true")
		expectMatches(t, requests, 0, "configz")
	})
}

func TestWatchKeepsToTheNamespaceThatAUserMayList(t *testing.T) {
	inBubble(t, "memory/before", func(_ *testing.T, b *bubble) {
		b.fail("^/api/v1/pods", "403", "pods is forbidden at the cluster scope", 0)
		w := b.watchJSON("pods", "-n", "shop")
		b.addPod()
		w.expectPods("added", "burstable-over", "guaranteed")
	})
}

func TestWatchEndsIfItsFirstRoundFails(t *testing.T) {
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		b.fail("/pods", "500", "etcd is down", 0)
		expectMatches(t, b.run(ExitError, "nodes", "-w").stderr, 1, `\Aerror: \S+ is failing \(etcd is down\)`)
	})
}

// closedPipe is the output of a command whose reader has gone.
type closedPipe struct{}

func (closedPipe) Write([]byte) (int, error) { return 0, syscall.EPIPE }

func TestWatchExitsWithItsCICheckWhenThePipeCloses(t *testing.T) {
	for line, want := range map[string]int{
		"nodes -w":                                  ExitOK,
		"nodes -w --fail-below 100Mi --strict":      ExitOK,
		"nodes -w --fail-below 2Gi":                 ExitGate,
		"nodes -w --strict --source metrics-server": ExitGate,
	} {
		t.Run(line, func(t *testing.T) {
			inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
				pipe := func() render.Screen { return render.Screen{} }
				if got := b.execute(t.Context(), strings.Fields(line), closedPipe{}, io.Discard, pipe); got != want {
					t.Errorf("it ended with %d, not %d", got, want)
				}
			})
		})
	}
}
