package nodeview

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Worse reports whether one state needs a look more urgently than another.
func Worse(a, b report.State) bool {
	return slices.Index(report.States(), a) < slices.Index(report.States(), b)
}

// stateOf sums up a node. Asked about memory, it still lets no other shortage read as ok.
func stateOf(gauges []Gauge, focus *Gauge) report.State {
	state := focus.State
	for i := range gauges {
		g := &gauges[i]
		if g != focus && focus.Resource != eviction.Memory {
			continue
		}
		if g.TightOrEvicting() && Worse(g.State, state) {
			state = g.State
		}
		if g.Pressure != nil && Worse(report.Tight, state) {
			state = report.Tight
		}
	}
	return state
}

// unmeasuredPressure returns the pressure condition on a resource, if it is on and is the best evidence
// there is. It lingers for minutes after its cause, so the kubelet's own figures outrank it. No estimate does.
func unmeasuredPressure(node *snapshot.Node, usage Usage, thresholds Thresholds, resource eviction.Resource) *snapshot.Condition {
	condition := node.Condition(resource.Condition())
	_, observed := usage.Signals[resource.MainSignal()]
	measured := observed && usage.Basis == report.Measured && !usage.Sample.Stale && thresholds.Read()
	// DiskPressure stands for inodes too, and is told once.
	if condition.Status != corev1.ConditionTrue || measured || resource == eviction.Inodes {
		return nil
	}
	return &condition
}

func basisOf(usage Usage, thresholds Thresholds, focus *Gauge) report.Basis {
	switch {
	case !focus.Known():
		return ""
	case thresholds.Basis() == report.Estimated, usage.Summed && focus.Resource == eviction.Memory:
		return report.Estimated
	}
	return usage.Basis
}

// whyUnknown returns "" for a gauge that has figures.
func whyUnknown(f facts, usage Usage, focus *Gauge) string {
	node := f.node
	failure := f.kubeletFailure()
	aboutMemory := focus.Resource == eviction.Memory
	switch {
	case focus.Known():
		return ""
	case node.Serverless() != "":
		return "the kubelet's eviction rules do not apply on " + node.Serverless()
	case node.NameOnly && f.snap.Dump != nil:
		return "the dump lacks the Node"
	case node.NameOnly:
		return "the Node could not be read"
	case node.Unreachable() && f.snap.IsPast():
		return "the node had stopped reporting"
	case node.Unreachable():
		// The condition changes only after a grace period, so the silence is older.
		marked := f.snap.TakenAt.Sub(node.Condition(corev1.NodeReady).Since)
		return "the node has stopped reporting, and was marked NotReady " + units.Age(marked) + " ago"
	case failure != nil:
		return failure.Account
	case !usage.Known() && f.snap.Dump != nil && node.Summary == nil:
		return "the dump lacks its usage"
	case !usage.Known() && f.snap.IsPast():
		return "Prometheus has no sample of its usage then"
	case !usage.Known():
		return "no source gave its usage"
	case !aboutMemory && (usage.Summary == nil || usage.Summary.Short):
		return "only the kubelet's full Summary has figures for " + string(focus.Resource)
	case !aboutMemory:
		return "its " + string(focus.Resource) + " figures or thresholds could not be read"
	case f.rules.CommitMemory:
		return "Windows evicts on commit memory, which " + string(usage.Sample.Source) + " did not report"
	case !sized(node) && f.snap.IsPast():
		return "Prometheus lacks its capacity or allocatable, which kube-state-metrics gives"
	}
	return "its figures do not add up"
}
