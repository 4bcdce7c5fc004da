package dump

import (
	"errors"
	"strings"
	"testing"
)

const killedStatus = `containerStatuses:
- lastState:
    terminated:
      exitCode: 137
      finishedAt: "2026-03-01T10:00:00Z"
      reason: OOMKilled
  name: app
  restartCount: 3
phase: Running
`

func indented(text, by string) string {
	return by + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+by) + "\n"
}

func TestAnExcerptMayBeAnyPartOfAPod(t *testing.T) {
	status := "status:\n" + indented(killedStatus, "  ")
	pod := "metadata:\n  name: api\nspec:\n  containers:\n  - name: app\n" + status
	containers, _, _ := strings.Cut(strings.TrimPrefix(killedStatus, "containerStatuses:\n"), "phase")
	for name, text := range map[string]string{
		"whole":                   "apiVersion: v1\nkind: Pod\n" + pod,
		"no kind":                 pod,
		"status":                  status,
		"indented status":         indented(status, "    "),
		"within the status":       killedStatus,
		"a container's status":    containers,
		"in a fence":              "```yaml\n" + status + "```\n",
		"after a prompt":          "$ kubectl get pod api -o yaml\n" + pod,
		"with CRLF":               strings.ReplaceAll(pod, "\n", "\r\n"),
		"in a list with no end":   "apiVersion: v1\nitems:\n-" + indented(pod, "  ")[1:],
		"before other text":       pod + "---\nand then: it: died\n",
		"JSON, within the status": `{"containerStatuses":[{"name":"app","restartCount":3,"state":{"terminated":{"exitCode":137,"reason":"OOMKilled","finishedAt":"2026-03-01T10:00:00Z"}}}]}`,
	} {
		snap, err := Excerpt(text)
		if err != nil || len(snap.Pods) != 1 || len(snap.Pods[0].Containers) != 1 {
			t.Errorf("%s: got %+v, %v", name, snap, err)
			continue
		}
		app := snap.Pods[0].Containers[0]
		if app.Name != "app" || app.Restarts != 3 || len(app.Exits) != 1 || app.Exits[0].Reason != "OOMKilled" || snap.TakenAt.Hour() != 10 {
			t.Errorf("%s: got %+v at %v", name, app, snap.TakenAt)
		}
	}
}

func TestAnExcerptMayHoldSeveralKinds(t *testing.T) {
	snap, err := Excerpt(`involvedObject: {kind: Pod, name: a}
reason: Evicted
message: first
---
regarding: {kind: Pod, name: b}
reason: Evicted
note: second
---
metadata: {name: worker}
status:
  allocatable: {memory: 1Ki}
---
reason: Evicted
message: third
---
status: {phase: Failed, reason: Evicted, message: fourth}
`)
	if err != nil {
		t.Fatal(err)
	}
	events := snap.History.Events
	if len(events) != 2 || events[0].Message != "first" || events[1].Message != "second" || events[1].Name != "b" {
		t.Errorf("got the events %+v", events)
	}
	if len(snap.Pods) != 2 || snap.Node("worker").Allocatable.Memory != 1024 || !snap.TakenAt.IsZero() {
		t.Errorf("got %+v", snap)
	}
}

func TestOtherTextIsNoExcerpt(t *testing.T) {
	for _, text := range []string{
		"",
		"The node was low on resource: memory.",
		"Name:   api\nStatus:  Failed\nReason:  Evicted\n",
		"[12.5] Memory cgroup out of memory: Killed process 7 (hog)",
		"NAME   READY   STATUS\napi    0/1     Evicted\n",
		"apiVersion: v1\nkind: Service\nmetadata: {name: api}\n",
	} {
		if snap, err := Excerpt(text); !errors.Is(err, ErrNoExcerpt) {
			t.Errorf("%q gave %+v, %v", text, snap, err)
		}
	}
}
