package advice

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

const (
	// defaultThreshold is the kubelet's own, which pods can cross between two of its checks.
	defaultThreshold = 100 * units.Mi
	// soundThreshold is about what pods can allocate between two checks. A small node gets a fifth of itself.
	soundThreshold = 500 * units.Mi
	// daemonsDrift is the least that a reservation leaves over. Small daemons differ by half from one boot to the next.
	daemonsDrift = 64 * units.Mi
)

// pool is some nodes that are alike, and whose kubelets are set up alike.
type pool struct {
	name  string
	views []*nodeview.View
}

func (p pool) policy() *eviction.Policy { return p.views[0].Thresholds.Policy }

// pools returns those of some nodes, each with all of its members. A kubelet whose configuration is unknown is in none.
func (a *Advisor) pools(nodes []string, gaps *message.List) (pools []pool) {
	members := map[string][]*nodeview.View{}
	keys := map[string]string{}
	for _, node := range a.snap.Nodes {
		if view := a.view(node.Name); view.Thresholds.Read() && !node.Windows() {
			settings, _ := yaml.Marshal(node.Config) // It was read from JSON.
			keys[node.Name] = fmt.Sprint(node.Pool(), units.RoundUp(node.Capacity.Memory, 256*units.Mi), node.Capacity.Hugepages(), string(settings))
			members[keys[node.Name]] = append(members[keys[node.Name]], view)
		}
	}
	for _, node := range nodes {
		views, first := members[keys[node]]
		delete(members, keys[node])
		if first {
			pools = append(pools, pool{name: cmp.Or(strings.ReplaceAll(views[0].Node.Pool(), " ", "/"), views[0].Node.Name), views: views})
		}
		if keys[node] == "" && a.view(node).Node.Serverless() == "" {
			gaps.Add(message.AdvicePoolConfigUnknown().On(node))
		}
	}
	return pools
}

// tuning is a pool's new settings.
type tuning struct {
	pool pool
	// config has only the maps that are written.
	config  snapshot.KubeletConfig
	changes []report.Change
}

func (t *tuning) add(reason message.Message, change report.Change) {
	change.Reason, change.ReasonID = reason.Text, reason.ID
	t.changes = append(t.changes, change)
}

// planPools adds the changes to the kubelets' settings to a plan.
func (a *Advisor) planPools(plan *report.Plan, nodes []string, after *world, gaps *message.List) {
	for _, p := range a.pools(nodes, gaps) {
		t := &tuning{pool: p, config: snapshot.KubeletConfig{EvictionHard: p.views[0].Node.Config.EvictionHard}}
		a.reserve(t, gaps)
		margin := a.raiseThreshold(t, after)
		t.coverHugepages(margin)
		if t.changes == nil {
			continue
		}
		changes := t.describe(after)
		plan.Items = append(plan.Items, changes...)
		for _, view := range p.views {
			var own report.PoolChange
			if t.addCost(&own, view, after); changes[0].Pool != nil && own.HeadroomAfterBytes != nil {
				node := view.Node.Name
				warnings := a.warnIfWorse(node, *after.headroom(node, nil), *own.HeadroomAfterBytes, message.AdviceSettingsReduceHeadroom)
				plan.Warnings = append(plan.Warnings, message.Notes(warnings)...)
			}
		}
	}
}

// with returns a copy of a map with one more entry, as a map in a kubelet's configuration replaces the whole default.
func with[Key comparable](settings map[Key]snapshot.Setting, key Key, value string) map[Key]snapshot.Setting {
	changed := map[Key]snapshot.Setting{}
	maps.Copy(changed, settings)
	changed[key] = snapshot.Setting(value)
	return changed
}

