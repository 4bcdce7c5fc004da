package eviction

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// Value is a quantity, or a fraction of a signal's capacity.
type Value struct {
	Quantity int64
	// Fraction is a float32 as in the kubelet, which makes 10% of 100Gi 160 bytes more than 10Gi.
	Fraction float32
}

// Of mirrors GetThresholdQuantity.
func (v Value) Of(capacity int64) int64 {
	if v.Fraction != 0 {
		return int64(float64(capacity) * float64(v.Fraction))
	}
	return v.Quantity
}

// parseValue mirrors parseThresholdStatement and parsePercentage.
func parseValue(setting snapshot.Setting) (Value, error) {
	if number, isPercent := strings.CutSuffix(string(setting), "%"); isPercent {
		percent, err := strconv.ParseFloat(number, 32)
		if inRange := percent >= 0 && percent <= 100; err != nil || !inRange {
			return Value{}, fmt.Errorf("%q is not a percentage from 0%% to 100%%", setting)
		}
		return Value{Fraction: float32(percent) / 100}, nil
	}
	quantity, err := units.ParseQuantity(string(setting))
	return Value{Quantity: units.Value(quantity)}, err
}

// Threshold is a level of a signal under which the kubelet evicts.
type Threshold struct {
	Signal  Signal
	Value   Value
	Setting snapshot.Setting
	// Grace is how long a soft threshold must stay crossed. It is zero for a hard one.
	Grace      time.Duration
	MinReclaim Value
	// Implicit marks a threshold that the kubelet copies from another: from hard memory.available for the pods cgroup, or from nodefs
	// for containerfs.
	Implicit bool
}

// Hard mirrors isHardEvictionThreshold: a soft threshold with no grace acts as a hard one.
func (t Threshold) Hard() bool { return t.Grace == 0 }

// Policy is a kubelet's configuration, parsed.
type Policy struct {
	Thresholds                   []Threshold
	KubeReserved, SystemReserved int64
	// HardMemory is evictionHard's memory.available, the only threshold that is taken out of allocatable.
	HardMemory Value
	// PodsEnforced is true if the pods cgroup is limited to the capacity minus the reservations.
	PodsEnforced bool
	// PressureTransitionPeriod is how long a pressure condition stays True after its threshold has cleared.
	PressureTransitionPeriod time.Duration
}

// DefaultPressureTransitionPeriod is the default evictionPressureTransitionPeriod.
const DefaultPressureTransitionPeriod = 5 * time.Minute

// ParsePolicy mirrors ParseThresholdConfig. It adds no defaults, as /configz already holds them.
func ParsePolicy(config *snapshot.KubeletConfig, node *snapshot.Node) (Policy, error) {
	policy := Policy{
		PodsEnforced:             slices.Contains(config.EnforceNodeAllocatable, "pods") && !node.Windows(),
		PressureTransitionPeriod: DefaultPressureTransitionPeriod,
	}
	if period, err := time.ParseDuration(string(config.PressureTransitionPeriod)); err == nil && period > 0 {
		policy.PressureTransitionPeriod = period
	}
	var err error
	policy.KubeReserved, err = reservedMemory(config.KubeReserved)
	if err != nil {
		return Policy{}, fmt.Errorf("kubeReserved: %w", err)
	}
	policy.SystemReserved, err = reservedMemory(config.SystemReserved)
	if err != nil {
		return Policy{}, fmt.Errorf("systemReserved: %w", err)
	}
	for _, signal := range Signals() {
		if err := policy.addThresholds(config, signal); err != nil {
			return Policy{}, fmt.Errorf("%s: %w", signal, err)
		}
	}
	if policy.PodsEnforced && !policy.ignoresEviction(node) {
		policy.addAllocatableThresholds()
	}
	policy.sortThresholds()
	return policy, nil
}

func (p *Policy) sortThresholds() {
	signals := Signals()
	slices.SortStableFunc(p.Thresholds, func(a, b Threshold) int {
		return slices.Index(signals, a.Signal) - slices.Index(signals, b.Signal)
	})
}

