package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"time"

	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/cmd"
)

// The product is asked through its command line, with a snapshot that holds the samples. They have the steps that it reads from Prometheus.

const (
	templateHash = "5d4f8b7c9"
	namespace    = "shop"
	nodeName     = "under-test"
	// Each node has these beyond its allocatable, in MiB. Its daemons use all of the reservation.
	threshold, reserved = 500, 300
)

type object = map[string]any

// epoch is the time of the first sample of every series.
var epoch = time.Date(2026, 11, 2, 0, 0, 0, 0, time.UTC)

func bytesOf(mib float64) int64 { return int64(mib * (1 << 20)) }

func mibOf(bytes int64) float64 { return float64(bytes) / (1 << 20) }

// snapshotAt returns the snapshot of the node at a time, with or without the samples of the week before.
func (n *node) snapshotAt(now time.Duration, withSamples bool) ([]byte, error) {
	takenAt, created := epoch.Add(now), epoch.Add(-30*day)
	var pods, stats, curves, workloads, events []object
	var used float64
	replicas := map[string]int{}
	for _, p := range n.pods {
		replicas[p.workload]++
		pods = append(pods, p.object(created))
		end := now
		if p == n.evicted {
			end = n.evictedAt
			events = append(events, n.evict(pods[len(pods)-1]))
		} else {
			used += p.at(now)
			usage := bytesOf(p.at(now))
			stats = append(stats, object{"uid": p.name(), "time": takenAt, "workingSet": usage, "containers": []object{{"name": "app", "workingSet": usage}}})
		}
		if withSamples {
			curves = append(curves, object{
				"node": nodeName, "resource": "memory", "namespace": namespace, "pod": p.name(), "series": "cgroup", "spans": p.spans(now, end),
			})
		}
	}
	for _, p := range n.pods {
		if p.replica == 0 {
			workloads = append(workloads, p.workloadObjects(replicas[p.workload], created)...)
		}
	}
	snapshot := object{
		"takenAt": takenAt, "namespace": namespace, "serverVersion": "v1.34.3",
		"nodes": []object{n.object(nodeName, takenAt, used, stats), n.object("spare-1", takenAt, 0, nil), n.object("spare-2", takenAt, 0, nil)},
		"pods":  pods,
		"policies": object{
			"namespaces": []object{{"name": namespace}}, "serviceAccounts": []object{{"namespace": namespace, "name": "default"}}, "workloads": workloads,
		},
		"history": object{"since": takenAt.Add(-time.Hour), "events": events},
	}
	if withSamples {
		snapshot["observation"] = object{"from": epoch.Add(max(now-7*day, 0)), "curves": curves}
	}
	body, err := json.Marshal(snapshot)
	// The kind must come first.
	return append([]byte(`{"kind":"HeadroomSnapshot","formatVersion":2,`), body[min(len(body), 1):]...), err
}

// spans returns the lowest and the highest sample of each step until end. The steps are shorter towards now.
func (p *pod) spans(now, end time.Duration) (spans []object) {
	for from := max(now-7*day, 0).Truncate(30 * time.Minute); from < end; {
		step := scrape
		for _, tier := range []struct{ step, age time.Duration }{{2 * time.Minute, 30 * time.Minute}, {10 * time.Minute, 4 * time.Hour}, {30 * time.Minute, 26 * time.Hour}} {
			if from%tier.step == 0 && now-from-tier.step >= tier.age {
				step = tier.step
			}
		}
		low, high := math.Inf(1), 0.0
		for t := from + scrape; t <= from+step; t += scrape {
			low, high = min(low, p.at(t)), max(high, p.at(t))
		}
		spans = append(spans, object{"from": epoch.Add(from).Unix(), "to": epoch.Add(from + step).Unix(), "low": bytesOf(low), "high": bytesOf(high)})
		from += step
	}
	return spans
}

func (p *pod) object(created time.Time) object {
	container := object{"name": "app", "running": true, "requests": object{"memory": bytesOf(p.request)}}
	if p.limit > 0 {
		container["limits"] = object{"memory": bytesOf(p.limit)}
	}
	return object{
		"namespace": namespace, "name": p.name(), "uid": p.name(), "created": created, "started": created, "node": nodeName,
		"labels": object{"app": p.workload, "pod-template-hash": templateHash}, "owner": object{"kind": "ReplicaSet", "name": p.workload + "-" + templateHash},
		"restartPolicy": "Always", "containers": []object{container}, "phase": "Running", "qos": "Burstable", "ready": true,
	}
}

