package termination

import (
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// Termination is what is known about the end of a pod, or of one of its containers.
// Later analysis can add to it, and Report converts it for output. The fields have the same meaning as in report.Death.
type Termination struct {
	Metadata   report.Metadata
	Cause      report.Cause
	Confidence report.Confidence
	// Message is the cluster's own text.
	Message string
	// Remedy follows from the evidence alone. Package advice may give a better remedy from measurements.
	Evidence, Correction, Remedy message.Message

	Time, NotBefore, NotAfter time.Time
	// Decided is report.Death's DecidedAt, and Ended is its EndedAt.
	Decided, Ended    time.Time
	DecidedBasis      report.Basis
	PastedTime        string
	UnderWay, AtStart bool
	Times             int32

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
	// Explanation is what usage samples show about the cause.
	Explanation

	Resource                             string
	ThresholdBytes, AvailableBytes       *int64
	Threshold, Available, Request        *int64
	UsageBytes, RequestBytes, LimitBytes *int64
	UsageIsPartial                       bool
}

// Earliest returns the time of the termination or, if that is unknown, its lower bound. It is zero if neither is known.
func (t *Termination) Earliest() time.Time {
	if t.Time.IsZero() {
		return t.NotBefore
	}
	return t.Time
}

// DecidedAt returns the best known time at which the kubelet decided to evict the pod. For other terminations, it returns Earliest.
// Unless DecidedBasis is Measured, the decision may have been earlier.
func (t *Termination) DecidedAt() time.Time {
	if t.Decided.IsZero() {
		return t.Earliest()
	}
	return t.Decided
}

// Report returns the termination as it is printed, with no advice.
func (t *Termination) Report() report.Death {
	return report.Death{
		TypeMeta: report.Type("PodDeath"),
		Evidence: t.Evidence.Text, EvidenceID: t.Evidence.ID,
		Correction: t.Correction.Text, CorrectionID: t.Correction.ID,
		Remedy: t.Remedy.Text, RemedyID: t.Remedy.ID,
		Culprits: reportProbableCauses(t.Culprits), Trigger: t.Trigger.report(), Overcommitted: t.Overcommitted,
		Metadata: t.Metadata, Cause: t.Cause, Confidence: t.Confidence, Message: t.Message,
		Time: t.Time, NotBefore: t.NotBefore, NotAfter: t.NotAfter, PastedTime: t.PastedTime,
		DecidedAt: t.Decided, DecidedAtBasis: t.DecidedBasis, EndedAt: t.Ended,
		UnderWay: t.UnderWay, AtStart: t.AtStart, Times: t.Times, Node: t.Node,
		Workload: t.Workload, Container: t.Container, Restarts: t.Restarts, Process: t.Process,
		PodUID: t.PodUID, Deleted: t.Deleted, Preemptor: t.Preemptor, Actor: t.Actor,
		Reason: t.Reason, Signal: t.Signal, Rank: t.Rank, Cgroup: t.Cgroup,
		RankBasis: t.RankBasis, FromStore: t.FromStore, Resource: t.Resource, ThresholdBytes: t.ThresholdBytes,
		AvailableBytes: t.AvailableBytes, Threshold: t.Threshold, Available: t.Available, Request: t.Request,
		UsageBytes: t.UsageBytes, UsageIsPartial: t.UsageIsPartial, RequestBytes: t.RequestBytes, LimitBytes: t.LimitBytes,
	}
}
