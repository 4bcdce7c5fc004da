//go:build cluster

package cluster

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/harness"
)

const (
	important    = "important"
	nodeCritical = "system-node-critical"
)

type deathAnswer struct {
	Metadata metadata `json:"metadata"`
	Cause    string   `json:"cause"`
	Node     string   `json:"node"`
}

type oomAnswer struct {
	Metadata    metadata `json:"metadata"`
	Container   string   `json:"container"`
	OOMScoreAdj int      `json:"oomScoreAdj"`
}

// TestDeaths kills pods in every way that the lab can, and asks what killed them.
func TestDeaths(t *testing.T) {
	if testing.Short() {
		t.Skip("boots three nodes")
	}
	lab := harness.StartLab(t, harness.Current)
	lab.Apply(t, harness.PriorityClass(important, 1000))

	stageTogether(t, lab, map[string]staging{"disk": stageDiskDeaths, "pids": stagePIDDeaths, "memory": stageMemoryDeaths})

	t.Run("from a dump", func(t *testing.T) { sameWhyFromDump(t, lab) })
	t.Run("the living are not listed", func(t *testing.T) {
		if bystander, err := getPod(lab, "bystander"); err != nil || !isRunning(bystander) {
			t.Fatalf("the bystander did not survive: %v %+v", err, bystander.Status)
		}
		t.Log("\n" + lab.Headroom(t, "why", "-A").Stdout)
		deaths := harness.HeadroomJSON[list[deathAnswer]](t, lab, "why", "-A").Items
		if len(deaths) == 0 {
			t.Error("no death is listed")
		}
		for _, death := range deaths {
			if slices.Contains([]string{"bystander", "guaranteed", "critical", "usurper"}, death.Metadata.Name) {
				t.Errorf("a pod that never died is listed: %+v", death)
			}
		}
	})
}

type staging func(*testing.T, *harness.Lab)

// stageTogether does not use t.Parallel, which would stage only as many nodes at once as there are cores.
func stageTogether(t *testing.T, lab *harness.Lab, stagings map[string]staging) {
	var all sync.WaitGroup
	for name, stage := range stagings {
		all.Go(func() { t.Run(name, func(t *testing.T) { stage(t, lab) }) })
	}
	all.Wait()
}