// evict gives the evicted pod its status, and returns its event.
func (n *node) evict(pod object) object {
	message := fmt.Sprintf("The node was low on resource: memory. Threshold quantity: %dMi, available: %dMi. "+
		"Container app was using %.0fKi, request is %.0fMi, has larger consumption of memory. ",
		threshold, threshold-1, n.evicted.at(n.evictedAt)*1024, n.evicted.request)
	pod["phase"], pod["reason"], pod["message"], pod["ready"] = "Failed", "Evicted", message, false
	pod["containers"].([]object)[0]["running"] = false
	return object{
		"time": epoch.Add(n.evictedAt), "count": 1, "reason": "Evicted", "kind": "Pod", "namespace": namespace, "name": pod["name"], "uid": pod["uid"],
		"source": "kubelet", "node": nodeName, "message": message,
	}
}

// workloadObjects returns the pod's Deployment and ReplicaSet.
func (p *pod) workloadObjects(replicas int, created time.Time) []object {
	container := object{"name": "app", "requests": object{"memory": fmt.Sprintf("%.0fMi", p.request)}}
	if p.limit > 0 {
		container["limits"] = object{"memory": fmt.Sprintf("%.0fMi", p.limit)}
	}
	workload := func(kind, name string, labels object) object {
		return object{
			"kind": kind, "namespace": namespace, "name": name, "created": created, "replicas": replicas, "revision": "1",
			"selector": object{"matchLabels": labels}, "template": object{"labels": labels, "containers": []object{container}},
		}
	}
	deployment := workload("Deployment", p.workload, object{"app": p.workload})
	deployment["strategy"] = object{"type": "RollingUpdate", "maxSurge": "25%", "maxUnavailable": "25%"}
	set := workload("ReplicaSet", p.workload+"-"+templateHash, object{"app": p.workload, "pod-template-hash": templateHash})
	set["owner"] = object{"kind": "Deployment", "name": p.workload}
	return []object{deployment, set}
}

func (n *node) object(name string, now time.Time, used float64, stats []object) object {
	size := func(mib float64) object {
		return object{"cpu": 64000, "memory": bytesOf(mib), "other": object{"pods": 1000}}
	}
	cgroup := func(workingSet float64) object {
		return object{"time": now, "workingSet": bytesOf(workingSet), "available": bytesOf(n.allocatable + threshold - used)}
	}
	return object{
		"name": name, "capacity": size(n.allocatable + threshold + reserved), "allocatable": size(n.allocatable), "kubeletVersion": "v1.34.3", "os": "linux",
		"conditions": []object{{"type": "Ready", "status": "True"}},
		"config": object{
			"evictionHard": object{"memory.available": fmt.Sprint(threshold, "Mi")}, "kubeReserved": object{"memory": fmt.Sprint(reserved, "Mi")},
			"enforceNodeAllocatable": []string{"pods"},
		},
		"summary": object{"node": cgroup(used + reserved), "podsCgroup": cgroup(used), "pods": stats},
	}
}

// ask runs a command on the node's snapshot, and returns its JSON answer.
func ask[Answer any](n *node, now time.Duration, withSamples bool, args ...string) (answer Answer, err error) {
	snapshot, err := n.snapshotAt(now, withSamples)
	if err != nil {
		return answer, err
	}
	var out, errOut bytes.Buffer
	streams := genericiooptions.IOStreams{In: bytes.NewReader(snapshot), Out: &out, ErrOut: &errOut}
	if status := cmd.Run(context.Background(), append(args, "--from", "-", "-o", "json"), streams, cmd.Build{}); status == cmd.ExitError {
		return answer, fmt.Errorf("%s: %s", args[0], &errOut)
	}
	return answer, json.Unmarshal(out.Bytes(), &answer)
}

// keepMiss saves the snapshot of a wrong answer, if -keep names a folder.
func keepMiss(kind string, set *traceSet, number int, n *node, now time.Duration) error {
	if *keep == "" {
		return nil
	}
	snapshot, err := n.snapshotAt(now, true)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(*keep, fmt.Sprintf("%s-%s-%d.json", kind, set.name, number)), snapshot, 0o600)
}
