package nodeview

import (
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Level is a node's least memory headroom within one step of a span.
type Level struct {
	// Time is that of the sample that sets it.
	Time time.Time
	// Headroom is nil when it is unknown. Low is set when only a range is known.
	Headroom, Low *int64
	// Room is the least that may have been left before something took a pod.
	Room   *int64
	Signal eviction.Signal
}

// HeadroomOverTime returns the level at each step of a node's past, by the same rules as its view, and what those levels lack.
func (v *Views) HeadroomOverTime(name string, steps []snapshot.Step) ([]Level, []message.Message) {
	levels := make([]Level, len(steps))
	var gaps []message.Message
	told := map[string]bool{}
	for i := range steps {
		if !steps[i].Usage.Known() {
			continue
		}
		view := v.viewAt(name, &steps[i])
		levels[i] = levelOf(view, &steps[i])
		for _, note := range view.Notes {
			if !told[note.ID] {
				told[note.ID] = true
				gaps = append(gaps, note)
			}
		}
	}
	return levels, gaps
}

// viewAt views the node as if a step's highest figures had been sampled together.
func (v *Views) viewAt(name string, step *snapshot.Step) *View {
	stored := step.StoredNode
	for _, figure := range []*snapshot.SourcedSample{&stored.Usage, &stored.Pods} {
		if figure.Known() {
			figure.Time = step.End
		}
	}
	node := &snapshot.Node{Name: name, Capacity: step.Capacity, Allocatable: step.Allocatable, Stored: &stored}
	node.FillFromPresent(v.snap.Node(name))
	snap := &snapshot.Snapshot{TakenAt: step.End, Prometheus: &snapshot.PrometheusServer{Past: true}}
	options := Options{Source: snapshot.Prometheus, Resource: eviction.Memory, EvictionHard: v.options.EvictionHard}
	return build(facts{snap: snap, options: options, node: node, rules: eviction.RulesFor(node, v.snap.ServerVersion), podsUnlisted: true})
}

func levelOf(view *View, step *snapshot.Step) Level {
	gauge := view.Focus()
	if gauge.State == report.Unknown {
		return Level{}
	}
	level := Level{Time: step.Usage.Time, Headroom: gauge.Headroom, Low: gauge.HeadroomLow, Room: gauge.Room(), Signal: view.Limiting}
	if view.Limiting == eviction.AllocatableMemoryAvailable && step.Pods.Known() {
		level.Time = step.Pods.Time
	}
	return level
}
