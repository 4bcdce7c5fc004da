package termination

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const (
	// longestGrace is how long after the kubelet's word a container is taken to stop at the latest.
	longestGrace = 5 * time.Minute
	// eventLag is how far a repeating event can trail: the recorder's spam filter lets one through every five minutes.
	eventLag = 10 * time.Minute
)

// probeKills returns the last kill for a failed probe of each container, by the kubelet's events.
func probeKills(record *podRecord) []*clue {
	var kills []*clue
	for _, event := range slices.Backward(record.events) {
		if event.Reason != "Killing" || !strings.Contains(event.Message, "probe") {
			continue
		}
		for _, c := range readText(event.Message, wordings) {
			c.when = momentOf(event)
			c.times = max(event.Count, 1)
			c.citing(sourceOf(event, c), event.Message)
			kills = addRepeat(kills, c)
		}
	}
	return kills
}

// addRepeat counts a kill in with a later one of the same container, so that a crash loop is one death.
func addRepeat(kills []*clue, earlier *clue) []*clue {
	i := slices.IndexFunc(kills, func(kill *clue) bool { return kill.container == earlier.container })
	if i < 0 {
		return append(kills, earlier)
	}
	kills[i].times += earlier.times
	return kills
}

// probeClue returns nil if nothing points to a probe.
func probeClue(e ending) *clue {
	signalled := e.exit.Code == exitSIGKILL || e.exit.Code == exitSIGTERM
	for _, kill := range probeKills(e.record) {
		if sameName(kill.container, e.container.Name) && near(e.exit.Time, kill.when.time, longestGrace, time.Minute) {
			return kill
		}
	}
	failure := e.record.lastEvent(func(event *snapshot.Event) bool {
		return event.Reason == "Unhealthy" && sameName(event.Container, e.container.Name)
	})
	if !signalled || failure == nil || !near(e.exit.Time, failure.Time, eventLag, eventLag) {
		return nil
	}
	c := probeFailure(failure)
	c.evidence = fmt.Sprintf("it exited with code %d, and %s", e.exit.Code, c.evidence)
	return c
}

// probeFailure is the clue in an Unhealthy event, which alone shows no kill.
func probeFailure(event *snapshot.Event) *clue {
	kind, _, _ := strings.Cut(strings.ToLower(event.Message), " ")
	c := &clue{cause: report.CauseProbeFailed, confidence: report.Likely, reason: kind, container: event.Container, when: momentOf(event)}
	failures := units.Count(int(max(event.Count, 1)), kind+" failure")
	return c.citing("its events count "+failures+"; none of them records the kill", event.Message)
}
