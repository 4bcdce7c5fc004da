//go:build cluster

package cluster

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/harness"
)

const growthStepMiB = 4

type limitAnswer struct {
	Limit struct {
		OOMRoomBytes     int64 `json:"oomRoomBytes"`
		OOMRoomHighBytes int64 `json:"oomRoomHighBytes"`
		TmpfsBytes       int64 `json:"tmpfsBytes"`
		SwapBytes        int64 `json:"swapBytes"`
		SwapFreeBytes    int64 `json:"swapFreeBytes"`
	} `json:"limit"`
	Growth struct {
		Outcome        string `json:"outcome"`
		ReclaimMaySave bool   `json:"reclaimMaySave"`
	} `json:"growth"`
	UsageBytes   int64   `json:"usageBytes"`
	StallPercent float64 `json:"stallPercent"`
}

// TestLimits fills the limits of the pods in testdata/limits.yaml with cache, anonymous memory and tmpfs on a node
// with LimitedSwap. It has the binary say what becomes of each, and then grows them.
func TestLimits(t *testing.T) {
	if testing.Short() {
		t.Skip("only in the long suite")
	}
	lab := harness.StartLab(t, harness.Current)
	node := lab.BootNode(t, harness.NodeSpec{
		Name: "swapping", MemoryMiB: 2560,
		KubeletConfig: "failSwapOn: false\nmemorySwap: {swapBehavior: LimitedSwap}\nevictionHard: {memory.available: 400Mi}",
		BeforeKubelet: "fallocate -l 1280M /swap && chmod 600 /swap && mkswap /swap && swapon /swap",
	})
	node.Run(t, probePod())
	lab.Kubectl(t, "apply", "-f", "testdata/limits.yaml")
	lab.Kubectl(t, "wait", "--for", "condition=Ready", "pods", "--all", "--all-namespaces", "--timeout", "10m")
	awaitFullLimits(t, lab)

	t.Run("findings", func(t *testing.T) { checkLimitFindings(t, lab) })
	t.Run("swap share", func(t *testing.T) { checkSwapShares(t, lab) })
	t.Run("oom order", func(t *testing.T) { checkKernelScores(t, lab) })
	lab.Kubectl(t, "delete", "pod", "thrash")
	t.Run("growth", func(t *testing.T) { checkFatesAtLimit(t, lab) })
	t.Run("full volume", func(t *testing.T) {
		logs := lab.Kubectl(t, "logs", "full-volume")
		if !strings.Contains(logs, "No space left") || endedByKill(t, lab, "full-volume") {
			t.Errorf("its write should fail, and it should live; it logged %q", logs)
		}
	})
}

// probePod reaches the others from outside. An exec in one of them would be charged to it, and can be what kills it.
func probePod() *corev1.Pod {
	container := harness.Hog("app", 0, 0)
	container.SecurityContext = &corev1.SecurityContext{Privileged: new(true)}
	pod := harness.Pod("probe", container)
	pod.Namespace = "kube-system"
	pod.Spec.HostPID = true
	return pod
}

func probe(command ...string) []string {
	return append([]string{"exec", "-n", "kube-system", "probe", "--"}, command...)
}

// pidOf returns the node's number for process 1 of a pod's container.
func pidOf(t *testing.T, lab *harness.Lab, pod string) string {
	t.Helper()
	id := lab.Kubectl(t, "get", "pod", pod, "-o", "jsonpath={.status.containerStatuses[0].containerID}")
	const script = `for pid in $(cat /sys/fs/cgroup/kubepods/pod*/$0/cgroup.procs /sys/fs/cgroup/kubepods/*/pod*/$0/cgroup.procs); do
		if busybox grep -q '^NSpid:.*[[:space:]]1$' /proc/$pid/status; then echo $pid; exit; fi
	done; exit 1`
	return strings.TrimSpace(lab.Kubectl(t, probe("sh", "-c", script, strings.TrimPrefix(id, "containerd://"))...))
}

func askLimit(t *testing.T, lab *harness.Lab, pod string, more ...string) limitAnswer {
	t.Helper()
	return harness.HeadroomJSON[limitAnswer](t, lab, patiently(append([]string{"pod", pod}, more...)...)...)
}

func awaitFullLimits(t *testing.T, lab *harness.Lab) {
	t.Helper()
	full := func(a limitAnswer) bool { return a.UsageBytes > 92*harness.MiB }
	inTmpfs := func(a limitAnswer) bool { return a.Limit.TmpfsBytes > 80*harness.MiB }
	for pod, ready := range map[string]func(limitAnswer) bool{
		"anonymous": full, "guaranteed": full, "shm": full, "swap-free": full, "tmpfs": inTmpfs, "tmpfs-from-init": inTmpfs,
		"cache":      func(a limitAnswer) bool { return full(a) && a.StallPercent < 5 },
		"thrash":     func(a limitAnswer) bool { return a.StallPercent > 15 },
		"swap-spent": func(a limitAnswer) bool { return a.Limit.SwapBytes > 30*harness.MiB && a.StallPercent < 5 },
	} {
		harness.Await(t, "the kubelet to measure "+pod, func() error {
			if answer := askLimit(t, lab, pod); !ready(answer) {
				return fmt.Errorf("it reads %+v", answer)
			}
			return nil
		})
	}
}

