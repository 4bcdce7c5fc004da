package provider

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

func profile(name string) Profile {
	return Profiles()[slices.IndexFunc(Profiles(), func(p Profile) bool { return p.Name == name })]
}

// The nodes were published by their users; docs/reference/providers.md lists the sources.
func TestPublishedNodes(t *testing.T) {
	managed := map[string]string{"kubernetes.azure.com/cluster": "c"}
	aks, eks, gke := snapshot.Node{Labels: managed}, snapshot.Node{KubeletVersion: "v1.29.0-eks-5e0fdde"}, snapshot.Node{KubeletVersion: "v1.25.5-gke.2000"}
	for name, c := range map[string]struct {
		node                                       snapshot.Node
		gib, pods, capacityKi, allocatableKi, hard int64
		profile                                    string
	}{
		"B2ms":          {aks, 8, 110, 8148456, 5493224, 750, "aks-legacy"},
		"DS2 v2":        {aks, 7, 110, 7113660, 4668348, 750, "aks-legacy"},
		"B2s":           {aks, 4, 30, 4017088, 2200512, 750, "aks-legacy"},
		"F2s v2":        {aks, 4, 110, 4025836, 2209260, 750, "aks-legacy"},
		"AKS Windows":   {snapshot.Node{Labels: managed, OS: "windows"}, 7, 30, 7339572, 3565108, 0, "aks-windows"},
		"r5.xlarge":     {eks, 32, 58, 32387540, 31370708, 100, "eks"},
		"n2-highmem-4":  {gke, 32, 110, 32880872, 29085928, 100, "gke"},
		"n2-highmem-16": {gke, 128, 110, 131919220, 122210676, 100, "gke"},
		"n1-highmem-4":  {gke, 26, 110, 26687696, 23270608, 100, "gke"},
		"minikube":      {snapshot.Node{Labels: map[string]string{"minikube.k8s.io/name": "m"}}, 8, 110, 8026752, 8026752, 0, "minikube"},

		"EKS of 2019":       {eks, 16, 58, 16038616, 15219416, 0, ""},
		"OpenShift of 2019": {snapshot.Node{Cloud: "aws", Labels: map[string]string{"node.openshift.io/os_id": "rhcos"}}, 8, 250, 8172516, 7558116, 0, ""},
		"EKS Auto Mode":     {snapshot.Node{Cloud: "aws", OSImage: "Bottlerocket (EKS Auto)"}, 4, 27, 3881108, 3136660, 0, ""},
		"B2ms, a Ki off":    {aks, 8, 110, 8148456, 5493223, 0, ""},
		"B2ms, no provider": {snapshot.Node{}, 8, 110, 8148456, 5493224, 0, ""},
	} {
		c.node.Capacity = snapshot.Resources{Memory: c.capacityKi << 10, Other: map[corev1.ResourceName]int64{"pods": c.pods}}
		match, found := Recognise(&c.node, (c.capacityKi-c.allocatableKi)<<10)
		if match.Profile.Name != c.profile || match.EvictionHard != c.hard {
			t.Errorf("%s: recognised as %q with %dMi, want %q with %dMi", name, match.Profile.Name, match.EvictionHard, c.profile, c.hard)
		}
		if found {
			if got := c.capacityKi - match.Profile.Reserve(Machine{Advertised: c.gib << 10, MaxPods: c.pods}).Gap()<<10; got != c.allocatableKi {
				t.Errorf("%s: allocatable %dKi, want %dKi", name, got, c.allocatableKi)
			}
		}
	}
}

func TestKubeadmOnACloudIsRecognisedAsKubeadm(t *testing.T) {
	for _, cloud := range []string{"aws", "gce", "azure", ""} {
		marked := Of(&snapshot.Node{KubeletVersion: "v1.33.5", Cloud: cloud, Kubeadm: true})
		unmarked := Of(&snapshot.Node{KubeletVersion: "v1.34.1", Cloud: cloud})
		if marked != Kubeadm || unmarked != "" {
			t.Errorf("on %q: got %q before 1.34, and %q from it", cloud, marked, unmarked)
		}
	}
}

// The vectors are from the vendors' own tests and documentation.
func TestVendorVectors(t *testing.T) {
	for _, c := range []struct {
		profile                            string
		memory, pods, cores, reserved, cpu int64
	}{
		{"aks", 65536, 30, 2, 650, 100}, {"aks", 65536, 110, 4, 2250, 140}, {"aks", 65536, 250, 8, 5050, 180},
		{"aks", 8192, 110, 16, 2048, 260}, {"aks", 4096, 250, 64, 1024, 740},
		{"aks-legacy", 2048, 30, 1, 512, 60}, {"aks-legacy", 16384, 30, 32, 2662, 420}, {"aks-legacy", 65536, 30, 2, 5611, 100},
		{"aks-hardened", 32768, 30, 2, 1050 + 655 + 300, 200}, {"aks-hardened-cni", 4096, 110, 2, 1024 + 300, 200},
		{"eks", 4096, 17, 2, 442, 70}, {"eks-bottlerocket", 2048, 110, 64, 1465, 230},
		{"gke", 1000, 110, 4, 255, 80}, {"gke", 4096, 110, 8, 1019, 90}, {"gke", 65536, 256, 16, 5572, 510},
		{"gke-v2", 16384, 110, 32, 2150, 150}, {"gke-v2", 16384, 30, 2, 950, 70}, {"gke-v2", 4096, 110, 2, 1019, 70},
		{"gke-v2-ubuntu", 16384, 30, 2, 1150, 70}, {"gke-v2-streaming", 16384, 30, 2, 1054, 70},
		{"openshift-auto", 8 << 10, 250, 2, 1024, 500}, {"openshift-auto", 62 << 10, 250, 64, 4096, 820}, {"openshift-auto", 250 << 10, 250, 2, 10240, 500},
		{"talos", 4096, 110, 2, 384, 50},
	} {
		r := profile(c.profile).Reserve(Machine{Advertised: c.memory, Visible: c.memory, MaxPods: c.pods, Cores: c.cores})
		var sum float64
		for _, band := range r.Bands {
			sum += band.Mi
		}
		if r.Kube+r.System != c.reserved || r.CPU != c.cpu || int64(sum) != c.reserved {
			t.Errorf("%+v: got %+v", c, r)
		}
	}
}
