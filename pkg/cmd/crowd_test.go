package cmd

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	statsapi "k8s.io/kubelet/pkg/apis/stats/v1alpha1"
	metricsapi "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

const (
	crowdSize = 50
	// roomy is a node that is far from the first rows.
	roomy = 10

	listOfAllPods    = `^GET /api/v1/pods\?(fieldSelector=status[^&]*Failed&)?limit=\d+$`
	listOfSystemPods = `/api/v1/namespaces/kube-system/pods`
	cachedList       = `resourceVersion=0`
)

// crowd is a cluster so large that `nodes` lists only the pods of the nodes that it shows.
// The higher a node's number, the less headroom it has, so the worst nodes are the last in a list.
type crowd struct {
	nodes     []corev1.Node
	pods      [][]corev1.Pod
	summaries []statsapi.Summary
	metrics   []metricsapi.NodeMetrics
}

func newCrowd(now time.Time) *crowd {
	c := &crowd{}
	for i := range crowdSize {
		name := fmt.Sprintf("node-%02d", i)
		node := corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"pool": "main"}}}
		node.Status.Capacity = corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("8Gi")}
		node.Status.Allocatable = corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("7Gi")}
		node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
		node.Status.NodeInfo.KubeletVersion = "v1.34.3"

		used := 6*units.Gi - int64(crowdSize-1-i)*100*units.Mi
		summary := statsapi.Summary{Node: statsapi.NodeStats{NodeName: name, Memory: memoryStats(now, used+units.Gi, 8*units.Gi)}}
		summary.Node.Fs = &statsapi.FsStats{CapacityBytes: new(uint64(100 * units.Gi)), AvailableBytes: new(uint64(50 * units.Gi))}
		summary.Node.Rlimit = &statsapi.RlimitStats{MaxPID: new(int64(1000)), NumOfRunningProcesses: new(int64(100))}
		summary.Node.SystemContainers = []statsapi.ContainerStats{
			{Name: statsapi.SystemContainerPods, Memory: memoryStats(now, used, 7*units.Gi)},
		}
		pods := []corev1.Pod{runningPod(now, metav1.NamespaceSystem, name, 10), runningPod(now, "shop", name, int64(i))}
		for j, pod := range pods {
			summary.Pods = append(summary.Pods, statsapi.PodStats{
				PodRef: statsapi.PodReference{UID: string(pod.UID)},
				Memory: memoryStats(now, used*int64(1+2*j)/4, used),
			})
		}
		c.nodes = append(c.nodes, node)
		c.pods = append(c.pods, pods)
		c.summaries = append(c.summaries, summary)
		c.metrics = append(c.metrics, metricsapi.NodeMetrics{
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Timestamp:  metav1.NewTime(now),
			Usage:      corev1.ResourceList{corev1.ResourceMemory: *resource.NewQuantity(used+units.Gi, resource.BinarySI)},
		})
	}
	return c
}

func memoryStats(now time.Time, used, limit int64) *statsapi.MemoryStats {
	return &statsapi.MemoryStats{Time: metav1.NewTime(now), WorkingSetBytes: new(uint64(used)), AvailableBytes: new(uint64(limit - used))}
}

func runningPod(now time.Time, namespace, node string, requestMi int64) corev1.Pod {
	requests := corev1.ResourceList{corev1.ResourceMemory: *resource.NewQuantity(requestMi*units.Mi, resource.BinarySI)}
	return corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "on-" + node, UID: types.UID(namespace + node)},
		Spec: corev1.PodSpec{
			NodeName:   node,
			Containers: []corev1.Container{{Name: "app", Resources: corev1.ResourceRequirements{Requests: requests}}},
		},
		Status: corev1.PodStatus{Phase: corev1.PodRunning, StartTime: new(metav1.NewTime(now.Add(-time.Hour)))},
	}
}

// inCrowd serves a crowd, after a change to it, in place of a recording's nodes and pods.
func inCrowd(t *testing.T, change func(*crowd), test func(*testing.T, *bubble)) {
	t.Helper()
	inBubble(t, "memory/before", func(t *testing.T, b *bubble) {
		b.serveCrowd(change)
		test(t, b)
	})
}

func (b *bubble) serveCrowd(change func(*crowd)) {
	recorded := parseDocument[statsapi.Summary](b.t, string(b.server.File("kubelets/reserved/summary.json")))
	c := newCrowd(recorded.Node.Memory.Time.Time)
	if change != nil {
		change(c)
	}
	setFile(b, "nodes.json", corev1.NodeList{TypeMeta: metav1.TypeMeta{Kind: "NodeList"}, Items: c.nodes})
	setFile(b, "pods.json", corev1.PodList{TypeMeta: metav1.TypeMeta{Kind: "PodList"}, Items: slices.Concat(c.pods...)})
	setFile(b, "node-metrics.json", metricsapi.NodeMetricsList{TypeMeta: metav1.TypeMeta{Kind: "NodeMetricsList"}, Items: c.metrics})
	for i, node := range c.nodes {
		setFile(b, "kubelets/"+node.Name+"/summary.json", c.summaries[i])
		b.server.SetFile("kubelets/"+node.Name+"/configz.json",
			[]byte(`{"kubeletconfig":{"evictionHard":{"memory.available":"500Mi","nodefs.available":"10%","pid.available":"10%"}}}`))
	}
}

func setFile[Document corev1.NodeList | corev1.PodList | metricsapi.NodeMetricsList | statsapi.Summary](b *bubble, name string, document Document) {
	content, err := json.Marshal(document)
	b.must(err)
	b.server.SetFile(name, content)
}