func stageDiskDeaths(t *testing.T, lab *harness.Lab) {
	node := lab.BootNode(t, harness.NodeSpec{Name: "disk", MemoryMiB: 1024,
		KubeletConfig: "evictionHard: {nodefs.available: 1Gi}\nvolumeStatsAggPeriod: 10s"})
	written := map[string]int64{}
	writer := func(name string, writeMiB int64, request string) *corev1.Pod {
		written[name] = writeMiB * harness.MiB
		container := harness.Shell("app", fmt.Sprintf("busybox fallocate -l %d /tmp/data; exec hog", written[name]), 0)
		container.Resources.Requests = corev1.ResourceList{corev1.ResourceEphemeralStorage: resource.MustParse(request)}
		return mortal(name, container)
	}
	driver := inClass(nodeCritical, mortal("disk-driver", idle("app", 0)))
	driver.Spec.Tolerations = []corev1.Toleration{{Key: corev1.TaintNodeUnreachable, Operator: corev1.TolerationOpExists,
		Effect: corev1.TaintEffectNoExecute, TolerationSeconds: new(int64)}}
	*driver.Spec.Tolerations[0].TolerationSeconds = 1
	overLimit := writer("over-storage-limit", 20, "5Mi")
	overLimit.Spec.Containers[0].Resources.Limits = overLimit.Spec.Containers[0].Resources.Requests
	delete(written, overLimit.Name)
	node.Run(t, overLimit, driver, writer("disk-far-over", 30, "0"), writer("disk-just-over", 60, "50Mi"),
		inClass(important, writer("disk-important", 80, "0")), writer("disk-within", 100, "200Mi"))

	awaitFailure(t, lab, overLimit.Name, "Evicted", "ephemeral local storage")
	awaitPod(t, lab, driver.Name, "to run", isRunning)
	awaitUsage(t, node, written, func(stats podStats) int64 { return stats.Storage.UsedBytes })
	checkCause(t, node, overLimit.Name, "StorageLimit")
	checkPressureOrder(t, node, "disk", driver, "busybox fallocate -l 2600M /tmp/data")
	awaitFailure(t, lab, "disk-far-over", "Evicted", "low on resource: ephemeral-storage")
	checkCause(t, node, "disk-far-over", "DiskPressure")

	node.Run(t, mortal("refused", idle("app", 0)))
	awaitFailure(t, lab, "refused", "Evicted", "The node had condition")
	checkCause(t, node, "refused", "RefusedUnderPressure")

	node.PowerOff(t)
	awaitPod(t, lab, driver.Name, "to be deleted from its lost node", func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
	checkCause(t, node, driver.Name, "NodeLost")
}

func stagePIDDeaths(t *testing.T, lab *harness.Lab) {
	// Naming one threshold drops the default on memory, which leaves memory to the OOM killer.
	node := lab.BootNode(t, harness.NodeSpec{Name: "pids", MemoryMiB: 1024, BeforeKubelet: "echo 4000 >/proc/sys/kernel/pid_max",
		KubeletConfig: "evictionHard: {pid.available: '3600'}\nevictionPressureTransitionPeriod: 1s"})
	forked := map[string]int64{}
	forker := func(name string, children int64) *corev1.Pod {
		forked[name] = children + 1
		return mortal(name, harness.Shell("app", forkScript(children)+"; exec hog", 0))
	}
	driver := inClass(nodeCritical, mortal("pids-driver", idle("app", 0)))
	overLimit := mortal("over-memory-limit", harness.Hog("app", 64, 24))
	overLimit.Spec.Containers[0].Resources.Limits = harness.Memory(24)
	node.Run(t, overLimit, driver, forker("pids-few", 3), forker("pids-many", 12), inClass(important, forker("pids-important", 24)))

	awaitPod(t, lab, overLimit.Name, "to be OOM-killed", wasOOMKilled)
	awaitPod(t, lab, driver.Name, "to run", isRunning)
	awaitUsage(t, node, forked, func(stats podStats) int64 { return stats.Processes.Count })
	checkCause(t, node, overLimit.Name, "OOMKilled")
	checkPressureOrder(t, node, "pids", driver, forkScript(280))
	awaitFailure(t, lab, "pids-many", "Evicted", "low on resource: pids")
	checkCause(t, node, "pids-many", "PIDPressure")

	lab.Kubectl(t, "delete", "pod", driver.Name)
	harness.Await(t, "the PID pressure to end", func() error {
		status := lab.Kubectl(t, "get", "node", node.Name, "-o", `jsonpath={.status.conditions[?(@.type=="PIDPressure")].status}`)
		if status != "False" {
			return fmt.Errorf("PIDPressure is %s", status)
		}
		return nil
	})
	node.Run(t, mortal("unlimited", harness.Hog("app", 2048, 0)))
	awaitPod(t, lab, "unlimited", "to be OOM-killed", wasOOMKilled)
	awaitEvent(t, lab, node.Name, "SystemOOM")
	checkCause(t, node, "unlimited", "NodeOOM")
}

func stageMemoryDeaths(t *testing.T, lab *harness.Lab) {
	node := lab.BootNode(t, harness.NodeSpec{Name: "memory", MemoryMiB: 1280, KubeletConfig: "evictionHard: {memory.available: 600Mi}"})
	// A guest has one CPU, so only one of these fits at a time.
	cpuHeavy := func(name string) *corev1.Pod {
		pod := mortal(name, idle("app", 20))
		pod.Spec.Containers[0].Resources.Requests[corev1.ResourceCPU] = resource.MustParse("500m")
		return pod
	}
	guaranteed := inClass(important, mortal("guaranteed", idle("app", 32)))
	resources := &guaranteed.Spec.Containers[0].Resources
	resources.Requests[corev1.ResourceCPU] = resource.MustParse("300m")
	resources.Limits = resources.Requests
	leaker := mortal("leaker", idle("app", 0))
	running := []*corev1.Pod{guaranteed, leaker, cpuHeavy("preempted"), mortal("drained", idle("app", 0)),
		inClass(important, mortal("bystander", idle("small", 16), idle("large", 150))),
		inClass(nodeCritical, mortal("critical", idle("app", 0)))}
	node.Run(t, append(running, mortal("too-big", idle("app", 4096)))...)
	for _, pod := range running {
		awaitPod(t, lab, pod.Name, "to run", isRunning)
	}

	awaitFailure(t, lab, "too-big", "OutOfmemory", "")
	checkCause(t, node, "too-big", "DidNotFit")
	t.Run("oom_score_adj", func(t *testing.T) { checkOOMScores(t, lab, running) })

	preemptor := inClass(important, cpuHeavy("preemptor"))
	preemptor.Spec.NodeSelector = map[string]string{corev1.LabelHostname: node.Name}
	lab.Apply(t, preemptor)
	awaitPod(t, lab, preemptor.Name, "to run", isRunning)
	checkCause(t, node, "preempted", "Preempted")

	node.Run(t, inClass(nodeCritical, cpuHeavy("usurper")))
	awaitEvent(t, lab, preemptor.Name, "Preempting")
	// A victim that exits with 0 can end as Succeeded, with no reason in its status.
	awaitPod(t, lab, preemptor.Name, "to end", func(pod corev1.Pod) bool {
		return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
	})
	checkCause(t, node, preemptor.Name, "PreemptedByKubelet")

	lab.Kubectl(t, "label", "pod", "drained", "drain=yes")
	lab.Kubectl(t, "drain", node.Name, "--force", "--pod-selector", "drain=yes")
	// The kubelet's event is the only record of the cordon, and it trails the drain.
	awaitEvent(t, lab, node.Name, "NodeNotSchedulable")
	checkCause(t, node, "drained", "EvictionAPI")
	lab.Kubectl(t, "uncordon", node.Name)

	leakUntilEvicted(t, node, leaker)
	checkCause(t, node, leaker.Name, "MemoryPressure")
}

// leakUntilEvicted is for a node whose threshold is 600Mi.
func leakUntilEvicted(t *testing.T, node *harness.Node, leaker *corev1.Pod) {
	lab := node.Lab
	memory, err := node.Memory()
	if err != nil {
		t.Fatal(err)
	}
	growMiB := memory.Signals[harness.NodeSignal].AvailableBytes/harness.MiB - 600 + 100
	// In the background, as the eviction may come before the growth ends.
	lab.Kubectl(t, "exec", leaker.Name, "--", "sh", "-c", fmt.Sprintf("hog grow %d >/dev/null 2>&1 &", growMiB))
	awaitFailure(t, lab, leaker.Name, "Evicted", "low on resource: memory")
}

func checkCause(t *testing.T, node *harness.Node, name, cause string) {
	t.Run(cause, func(t *testing.T) {
		key := harness.Key("default", name)
		t.Log("\n" + node.Lab.Headroom(t, "why", key).Stdout)
		deaths := harness.HeadroomJSON[list[deathAnswer]](t, node.Lab, "why", key).Items
		if len(deaths) == 0 || deaths[0].Cause != cause || deaths[0].Node != node.Name {
			t.Errorf("got %+v, want %s on %s\n%s%s", deaths, cause, node.Name,
				node.Lab.Kubectl(t, "get", "pod", name, "--ignore-not-found", "-o", "jsonpath={.status}"),
				node.Lab.Kubectl(t, "get", "events", "--field-selector", "involvedObject.name="+name, "-o", "wide"))
		}
	})
}

// checkPressureOrder asks for the order, and only then has the exempt driver bring on the pressure.
func checkPressureOrder(t *testing.T, node *harness.Node, resourceName string, driver *corev1.Pod, pressureScript string) {
	var queue []podAnswer
	t.Run("prediction", func(t *testing.T) {
		queue = harness.HeadroomJSON[list[podAnswer]](t, node.Lab, patiently("pods", "node/"+node.Name, "--resource", resourceName)...).Items
	})
	node.Lab.Kubectl(t, "exec", driver.Name, "--", "sh", "-c", pressureScript)
	var ranked []string
	harness.Await(t, "the kubelet to rank its pods", func() error {
		rankings := node.Rankings(t)
		if len(rankings) == 0 {
			return fmt.Errorf("%s has logged no ranking", node.Name)
		}
		ranked = slices.DeleteFunc(rankings[0], func(key string) bool { return key == keyOf(driver) })
		return nil
	})
	t.Run("order", func(t *testing.T) {
		var predicted []string
		for _, pod := range queue {
			if pod.Exempt {
				continue
			}
			predicted = append(predicted, pod.Metadata.key())
			if pod.Rank != len(predicted) {
				t.Errorf("%s has rank %d in place %d", pod.Metadata.key(), pod.Rank, len(predicted))
			}
		}
		t.Logf("the kubelet ranked %v", ranked)
		if !slices.Equal(predicted, ranked) {
			t.Errorf("predicted %v", predicted)
		}
	})
}

func checkOOMScores(t *testing.T, lab *harness.Lab, pods []*corev1.Pod) {
	printed := map[string]string{}
	for _, item := range harness.HeadroomJSON[list[oomAnswer]](t, lab, patiently("pods", "-A", "--order", "oom")...).Items {
		printed[item.Metadata.key()+"/"+item.Container] = strconv.Itoa(item.OOMScoreAdj)
	}
	for _, pod := range pods {
		for _, container := range pod.Spec.Containers {
			key := keyOf(pod) + "/" + container.Name
			actual := strings.TrimSpace(lab.Kubectl(t, "exec", pod.Name, "-c", container.Name, "--", "cat", "/proc/1/oom_score_adj"))
			t.Logf("%s has %s", key, actual)
			if printed[key] != actual {
				t.Errorf("%s: printed %q", key, printed[key])
			}
		}
	}
}

// mortal returns a pod that stays dead, and dies without delay.
func mortal(name string, containers ...corev1.Container) *corev1.Pod {
	pod := harness.Pod(name, containers...)
	graceSeconds := int64(1)
	pod.Spec.RestartPolicy, pod.Spec.TerminationGracePeriodSeconds = corev1.RestartPolicyNever, &graceSeconds
	return pod
}

func idle(name string, requestMiB int64) corev1.Container { return harness.Hog(name, 0, requestMiB) }

func inClass(priorityClass string, pod *corev1.Pod) *corev1.Pod {
	pod.Spec.PriorityClassName = priorityClass
	return pod
}

func forkScript(children int64) string {
	return fmt.Sprintf("for i in $(busybox seq %d); do sleep 86400 >/dev/null 2>&1 & done", children)
}

func getPod(lab *harness.Lab, name string) (corev1.Pod, error) {
	return harness.Get[corev1.Pod](lab, "/api/v1/namespaces/default/pods/"+name)
}

func isRunning(pod corev1.Pod) bool { return pod.Status.Phase == corev1.PodRunning }

func wasOOMKilled(pod corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodFailed && slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool {
		return status.State.Terminated != nil && status.State.Terminated.Reason == "OOMKilled"
	})
}

