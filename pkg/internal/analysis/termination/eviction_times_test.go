package termination

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// The first cases have the times of catalog-index on the busy day. Its event is from 05:52:02, and Prometheus, in steps of 10 seconds,
// shows the count at 05:52:40 and the reason Evicted at 05:55:10.
func TestAnEvictionHasADecisionAndAnEnd(t *testing.T) {
	const lowOnMemory = "The node was low on resource: memory. "
	at := func(clock string) time.Time {
		parsed, _ := time.Parse(time.DateTime, "2027-01-01 "+clock) // An empty clock gives the zero time.
		return parsed
	}
	for name, c := range map[string]struct {
		event, counted, condition, reasonSeen string
		decidedAt, ended                      string
		basis                                 report.Basis
	}{
		"every source":                   {event: "05:52:02", counted: "05:52:40", condition: "05:55:01", reasonSeen: "05:55:10", decidedAt: "05:52:02", ended: "05:55:01", basis: report.Measured},
		"the pod is deleted":             {event: "05:52:02", counted: "05:52:40", reasonSeen: "05:55:10", decidedAt: "05:52:02", ended: "05:55:10", basis: report.Measured},
		"the event is gone":              {counted: "05:52:40", condition: "05:55:01", decidedAt: "05:52:40", ended: "05:55:01", basis: report.Estimated},
		"only Prometheus remains":        {counted: "05:52:40", reasonSeen: "05:55:10", decidedAt: "05:52:40", ended: "05:55:10", basis: report.Estimated},
		"the end is long after a count":  {counted: "05:52:40", reasonSeen: "06:02:00", decidedAt: "05:52:40", ended: "06:02:00", basis: report.Estimated},
		"a long grace period":            {event: "05:52:02", counted: "06:02:10", condition: "06:02:02", decidedAt: "05:52:02", ended: "06:02:02", basis: report.Measured},
		"the count comes after the end":  {counted: "05:55:20", condition: "05:55:01", decidedAt: "05:55:01", ended: "05:55:01"},
		"only the pod's status remains":  {condition: "05:55:01", decidedAt: "05:55:01", ended: "05:55:01"},
		"only the kubelet's event stays": {event: "05:52:02", decidedAt: "05:52:02", basis: report.Measured},
	} {
		pod := &snapshot.Pod{Namespace: "search", Name: "catalog-index", UID: "uid", Node: "a", Phase: corev1.PodFailed, Reason: "Evicted", Message: lowOnMemory}
		past := &snapshot.TerminationHistory{Interval: snapshot.Interval{To: at("06:10:00")}, Resolution: 10 * time.Second}
		snap := &snapshot.Snapshot{TakenAt: past.To, History: &snapshot.History{}, TerminationHistory: past}
		if c.event != "" {
			snap.History.Events = []snapshot.Event{{
				Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID, Node: "a", Source: "kubelet",
				Reason: "Evicted", Message: lowOnMemory, Time: at(c.event),
			}}
		}
		if c.counted != "" {
			past.Evictions = []snapshot.Eviction{{Node: "a", Signal: "allocatableMemory.available", Time: at(c.counted)}}
		}
		if c.condition != "" {
			pod.Conditions = []snapshot.Condition{{Type: "DisruptionTarget", Status: corev1.ConditionTrue, Message: lowOnMemory, Since: at(c.condition)}}
			snap.Pods = []*snapshot.Pod{pod}
		}
		if c.reasonSeen != "" {
			past.Terminations = []snapshot.PodTermination{{Pod: pod, Reason: "Evicted", Ran: true, Time: at(c.reasonSeen)}}
		}

		found := Find(snap, "")
		if len(found) != 1 {
			t.Errorf("%s: one eviction gives %+v", name, found)
			continue
		}
		got := &found[0]
		if !got.DecidedAt().Equal(at(c.decidedAt)) || got.DecidedBasis != c.basis || !got.Ended.Equal(at(c.ended)) {
			t.Errorf("%s: decided at %s (%q), and ended at %s", name, got.DecidedAt(), got.DecidedBasis, got.Ended)
		}
		if got.Cause != report.CauseMemoryPressure || got.Rank != 1 {
			t.Errorf("%s: the cause is %s, and the rank %d", name, got.Cause, got.Rank)
		}
	}
}

// A StatefulSet deletes its evicted pod at once, so only the counter shows the first eviction.
func TestALaterEvictionKeepsItsOwnCount(t *testing.T) {
	start := time.Date(2027, 1, 1, 6, 0, 0, 0, time.UTC)
	second := start.Add(9 * time.Minute)
	found := Find(&snapshot.Snapshot{TerminationHistory: &snapshot.TerminationHistory{
		Interval:     snapshot.Interval{To: start.Add(time.Hour)},
		Evictions:    []snapshot.Eviction{{Node: "a", Signal: "memory.available", Time: start}, {Node: "a", Signal: "memory.available", Time: second}},
		Terminations: []snapshot.PodTermination{{Pod: &snapshot.Pod{Name: "web", Node: "a"}, Reason: "Evicted", Ran: true, Time: second}},
	}}, "")
	if len(found) != 2 || found[1].Metadata.Name != "web" || !found[1].DecidedAt().Equal(second) {
		t.Errorf("got %+v", found)
	}
}
