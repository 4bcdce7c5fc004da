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

// Origin says where a threshold came from. It is one of the constants below, or the name of a cloud provider's formula.
type Origin string

// The origins, most trusted first.
const (
	FromConfigz Origin = "configz"
	FromFlag    Origin = "flag"
	FromSummary Origin = "summary"
	// FromCgroup means inferred from the limit of the pods cgroup in Prometheus. FromSummary uses the same limit from the Summary.
	FromCgroup      Origin = "cgroup"
	FromAllocatable Origin = "allocatable"
)

// Thresholds is what is known about a kubelet's eviction thresholds.
type Thresholds struct {
	// Policy is nil if the thresholds are unknown.
	Policy *eviction.Policy
	Origin Origin
	// Borrowed is true if today's configuration is used for a past moment.
	Borrowed bool
	// configInvalid is true if the kubelet's configuration for that time was read, but could not be parsed.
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

// findThresholds uses the kubelet's configuration if it is available, and otherwise infers the thresholds. It never assumes a default.
func findThresholds(f facts, seen eviction.Observations) (Thresholds, []message.Message) {
	if f.node.Serverless() != "" {
		return Thresholds{}, nil
	}
	if f.node.Config == nil {
		return assumeThresholds(f, seen)
	}
	policy, err := eviction.ParsePolicy(f.node.Config, f.node)
	borrowed := !f.coversLiveReads()
	if err == nil && borrowed && contradicts(seen, &policy, f.node) {
		return assumeThresholds(f, seen)
	}
	if err == nil {
		return Thresholds{Policy: &policy, Origin: FromConfigz, Borrowed: borrowed}, nil
	}
	invalid := f.onNode(message.ThresholdConfigInvalid(err.Error()))
	assumed, notes := assumeThresholds(f, seen)
	assumed.configInvalid = !borrowed
	return assumed, append(invalid, notes...)
}

// contradicts reports whether the observed limit of the pods cgroup differs from the limit that the policy implies.
func contradicts(seen eviction.Observations, policy *eviction.Policy, node *snapshot.Node) bool {
	pods, observed := seen[eviction.AllocatableMemoryAvailable]
	difference := pods.Capacity - policy.PodsLimit(node)
	return observed && max(difference, -difference) > units.Mi
}

// assumeThresholds uses --eviction-hard. If that flag has no memory threshold, the memory threshold is inferred.
func assumeThresholds(f facts, seen eviction.Observations) (Thresholds, []message.Message) {
	if !hasValidSize(f.node) {
		return Thresholds{}, nil
	}
	hard := map[eviction.Signal]snapshot.Setting{}
	maps.Copy(hard, f.options.EvictionHard)
	inferred, evidence := inferHardMemory(f.node, seen)
	if evidence == FromSummary && !f.node.Summary.Usable(f.node) {
		evidence = FromCgroup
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
		return thresholds, f.onNode(message.ThresholdFlagContradicted(inferred))
	case assumed > gap:
		return thresholds, f.onNode(message.ThresholdFlagTooHigh(gap))
	}
	return thresholds, nil
}

// inferHardMemory returns the hard memory threshold and its origin. The origin is empty if the threshold cannot be inferred.
func inferHardMemory(node *snapshot.Node, seen eviction.Observations) (int64, Origin) {
	if eviction.Gap(node) == 0 {
		return 0, FromAllocatable
	}
	if threshold, ok := eviction.InferHardMemory(seen, node); ok {
		return threshold, FromSummary
	}
	// Windows nodes are excluded. On the Windows node that the formulas were compared with, capacity minus allocatable included no
	// threshold, although Windows kubelets have a threshold by default.
	if match, ok := provider.Recognise(node, eviction.Gap(node)); ok && !node.Windows() {
		return match.EvictionHard * units.Mi, Origin(match.Profile.Name)
	}
	return 0, ""
}

// hasValidSize reports whether the node's capacity and allocatable are known and consistent.
func hasValidSize(node *snapshot.Node) bool {
	return node.Allocatable.Memory > 0 && eviction.Gap(node) >= 0
}
