// Package nodeview shows one node as its kubelet sees it, as nearly as a snapshot allows.
//
// A View is built in steps, each a function of those before it: usage, thresholds, signals,
// gauges, queue and notes. Nothing changes it afterwards.
package nodeview

import (
	"slices"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/coverage"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// View is one node as its kubelet sees it.
type View struct {
	Node  *snapshot.Node
	Rules eviction.Rules
	// Resource is the one in question. Pods, Queue and Limiting are about it.
	Resource eviction.Resource
	// KubeletFailure is set when the kubelet, or the way to it, is hung or broken.
	KubeletFailure *KubeletFailure
	// PodsKnown is false when only some pods could be listed, so that nothing can be ranked or summed.
	PodsKnown bool

	// NodeNow is the time of the snapshot by the node's clock, which stamps its samples.
	NodeNow time.Time

	Usage      Usage
	Thresholds Thresholds
	// Gauges has an entry for each resource, in the order of eviction.Resources.
	Gauges []Gauge
	// Limiting is the nearest signal. On disks it decides what a pod is charged.
	Limiting eviction.Signal
	Layout   eviction.Layout

	Pods  []Pod
	Order EvictionOrder

	State report.State
	// Reason says why the state is unknown.
	Reason string
	// Basis is that of the headroom. It is empty when that is unknown.
	Basis report.Basis
	Notes []message.Message
	// Coverage lists the inputs of this view that are not complete.
	Coverage coverage.Record
}

// Gauge returns the node's headroom on one resource.
func (v *View) Gauge(resource eviction.Resource) *Gauge {
	return &v.Gauges[slices.Index(eviction.Resources(), resource)]
}

// Focus returns the gauge of the resource in question.
func (v *View) Focus() *Gauge { return v.Gauge(v.Resource) }

// Pod returns the entry of an active pod on this node, or nil.
func (v *View) Pod(pod *snapshot.Pod) *Pod {
	for i := range v.Pods {
		if v.Pods[i].Pod == pod {
			return &v.Pods[i]
		}
	}
	return nil
}

// facts is what a view is made from.
type facts struct {
	snap      *snapshot.Snapshot
	options   Options
	node      *snapshot.Node
	rules     eviction.Rules
	clockLead time.Duration
	// pods are those that hold resources on the node.
	pods []*snapshot.Pod
	// failingAlike is how many kubelets were asked, if all of them failed for one cause.
	failingAlike int
	// podsUnlisted is true of a step in the past, which has only their total, and of a node that a shortlist left out.
	podsUnlisted bool
}

func (f facts) podsKnown() bool { return !f.podsUnlisted && f.snap.Failure(snapshot.ReadPods) == nil }

func build(f facts) *View {
	resource := f.options.Resource
	read := readUsage(f)
	thresholds, thresholdNotes := findThresholds(f, withPodsLimit(f, read))
	usage := withPodsSignal(f, read, thresholds)

	gauges := make([]Gauge, len(eviction.Resources()))
	for i, each := range eviction.Resources() {
		gauges[i] = newGauge(f, usage, thresholds, each)
	}
	focus := &gauges[slices.Index(eviction.Resources(), resource)]
	limiting := resource.MainSignal()
	if nearest := focus.Nearest(); nearest != nil {
		limiting = nearest.Name
	}
	layout := eviction.LayoutOf(usage.Summary)
	pods := charge(f, read, layout, limiting)

	return &View{
		Node:           f.node,
		Rules:          f.rules,
		Resource:       resource,
		KubeletFailure: f.kubeletFailure(),
		PodsKnown:      f.podsKnown(),
		NodeNow:        f.snap.TakenAt.Add(f.clockLead),
		Usage:          usage,
		Thresholds:     thresholds,
		Gauges:         gauges,
		Limiting:       limiting,
		Layout:         layout,
		Pods:           pods,
		Order:          newQueue(f, pods, focus.margins(layout, limiting)),
		State:          stateOf(gauges, focus),
		Reason:         whyUnknown(f, usage, focus),
		Coverage:       coverageOf(f, read, usage, thresholds),
		Basis:          basisOf(usage, thresholds, focus),
		Notes:          slices.Concat(thresholdNotes, read.notes, gaps(f, read, usage, thresholds, focus)),
	}
}
