package termination

import (
	"cmp"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// describe turns a verdict into an answer, all but its advice.
func (h *history) describe(v verdict) Termination {
	c := v.clue
	death := Termination{
		Cause:      c.cause,
		Confidence: c.confidence,
		Evidence:   message.Message{Text: c.evidence},
		Message:    c.message,
		Time:       c.when.time,
		Container:  c.container,
		Process:    c.process,
		Actor:      c.actor,
		Reason:     c.reason,
		Preemptor:  c.preemptor,
		UnderWay:   c.underWay,
		AtStart:    c.atStart,
		Restarts:   c.restarts,
		Rank:       c.rank,
		Resource:   c.resource,
		Signal:     c.signal,
		Cgroup:     c.cgroup,
		LimitBytes: c.limit,
		FromStore:  c.fromStore,
	}
	if h.pasted() {
		death.Message = recognised(c.message)
	}
	if c.when.time.IsZero() {
		death.NotBefore = c.when.notBefore
		death.NotAfter = c.when.notAfter
		death.PastedTime = c.when.stamp
	}
	if c.times > 1 {
		death.Times = c.times
	}
	h.identify(&death, v)
	addFigures(&death, c)
	return death
}

// identify says whose death it is.
func (h *history) identify(death *Termination, v verdict) {
	record := v.record
	death.Metadata = report.Metadata{Namespace: record.ref.Namespace, Name: record.ref.Name}
	death.Node = cmp.Or(record.node(), v.clue.node)
	death.Workload = h.workload(record)
	death.Deleted = record.pod == nil && !h.pasted()
	if record.pod != nil {
		death.Metadata.Labels = record.pod.Labels
	}
	if owner := v.clue.owner; owner.Name != "" {
		death.Metadata.Namespace = owner.Namespace
		death.Workload = &report.Workload{Kind: owner.Kind, Name: owner.Name}
	}
	if record.isNameless() {
		death.PodUID = string(v.clue.podUID)
	}
}

func addFigures(death *Termination, c *clue) {
	if c.inBytes() {
		death.ThresholdBytes = c.threshold
		death.AvailableBytes = c.available
		death.RequestBytes = c.request
	} else {
		death.Threshold = c.threshold
		death.Available = c.available
		death.Request = c.request
	}
	if c.usage != nil {
		death.UsageBytes = &c.usage.bytes
		death.UsageIsPartial = c.usage.partial
		death.Container = cmp.Or(c.container, strings.Join(c.usage.blamed, ","))
	}
}
