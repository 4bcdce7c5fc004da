package provider

import "fmt"

// upstreamHard is the kubelet's default hard memory threshold on Linux.
const upstreamHard = 100

// Profiles returns every known formula, each provider's most usual first.
func Profiles() []Profile {
	return []Profile{
		{Name: "aks", Provider: AKS, Applies: "from 1.29", DefaultFrom: 29, Reserve: aks},
		{Name: "aks-legacy", Provider: AKS, Applies: "up to 1.28", DefaultUntil: 28, Reserve: aksLegacy},
		{Name: "aks-hardened", Provider: AKS, Applies: "node hardening", Optional: true, Reserve: aksHardened(0)},
		{Name: "aks-hardened-cni", Provider: AKS, Applies: "with Azure CNI", Optional: true, Reserve: aksHardened(100)},
		{Name: "aks-windows", Provider: AKS, Applies: "Windows, in 2020", Optional: true, Windows: true, Reserve: aksWindows},

		{Name: "eks", Provider: EKS, Applies: "Amazon Linux 2 and 2023", Reserve: eks},
		{Name: "eks-bottlerocket", Provider: EKS, Applies: "Bottlerocket", Optional: true, Reserve: eks},
		{Name: "eks-windows", Provider: EKS, Applies: "Windows", Optional: true, Windows: true, Reserve: eksWindows},

		{Name: "gke", Provider: GKE, Applies: "Standard", Reserve: gke{}.reserve},
		{Name: "gke-streaming", Provider: GKE, Applies: "image streaming", Optional: true, Reserve: gke{streaming: true}.reserve},
		{Name: "gke-v2", Provider: GKE, Applies: "from 1.37, where enabled", Optional: true, Reserve: gke{v2: true}.reserve},
		{Name: "gke-v2-streaming", Provider: GKE, Applies: "v2, image streaming", Optional: true,
			Reserve: gke{v2: true, streaming: true}.reserve},
		{Name: "gke-v2-ubuntu", Provider: GKE, Applies: "v2 on Ubuntu", Optional: true, Reserve: gke{v2: true, ubuntu: true}.reserve},

		{Name: "openshift-auto", Provider: OpenShift, Applies: "installed at 4.21 or later", DefaultFrom: 34, Reserve: openShiftAuto},
		{Name: "openshift", Provider: OpenShift, Applies: "installed before 4.21", DefaultUntil: 33, Reserve: system(1024, 500)},
		{Name: "talos", Provider: Talos, Applies: "workers", Reserve: system(384, 50)},
		{Name: "talos-control-plane", Provider: Talos, Applies: "control planes", Optional: true, Reserve: system(512, 50)},
		{Name: "k3s", Provider: K3s, Applies: "all", Reserve: fixed(Reservation{})},
		{Name: "rke2", Provider: RKE2, Applies: "all", Unverified: true, Reserve: fixed(Reservation{})},
		{Name: "kind", Provider: Kind, Applies: "all", Reserve: fixed(Reservation{})},
		{Name: "minikube", Provider: Minikube, Applies: "all", Reserve: fixed(Reservation{})},
		{Name: "kubeadm", Provider: Kubeadm, Applies: "all", Unverified: true, Reserve: fixed(Reservation{EvictionHard: upstreamHard})},
	}
}

func fixed(r Reservation) func(Machine) Reservation { return func(Machine) Reservation { return r } }

func system(memory, cpu int64) func(Machine) Reservation {
	return fixed(Reservation{System: memory, EvictionHard: upstreamHard, CPU: cpu, Bands: []Band{{"for the system", float64(memory)}}})
}

func aksCPU(m Machine) int64 { return cpuBrackets(m.Cores, 400, 200, 100) }

func aks(m Machine) Reservation {
	kube, bands := perPod(20, m.MaxPods, 50)
	kube, bands = capped(kube, bands, m.Advertised/4, "a quarter of the memory")
	return Reservation{Kube: kube, EvictionHard: upstreamHard, CPU: aksCPU(m), Bands: bands}
}

func aksLegacy(m Machine) Reservation {
	kube, bands := brackets(m.Advertised, 1024, 100)
	return Reservation{Kube: kube, EvictionHard: 750, CPU: aksCPU(m), Bands: bands}
}

func aksWindows(m Machine) Reservation {
	r := aksLegacy(m)
	r.System, r.EvictionHard, r.Bands = 2048, 0, append(r.Bands, Band{"for Windows", 2048})
	return r
}

func aksHardened(forCNI int64) func(Machine) Reservation {
	return func(m Machine) Reservation {
		r := Reservation{System: 200 + 100*(m.Advertised/32768) + forCNI, EvictionHard: 512, CPU: aksCPU(m) + 100}
		r.Kube, r.Bands = perPod(35, m.MaxPods, max(250, 2*m.Advertised/100))
		r.Kube, r.Bands = capped(r.Kube, r.Bands, m.Advertised/4, "a quarter of the memory")
		r.Bands = append(r.Bands, Band{"for the system", float64(r.System)})
		if m.Advertised <= 8192 {
			r.EvictionHard = 250
		} else if m.Advertised < 32768 {
			r.EvictionHard = 375
		}
		return r
	}
}

func eks(m Machine) Reservation {
	kube, bands := perPod(11, m.MaxPods, 255)
	return Reservation{Kube: kube, EvictionHard: upstreamHard, CPU: cpuBrackets(m.Cores, 100, 50, 25), Bands: bands}
}

func eksWindows(Machine) Reservation { return Reservation{HardUnknown: true} }

type gke struct{ v2, streaming, ubuntu bool }

// reserve follows GKE's code, whose brackets end at thousands of Mi. Its documentation says Gi.
func (g gke) reserve(m Machine) Reservation {
	r := Reservation{EvictionHard: upstreamHard, CPU: cpuBrackets(m.Cores, 100, 50, 25)}
	if m.MaxPods > 110 {
		r.CPU += 400
	}
	r.Kube, r.Bands = brackets(m.Advertised, 1000, 100)
	if m.Advertised <= 1000 {
		r.Kube, r.Bands = 255, []Band{{"for a machine of 1000Mi or less", 255}}
	}
	if g.v2 {
		kube, bands := perPod(15, m.MaxPods, 500)
		if g.ubuntu {
			kube, bands = kube+200, append(bands, Band{"for Ubuntu", 200})
		}
		r.Kube, r.Bands = capped(kube, bands, r.Kube, "the classic reservation")
		r.CPU = min(r.CPU, 1000)
	}
	if g.streaming {
		extra, _ := brackets(m.Advertised, 1000, 4)
		r.Kube, r.Bands = r.Kube+extra, append(r.Bands, Band{"for image streaming", float64(extra)})
	}
	return r
}

func openShiftAuto(m Machine) Reservation {
	visible := m.Visible / 1024
	hundredths := 100 + 6*max(visible-8, 0)
	if visible > 128 {
		hundredths = 772 + 2*(visible-120)
	}
	memory := (hundredths + 50) / 100 * 1024
	return Reservation{
		System: memory, EvictionHard: upstreamHard, CPU: max(500, (60+12*(m.Cores-1)+5)/10*10),
		Bands: []Band{{fmt.Sprintf("for the system, with %dGi visible", visible), float64(memory)}},
	}
}
