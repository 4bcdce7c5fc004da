//go:build cluster

package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/harness"
)

type killAnswer struct {
	Metadata   metadata `json:"metadata"`
	Cause      string   `json:"cause"`
	Confidence string   `json:"confidence"`
	Container  string   `json:"container"`
	Cgroup     string   `json:"cgroup"`
	PodUID     string   `json:"podUID"`
	LimitBytes int64    `json:"limitBytes"`
	Rank       int      `json:"rank"`
}

// TestKillers stages the deaths that take more than a pod's status to explain, and asks from each kind of evidence.
// HEADROOM_RECORD names a folder for the texts, which test/testdata/pastes/lab holds.
func TestKillers(t *testing.T) {
	if testing.Short() {
		t.Skip("boots two nodes, and one of them twice")
	}
	lab := harness.StartLab(t, harness.Current)
	stageTogether(t, lab, map[string]staging{"kernel": stageKernelKills, "kubelet": stageKubeletKills})

	t.Log("\n" + lab.Headroom(t, "why", "-A").Stdout)
	t.Run("from a dump", func(t *testing.T) { sameWhyFromDump(t, lab) })
	live := causesByPod(harness.HeadroomJSON[list[killAnswer]](t, lab, "why", "-A").Items)
	events := lab.Kubectl(t, "get", "events", "-A", "-o", "wide")
	for name, text := range map[string]string{
		"describe.txt": lab.Kubectl(t, "describe", "pods") + events,
		"objects.yaml": lab.Kubectl(t, "get", "pods,events", "-o", "yaml"),
	} {
		if pasted := causesByPod(explain(t, lab, name, text)); !slices.Equal(pasted, live) {
			t.Errorf("%s gives %v\nand the cluster %v", name, pasted, live)
		}
	}
}

func stageKernelKills(t *testing.T, lab *harness.Lab) {
	// With no memory threshold the kubelet stands by, and the reservation makes the pods' cgroup run out before the node.
	node := lab.BootNode(t, harness.NodeSpec{Name: "kernel", MemoryMiB: 1280,
		KubeletConfig: "evictionHard: {nodefs.available: 1Mi}\nkubeReserved: {memory: 800Mi}"})
	reader := mortal("reader", idle("app", 16))
	reader.Spec.RestartPolicy = corev1.RestartPolicyAlways
	reader.Spec.Containers[0].SecurityContext = &corev1.SecurityContext{Privileged: new(true)}
	// The second container makes the pod's limit larger than the first one's.
	ownLimit := mortal("own-limit", limitedTo(48, harness.Hog("app", 96, 16)), limitedTo(64, idle("helper", 16)))
	node.Run(t, reader, ownLimit, mortal("too-small", limitedTo(1, idle("app", 1))))
	awaitPod(t, lab, reader.Name, "to run", isRunning)
	awaitPod(t, lab, ownLimit.Name, "to be OOM-killed", wasKilled)
	node.Run(t, mortal("pods-cgroup", limitedTo(900, harness.Hog("app", 800, 16))))
	awaitPod(t, lab, "pods-cgroup", "to be OOM-killed", wasKilled)

	dmesg := lab.Kubectl(t, "exec", reader.Name, "--", "busybox", "dmesg")
	kills := explain(t, lab, "dmesg.txt", dmesg)
	for name, want := range map[string]killAnswer{
		"own-limit":   {Cause: "OOMKilled", Confidence: "certain", Cgroup: "container", LimitBytes: 48 * harness.MiB},
		"pods-cgroup": {Cause: "NodeOOM", Confidence: "certain", Cgroup: "pods"},
	} {
		want.PodUID = lab.Kubectl(t, "get", "pod", name, "-o", "jsonpath={.metadata.uid}")
		if !slices.Contains(kills, want) {
			t.Errorf("%s: dmesg gives %+v, want %+v", name, kills, want)
		}
		// Pasted with the pod, the report gets its name.
		both := explain(t, lab, name+".describe.txt", lab.Kubectl(t, "describe", "pod", name), dmesg)
		named := slices.IndexFunc(both, func(k killAnswer) bool { return k.Metadata.Name == name })
		if named < 0 || both[named].Cause != want.Cause || both[named].Confidence != "certain" || len(both) != len(kills) {
			t.Errorf("%s: its description and dmesg give %+v", name, both)
		}
	}
	checkCause(t, node, "too-small", "OOMKilled")

	node.Reboot(t)
	awaitEvent(t, lab, node.Name, "Rebooted")
	awaitPod(t, lab, reader.Name, "to be restarted", wasRestarted)
	checkCause(t, node, reader.Name, "NodeRebooted")
}

