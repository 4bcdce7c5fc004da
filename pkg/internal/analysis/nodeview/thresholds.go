package nodeview

import (
	"maps"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/provider"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Origin says where a threshold came from: one of these, or the name of a provider's formula.
type Origin string

// The origins, most trusted first.
const (
	FromConfigz Origin = "configz"
	FromFlag    Origin = "flag"
	FromSummary Origin = "summary"
	// FromCgroup is the limit of the pods' cgroup in a store, which is what FromSummary rests on too.
	FromCgroup      Origin = "cgroup"
	FromAllocatable Origin = "allocatable"
)

// Thresholds is what is known of the levels at which a kubelet evicts.
type Thresholds struct {
	// Policy is nil when they are unknown.
	Policy *eviction.Policy
	Origin Origin
	// Borrowed is true when today's configuration stands in for a past one.
	Borrowed bool
	// configInvalid is true if the kubelet's configuration was read, but could not be parsed.
	configInvalid bool
}

// Read reports whether the thresholds are the kubelet's own configuration, and so are complete.
func (t Thresholds) Read() bool { return t.Origin == FromConfigz }

// Basis is estimated for thresholds that were inferred, given or borrowed.
func (t Thresholds) Basis() report.Basis {
	if t.Read() && !t.Borrowed {
		return report.Measured
	}
	return report.Estimated
}

// findThresholds takes the best evidence there is. It never assumes a default.
func findThresholds(f facts, seen eviction.Observations) (Thresholds, []message.Message) {
	if f.node.Serverless() != "" {
		return Thresholds{}, nil
	}
	if f.node.Config == nil {
		return assumeThresholds(f, seen)
	}
	policy, err := eviction.ParsePolicy(f.node.Config, f.node)
	if err == nil && f.snap.IsPast() && contradicts(seen, &policy, f.node) {
		return assumeThresholds(f, seen)
	}
	if err == nil {
		return Thresholds{Policy: &policy, Origin: FromConfigz, Borrowed: f.snap.IsPast()}, nil
	}
	invalid := f.caveat("configz-invalid",
		"the kubelet's configuration cannot be understood ("+err.Error()+"), so thresholds are inferred")
	assumed, doubts := assumeThresholds(f, seen)
	assumed.configInvalid = true
	return assumed, append(invalid, doubts...)
}

// contradicts reports whether the pods' cgroup had another limit than a policy gives it.
func contradicts(seen eviction.Observations, policy *eviction.Policy, node *snapshot.Node) bool {
	pods, observed := seen[eviction.AllocatableMemoryAvailable]
	difference := pods.Capacity - policy.PodsLimit(node)
	return observed && max(difference, -difference) > units.Mi
}

// assumeThresholds takes --eviction-hard, and infers the memory threshold where that gives none.
func assumeThresholds(f facts, seen eviction.Observations) (Thresholds, []message.Message) {
	if !sized(f.node) {
		return Thresholds{}, nil
	}
	hard := map[eviction.Signal]snapshot.Setting{}
	maps.Copy(hard, f.options.EvictionHard)
	inferred, evidence := inferHardMemory(f.node, seen)
	shownBy := "the kubelet's Summary"
	if evidence == FromSummary && !f.node.Summary.Usable(f.node) {
		evidence, shownBy = FromCgroup, "the limit of the pods' cgroup"
	}
	origin := evidence
	if _, given := hard[eviction.MemoryAvailable]; given {
		origin = FromFlag
	} else if inferred > 0 {
		hard[eviction.MemoryAvailable] = snapshot.Setting(units.Exact(inferred))
	}
	policy, err := eviction.AssumePolicy(f.node, hard)
	if err != nil || origin == "" {
		return Thresholds{}, nil
	}

	thresholds := Thresholds{Policy: &policy, Origin: origin}
	assumed := policy.HardMemory.Of(f.node.Capacity.Memory)
	gap := eviction.Gap(f.node)
	switch {
	case (evidence == FromSummary || evidence == FromCgroup) && max(assumed-inferred, inferred-assumed) > units.Mi:
		return thresholds, f.caveat("flag-contradicted",
			shownBy+" points to a threshold of "+units.Bytes(inferred)+", so --eviction-hard is probably wrong here")
	case assumed > gap:
		return thresholds, f.caveat("flag-too-high",
			"--eviction-hard is more than the "+units.Bytes(gap)+" between capacity and allocatable, so it is probably wrong here")
	}
	return thresholds, nil
}

// inferHardMemory returns the threshold and its origin, which is empty when nothing shows it.
func inferHardMemory(node *snapshot.Node, seen eviction.Observations) (int64, Origin) {
	if eviction.Gap(node) == 0 {
		return 0, FromAllocatable
	}
	if threshold, ok := eviction.InferHardMemory(seen, node); ok {
		return threshold, FromSummary
	}
	// The Windows sample had no threshold in its gap, but Windows kubelets have one by default.
	if match, ok := provider.Recognise(node, eviction.Gap(node)); ok && !node.Windows() {
		return match.EvictionHard * units.Mi, Origin(match.Profile.Name)
	}
	return 0, ""
}

// sized reports whether the node's capacity and allocatable are known and consistent.
func sized(node *snapshot.Node) bool { return node.Allocatable.Memory > 0 && eviction.Gap(node) >= 0 }
