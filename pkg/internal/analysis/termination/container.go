package termination

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const (
	exitSIGKILL = 137
	exitSIGTERM = 143
	// exitLost is what a runtime reports of a container that was gone when it started.
	exitLost    = 255
	onlySIGKILL = "exit code 137 is any SIGKILL: an OOM kill, a failed probe, or a shutdown that outlasted its grace period"
)

// ending is one termination of one container.
type ending struct {
	record    *podRecord
	container *snapshot.Container
	exit      snapshot.Exit
}

// containerDeaths finds each container's latest death, whether or not it has been restarted since.
// ends is what ended the whole pod, if anything did.
func (h *history) containerDeaths(record *podRecord, ends []*clue, asked bool) []*clue {
	var deaths []*clue
	if record.pod != nil {
		for i := range record.pod.Containers {
			if death := h.latestDeath(record, &record.pod.Containers[i], ends, asked); death != nil {
				deaths = append(deaths, death)
			}
		}
	}
	// Events, the kernel and a store remember what the status has lost, or never had.
	for _, told := range slices.Concat(probeKills(record), startKills(record), h.killsWithoutExit(record, deaths), h.storedKills(record)) {
		known := slices.ContainsFunc(deaths, func(death *clue) bool {
			return sameName(death.container, told.container) && (death.cause == told.cause || !h.pasted())
		})
		if !known {
			deaths = append(deaths, told)
		}
	}
	// The kubelet counts a restart that never was as it ends a pod.
	if asked && len(ends) == 0 {
		deaths = append(deaths, h.forgottenExits(record, deaths)...)
	}
	return deaths
}

func (h *history) latestDeath(record *podRecord, container *snapshot.Container, ends []*clue, asked bool) *clue {
	for _, exit := range slices.Backward(container.Exits) {
		e := ending{record: record, container: container, exit: exit}
		if e.isPartOfEnd(ends) {
			continue
		}
		if death := h.exitClue(e, asked); death != nil {
			death.when.time = exit.Time
			death.container = container.Name
			death.restarts = container.Restarts
			return death
		}
	}
	return nil
}

// isPartOfEnd recognises the kill that ends an evicted or deleted pod, which is no death of its own.
func (e ending) isPartOfEnd(ends []*clue) bool {
	oomKilled := e.exit.Reason == "OOMKilled"
	if e.record.pod.Terminating() && !oomKilled {
		return true
	}
	if len(ends) == 0 {
		return false
	}
	end := ends[0]
	if end.cause == report.CauseUnknown || end.when.time.IsZero() || e.exit.Time.IsZero() {
		return !oomKilled
	}
	return !e.exit.Time.Before(end.when.time.Add(-time.Minute))
}

// exitClue returns nil for an exit that is not worth telling.
func (h *history) exitClue(e ending, asked bool) *clue {
	if e.isOrderly() {
		return nil
	}
	for _, explain := range []func(ending) *clue{startClue, h.oomClue, h.rebootClue, probeClue} {
		if c := explain(e); c != nil {
			return c
		}
	}
	switch {
	case e.exit.Code == exitSIGKILL:
		return unexplained("").citing(onlySIGKILL, e.exit.Reason)
	case asked && e.exit.Code != 0:
		evidence := fmt.Sprintf("its process exited with code %d; nothing shows an eviction or an OOM kill", e.exit.Code)
		return unexplained("").citing(evidence, e.exit.Reason)
	}
	return nil
}

// isOrderly recognises the stops that the kubelet makes in the ordinary course, and the status that it makes up.
func (e ending) isOrderly() bool {
	switch e.exit.Reason {
	case "ContainerStatusUnknown", "RestartingAllContainers":
		return true
	case "OOMKilled":
		return false
	}
	return e.isSidecarsLast() || e.isForNewSpec()
}

// isSidecarsLast reports whether a sidecar was stopped because the pod's work was done.
func (e ending) isSidecarsLast() bool {
	last, final := finalExit(e.container)
	if e.container.Role != snapshot.Sidecar || !final || last != e.exit {
		return false
	}
	pod := e.record.pod
	stillWorking := slices.ContainsFunc(pod.Containers, func(c snapshot.Container) bool {
		_, stopped := finalExit(&c)
		return c.Role == snapshot.App && !stopped
	})
	return pod.Finished() || pod.RestartPolicy != corev1.RestartPolicyAlways && !stillWorking
}

// isForNewSpec reports whether the container was restarted for a new image or size.
func (e ending) isForNewSpec() bool {
	kill := e.record.lastEvent(func(event *snapshot.Event) bool {
		return event.Reason == "Killing" && strings.HasPrefix(event.Message, "Container "+e.container.Name+" ")
	})
	if kill == nil || !near(e.exit.Time, kill.Time, longestGrace, time.Minute) {
		return false
	}
	return strings.Contains(kill.Message, "definition changed") || strings.Contains(kill.Message, "resize requires restart")
}

// rebootClue recognises a container that was not there when its runtime came back, or returns nil.
func (h *history) rebootClue(e ending) *clue {
	if e.exit.Code != exitLost {
		return nil
	}
	c := &clue{cause: report.CauseNodeRebooted, confidence: report.Certain}
	for _, event := range h.eventsOn(e.record.node()) {
		if event.Reason == "Rebooted" && near(e.exit.Time, event.Time, 5*time.Minute, 10*time.Minute) {
			return c.citing("the node's Rebooted event; the time is when the node came back", event.Message)
		}
	}
	if e.exit.Reason != "Unknown" {
		return nil
	}
	c.confidence = report.Likely
	return c.citing("the runtime started and found it gone (exit code 255, reason Unknown), but no event shows a reboot", e.exit.Reason)
}
