// Package provider holds the formulas by which managed services and distributions reserve memory and CPU on a node.
// Like the vendors' code, it computes in whole Mi.
package provider

import (
	"fmt"
	"math"
)

// Provider is a managed service or a distribution.
type Provider string

// The providers with known defaults.
const (
	AKS       Provider = "aks"
	EKS       Provider = "eks"
	GKE       Provider = "gke"
	OpenShift Provider = "openshift"
	Talos     Provider = "talos"
	K3s       Provider = "k3s"
	RKE2      Provider = "rke2"
	Kind      Provider = "kind"
	Minikube  Provider = "minikube"
	Kubeadm   Provider = "kubeadm"
)

// Providers returns them all.
func Providers() []Provider {
	return []Provider{AKS, EKS, GKE, OpenShift, Talos, K3s, RKE2, Kind, Minikube, Kubeadm}
}

// Machine is the input of a formula.
type Machine struct {
	// Advertised is the memory in the provider's catalogue, and Visible is the memory that the kernel reports. Both are in Mi.
	Advertised, Visible int64
	MaxPods             int64
	Cores               int64
}

// Reservation is what a formula gives: memory in Mi, CPU in millicores.
type Reservation struct {
	Kube, System, EvictionHard int64
	// HardUnknown is true if the provider does not document its hard eviction threshold.
	HardUnknown bool
	CPU         int64
	// Bands are the terms of Kube and System, before the sum is truncated.
	Bands []Band
}

// Band is one term of a reservation.
type Band struct {
	Rule string
	Mi   float64
}

// Gap returns capacity minus allocatable.
func (r Reservation) Gap() int64 { return r.Kube + r.System + r.EvictionHard }

// Profile is one provider's formula.
type Profile struct {
	Name     string
	Provider Provider
	// Applies says which nodes follow it.
	Applies string
	// DefaultFrom and DefaultUntil bound the Kubernetes minor versions on which it is the default; zero is no bound.
	DefaultFrom, DefaultUntil uint
	// Optional marks a profile that is never the default.
	Optional bool
	Windows  bool
	// Unverified marks a profile that was not confirmed in the vendor's code, in its documentation or on real nodes.
	Unverified bool
	Reserve    func(Machine) Reservation
}

// IsDefault reports whether a new node of that minor version gets the profile. Zero is the newest version.
func (p Profile) IsDefault(minor uint) bool {
	if minor == 0 {
		minor = math.MaxUint
	}
	return !p.Optional && minor >= p.DefaultFrom && (p.DefaultUntil == 0 || minor <= p.DefaultUntil)
}

// brackets applies the tiered rates that AKS and GKE share. The tiers end at multiples of unit, which differs between the two. share
// scales the rates, in percent. Only the final sum is truncated.
func brackets(memory, unit, share int64) (total int64, bands []Band) {
	var start int64
	rates := []struct{ end, percent int64 }{{4 * unit, 25}, {8 * unit, 20}, {16 * unit, 10}, {128 * unit, 6}, {math.MaxInt64, 2}}
	for _, bracket := range rates {
		span := min(memory, bracket.end) - start
		if span <= 0 {
			break
		}
		which := "next"
		if start == 0 {
			which = "first"
		}
		total += span * bracket.percent * share
		bands = append(bands, Band{fmt.Sprintf("%d%% of the %s %dMi", bracket.percent, which, span), float64(span*bracket.percent) / 100})
		start = bracket.end
	}
	return total / 10000, bands
}

// capped replaces a reservation by its cap, where that is lower.
func capped(amount int64, bands []Band, limit int64, why string) (int64, []Band) {
	if amount <= limit {
		return amount, bands
	}
	return limit, append(bands, Band{"capped at " + why, float64(limit - amount)})
}

func perPod(each, pods, base int64) (int64, []Band) {
	return each*pods + base, []Band{{fmt.Sprintf("%dMi for each of %d pods", each, pods), float64(each * pods)}, {"base", float64(base)}}
}

// cpuBrackets returns the reserved millicores.
// Its rates are in tenths of a millicore: for the second core, for each of the third and fourth, and for each further core.
func cpuBrackets(cores, second, middle, further int64) int64 {
	within := func(from, to int64) int64 { return max(min(cores, to)-from, 0) }
	return (600*within(0, 1) + second*within(1, 2) + middle*within(2, 4) + further*within(4, math.MaxInt64)) / 10
}