func reservedMemory(reserved map[corev1.ResourceName]snapshot.Setting) (int64, error) {
	setting, set := reserved[corev1.ResourceMemory]
	if !set {
		return 0, nil
	}
	quantity, err := units.ParseQuantity(string(setting))
	return units.Value(quantity), err
}

func (p *Policy) addThresholds(config *snapshot.KubeletConfig, signal Signal) (err error) {
	t := Threshold{Signal: signal}
	if setting, set := config.EvictionMinimumReclaim[signal]; set {
		t.MinReclaim, err = parseValue(setting)
		if err != nil {
			return err
		}
	}
	t.Setting = config.EvictionHard[signal]
	if isEnabled(t.Setting) {
		t.Value, err = parseValue(t.Setting)
		if err != nil {
			return err
		}
		if signal == MemoryAvailable {
			p.HardMemory = t.Value
		}
		p.Thresholds = append(p.Thresholds, t)
	}
	t.Setting = config.EvictionSoft[signal]
	if isEnabled(t.Setting) {
		t.Value, err = parseValue(t.Setting)
		if err != nil {
			return err
		}
		t.Grace, err = time.ParseDuration(string(config.EvictionSoftGracePeriod[signal]))
		if err != nil {
			return fmt.Errorf("the soft threshold has no valid grace period: %w", err)
		}
		p.Thresholds = append(p.Thresholds, t)
	}
	return nil
}

// isEnabled is false for an unset threshold, and for the exact strings "0%" and "100%". As in the kubelet, "0.0%" is enabled.
func isEnabled(setting snapshot.Setting) bool {
	return setting != "" && setting != "0%" && setting != "100%"
}

// addAllocatableThresholds mirrors the function of that name. /configz does not show the copies.
func (p *Policy) addAllocatableThresholds() {
	for _, t := range p.Thresholds {
		if t.Signal == MemoryAvailable && t.Hard() {
			t.Signal, t.Implicit = AllocatableMemoryAvailable, true
			p.Thresholds = append(p.Thresholds, t)
		}
	}
}

// ThresholdsOn returns the policy's thresholds.
// If containerfs is observed separately, it adds copies of the nodefs thresholds for containerfs, as UpdateContainerFsThresholds does.
func (p *Policy) ThresholdsOn(seen Observations) []Threshold {
	thresholds := slices.Clip(p.Thresholds)
	for _, t := range p.Thresholds {
		switch t.Signal {
		case NodeFSAvailable:
			t.Signal = ContainerFSAvailable
		case NodeFSInodesFree:
			t.Signal = ContainerFSInodesFree
		default:
			continue
		}
		if _, observed := seen[t.Signal]; observed {
			t.Implicit = true
			thresholds = append(thresholds, t)
		}
	}
	return thresholds
}

// ignoresEviction detects --experimental-allocatable-ignore-eviction, which /configz does not show.
// With that flag, the hard threshold is not subtracted from the node's allocatable.
func (p *Policy) ignoresEviction(node *snapshot.Node) bool {
	return node.Allocatable.Memory > 0 && p.HardMemory.Of(node.Capacity.Memory) > 0 && Gap(node) == p.Reserved()
}

// Reserved returns the memory that is set aside for the system's daemons.
func (p *Policy) Reserved() int64 { return p.KubeReserved + p.SystemReserved }

// PodsLimit returns the memory limit of the pods' cgroup (cm.enforceNodeAllocatableCgroups).
func (p *Policy) PodsLimit(node *snapshot.Node) int64 {
	if !p.PodsEnforced {
		return node.Capacity.Memory
	}
	return node.Capacity.Memory - p.Reserved()
}

// Gap returns the sum of a node's memory reservations and hard threshold. The Node's status shows only this sum, not its parts.
func Gap(node *snapshot.Node) int64 {
	return node.Capacity.Memory - node.Capacity.Hugepages() - node.Allocatable.Memory
}

// HardMemoryLevel returns the highest memory.available threshold that has no grace period.
func (p *Policy) HardMemoryLevel(capacity int64) (level int64) {
	for _, t := range p.Thresholds {
		if t.Signal == MemoryAvailable && t.Hard() {
			level = max(level, t.Value.Of(capacity))
		}
	}
	return level
}