// reserve covers the most that any of the nodes uses outside its pods.
func (a *Advisor) reserve(t *tuning, gaps *message.List) {
	var most int64
	sizing := report.OneSample
	for _, view := range t.pool.views {
		most = max(most, *cmp.Or(view.SystemUsage(), new(int64)))
		if peak := a.daemonsPeak(view.Node.Name); peak > 0 {
			most = max(most, peak)
			sizing = report.PeakUsage
		} else if view.SystemUsage() == nil {
			gaps.Add(message.AdvicePoolUsageUnknown().On(view.Node.Name))
		}
	}
	policy := t.pool.policy()
	if most <= policy.Reserved() {
		return
	}
	config := t.pool.views[0].Node.Config
	wanted := max(eviction.SuggestRequest(most), units.RoundUp(most+daemonsDrift, 16*units.Mi))
	lacking := wanted - policy.Reserved()
	key, from := "kubeReserved", policy.KubeReserved
	if policy.KubeReserved == 0 && policy.SystemReserved > 0 {
		key, from = "systemReserved", policy.SystemReserved
		t.config.SystemReserved = with(config.SystemReserved, corev1.ResourceMemory, units.Exact(units.RoundUp(from+lacking, units.Mi)))
	} else {
		t.config.KubeReserved = with(config.KubeReserved, corev1.ResourceMemory, units.Exact(units.RoundUp(from+lacking, units.Mi)))
	}
	reason := message.AdviceReserveMore(most, policy.Reserved(), key)
	if policy.Reserved() == 0 {
		reason = message.AdviceReserveSome(most, key)
	}
	t.add(reason, report.Change{
		Change:     report.ChangeReservation,
		FromBytes:  nonZero(from),
		ToBytes:    new(units.RoundUp(from+lacking, units.Mi)),
		UsageBytes: &most,
		SizedFrom:  sizing,
	})
}

// daemonsPeak is zero without a store. The two figures of a step may peak apart, so it can fall short.
func (a *Advisor) daemonsPeak(node string) (peak int64) {
	if a.history.Span == nil {
		return 0
	}
	for _, step := range a.history.Span.Steps[node] {
		if step.Usage.Known() && step.Pods.Known() {
			peak = max(peak, step.Usage.Bytes-step.Pods.Bytes)
		}
	}
	return peak
}

// raiseThreshold lets the default stand on a pool that has had no trouble, and gets none from its new reservation.
// It returns the threshold, new or not.
func (a *Advisor) raiseThreshold(t *tuning, after *world) int64 {
	capacity := t.pool.views[0].Node.Capacity.Memory
	now := t.pool.policy().HardMemory.Of(capacity)
	troubled := slices.ContainsFunc(t.pool.views, func(view *nodeview.View) bool {
		return memoryOf(view).TightOrEvicting() || len(a.evictions[view.Node.Name]) > 0
	})
	troubled = troubled || t.changes != nil && t.leavesTight(t.cost(after))
	sound := max(min(soundThreshold, capacity/5/(50*units.Mi)*50*units.Mi), defaultThreshold)
	if now > defaultThreshold || now == defaultThreshold && !troubled || now >= sound {
		return now
	}
	reason := message.AdviceThresholdTooLow(now)
	if now == 0 {
		reason = message.AdviceNoHardThreshold()
	}
	t.config.EvictionHard = with(t.config.EvictionHard, eviction.MemoryAvailable, units.Exact(sound))
	t.add(reason, report.Change{Change: report.ChangeThreshold, FromBytes: nonZero(now), ToBytes: &sound})
	return sound
}

// coverHugepages uses a soft threshold with no grace. That acts as a hard one, but is not taken out of allocatable,
// which has lost the hugepages already.
func (t *tuning) coverHugepages(margin int64) {
	view := t.pool.views[0]
	hugepages := view.Node.Capacity.Hugepages()
	now := t.pool.policy().PromptMemory(view.Node.Capacity.Memory)
	if hugepages == 0 || view.Rules.HugepagesUnavailable || max(now, margin) > hugepages {
		return
	}
	level := units.RoundUp(hugepages+margin, units.Mi)
	t.config.EvictionSoft = with(view.Node.Config.EvictionSoft, eviction.MemoryAvailable, units.Exact(level))
	t.config.EvictionSoftGracePeriod = with(view.Node.Config.EvictionSoftGracePeriod, eviction.MemoryAvailable, "0s")
	t.add(message.AdviceHugepagesCountedFree(hugepages), report.Change{Change: report.ChangeThreshold, FromBytes: nonZero(now), ToBytes: &level})
}
