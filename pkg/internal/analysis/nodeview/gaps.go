package nodeview

import (
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// caveat returns one note about this node.
func (f facts) caveat(id, text string) []message.Message {
	return []message.Message{message.Caveat(id, text).On(f.node.Name)}
}

// gaps says what is missing from the view of a node, and how to get it.
func gaps(f facts, read reading, usage Usage, thresholds Thresholds, focus *Gauge) []message.Message {
	if service := f.node.Serverless(); service != "" {
		remark := message.Remark("not-applicable-"+strings.ToLower(service), "the kubelet's eviction rules do not apply on "+service)
		return []message.Message{remark.On(f.node.Name)}
	}
	all := objectGaps(f)
	for _, s := range usageSources() {
		all = append(all, s.gaps(f, read)...)
	}
	if !usage.Known() {
		return all
	}
	if !focus.Known() && !f.node.NameOnly {
		all = append(all, f.caveat("signal-unknown", whyUnknown(f, usage, focus))...)
	}
	return slices.Concat(all, usageGaps(f, read, usage), clockGaps(f), thresholdGaps(f, thresholds), ruleGaps(f, focus))
}

func objectGaps(f facts) []message.Message {
	var all []message.Message
	failure := f.snap.Failure(snapshot.ReadPods)
	switch {
	case failure == nil:
	case failure.MissingFromDump():
		all = append(all, PodsUndumped(failure))
	case failure.Cause == snapshot.NotStored:
		all = append(all, message.Caveat("pods-not-stored",
			"no rank is given and only today's pods are listed, as Prometheus lacks kube-state-metrics' "+failure.Message))
	case failure.Cause == snapshot.Forbidden:
		all = append(all, message.Caveat("pods-forbidden",
			"no rank is given, as it depends on every pod on the node; that needs 'list pods' in all namespaces"))
	default:
		all = append(all, message.Caveat("pods-failed", "no rank is given, as the pods could not be listed: "+failure.Message))
	}
	failure = f.snap.Failure(snapshot.ReadNodes)
	switch {
	case failure.MissingFromDump():
		all = append(all, nodesUndumped(failure))
	case failure != nil && failure.Cause != snapshot.Forbidden:
		all = append(all, message.Caveat("nodes-failed", "no headroom is given, as the nodes could not be read: "+failure.Message))
	case failure != nil:
		all = append(all, message.Caveat("nodes-forbidden", "no headroom is given; that needs 'get' and 'list' on nodes"))
	case f.node.NameOnly:
		all = append(all, f.caveat("node-gone", "the Node no longer exists")...)
	}
	return all
}

func usageGaps(f facts, read reading, usage Usage) []message.Message {
	var all []message.Message
	if usage.Summary != nil && usage.Summary.FullFailed {
		all = f.caveat("short-summary", "the kubelet failed to give disk and PID figures, so only memory is judged")
	}
	if usage.Summed && read.gives.podsCgroup {
		all = append(all, f.caveat("pods-cgroup-missing",
			"the kubelet gave no figure for the pods' cgroup, so the sum of the pods stands in as an estimate")...)
	}
	if f.old(usage.Sample.Time) {
		all = append(all, f.caveat("stale", "the figures are "+units.Age(usage.Sample.Age)+" old, unless the node's clock is off")...)
	}
	return all
}

func thresholdGaps(f facts, thresholds Thresholds) []message.Message {
	switch {
	case thresholds.Borrowed:
		return []message.Message{message.Caveat("threshold-borrowed",
			"no store has thresholds, so today's stand in where a node's size is unchanged; ~ marks what rests on them")}
	case f.node.NameOnly || thresholds.Read():
		return nil
	case thresholds.Policy != nil && f.snap.Dump != nil:
		return []message.Message{message.Caveat("threshold-inferred",
			"no dump holds the kubelets' settings, so thresholds marked ~ are inferred or given; soft ones cannot be seen")}
	case thresholds.Policy == nil:
		return []message.Message{message.Caveat("threshold-unknown",
			"a range means that the threshold is unknown; give it with --eviction-hard. Soft ones cannot be seen")}
	}
	return []message.Message{message.Caveat("threshold-inferred",
		"thresholds marked ~ could not be read and are inferred or given; soft ones cannot be seen")}
}
