package advice

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// remedyOf describes a decision's changes, or says why there are none. The result always names the workload.
func (a *Advisor) remedyOf(p *decision) message.Message {
	switch {
	case p.isHeld():
		return p.held
	case !p.accepted() || p.isOptional:
		return a.remedyForShortage(p)
	}
	var sentences []message.Message
	for _, r := range p.edit().resizes {
		sentences = append(sentences, p.instructionFor(r))
	}
	switch {
	case p.edit().resizes[0].resource == corev1.ResourceEphemeralStorage:
		sentences = append(sentences, message.AdviceEvictedInsteadOfNeighbours())
	case p.sizing == report.OneSample:
		sentences = append(sentences, message.AdviceSizedFromSample())
	case p.limited == "":
		sentences = append(sentences, message.AdviceSizedFromPeak())
	}
	if class := a.newQOSClass(p); class != "" {
		sentences = append(sentences, message.AdviceNewQOSClass(class))
	}
	if p.limited != "" {
		sentences = append(sentences, message.AdviceKilledInsteadOfNeighbours())
	}
	return message.Paragraph(sentences...)
}

func (a *Advisor) remedyForShortage(p *decision) message.Message {
	explanation := message.Paragraph(a.explainShortage(p)...)
	switch {
	case p.obstacle().missing() <= 0:
		return message.Paragraph(message.AdviceChangeIsBlocked(p.workload.subject), explanation)
	case p.limited == "":
		return message.Paragraph(message.AdviceAddCapacity(p.workload.subject), explanation)
	}
	var ifALeak message.Message
	if p.accepted() {
		ifALeak = message.AdviceIfALeak(p.instructionFor(p.edit().resizes[0]))
	}
	return message.Paragraph(message.AdviceFindGrowthOrAddCapacity(p.workload.subject), explanation, ifALeak)
}

func (p *decision) instructionFor(r resize) message.Message {
	target := p.workload.target(r.container)
	switch {
	case r.volume != "":
		return message.AdviceSetSizeLimit(r.volume, p.workload.subject, r.to.limit)
	case r.resource == corev1.ResourceEphemeralStorage:
		return message.AdviceSetStorageLimit(target, r.to.limit)
	case p.limited != "" && r.to.request != r.from.request:
		return message.AdviceSetLimitAndRequest(target, r.to.limit, r.to.request)
	case p.limited != "":
		return message.AdviceSetLimit(target, r.to.limit)
	case r.to.limit > r.from.limit:
		return message.AdviceSetRequestAndLimit(target, r.to.request, r.to.limit)
	}
	return message.AdviceSetRequest(target, r.to.request)
}
