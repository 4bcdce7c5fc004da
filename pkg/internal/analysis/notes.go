package analysis

import (
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// notes gathers one note for each cause, however many nodes share it.
type notes []report.Note

// add records a cause; node is empty for one that concerns the whole cluster. The first message is kept.
func (n *notes) add(id, node, message string) {
	i := slices.IndexFunc(*n, func(note report.Note) bool { return note.ID == id })
	if i < 0 {
		i, *n = len(*n), append(*n, report.Note{ID: id, Message: message})
	}
	if note := &(*n)[i]; node != "" && (len(note.Nodes) == 0 || note.Nodes[len(note.Nodes)-1] != node) {
		note.Nodes = append(note.Nodes, node)
	}
}

// remark records what is worth saying although no figure suffers from it.
func (n *notes) remark(id, node, message string) {
	n.add(id, node, message)
	(*n)[slices.IndexFunc(*n, func(note report.Note) bool { return note.ID == id })].Remark = true
}

func (n *notes) list() []report.Note {
	list := slices.Clone(*n)
	for i := range list {
		if len(list[i].Nodes) > 0 {
			list[i].Message = units.Names(list[i].Nodes) + ": " + list[i].Message
		}
	}
	// A failing kubelet matters more than any caveat.
	alarm := func(note report.Note) int { return slices.Index([]string{"kubelet-silent", "kubelet-failed"}, note.ID) }
	slices.SortStableFunc(list, func(a, b report.Note) int { return alarm(b) - alarm(a) })
	return list
}

// noteGaps says what is missing from the view of this node, and how to get it.
func (v *view) noteGaps() {
	name := v.node.Name
	if service := v.node.Serverless(); service != "" {
		v.notes.remark("not-applicable-"+strings.ToLower(service), name, "the kubelet's eviction rules do not apply on "+service)
		return
	}
	v.noteObjects()
	v.noteKubelet()
	v.noteMetrics()
	if v.source != "" && !v.node.NameOnly && v.gauge(v.Resource, v.signals(v.Resource)).State == report.Unknown {
		v.notes.add("signal-unknown", name, v.whyUnknown())
	}
	if v.summary != nil && v.summary.FullFailed {
		v.notes.add("short-summary", name, "the kubelet failed to give disk and PID figures, so only memory is judged")
	}
	if v.summed && v.summary != nil {
		v.notes.add("pods-cgroup-missing", name, "the kubelet gave no figure for the pods' cgroup, so the sum of the pods stands in as an estimate")
	}
	if v.stale(v.sampled) {
		v.notes.add("stale", name, "the figures are "+units.Age(v.snap.TakenAt.Sub(v.sampled))+" old, unless the node's clock is off")
	}
	switch {
	case v.source == "" || v.node.NameOnly || v.origin == originConfigz:
	case v.policy == nil:
		v.notes.add("threshold-unknown", "", "a range means that the threshold is unknown; give it with --eviction-hard. Soft ones cannot be seen")
	default:
		v.notes.add("threshold-inferred", "", "thresholds marked ~ could not be read and are inferred or given; soft ones cannot be seen")
	}
}

func (v *view) noteObjects() {
	if failure := v.snap.Failure(snapshot.ReadPods); failure != nil && failure.Cause == snapshot.Forbidden {
		v.notes.add("pods-forbidden", "", "no rank is given, as it depends on every pod on the node; that needs 'list pods' in all namespaces")
	} else if failure != nil {
		v.notes.add("pods-failed", "", "no rank is given, as the pods could not be listed: "+failure.Message)
	}
	if v.snap.Failure(snapshot.ReadNodes) != nil {
		v.notes.add("nodes-forbidden", "", "no headroom is given; that needs 'get' and 'list' on nodes")
	} else if v.node.NameOnly {
		v.notes.add("node-gone", v.node.Name, "the Node no longer exists")
	}
}

func (v *view) noteKubelet() {
	name := v.node.Name
	summary, configz := v.node.Failure(snapshot.ReadSummary), v.node.Failure(snapshot.ReadConfigz)
	failure := summary
	if v.Source == snapshot.MetricsServer || summary == nil {
		failure = configz
	}
	if v.Source != snapshot.MetricsServer && v.node.Summary != nil && v.summary == nil {
		v.notes.add("impossible-usage", name, "the kubelet's memory figures are missing or impossible, and were set aside")
	}
	if v.Source == snapshot.Kubelet && v.node.Summary == nil && summary == nil && !v.node.NameOnly {
		v.notes.add("summary-not-saved", "", "the snapshot was taken without the kubelets' figures; leave out --source")
	}
	switch {
	case failure == nil:
	case failure.Cause == snapshot.Forbidden && strings.Contains(failure.Message, "is managed and access is denied"):
		v.notes.add("proxy-forbidden", "", "GKE Autopilot denies nodes/proxy to every role, so the kubelets cannot be read")
	case failure.Cause == snapshot.Forbidden:
		v.notes.add("proxy-forbidden", "", "the kubelets cannot be read; measured figures need 'get' on nodes/proxy")
	case failure.Cause == snapshot.Unreachable:
		v.notes.add("node-unreachable", name, "the node has stopped reporting, so its kubelet was not asked")
	case failure.Cause == snapshot.Skipped:
		v.notes.add("kubelet-skipped", name, "not read ("+failure.Message+"); narrow the question with -l, or raise --kubelet-timeout")
	case failure != v.kubeletFailure() && failure.Cause == snapshot.NotServed && failure == configz:
		v.notes.add("configz-not-served", name, "the kubelet does not serve /configz (enableDebuggingHandlers is off)")
	case failure != v.kubeletFailure():
		v.notes.add(string(failure.Read)+"-failed", name, "the kubelet's "+string(failure.Read)+" could not be read: "+failure.Message)
	case failure.Cause == snapshot.TimedOut:
		v.notes.add("kubelet-silent", name, "the kubelet gave "+failure.Message+"; a node that is out of memory looks like this, so check it first")
	default:
		v.notes.add("kubelet-failed", name, "the kubelet failed ("+failure.Message+"); check the node")
	}
}

func (v *view) noteMetrics() {
	if v.summary != nil || v.Source == snapshot.Kubelet || v.node.Unreachable() {
		return
	}
	var unsampled *tenant
	estimated := v.source == snapshot.MetricsServer
	for _, t := range v.tenants {
		estimated = estimated || t.source == snapshot.MetricsServer
		if t.pod.Metrics == nil && !t.pod.Idle() && unsampled == nil {
			unsampled = t
		}
	}
	if estimated {
		v.notes.add("metrics-server", "", "~ marks an estimate from metrics-server, which sees no disks, PIDs or memory outside containers")
	}

	failure := v.snap.Failure(snapshot.ReadPodMetrics)
	if failure == nil && !v.node.NameOnly {
		failure = v.snap.Failure(snapshot.ReadNodeMetrics)
	}
	switch {
	case failure != nil && failure.Cause == snapshot.Forbidden:
		v.notes.add("metrics-forbidden", "", "metrics-server cannot be read; that needs 'get' and 'list' on pods and nodes in metrics.k8s.io")
	case failure != nil && failure.Cause == snapshot.NotServed:
		v.notes.add("metrics-missing", "", "metrics-server is not installed; install it to get estimates where kubelets cannot be read")
	case failure != nil:
		v.notes.add("metrics-failed", "", "metrics-server does not answer ("+failure.Message+"); see 'kubectl get apiservice v1beta1.metrics.k8s.io'")
	case v.source == "" && !v.node.NameOnly:
		v.notes.add("node-unsampled", v.node.Name, "metrics-server has no fresh, usable sample of the node")
	case unsampled != nil:
		v.notes.add("pod-unsampled", v.node.Name, "metrics-server has no sample of some pods, such as "+unsampled.pod.Key()+"; they have no rank and could go first")
	}
}

// Gaps returns a note for each thing that the snapshot lacks.
func Gaps(snap *snapshot.Snapshot, options Options) []report.Note {
	a := newAnalyzer(snap, options)
	for _, node := range snap.Nodes {
		a.view(node.Name)
	}
	return a.notes.list()
}
