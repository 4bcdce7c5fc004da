package snapshot

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestResizeHeldMatchesWhatTheSchedulerReserves(t *testing.T) {
	memory := func(n int64) Resources { return Resources{Memory: n} }
	condition := func(kind corev1.PodConditionType, reason string) []Condition {
		return []Condition{{Type: string(kind), Status: corev1.ConditionTrue, Reason: reason}}
	}
	growing := []Container{{Requests: memory(100), Allocated: new(memory(30)), Applied: &Requirements{Requests: memory(30)}}}
	shrinking := []Container{{Requests: memory(30), Applied: &Requirements{Requests: memory(100)}}}
	for state, c := range map[string]struct {
		pod  Pod
		held int64
	}{
		"Pending":    {Pod{Containers: growing}, 70},
		"Infeasible": {Pod{Containers: growing, Conditions: condition(corev1.PodResizePending, "Infeasible")}, 0},
		"InProgress": {Pod{Containers: shrinking}, 70},
		"Error":      {Pod{Containers: shrinking, Conditions: condition(corev1.PodResizeInProgress, "Error")}, 70},
		"Deferred": {Pod{
			PodLevel:          &Requirements{Requests: memory(100)},
			PodLevelAllocated: new(memory(30)),
			Conditions:        condition(corev1.PodResizePending, "Deferred"),
		}, 70},
	} {
		c.pod.Node = "n"
		if got := c.pod.PendingResize(); got == nil || got.State != state || got.Held.Memory != c.held {
			t.Errorf("%s: got %+v, want %d held", state, got, c.held)
		}
	}
}
