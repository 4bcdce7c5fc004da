package cmd

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	statsapi "k8s.io/kubelet/pkg/apis/stats/v1alpha1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/test/apiserver"
)

const (
	crowdSize = 45
	// roomy is a node that is far from the first rows.
	roomy = 30

	listOfAllPods    = `^GET /api/v1/pods\?limit=500$`
	listOfSystemPods = `/api/v1/namespaces/kube-system/pods`
	cachedList       = `resourceVersion=0`
)

// crowd is a cluster so large that --top lists only the pods of the nodes that it shows.
// The lower a node's number, the less headroom it has.
type crowd struct {
	nodes     []corev1.Node
	pods      [][]corev1.Pod
	summaries []statsapi.Summary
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

		used := 6*units.Gi - int64(i)*100*units.Mi
		summary := statsapi.Summary{Node: statsapi.NodeStats{NodeName: name, Memory: memoryStats(now, used+units.Gi, 8*units.Gi)}}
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
		recorded := parseDocument[statsapi.Summary](t, string(b.server.File("kubelets/reserved/summary.json")))
		c := newCrowd(recorded.Node.Memory.Time.Time)
		if change != nil {
			change(c)
		}
		setFile(b, "nodes.json", corev1.NodeList{TypeMeta: metav1.TypeMeta{Kind: "NodeList"}, Items: c.nodes})
		setFile(b, "pods.json", corev1.PodList{TypeMeta: metav1.TypeMeta{Kind: "PodList"}, Items: slices.Concat(c.pods...)})
		for i, node := range c.nodes {
			setFile(b, "kubelets/"+node.Name+"/summary.json", c.summaries[i])
			b.server.SetFile("kubelets/"+node.Name+"/configz.json", []byte(`{"kubeletconfig":{"evictionHard":{"memory.available":"500Mi"}}}`))
		}
		test(t, b)
	})
}

func setFile[Document corev1.NodeList | corev1.PodList | statsapi.Summary](b *bubble, name string, document Document) {
	content, err := json.Marshal(document)
	b.must(err)
	b.server.SetFile(name, content)
}

// outcome is all that a user sees of a command.
func (b *bubble) outcome(args []string) string {
	var stdout, stderr strings.Builder
	status := b.execute(b.t.Context(), args, &stdout, &stderr, func() render.Screen { return render.Screen{} })
	if status == ExitError {
		b.t.Fatalf("%q: %s", args, &stderr)
	}
	return fmt.Sprintf("%s%sexit status %d", &stdout, &stderr, status)
}

// expectSameAnswerAsFullRead runs nodes --top 3, and again where it has to list all pods. It reports whether the first did too.
func (b *bubble) expectSameAnswerAsFullRead(flags string) (listedAll bool) {
	b.t.Helper()
	args := strings.Fields("nodes --top 3 " + flags)
	got := b.outcome(slices.Clone(args))
	listedAll = len(b.requests(listOfAllPods)) > 0

	b.fail(listOfSystemPods, "403", "forbidden", 0)
	defer b.server.Mend()
	want := b.outcome(args)
	if len(b.requests(listOfAllPods)) == 0 {
		b.t.Fatal("the full read did not list all pods")
	}
	if got != want {
		b.t.Errorf("%q gave\n%s\nand with all pods\n%s", flags, got, want)
	}
	return listedAll
}

func TestTopReadsThePodsOfItsRowsOnly(t *testing.T) {
	inCrowd(t, nil, func(t *testing.T, b *bubble) {
		got := b.run(ExitOK, "nodes", "--top", "2")
		expectMatches(t, got.stdout, 2, `^node-0[01] .* shop/on-node-0[01]$`)
		expectMatches(t, got.stdout, 1, `^45 nodes: `)

		lists := b.requests(`^GET /api/v1/pods`)
		slices.Sort(lists)
		want := []string{
			"GET /api/v1/pods?fieldSelector=spec.nodeName%3Dnode-00&limit=500&resourceVersion=0",
			"GET /api/v1/pods?fieldSelector=spec.nodeName%3Dnode-01&limit=500&resourceVersion=0",
		}
		if !slices.Equal(lists, want) {
			t.Errorf("it asked for %q", lists)
		}
	})
}

