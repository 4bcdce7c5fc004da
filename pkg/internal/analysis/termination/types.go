package termination

import (
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Termination is what is known about the end of a pod, or of one of its containers.
// Rules read and complete it. The fields mean what those of report.Death do, and Report makes one at the end.
type Termination struct {
	Metadata   report.Metadata
	Cause      report.Cause
	Confidence report.Confidence
	// Message is the cluster's own text.
	Message string
	// Remedy is the one that follows from the evidence alone, without the advisor.
	Evidence, Correction, Remedy message.Message

	Time, NotBefore, NotAfter time.Time
	PastedTime                string
	UnderWay, AtStart         bool
	Times                     int32

	Node, Container          string
	Workload                 *report.Workload
	Restarts                 int32
	Process, PodUID          string
	Deleted, FromStore       bool
	Preemptor, Actor, Reason string
	Signal                   string
	Rank                     int
	RankBasis                report.Basis
	Cgroup                   report.Cgroup
	// Culprits are the probable causes that Prometheus shows, most likely first.
	Culprits []Culprit

	Resource                             string
	ThresholdBytes, AvailableBytes       *int64
	Threshold, Available, Request        *int64
	UsageBytes, RequestBytes, LimitBytes *int64
	UsageIsPartial                       bool
}

// Earliest returns the time of the termination, or else the earliest time that it can have had. It is zero if neither is known.
func (t *Termination) Earliest() time.Time {
	if t.Time.IsZero() {
		return t.NotBefore
	}
	return t.Time
}

// Report returns the termination as it is printed, with no advice.
func (t *Termination) Report() report.Death {
	return report.Death{
		TypeMeta: report.Type("PodDeath"),
		Evidence: t.Evidence.Text, EvidenceID: t.Evidence.ID,
		Correction: t.Correction.Text, CorrectionID: t.Correction.ID,
		Remedy: t.Remedy.Text, RemedyID: t.Remedy.ID,
		Culprits: ReportCulprits(t.Culprits),
		Metadata: t.Metadata, Cause: t.Cause, Confidence: t.Confidence, Message: t.Message,
		Time: t.Time, NotBefore: t.NotBefore, NotAfter: t.NotAfter, PastedTime: t.PastedTime,
		UnderWay: t.UnderWay, AtStart: t.AtStart, Times: t.Times, Node: t.Node,
		Workload: t.Workload, Container: t.Container, Restarts: t.Restarts, Process: t.Process,
		PodUID: t.PodUID, Deleted: t.Deleted, Preemptor: t.Preemptor, Actor: t.Actor,
		Reason: t.Reason, Signal: t.Signal, Rank: t.Rank, Cgroup: t.Cgroup,
		RankBasis: t.RankBasis, FromStore: t.FromStore, Resource: t.Resource, ThresholdBytes: t.ThresholdBytes,
		AvailableBytes: t.AvailableBytes, Threshold: t.Threshold, Available: t.Available, Request: t.Request,
		UsageBytes: t.UsageBytes, UsageIsPartial: t.UsageIsPartial, RequestBytes: t.RequestBytes, LimitBytes: t.LimitBytes,
	}
}

// Culprit is a probable cause of a node's shortage of memory. The fields mean what those of report.Culprit do.
type Culprit struct {
	Kind                       report.CulpritKind
	Namespace, Name, Container string
	Workload                   *report.Workload
	Evidence                   message.Message
	// Weak is true if the evidence is one sample.
	Weak                                            bool
	Since                                           time.Time
	GrewBytes, UsageBytes, RequestBytes, LimitBytes *int64
	Basis                                           report.Basis
}

// Ref returns the namespace and name.
func (c Culprit) Ref() report.Ref { return report.Ref{Namespace: c.Namespace, Name: c.Name} }

// ReportCulprits returns probable causes as they are printed.
func ReportCulprits(culprits []Culprit) (all []report.Culprit) {
	for _, c := range culprits {
		all = append(all, report.Culprit{
			Kind: c.Kind, Namespace: c.Namespace, Name: c.Name, Container: c.Container, Workload: c.Workload,
			Evidence: c.Evidence.Text, Weak: c.Weak, Since: c.Since, Basis: c.Basis,
			GrewBytes: c.GrewBytes, UsageBytes: c.UsageBytes, RequestBytes: c.RequestBytes, LimitBytes: c.LimitBytes,
		})
	}
	return all
}
