package whatif

import (
	"cmp"
	"math"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/provider"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// SizeQuery describes a machine. Only Memory is required.
type SizeQuery struct {
	Provider provider.Provider
	// Memory is the advertised size, and Capacity what a node of that size reports.
	Memory, Capacity int64
	Minor            uint
	MaxPods, Cores   int
	Request          int64
}

// DefaultMaxPods is the kubelet's default for maxPods.
const DefaultMaxPods = 110

// fewestEKSPods is the number of pods of the smallest instance types that EKS can use, such as t3.micro.
const fewestEKSPods = 4

// Size applies each of the provider's reservation profiles to a machine. Without a provider, it applies the profiles of all providers.
func Size(query SizeQuery) *report.SizeList {
	list := &report.SizeList{TypeMeta: report.Type("NodeSizeList")}
	for _, name := range provider.Providers() {
		var sizes []report.Size
		for _, profile := range provider.Profiles() {
			if profile.Provider != name || query.Provider != "" && query.Provider != name {
				continue
			}
			at := len(sizes)
			if profile.IsDefault(query.Minor) {
				at = 0
			}
			sizes = slices.Insert(sizes, at, size(profile, query))
		}
		list.Items = append(list.Items, sizes...)
	}

	var n message.List
	if query.Capacity == 0 {
		n.Add(message.SizeCapacityAssumed())
	}
	if query.Provider == "" || query.Provider == provider.EKS {
		n.Add(message.SizeEKSMaxPods())
	}
	if query.Provider == provider.EKS {
		n.Add(message.SizeEKSNoFormula())
	}
	list.Notes = n.Report()
	return list
}

func size(profile provider.Profile, query SizeQuery) report.Size {
	maxPods := int64(cmp.Or(query.MaxPods, DefaultMaxPods))
	r := profile.Reserve(provider.Machine{
		Advertised: query.Memory / units.Mi,
		Visible:    cmp.Or(query.Capacity, query.Memory-query.Memory/50) / units.Mi,
		MaxPods:    maxPods,
		Cores:      int64(query.Cores),
	})
	s := report.Size{
		TypeMeta:            report.Type("NodeSize"),
		Metadata:            report.Metadata{Name: profile.Name},
		Provider:            string(profile.Provider),
		Applies:             profile.Applies,
		Default:             profile.IsDefault(query.Minor),
		Unverified:          profile.Unverified,
		Basis:               report.Estimated,
		CapacityBytes:       cmp.Or(query.Capacity, query.Memory),
		KubeReservedBytes:   r.Kube * units.Mi,
		SystemReservedBytes: r.System * units.Mi,
		MaxPods:             maxPods,
		RequestBytes:        query.Request,
	}
	for _, band := range r.Bands {
		s.Bands = append(s.Bands, report.Band{Rule: band.Rule, Bytes: int64(band.Mi * float64(units.Mi))})
	}
	if query.Cores > 0 {
		s.ReservedMillicores = &r.CPU
		s.AllocatableMillicores = new(max(int64(query.Cores)*1000-r.CPU, 0))
	}
	if r.HardUnknown {
		return s
	}
	allocatable := max(s.CapacityBytes-r.Gap()*units.Mi, 0)
	s.EvictionHardBytes = new(r.EvictionHard * units.Mi)
	s.AllocatableBytes = &allocatable
	s.LostPercent = new(math.Round(1000*float64(s.CapacityBytes-allocatable)/float64(s.CapacityBytes)) / 10)
	if profile.Provider == provider.EKS && query.MaxPods == 0 {
		query.MaxPods = fewestEKSPods
		if high := size(profile, query).AllocatableBytes; *high > allocatable {
			s.AllocatableHighBytes = high
		}
	}
	if query.Request > 0 {
		s.PodsThatFit = new(min(allocatable/query.Request, maxPods))
	}
	return s
}