func TestTopGivesTheSameAnswerWithAnyFlags(t *testing.T) {
	listsAll := map[string]bool{
		"-o json":                              false,
		"-o wide --sort-by name":               false,
		"-o prometheus":                        false,
		"--fail-below 2Gi":                     false,
		"--strict":                             false,
		"--grow 1Gi":                           false,
		"--state ok -l pool=main":              false,
		"--state evicting":                     false,
		"--resource disk":                      false,
		"--sort-by requests":                   true,
		"--sort-by .memory.requestsBytes":      true,
		"--group-by pool -o json":              true,
		"--source metrics-server --no-headers": true,
		"--top 21":                             true,
	}
	for flags, want := range listsAll {
		t.Run(flags, func(t *testing.T) {
			inCrowd(t, nil, func(t *testing.T, b *bubble) {
				if got := b.expectSameAnswerAsFullRead(flags); got != want {
					t.Errorf("listed all pods: %t", got)
				}
			})
		})
	}
}

func TestTopGivesTheSameAnswerOfAnyCluster(t *testing.T) {
	cases := map[string]struct {
		change   func(*crowd)
		listsAll bool
	}{
		"a node runs no system pod":   {change: func(c *crowd) { c.pods[roomy][0].Namespace = "agents" }},
		"the pods' cgroup is missing": {change: func(c *crowd) { c.summaries[roomy].Node.SystemContainers = nil }},
		"a pod has no usage":          {change: func(c *crowd) { c.summaries[roomy].Pods[1].Memory = nil }},
		"a pod's usage is impossible": {change: func(c *crowd) {
			c.summaries[roomy].Pods[1].Memory.WorkingSetBytes = new(uint64(100 * units.Gi))
		}},
		"a node's usage is missing":           {change: func(c *crowd) { c.summaries[roomy].Node.Memory = nil }},
		"a Summary names another node":        {change: func(c *crowd) { c.summaries[roomy].Node.NodeName = "other" }},
		"a node has stopped reporting":        {change: func(c *crowd) { c.nodes[roomy].Status.Conditions[0].Status = corev1.ConditionUnknown }},
		"a node is serverless":                {change: func(c *crowd) { c.nodes[roomy].Labels["type"] = "virtual-kubelet" }},
		"a Summary lists another node's pods": {listsAll: true, change: func(c *crowd) { c.summaries[roomy].Pods = c.summaries[0].Pods }},
		"a Summary lists no pods":             {listsAll: true, change: func(c *crowd) { c.summaries[roomy].Pods = nil }},
		"a kubelet ranks by pod-level allocations": {listsAll: true, change: func(c *crowd) {
			c.nodes[roomy].Status.NodeInfo.KubeletVersion = "v1.36.0"
		}},
		"no node runs a system pod": {listsAll: true, change: func(c *crowd) {
			for i := range c.pods {
				c.pods[i][0].Namespace = "agents"
			}
		}},
		"the cluster is small": {listsAll: true, change: func(c *crowd) { c.nodes = c.nodes[:roomy] }},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			inCrowd(t, c.change, func(t *testing.T, b *bubble) {
				if got := b.expectSameAnswerAsFullRead("-o json --fail-below 100Mi"); got != c.listsAll {
					t.Errorf("listed all pods: %t", got)
				}
			})
		})
	}
}

func TestTopGivesTheSameAnswerWhenReadsFail(t *testing.T) {
	laggingCache := func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
		fmt.Fprint(w, `{"kind":"PodList","items":[]}`)
	}
	cases := map[string]struct {
		fault    apiserver.Fault
		flags    string
		listsAll bool
	}{
		"a kubelet hangs":        {fault: apiserver.Fault{Match: regexp.MustCompile(`node-30/proxy`), Action: "hang"}},
		"no kubelet may be read": {listsAll: true, fault: apiserver.Fault{Match: regexp.MustCompile(`/proxy/`), Action: "403"}},
		"the cache fails":        {listsAll: true, fault: apiserver.Fault{Match: regexp.MustCompile(cachedList), Action: "500"}},
		"the cache lags":         {listsAll: true, fault: apiserver.Fault{Match: regexp.MustCompile(cachedList), Handler: laggingCache}},
		"only system pods may be listed, and there are no rows": {
			listsAll: true, flags: "--state evicting", fault: apiserver.Fault{Match: regexp.MustCompile(`^/api/v1/pods`), Action: "403"},
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			inCrowd(t, nil, func(t *testing.T, b *bubble) {
				b.server.Fail(c.fault)
				if got := b.expectSameAnswerAsFullRead("-o json " + c.flags); got != c.listsAll {
					t.Errorf("listed all pods: %t", got)
				}
			})
		})
	}
}
