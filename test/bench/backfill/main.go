// Backfill writes a week of series for the nodes and pods on its standard input into a Prometheus' folder.
//
//	kubectl get nodes,pods -A -o json | backfill PROMTOOL FOLDER
//
// Half of the nodes have only what kube-prometheus-stack keeps, so that the dearest queries are needed too.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
)

const (
	interval = 4 * 60
	// block is one of the lengths that promtool gives a block. It reads a file once for each block in it.
	block = 18 * 3600
	mebi  = 1 << 20
)

type series struct {
	name  string
	value func(unix int64) int64
}

func constant(value int64) func(int64) int64 { return func(int64) int64 { return value } }

// daily swings by a fifth, with its peak at a time of its own.
func daily(size int64, phase int) func(int64) int64 {
	return func(unix int64) int64 {
		return int64(float64(size) * (1 + 0.1*math.Sin(float64(unix)/86400*2*math.Pi+float64(phase)) + 0.1*math.Sin(float64(unix)/1e5+float64(phase*phase))))
	}
}

func main() {
	var list struct{ Items []json.RawMessage }
	must(json.NewDecoder(os.Stdin).Decode(&list))
	var all []series
	places := map[string]int{}
	for _, item := range list.Items {
		var node corev1.Node
		var pod corev1.Pod
		if json.Unmarshal(item, &node) == nil && node.Kind == "Node" {
			places[node.Name] = len(places)
			all = append(all, nodeSeries(&node, places[node.Name])...)
		} else if must(json.Unmarshal(item, &pod)); pod.Spec.NodeName != "" {
			all = append(all, podSeries(&pod, places[pod.Spec.NodeName])...)
		}
	}
	end := time.Now().Unix()
	start := end - 7*86400 - 3600
	for from := start / block * block; from < end; from += block {
		write(all, max(from, start), min(from+block, end))
	}
	fmt.Printf("%d series, %d million samples\n", len(all), int64(len(all))*(end-start)/interval/1e6)
}

func nodeSeries(node *corev1.Node, place int) []series {
	named := func(name, more string) string { return fmt.Sprintf(`%s{node=%q%s}`, name, node.Name, more) }
	capacity := node.Status.Capacity.Memory().Value()
	all := []series{
		{named("kube_node_info", fmt.Sprintf(`,internal_ip="10.9.%d.%d",kubelet_version="v1.34.3"`, place/250, place%250)), constant(1)},
		{named("kube_node_status_capacity", `,resource="memory"`), constant(capacity)},
		{named("kube_node_status_allocatable", `,resource="memory"`), constant(node.Status.Allocatable.Memory().Value())},
		{named("kube_node_status_condition", `,condition="Ready",status="true"`), constant(1)},
		{named("kube_node_status_condition", `,condition="MemoryPressure",status="true"`), constant(0)},
	}
	if place%2 == 0 {
		return append(all,
			series{named("container_memory_working_set_bytes", `,id="/"`), daily(3000*mebi, place)},
			series{named("container_memory_working_set_bytes", `,id="/kubepods.slice"`), daily(2000*mebi, place)})
	}
	for name, size := range map[string]int64{"AnonPages": 2500, "Cached": 900, "Buffers": 100, "Inactive_file": 500} {
		all = append(all, series{fmt.Sprintf(`node_memory_%s_bytes{instance="10.9.%d.%d:9100"}`, name, place/250, place%250), daily(size*mebi, place)})
	}
	return all
}

func podSeries(pod *corev1.Pod, place int) []series {
	named := func(name, more string) string {
		return fmt.Sprintf(`%s{namespace=%q,pod=%q%s}`, name, pod.Namespace, pod.Name, more)
	}
	uid := fmt.Sprintf(`,uid=%q`, pod.UID)
	node := fmt.Sprintf(`,node=%q`, pod.Spec.NodeName)
	cgroup := node + `,id="/kubepods/pod` + string(pod.UID)
	container := fmt.Sprintf(`,container=%q`, pod.Spec.Containers[0].Name)
	return []series{
		{named("kube_pod_info", uid+node), constant(1)},
		{named("kube_pod_status_phase", uid+`,phase="Running"`), constant(1)},
		{named("kube_pod_status_phase", uid+`,phase="Pending"`), constant(0)},
		{named("kube_pod_status_reason", uid+`,reason="Evicted"`), constant(0)},
		{named("kube_pod_container_resource_requests", uid+node+container+`,resource="memory"`), constant(128 * mebi)},
		{named("container_memory_working_set_bytes", cgroup+`"`), daily(200*mebi, place)},
		{named("container_memory_working_set_bytes", cgroup+`/c",image="i"`+container), daily(199*mebi, place)},
	}
}

func write(all []series, from, to int64) {
	path := filepath.Join(os.TempDir(), "backfill-"+strconv.Itoa(os.Getpid()))
	file, err := os.Create(path)
	must(err)
	defer os.Remove(path)
	out := bufio.NewWriterSize(file, mebi)
	for _, each := range all {
		for unix := (from + interval - 1) / interval * interval; unix < to; unix += interval {
			fmt.Fprintln(out, each.name, each.value(unix), unix)
		}
	}
	fmt.Fprintln(out, "# EOF")
	must(out.Flush())
	must(file.Close())
	backfill := exec.Command(os.Args[1], "tsdb", "create-blocks-from", "openmetrics", "-q", "--max-block-duration=18h", path, os.Args[2])
	backfill.Stderr = os.Stderr
	must(backfill.Run())
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
