//go:build cluster

package played

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	statsapi "k8s.io/kubelet/pkg/apis/stats/v1alpha1"

	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/harness"
	"github.com/kubectl-headroom/kubectl-headroom/test/scenario"
)

const (
	labHost        = "10.77.0.1"
	firstStatsPort = 11000

	thresholdMiB = 500
	reservedMiB  = 300
	daemonsMiB   = 250
)

// serveStats gives a node a kubelet that answers, until the test ends. What is reserved comes on top of its allocatable.
func (c *Cluster) serveStats(t *testing.T, node scenario.Node, number int) {
	t.Helper()
	allocatable := resource.MustParse(node.Memory)
	capacity := allocatable.Value() + (thresholdMiB+reservedMiB)*harness.MiB
	routes := http.NewServeMux()
	routes.HandleFunc("/configz", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"kubeletconfig": {"evictionHard": {"memory.available": "%dMi"}, "kubeReserved": {"memory": "%dMi"},
			"enforceNodeAllocatable": ["pods"], "cgroupsPerQOS": true}}`, thresholdMiB, reservedMiB)
	})
	routes.HandleFunc("/stats/summary", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(c.summary(node.Name, capacity))
	})
	port := firstStatsPort + number
	server := &httptest.Server{Listener: c.Lab.Listen(t, fmt.Sprintf("%s:%d", labHost, port)), Config: &http.Server{Handler: routes}}
	server.StartTLS()
	t.Cleanup(server.Close)

	must(t, c.api.Merge("/api/v1/nodes/"+node.Name+"/status", "status", map[string]any{
		"capacity":        map[string]string{"memory": strconv.FormatInt(capacity, 10)},
		"addresses":       []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: labHost}},
		"daemonEndpoints": corev1.NodeDaemonEndpoints{KubeletEndpoint: corev1.DaemonEndpoint{Port: int32(port)}},
	}))
}

func (c *Cluster) summary(node string, capacity int64) statsapi.Summary {
	var pods []*corev1.Pod
	c.locked(func() {
		pods = podsWhere(c.pods, func(pod *corev1.Pod) bool { return pod.Spec.NodeName == node && isRunning(pod) })
	})
	var summary statsapi.Summary
	var total int64
	for _, pod := range pods {
		stats := statsapi.PodStats{PodRef: statsapi.PodReference{Name: pod.Name, Namespace: pod.Namespace, UID: string(pod.UID)}}
		for _, container := range pod.Spec.Containers {
			stats.Containers = append(stats.Containers, statsapi.ContainerStats{Name: container.Name, Memory: memoryStats(heldBy(container))})
		}
		stats.Memory = memoryStats(UsageOf(pod))
		total += UsageOf(pod)
		summary.Pods = append(summary.Pods, stats)
	}
	within := func(used, limit int64) *statsapi.MemoryStats {
		stats := memoryStats(used)
		stats.AvailableBytes = new(uint64(limit - used))
		return stats
	}
	summary.Node = statsapi.NodeStats{NodeName: node, Memory: within(total+daemonsMiB*harness.MiB, capacity)}
	summary.Node.SystemContainers = []statsapi.ContainerStats{
		{Name: statsapi.SystemContainerPods, Memory: within(total, capacity-reservedMiB*harness.MiB)},
	}
	return summary
}

func memoryStats(used int64) *statsapi.MemoryStats {
	bytes := new(uint64(used))
	return &statsapi.MemoryStats{Time: metav1.Now(), UsageBytes: bytes, WorkingSetBytes: bytes, RSSBytes: bytes}
}

// UsageOf returns what a played pod uses.
func UsageOf(pod *corev1.Pod) (total int64) {
	for _, container := range pod.Spec.Containers {
		total += heldBy(container)
	}
	return total
}

func heldBy(container corev1.Container) int64 {
	mib, _ := strconv.ParseInt(container.Args[0], 10, 64) // The scenario wrote it.
	if limit := container.Resources.Limits.Memory(); !limit.IsZero() {
		return min(mib*harness.MiB, limit.Value())
	}
	return mib * harness.MiB
}