func awaitPod(t *testing.T, lab *harness.Lab, name, what string, reached func(corev1.Pod) bool) {
	t.Helper()
	harness.Await(t, name+" "+what, func() error {
		pod, err := getPod(lab, name)
		if err != nil || reached(pod) {
			return err
		}
		return fmt.Errorf("its status is %+v", pod.Status)
	})
}

func awaitFailure(t *testing.T, lab *harness.Lab, name, reason, messagePart string) {
	t.Helper()
	awaitPod(t, lab, name, "to fail as "+reason, func(pod corev1.Pod) bool {
		return pod.Status.Phase == corev1.PodFailed && pod.Status.Reason == reason && strings.Contains(pod.Status.Message, messagePart)
	})
}

func awaitEvent(t *testing.T, lab *harness.Lab, object, reason string) {
	t.Helper()
	harness.Await(t, reason+" on "+object, func() error {
		events, err := harness.Get[corev1.EventList](lab, "/api/v1/events?fieldSelector=reason="+reason+",involvedObject.name="+object)
		if err != nil || len(events.Items) > 0 {
			return err
		}
		return fmt.Errorf("%s has no such event", object)
	})
}

type podStats struct {
	PodRef    metadata
	Storage   struct{ UsedBytes int64 } `json:"ephemeral-storage"`
	Processes struct {
		Count int64 `json:"process_count"`
	} `json:"process_stats"`
}

// awaitUsage waits for the kubelet's statistics, which trail, to show what each pod has taken.
func awaitUsage(t *testing.T, node *harness.Node, taken map[string]int64, usage func(podStats) int64) {
	t.Helper()
	harness.Await(t, "the statistics of "+node.Name, func() error {
		summary, err := harness.Get[struct{ Pods []podStats }](node.Lab, "/api/v1/nodes/"+node.Name+"/proxy/stats/summary")
		if err != nil {
			return err
		}
		for name, want := range taken {
			if !slices.ContainsFunc(summary.Pods, func(stats podStats) bool { return stats.PodRef.Name == name && usage(stats) >= want }) {
				return fmt.Errorf("%s does not show %d in %+v", name, want, summary.Pods)
			}
		}
		return nil
	})
}
