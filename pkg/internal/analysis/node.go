package analysis

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Node answers for one node, with its queue.
func Node(snap *snapshot.Snapshot, name string, options Options) (*report.Node, error) {
	if snap.Node(name) == nil {
		return nil, nodeNotFound(snap, name)
	}
	a := newAnalyzer(snap, options)
	v := a.view(name)
	node := v.report()
	node.Growth, node.Queue = v.growth(&node), v.rows()
	node.Context = a.context()
	return &node, nil
}

func (v *view) report() report.Node {
	node := report.Node{
		TypeMeta:       report.Type("NodeHeadroom"),
		Metadata:       report.Metadata{Name: v.node.Name, Labels: v.node.Labels},
		NotApplicable:  v.node.Serverless(),
		Resource:       string(v.Resource),
		Sample:         v.sample(v.source, v.sampled),
		Cordoned:       v.node.Unschedulable,
		Pressure:       v.pressure(),
		KubeletVersion: v.node.KubeletVersion,
		Memory:         v.memory(),
	}
	if !v.node.NameOnly {
		node.Ready = new(v.node.Ready())
	}
	if failure := v.kubeletFailure(); failure != nil {
		node.KubeletError = failure.Message
	}
	if queue, ranked := v.queue(); ranked {
		node.QueueLength = new(len(queue))
		if len(queue) > 0 {
			node.FirstToGo = new(ref(queue[0].Pod))
		}
	}
	v.judge(&node)
	if v.Tracker != nil {
		node.Trend = v.trendOf(&node)
	}
	return node
}

func (v *view) whyUnknown() string {
	switch failure := v.kubeletFailure(); {
	case v.node.Serverless() != "":
		return "the kubelet's eviction rules do not apply on " + v.node.Serverless()
	case v.node.NameOnly:
		return "the Node could not be read"
	case v.node.Unreachable():
		return "the node stopped reporting " + units.Age(v.snap.TakenAt.Sub(v.node.Condition(corev1.NodeReady).Since)) + " ago"
	case failure != nil && failure.Cause == snapshot.TimedOut:
		return "the kubelet gave " + failure.Message
	case failure != nil:
		return "the kubelet failed"
	case v.source == "":
		return "no source gave its usage"
	case v.Resource != eviction.Memory && (v.summary == nil || v.summary.Short):
		return "only the kubelet's full Summary has figures for " + string(v.Resource)
	case v.Resource != eviction.Memory:
		return "its " + string(v.Resource) + " figures or thresholds could not be read"
	case v.rules.CommitMemory:
		return "Windows evicts on commit memory, which " + string(v.source) + " did not report"
	}
	return "its figures do not add up"
}

func (v *view) pressure() []report.Pressure {
	var all []report.Pressure
	for _, kind := range []corev1.NodeConditionType{corev1.NodeMemoryPressure, corev1.NodeDiskPressure, corev1.NodePIDPressure} {
		if c := v.node.Condition(kind); c.Status == corev1.ConditionTrue {
			pressure := report.Pressure{Condition: c.Type, Since: c.Since}
			if v.origin == originConfigz {
				pressure.LingersSeconds = int64(v.policy.PressureLingers.Seconds())
			}
			all = append(all, pressure)
		}
	}
	return all
}

// worstFirst orders nodes by how urgently they need a look.
func worstFirst(a, b *report.Node) int {
	return cmp.Or(cmp.Compare(urgency(a), urgency(b)), compareKnown(room(a), room(b)), cmp.Compare(a.Metadata.Name, b.Metadata.Name))
}

func urgency(node *report.Node) int {
	switch {
	case node.KubeletError != "" && node.State == report.Unknown:
		return -2
	case node.KubeletError != "":
		return -1
	case node.NotApplicable != "":
		return len(report.States())
	}
	return slices.Index(report.States(), node.State)
}

// room is the distance to whatever takes a pod first.
func room(node *report.Node) *int64 {
	return node.Focus().Room()
}

// compareKnown sorts ascending, with unknown figures first so that they are not overlooked.
func compareKnown(a, b *int64) int {
	switch {
	case a != nil && b != nil:
		return cmp.Compare(*a, *b)
	case a != nil:
		return 1
	case b != nil:
		return -1
	}
	return 0
}
