package nodeview

import (
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// HeadroomAtStep is a node's lowest memory headroom during one step of a time range.
type HeadroomAtStep struct {
	// Time is the time of the sample with the lowest headroom.
	Time time.Time
	// Headroom is nil when it is unknown. If only a range is known, Low is its low end and Headroom is its high end.
	Headroom, Low *int64
	// Room is as in Gauge.Room: the least memory that may have been left before an eviction or an OOM kill.
	Room   *int64
	Signal eviction.Signal
}

// HeadroomOverTime returns a node's headroom at each past step, computed by the same rules as its current view.
// The notes say which inputs were missing or estimated.
func (v *Views) HeadroomOverTime(name string, steps []snapshot.Step) ([]HeadroomAtStep, []message.Message) {
	levels := make([]HeadroomAtStep, len(steps))
	var notes []message.Message
	seenIDs := map[string]bool{}
	for i := range steps {
		if !steps[i].Usage.Known() {
			continue
		}
		view := v.viewAt(name, &steps[i])
		levels[i] = levelOf(view, &steps[i])
		for _, note := range view.Notes {
			if !seenIDs[note.ID] {
				seenIDs[note.ID] = true
				notes = append(notes, note)
			}
		}
	}
	return levels, notes
}

// viewAt builds the node's view for one step, as if the step's peak node usage and peak pod usage had occurred at the same time.
func (v *Views) viewAt(name string, step *snapshot.Step) *View {
	stored := step.PrometheusNodeUsage
	for _, sample := range []*snapshot.SourcedSample{&stored.Usage, &stored.Pods} {
		if sample.Known() {
			sample.Time = step.End
		}
	}
	node := &snapshot.Node{Name: name, Capacity: step.Capacity, Allocatable: step.Allocatable, Prometheus: &stored}
	node.FillFromPresent(v.snap.Node(name))
	snap := &snapshot.Snapshot{TakenAt: step.End, Prometheus: &snapshot.PrometheusServer{Past: true}}
	options := Options{Source: snapshot.Prometheus, Resource: eviction.Memory, EvictionHard: v.options.EvictionHard}
	return build(facts{snap: snap, options: options, node: node, rules: eviction.RulesFor(node, v.snap.ServerVersion), podsUnlisted: true})
}

func levelOf(view *View, step *snapshot.Step) HeadroomAtStep {
	gauge := view.Focus()
	if gauge.State == report.Unknown {
		return HeadroomAtStep{}
	}
	level := HeadroomAtStep{Time: step.Usage.Time, Headroom: gauge.Headroom, Low: gauge.HeadroomLow, Room: gauge.Room(), Signal: view.Limiting}
	if view.Limiting == eviction.AllocatableMemoryAvailable && step.Pods.Known() {
		level.Time = step.Pods.Time
	}
	return level
}