func checkLimitFindings(t *testing.T, lab *harness.Lab) {
	type finding struct {
		ID       string   `json:"id"`
		Metadata metadata `json:"metadata"`
	}
	got := map[string][]string{}
	for _, f := range harness.HeadroomJSON[list[finding]](t, lab, patiently("check", "--fail-on", "error")...).Items {
		got[f.ID] = append(got[f.ID], f.Metadata.Name)
	}
	for id, want := range map[string][]string{
		"near-limit":     {"anonymous", "guaranteed", "swap-free", "swap-spent", "tmpfs", "tmpfs-from-init"},
		"thrashing":      {"thrash"},
		"cache-at-limit": {"cache", "shm"},
	} {
		if !slices.Equal(got[id], want) {
			t.Errorf("%s: got %v, want %v", id, got[id], want)
		}
	}
}

// readNumber takes a file in the /proc folder of the pod's process.
func readNumber(t *testing.T, lab *harness.Lab, pod, file string) int64 {
	t.Helper()
	text := lab.Kubectl(t, probe("cat", "/proc/"+pidOf(t, lab, pod)+"/"+file)...)
	number, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if err != nil {
		t.Fatal(err)
	}
	return number
}

func checkSwapShares(t *testing.T, lab *harness.Lab) {
	const page = 4096
	for _, pod := range []string{"anonymous", "guaranteed", "swap-free", "swap-spent"} {
		limit := askLimit(t, lab, pod).Limit
		said := limit.SwapBytes + limit.SwapFreeBytes
		if granted := readNumber(t, lab, pod, "root/sys/fs/cgroup/memory.swap.max"); said < granted || said >= granted+page {
			t.Errorf("%s: a share of %d, and its cgroup has %d", pod, said, granted)
		}
	}
}

// checkKernelScores allows for the kernel's rounding, and for the page tables and mapped files that it also counts.
func checkKernelScores(t *testing.T, lab *harness.Lab) {
	const slack = 2
	var scores []int64
	for _, c := range harness.HeadroomJSON[list[podAnswer]](t, lab, patiently("pods", "--order", "oom")...).Items {
		score := readNumber(t, lab, c.Metadata.Name, "oom_score")
		t.Logf("%s has an oom_score of %d", c.Metadata.Name, score)
		if len(scores) > 0 && score > slices.Min(scores)+slack {
			t.Errorf("%s is listed behind a container with a score of %d", c.Metadata.Name, slices.Min(scores))
		}
		scores = append(scores, score)
	}
	if len(scores) != 10 {
		t.Errorf("%d containers are listed", len(scores))
	}
}

func checkFatesAtLimit(t *testing.T, lab *harness.Lab) {
	const modest = 12
	for _, c := range []struct {
		pod string
		// open is true if the figures cannot tell what modest growth does, and lives says what it does without swap.
		open, lives bool
	}{
		{pod: "anonymous"}, {pod: "guaranteed"}, {pod: "tmpfs"}, {pod: "tmpfs-from-init"},
		{pod: "shm", open: true}, {pod: "swap-spent", open: true},
		{pod: "cache", open: true, lives: true}, {pod: "swap-free", open: true},
	} {
		answer := askLimit(t, lab, c.pod, "--grow", fmt.Sprint(modest, "Mi"))
		low, high := mebibytes(answer.Limit.OOMRoomBytes), mebibytes(answer.Limit.OOMRoomHighBytes)
		said := answer.Growth
		if said.ReclaimMaySave != c.open || (said.Outcome == "OOMKilled") == c.open {
			t.Errorf("%s: for %dMi it said %+v", c.pod, modest, said)
		}

		fatal := growUntilKilled(t, lab, c.pod)
		t.Logf("%s: said %.0fMi to %.0fMi; killed on the way from %dMi to %dMi", c.pod, low, high, fatal-growthStepMiB, fatal)
		// The kernel charges in batches and in huge pages, and can free a little of its own.
		if float64(fatal) < low-2 || float64(fatal-growthStepMiB) > high+2 {
			t.Errorf("%s was killed outside the range", c.pod)
		}
		// How much of a share of swap a container gains differs from run to run.
		if lived := fatal > modest; lived != c.lives && answer.Limit.SwapFreeBytes == 0 {
			t.Errorf("%s: lived through %dMi: %v", c.pod, modest, lived)
		}
	}
}

// growUntilKilled returns the growth in MiB that the pod did not live through.
func growUntilKilled(t *testing.T, lab *harness.Lab, pod string) int {
	t.Helper()
	grow := probe("busybox", "nsenter", "-t", pidOf(t, lab, pod), "-p", "/bin/hog", "grow", strconv.Itoa(growthStepMiB))
	for grown := growthStepMiB; grown <= 200; grown += growthStepMiB {
		if lab.TryKubectl(t, grow...).ExitCode == 0 {
			continue
		}
		harness.Await(t, pod+" to be reported OOM-killed", func() error {
			if !endedByKill(t, lab, pod) {
				return fmt.Errorf("growth to %dMi failed, and it runs", grown)
			}
			return nil
		})
		return grown
	}
	t.Fatalf("%s is never killed", pod)
	return 0
}

// endedByKill fails the test if the pod has ended in any other way.
func endedByKill(t *testing.T, lab *harness.Lab, name string) bool {
	t.Helper()
	pod, err := harness.Get[corev1.Pod](lab, "/api/v1/namespaces/default/pods/"+name)
	if err != nil {
		t.Fatal(err)
	}
	ended := pod.Status.ContainerStatuses[0].State.Terminated
	if pod.Status.Reason != "" || ended != nil && ended.ExitCode != 137 {
		t.Fatalf("%s ended otherwise: %+v", name, pod.Status)
	}
	return ended != nil
}
