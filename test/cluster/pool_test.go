//go:build cluster

package cluster

import (
	"encoding/base64"
	"regexp"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/harness"
)

// TestPlannedPool boots a second node with the drop-in file that was planned for the first, saved exactly as it was printed.
func TestPlannedPool(t *testing.T) {
	if testing.Short() {
		t.Skip("boots four nodes")
	}
	for name, spec := range map[string]harness.NodeSpec{
		"no memory threshold": {KubeletConfig: "evictionHard: {nodefs.available: 7%}"},
		"hugepages": {
			KubeletConfig: "evictionHard: {memory.available: 400Mi, nodefs.available: 7%}",
			BeforeKubelet: "echo 256 >/proc/sys/vm/nr_hugepages",
		},
	} {
		t.Run(name, func(t *testing.T) {
			lab := harness.StartLab(t, harness.Current)
			spec.Name, spec.MemoryMiB = "before", 3072
			lab.BootNode(t, spec)
			plan := harness.HeadroomJSON[report.Plan](t, lab, patiently("plan", "node/before")...)
			screen := lab.Headroom(t, patiently("plan", "node/before")...).Stdout
			t.Log("\n" + screen)
			if len(plan.Items) != 2 {
				t.Fatalf("got %+v, want a reservation and a threshold", plan.Items)
			}
			pool := plan.Items[0].Pool

			fileName := regexp.MustCompile(`\S+\.conf\b`).FindString(screen)
			file := regexp.MustCompile(`(?m)^ +apiVersion: .*\n(.+\n)+`).FindString(screen)
			spec.Name, spec.KubeletFlags = "after", "--config-dir /etc/kubelet.d"
			spec.BeforeKubelet += "\nmkdir /etc/kubelet.d; echo " + base64.StdEncoding.EncodeToString([]byte(file)) + " | base64 -d >/etc/kubelet.d/" + fileName
			lab.BootNode(t, spec)
			nodes, err := harness.Get[corev1.NodeList](lab, "/api/v1/nodes")
			if err != nil {
				t.Fatal(err)
			}
			after, before := nodes.Items[0].Status, nodes.Items[1].Status
			// Two boots of one machine can differ by a few pages.
			drift := after.Capacity.Memory().Value() - before.Capacity.Memory().Value()
			t.Logf("promised %d bytes and got %s; the capacities differ by %d", pool.AllocatableAfterBytes, after.Allocatable.Memory(), drift)
			if after.Allocatable.Memory().Value()-drift != pool.AllocatableAfterBytes {
				t.Error("that is not the allocatable that was promised")
			}
			if !after.Allocatable.StorageEphemeral().Equal(*before.Allocatable.StorageEphemeral()) && drift == 0 {
				t.Error("the threshold on the disk was lost")
			}
			findings := harness.HeadroomJSON[report.FindingList](t, lab, patiently("check", "-l", "kubernetes.io/hostname=after")...).Items
			if slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Level != "note" }) {
				t.Errorf("check still finds %+v", findings)
			}
		})
	}
}
