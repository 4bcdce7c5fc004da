package termination

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

func TestCauseIsInferredFromStatusAndEvents(t *testing.T) {
	const (
		uid        = "11111111-1111-1111-1111-111111111111"
		container  = "/kubepods/pod" + uid + "/abc"
		ownCgroup  = "oom-kill:constraint=CONSTRAINT_MEMCG,nodemask=(null),oom_memcg=" + container + ",task_memcg=" + container + ",task=a,pid=9,uid=0"
		podsCgroup = "Task in " + container + " killed as a result of limit of /kubepods"
		probeKill  = "Container app failed liveness probe, will be restarted"
		newImage   = "Container app definition changed, will be restarted"
		scaleDown  = "deleting pod for node scale down"
	)
	at := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	restarted := func(reason string, code int32, limit int64) *snapshot.Pod {
		return &snapshot.Pod{Name: "p", UID: uid, Node: "n", Phase: corev1.PodRunning, Containers: []snapshot.Container{
			{Name: "app", Limits: snapshot.Resources{Memory: limit}, Exits: []snapshot.Exit{{Reason: reason, Code: code, Time: at}}},
		}}
	}
	onNode := func(reason string, after time.Duration) snapshot.Event {
		return snapshot.Event{Kind: "Node", Name: "n", Reason: reason, Time: at.Add(after)}
	}
	finished := func(phase corev1.PodPhase, reason string, role snapshot.Role) *snapshot.Pod {
		pod := restarted("Error", 137, 100)
		pod.Phase, pod.Reason, pod.Containers[0].Role = phase, reason, role
		return pod
	}
	onPod := func(source, reason, message string, after time.Duration) snapshot.Event {
		return snapshot.Event{Kind: "Pod", Name: "p", UID: uid, Source: source, Reason: reason, Message: message, Time: at.Add(after)}
	}
	onJob := func(reason, message string) snapshot.Event {
		return snapshot.Event{Kind: "Job", Name: "j", Reason: reason, Message: message, Time: at}
	}
	kernel := func(message string) snapshot.Event {
		return snapshot.Event{Kind: "Node", Name: "n", Reason: "OOMKilling", Message: message, Time: at}
	}
	stopped := snapshot.Event{Kind: "Pod", Name: "p", UID: uid, Node: "n", Reason: "Killing", Message: "Stopping container app", Time: at}
	scaledDown := snapshot.Event{Kind: "ReplicaSet", Name: "r", Reason: "SuccessfulDelete", Message: "Deleted pod: p", Time: at}
	spared := snapshot.Event{Kind: "Pod", Name: "p", Reason: "TaintManagerEviction", Message: "Cancelling deletion of Pod /p", Time: at}
	intent := &snapshot.Pod{Name: "p", Phase: corev1.PodRunning, Conditions: []snapshot.Condition{{Type: "DisruptionTarget", Status: "True", Message: "Eviction API: evicting"}}}

	type events = []snapshot.Event
	for name, c := range map[string]struct {
		pod    *snapshot.Pod
		events events
		want   string
	}{
		"own limit":                  {restarted("OOMKilled", 137, 100), events{onNode("SystemOOM", time.Hour)}, "[OOMKilled likely]"},
		"no limit":                   {restarted("OOMKilled", 137, 0), nil, "[NodeOOM certain]"},
		"limit, but node ran out":    {restarted("OOMKilled", 137, 100), events{onNode("SystemOOM", time.Second)}, "[NodeOOM likely]"},
		"137 alone":                  {restarted("Error", 137, 100), nil, "[Unknown unsure]"},
		"a crash is no kill":         {restarted("Error", 1, 100), nil, "[]"},
		"drained":                    {nil, events{onNode("NodeNotSchedulable", 5*time.Second), stopped}, "[EvictionAPI likely drain]"},
		"deleted after the cordon":   {nil, events{onNode("NodeNotSchedulable", -time.Hour), onNode("NodeSchedulable", -time.Minute), stopped}, "[]"},
		"scaled down":                {nil, events{onNode("NodeNotSchedulable", -time.Hour), stopped, scaledDown}, "[]"},
		"deletion cancelled":         {nil, events{spared}, "[]"},
		"a reboot":                   {restarted("Unknown", 255, 0), events{onNode("Rebooted", 20*time.Second)}, "[NodeRebooted certain]"},
		"gone, with no event":        {restarted("Unknown", 255, 0), nil, "[NodeRebooted likely]"},
		"its own 255":                {restarted("Error", 255, 0), nil, "[]"},
		"all restarted together":     {restarted("RestartingAllContainers", 137, 100), nil, "[]"},
		"a sidecar after the work":   {finished(corev1.PodSucceeded, "", snapshot.Sidecar), nil, "[]"},
		"137 at a deadline":          {finished(corev1.PodFailed, "DeadlineExceeded", snapshot.App), nil, "[DeadlineExceeded certain]"},
		"a clean exit for a probe":   {restarted("Completed", 0, 100), events{onPod("kubelet", "Killing", probeKill, -2*time.Second)}, "[ProbeFailed certain]"},
		"an OOM kill after a probe":  {restarted("OOMKilled", 137, 100), events{onPod("kubelet", "Killing", probeKill, -time.Hour)}, "[OOMKilled likely]"},
		"a restart for an image":     {restarted("Error", 137, 100), events{onPod("kubelet", "Killing", newImage, -30*time.Second)}, "[]"},
		"the kernel names the limit": {restarted("OOMKilled", 137, 100), events{kernel(ownCgroup)}, "[OOMKilled certain]"},
		"the kernel names all pods":  {restarted("OOMKilled", 137, 100), events{kernel(podsCgroup)}, "[NodeOOM certain]"},
		"the kernel names another":   {restarted("OOMKilled", 137, 100), events{kernel(strings.ReplaceAll(podsCgroup, "1111", "2222"))}, "[OOMKilled likely]"},
		"the node, by the time only": {restarted("OOMKilled", 137, 100), events{kernel("Out of memory: Killed process 9 (a) total-vm:9kB, anon-rss:0kB")}, "[NodeOOM likely]"},
		"only a child was killed":    {restarted("Completed", 0, 100), events{kernel(ownCgroup)}, "[OOMKilled certain]"},

		"an unknown tool":             {nil, events{onPod("acme", "Moved", "evicted for balance", 0), stopped}, "[EvictionAPI certain acme]"},
		"an unknown tool's deletion":  {nil, events{onPod("acme", "Reaped", "deleted for age", 0), stopped}, "[EvictionAPI likely acme]"},
		"an unknown tool's failure":   {nil, events{onPod("acme", "Moving", "cannot evict it", 0), stopped}, "[]"},
		"an unknown tool's old event": {nil, events{onPod("acme", "Policy", "it has no disruption budget", -time.Hour), stopped}, "[]"},
		"asked, but still running":    {restarted("Completed", 0, 0), events{onPod("cluster-autoscaler", "ScaleDown", scaleDown, 0)}, "[]"},
		"Karpenter, by the node":      {nil, events{onNode("DisruptionTerminating", -time.Minute), stopped}, "[EvictionAPI likely karpenter]"},
		"a spot interruption":         {nil, events{onNode("SpotInterruption", -time.Minute), onNode("NodeNotSchedulable", 0), stopped}, "[EvictionAPI likely aws-node-termination-handler]"},
		"Kueue, by the Job":           {nil, events{onJob("Stopped", "Preempted to accommodate a workload (UID: 1)"), onJob("SuccessfulDelete", "Deleted pod: p"), stopped}, "[EvictionAPI certain kueue]"},
		"a Job's deadline":            {nil, events{onJob("SuccessfulDelete", "Deleted pod: p"), onJob("DeadlineExceeded", ""), stopped}, "[DeadlineExceeded certain]"},
		"many were scaled down":       {nil, events{onNode("NodeNotSchedulable", -time.Hour), stopped, onJob("SuccessfulDelete", "(combined from similar events): Deleted pod: p")}, "[]"},
		"a tainted device":            {nil, events{onPod("device-taint-eviction-controller", "DeviceTaintManagerEviction", "Marking for deletion", 0), stopped}, "[DeviceTainted certain]"},
		"an eviction under way":       {restarted("Completed", 0, 0), events{onPod("kubelet", "Evicted", "The node was low on resource: memory. ", 0)}, "[MemoryPressure certain]"},
		"an eviction long survived":   {restarted("Completed", 0, 0), events{onPod("kubelet", "Evicted", "The node was low on resource: memory. ", -time.Hour)}, "[]"},
		"only a DisruptionTarget":     {intent, nil, "[]"},
	} {
		snap := &snapshot.Snapshot{TakenAt: at, History: &snapshot.History{Events: c.events}}
		if c.pod != nil {
			snap.Pods = []*snapshot.Pod{c.pod}
		}
		var got []string
		for _, d := range Find(snap, "") {
			got = append(got, strings.Fields(string(d.Cause)+" "+string(d.Confidence)+" "+d.Actor)...)
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

// Up to 1.31, evictionMessage looks at no init container, so a sidecar that it does not name can have used anything.
func TestSidecarUsageIsBoundedOnlyIfTheKubeletNamesSidecars(t *testing.T) {
	for version, want := range map[string]string{"v1.31.0": "maybe-within-pod-request", "v1.34.0": "within-pod-request"} {
		pod := &snapshot.Pod{
			Name: "p", Phase: corev1.PodFailed, Reason: "Evicted",
			Message: "The node was low on resource: memory. Container app was using 60Mi, request is 50Mi, has larger consumption of memory. ",
			Containers: []snapshot.Container{
				{Name: "setup", Role: snapshot.Init, Requests: snapshot.Resources{Memory: 500 << 20}},
				{Name: "proxy", Role: snapshot.Sidecar, Requests: snapshot.Resources{Memory: 10 << 20}},
				{Name: "app", Requests: snapshot.Resources{Memory: 50 << 20}},
			},
		}
		found := Find(&snapshot.Snapshot{ServerVersion: version, Pods: []*snapshot.Pod{pod}}, "")
		if len(found) != 1 || found[0].Correction.ID != want {
			t.Errorf("%s: got %+v", version, found)
		}
	}
}