func stageKubeletKills(t *testing.T, lab *harness.Lab) {
	node := lab.BootNode(t, harness.NodeSpec{Name: "kubelet", MemoryMiB: 1280, KubeletConfig: "evictionHard: {memory.available: 600Mi}"})
	// It fails its probe once only, so that the answer stays the same from one question to the next.
	probed := mortal("probed", harness.Shell("app", "test -e /state/once && >/tmp/healthy; >/state/once; exec hog", 16))
	probed.Spec.RestartPolicy = corev1.RestartPolicyAlways
	probed.Spec.Volumes = []corev1.Volume{{Name: "state"}}
	probed.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "state", MountPath: "/state"}}
	probed.Spec.Containers[0].LivenessProbe = &corev1.Probe{
		ProbeHandler:        corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: []string{"cat", "/tmp/healthy"}}},
		InitialDelaySeconds: 5, TimeoutSeconds: 60, FailureThreshold: 2,
	}
	late := mortal("late", idle("app", 16))
	late.Spec.ActiveDeadlineSeconds = new(int64(45))
	misplaced := mortal("misplaced", idle("app", 16))
	misplaced.Spec.NodeSelector = map[string]string{"pool": "other"}
	leaker := mortal("leaker", idle("app", 0))
	node.Run(t, probed, late, misplaced, leaker)

	awaitPod(t, lab, probed.Name, "to be restarted", wasRestarted)
	checkCause(t, node, probed.Name, "ProbeFailed")
	awaitFailure(t, lab, late.Name, "DeadlineExceeded", "")
	checkCause(t, node, late.Name, "DeadlineExceeded")
	awaitFailure(t, lab, misplaced.Name, "NodeAffinity", "")
	checkCause(t, node, misplaced.Name, "Refused")
	checkCause(t, node, stageLateJob(t, node), "DeadlineExceeded")

	leakUntilEvicted(t, node, leaker)
	harness.Await(t, "the kubelet to log the eviction", func() error {
		if !strings.Contains(lab.Log(t, node.Name), "pods evicted, waiting for pod to be cleaned up") {
			return fmt.Errorf("%s has not", node.Name)
		}
		return nil
	})
	want := killAnswer{Metadata: metadata{Namespace: "default", Name: leaker.Name}, Cause: "MemoryPressure", Confidence: "certain", Rank: 1}
	if got := explain(t, lab, "kubelet.log", lab.Log(t, node.Name)); !slices.Contains(got, want) {
		t.Errorf("the kubelet's log gives %+v, want %+v", got, want)
	}
}

// stageLateJob returns the name of a pod that its Job has deleted for running too long.
func stageLateJob(t *testing.T, node *harness.Node) string {
	template := mortal("", idle("app", 16)).Spec
	template.NodeName = node.Name
	node.Lab.Apply(t, &batchv1.Job{
		TypeMeta:   metav1.TypeMeta{APIVersion: "batch/v1", Kind: "Job"},
		ObjectMeta: metav1.ObjectMeta{Name: "late-job"},
		Spec:       batchv1.JobSpec{ActiveDeadlineSeconds: new(int64(45)), Template: corev1.PodTemplateSpec{Spec: template}},
	})
	awaitEvent(t, node.Lab, "late-job", "DeadlineExceeded")
	return regexp.MustCompile(`late-job-\w{5}`).FindString(node.Lab.Kubectl(t, "get", "events"))
}

// explain pastes texts together, and keeps the first under its name.
func explain(t *testing.T, lab *harness.Lab, name string, texts ...string) []killAnswer {
	t.Helper()
	if folder := os.Getenv("HEADROOM_RECORD"); folder != "" {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(texts[0]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return harness.ExplainJSON[list[killAnswer]](t, lab, strings.Join(texts, "\n")).Items
}

func causesByPod(deaths []killAnswer) []string {
	var causes []string
	for _, death := range deaths {
		causes = append(causes, death.Metadata.Name+" "+death.Cause)
	}
	slices.Sort(causes)
	return causes
}

func limitedTo(mib int64, container corev1.Container) corev1.Container {
	container.Resources.Limits = corev1.ResourceList{corev1.ResourceMemory: *resource.NewQuantity(mib*harness.MiB, resource.BinarySI)}
	return container
}

// wasKilled does not ask for the reason OOMKilled, which containerd misses when the process is reaped first.
func wasKilled(pod corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool {
		return status.State.Terminated != nil && status.State.Terminated.ExitCode == 137
	})
}

func wasRestarted(pod corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool { return status.RestartCount > 0 })
}
