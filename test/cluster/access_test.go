//go:build cluster

package cluster

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/harness"
)

const tolerance = 16 << 20

// TestAccessAndFaults gives each kind of user a real role, and then freezes kubelets.
func TestAccessAndFaults(t *testing.T) {
	if testing.Short() {
		t.Skip("boots three nodes")
	}
	lab := harness.StartLab(t, harness.Current)
	const hard = "evictionHard: {memory.available: 400Mi}\n"
	reserved := lab.BootNode(t, harness.NodeSpec{Name: "reserved", MemoryMiB: 2048, KubeletConfig: hard + "kubeReserved: {memory: 600Mi}"})
	reserved.Run(t, harness.Pod("big", harness.Hog("app", 80, 20)), harness.Pod("small", harness.Hog("app", 30, 100)))
	plain := lab.BootNode(t, harness.NodeSpec{Name: "plain", MemoryMiB: 2048, KubeletConfig: hard})
	plain.Run(t, harness.Pod("other", harness.Hog("app", 50, 0)))
	// Only a reservation shows that the pods' cgroup is enforced, and so lets the threshold be inferred from its limit.
	lab.BootNode(t, harness.NodeSpec{Name: "no-configz", MemoryMiB: 1536,
		KubeletConfig: hard + "kubeReserved: {memory: 100Mi}\nenableDebuggingHandlers: false"})

	lab.Kubectl(t, "create", "namespace", "monitoring")
	lab.Kubectl(t, "apply", "-f", "../../rbac")
	for _, role := range []string{"headroom-measured", "headroom-estimated", "view"} {
		lab.Kubectl(t, "create", "clusterrolebinding", role, "--clusterrole", role, "--user", role)
	}
	lab.Kubectl(t, "create", "rolebinding", "tenant", "--clusterrole", "view", "--user", "tenant")
	// metrics-server's own manifest adds this to the view role.
	lab.Kubectl(t, "create", "clusterrole", "view-metrics", "--verb", "get,list", "--resource", "pods")
	lab.Kubectl(t, "patch", "clusterrole", "view-metrics", "--type", "merge", "-p", `{
		"metadata": {"labels": {"rbac.authorization.k8s.io/aggregate-to-view": "true"}},
		"rules": [{"apiGroups": ["metrics.k8s.io"], "resources": ["pods", "nodes"], "verbs": ["get", "list"]}]}`)

	node := func(user, name string) report.Node {
		return harness.HeadroomJSON[report.Node](t, lab, patiently("nodes", name, "--as", user)...)
	}
	says := func(what string, args []string, wants ...string) {
		harness.Await(t, what, func() error {
			out := lab.TryHeadroom(t, args...)
			for _, want := range wants {
				if out.ExitCode != 0 || !strings.Contains(out.Stdout+out.Stderr, want) {
					return fmt.Errorf("no %q in %+v", want, out)
				}
			}
			t.Logf("%s\n%s%s", args, out.Stdout, out.Stderr)
			return nil
		})
	}

	says("measured figures with no metrics-server", patiently("pod", "big", "--as", "headroom-measured", "--strict"), " 1 of 2 on reserved", "Usage:      8")
	says("no usage from anywhere", patiently("--as", "headroom-estimated"), "3 unknown", "nodes/proxy", "Install it")
	says("an inferred threshold", patiently("nodes", "no-configz", "--as", "headroom-measured"), "pods use about", "~400Mi", "400Mi eviction-hard (inferred)")

	lab.StartMetricsServer(t)
	says("the order without nodes/proxy", patiently("pod", "big", "--as", "headroom-estimated"), "~1 of 2", "Usage:      ~8", "nodes/proxy")
	says("the order without nodes", patiently("pod", "big", "--as", "view"), "~1 of 2", "Headroom is unknown")
	says("a pod in one namespace", patiently("pod", "big", "--as", "tenant"), "unknown on reserved", "20Mi (overage ~6", "'list pods' in all namespaces")
	for _, name := range []string{"reserved", "plain"} {
		harness.Await(t, "the estimate of "+name+" to come within 16Mi", func() error {
			measured, estimated := node("headroom-measured", name), node("headroom-estimated", name)
			if estimated.HeadroomBytes == nil || estimated.HeadroomLowBytes == nil || *estimated.QueueLength != *measured.QueueLength {
				return fmt.Errorf("no range: %+v", estimated)
			}
			want, low, high := *measured.HeadroomBytes, *estimated.HeadroomLowBytes, *estimated.HeadroomBytes
			figures := fmt.Sprintf("measured %dKi by %s, estimated %dKi..%dKi", want>>10, measured.LimitedBy, low>>10, high>>10)
			if want < low-tolerance || want > high+tolerance || name == "reserved" && want < high-tolerance {
				return fmt.Errorf("%s", figures)
			}
			t.Log(name, figures)
			return nil
		})
	}
	if out := lab.TryHeadroom(t, "--token", "expired"); out.ExitCode != 1 || !strings.Contains(out.Stderr, "log in again") {
		t.Errorf("a bad token gave %+v", out)
	}

	reserved.Freeze(t)
	plain.Freeze(t)
	start := time.Now()
	out := lab.TryHeadroom(t, "nodes")
	t.Logf("two frozen kubelets took %s, with a timeout of 5s\n%s%s", time.Since(start), out.Stdout, out.Stderr)
	if !strings.Contains(out.Stdout, "2 kubelets did not answer") || !strings.Contains(out.Stderr, "plain, reserved: The kubelet timed out") {
		t.Error("the frozen kubelets are not reported")
	}
}
