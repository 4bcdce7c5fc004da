//go:build cluster

package cluster

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/harness"
)

// checkEstimates asks about the node and a pod with metrics-server as the only source of usage.
func checkEstimates(t *testing.T, s *stage) {
	subject := s.running[0]
	awaitMetrics(t, s, subject)
	nodesArgs := patiently("nodes", "--source", "metrics-server")
	podArgs := patiently("pod", subject.pod.Name, "--source", "metrics-server")

	nodes := harness.HeadroomJSON[list[nodeAnswer]](t, s.lab, nodesArgs...).Items
	if len(nodes) != 1 || nodes[0].Metadata.Name != s.node.Name || nodes[0].Basis != "estimated" || nodes[0].HeadroomBytes == nil {
		t.Fatalf("got %+v, want an estimated headroom for %s", nodes, s.node.Name)
	}
	t.Logf("estimated headroom: %.1fMi, limited by %s", mebibytes(*nodes[0].HeadroomBytes), nodes[0].LimitedBy)

	pod := harness.HeadroomJSON[podAnswer](t, s.lab, podArgs...)
	if pod.Basis != "estimated" || pod.Rank < 1 || !isAbout(pod.UsageBytes, subject.usageMiB) {
		t.Errorf("got %+v, want a rank and an estimated usage of %dMi", pod, subject.usageMiB)
	}

	for _, args := range [][]string{nodesArgs, podArgs} {
		out := s.lab.Headroom(t, args...)
		if text := out.Stdout + out.Stderr; !strings.Contains(strings.ToLower(text), "estimate") {
			t.Errorf("kubectl headroom %q does not say that it is an estimate:\n%s", args, text)
		}
	}
}

// awaitMetrics waits for the node and a pod of one container, as metrics-server needs two scrapes of each.
func awaitMetrics(t *testing.T, s *stage, subject member) {
	t.Helper()
	const api = "/apis/metrics.k8s.io/v1beta1"
	type podMetrics struct {
		Containers []struct{ Usage corev1.ResourceList }
	}
	harness.Await(t, "metrics-server to have figures", func() error {
		if _, err := harness.Get[struct{}](s.lab, api+"/nodes/"+s.node.Name); err != nil {
			return err
		}
		pod, err := harness.Get[podMetrics](s.lab, api+"/namespaces/"+subject.pod.Namespace+"/pods/"+subject.pod.Name)
		if err != nil {
			return err
		}
		if len(pod.Containers) != 1 || !isAbout(pod.Containers[0].Usage.Memory().Value(), subject.usageMiB) {
			return fmt.Errorf("%s has %v, not %dMi", subject.pod.Name, pod.Containers, subject.usageMiB)
		}
		return nil
	})
}
