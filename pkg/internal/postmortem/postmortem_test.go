package postmortem

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

func TestCircumstances(t *testing.T) {
	at := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	restarted := func(reason string, code int32, limit int64) *snapshot.Pod {
		return &snapshot.Pod{Name: "p", UID: "u", Node: "n", Phase: corev1.PodRunning, Containers: []snapshot.Container{
			{Name: "app", Limits: snapshot.Resources{Memory: limit}, Exits: []snapshot.Exit{{Reason: reason, Code: code, Time: at}}},
		}}
	}
	onNode := func(reason string, after time.Duration) snapshot.Event {
		return snapshot.Event{Kind: "Node", Name: "n", Reason: reason, Time: at.Add(after)}
	}
	stopped := snapshot.Event{Kind: "Pod", Name: "p", UID: "u", Node: "n", Reason: "Killing", Message: "Stopping container app", Time: at}
	scaledDown := snapshot.Event{Kind: "ReplicaSet", Name: "r", Reason: "SuccessfulDelete", Message: "Deleted pod: p", Time: at}
	spared := snapshot.Event{Kind: "Pod", Name: "p", Reason: "TaintManagerEviction", Message: "Cancelling deletion of Pod /p", Time: at}
	intent := &snapshot.Pod{Name: "p", Phase: corev1.PodRunning, Conditions: []snapshot.Condition{{Type: "DisruptionTarget", Status: "True", Message: "Eviction API: evicting"}}}

	type events = []snapshot.Event
	for name, c := range map[string]struct {
		pod    *snapshot.Pod
		events events
		want   string
	}{
		"own limit":                {restarted("OOMKilled", 137, 100), events{onNode("SystemOOM", time.Hour)}, "[OOMKilled likely]"},
		"no limit":                 {restarted("OOMKilled", 137, 0), nil, "[NodeOOM certain]"},
		"limit, but node ran out":  {restarted("OOMKilled", 137, 100), events{onNode("SystemOOM", time.Second)}, "[NodeOOM likely]"},
		"137 alone":                {restarted("Error", 137, 100), nil, "[Unknown unsure]"},
		"a crash is no kill":       {restarted("Error", 1, 100), nil, "[]"},
		"drained":                  {nil, events{onNode("NodeNotSchedulable", 5*time.Second), stopped}, "[EvictionAPI likely]"},
		"deleted after the cordon": {nil, events{onNode("NodeNotSchedulable", -time.Hour), onNode("NodeSchedulable", -time.Minute), stopped}, "[]"},
		"scaled down":              {nil, events{onNode("NodeNotSchedulable", -time.Hour), stopped, scaledDown}, "[]"},
		"deletion cancelled":       {nil, events{spared}, "[]"},
		"an intent is no death":    {intent, nil, "[]"},
	} {
		snap := &snapshot.Snapshot{History: &snapshot.History{Events: c.events}}
		if c.pod != nil {
			snap.Pods = []*snapshot.Pod{c.pod}
		}
		var got []string
		for _, d := range Deaths(snap, "") {
			got = append(got, string(d.Cause), string(d.Confidence))
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}
